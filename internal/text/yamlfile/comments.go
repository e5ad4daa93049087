package yamlfile

import (
	"math"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// A Comment is about the line that it ends, or else the next one with a value.
type Comment struct {
	Text  string // with its #
	About int    // a line's number; past the file's end for the comments that close it
}

// Comments lists a file's comments in order.
func Comments(text string) (all []Comment) {
	valueLine, waiting := 0, 0 // the last line with a value, and the first comment since
	for _, t := range lexer.Tokenize(text) {
		line := t.Position.Line
		if t.Type != token.CommentType {
			for valueLine = line; waiting < len(all); waiting++ {
				all[waiting].About = min(all[waiting].About, line)
			}
			continue
		}
		c := Comment{Text: "#" + strings.TrimRight(t.Value, " \r\n"), About: math.MaxInt}
		if line == valueLine {
			c.About = line
		}
		all = append(all, c)
	}
	return all
}

// AddComments puts each comment above its line, in a text that [Encode] wrote.
func AddComments(text string, comments []Comment) string {
	var out strings.Builder
	for i, line := range strings.SplitAfter(text, "\n") {
		indent := strings.TrimSuffix(line, strings.TrimLeft(line, " "))
		for _, c := range comments {
			if c.About == i+1 {
				out.WriteString(indent + c.Text + "\n")
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
