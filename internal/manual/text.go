package manual

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	directive = lazy.Regexp(`^\.\. (?:([\w-]+)::\s*(.*))?`)
	comment   = lazy.Regexp(`(?s)<!--.*?-->|\A---\n.*?\n---\n`) // or the front matter of a web page's source
)

// asides are the directives of reStructuredText whose content is read.
var asides = strings.Fields("note tip hint warning important caution seealso admonition container only tab tabs")

// textReader reads plain text, Markdown and reStructuredText alike, since a
// file's name seldom says which it is. It cuts the text into blocks by itself: to a
// Markdown parser, an indented list is code, and so is all after a title's line of ~~~.
type textReader struct {
	blocks []block
	open   bool    // the last block may go on
	fence  string  // inside a block of code
	skip   float64 // inside a directive: lines indented more than this; else -1
	counts map[float64]count
}

// count is how far a list has got, and how its last number was written.
type count struct{ reached, written int }

func textBlocks(text string) []block {
	r := textReader{skip: -1, counts: map[float64]count{}}
	text = comment().ReplaceAllString(sanitise(text), "")
	for line := range strings.Lines(text) {
		line = strings.ReplaceAll(line, "\t", "    ")
		body := strings.TrimLeft(line, " ")
		r.line(squeeze(body), float64(len(line)-len(body)))
	}
	for i := range r.blocks {
		r.blocks[i].text = inline(r.blocks[i].text)
	}
	return promoteTitles(r.blocks)
}

func (r *textReader) line(text string, indent float64) {
	switch {
	case r.fence != "":
		if strings.HasPrefix(text, r.fence) {
			r.fence = ""
		}
		return
	case text == "" || text == ">" || r.skip >= 0 && indent > r.skip:
		r.open = false
		return
	}
	r.skip = -1
	switch m := directive().FindStringSubmatch(text); {
	case m != nil && slices.Contains(asides, m[1]):
		r.add(block{text: m[1] + ": " + m[2], indent: indent})
	case m != nil:
		r.skip = indent
	case r.opensFence(text):
		r.fence = text[:3]
	case isRule(text):
		r.underline()
	case isHeading(text):
		r.add(block{kind: heading, text: text})
	default:
		r.prose(text, indent)
		return
	}
	r.open = false
}

// opensFence tells the start of a block of code from code within a line, and from a title's underline.
func (r *textReader) opensFence(line string) bool {
	if strings.HasPrefix(line, "~~~") {
		return !r.open && strings.Count(line, "~") == 3
	}
	return strings.HasPrefix(line, "```") && strings.Count(line, "`") < 5
}

// isRule reports whether a line is one mark repeated, as under a title.
func isRule(line string) bool {
	return len(line) >= 3 && strings.Contains(`=-~^"*#+_`, line[:1]) && strings.Trim(line, line[:1]) == ""
}

// underline makes a heading of the block above, if that could be one.
func (r *textReader) underline() {
	const longestTitle = 200 // bytes
	if !r.open {
		return
	}
	above := &r.blocks[len(r.blocks)-1]
	isStep := above.kind == bullet || above.kind == item && ended(above.text)
	if !isStep && len(above.text) < longestTitle {
		above.kind = heading
		clear(r.counts)
	}
}

func (r *textReader) prose(text string, indent float64) {
	if !r.open || r.blocks[len(r.blocks)-1].kind == paragraph && ended(r.blocks[len(r.blocks)-1].text) || marker(strings.TrimPrefix(text, "> ")).kind != paragraph {
		text = strings.TrimPrefix(text, "> ") // a quotation, where it isn't a path that was wrapped
	}
	if rest, auto := strings.CutPrefix(text, "#. "); auto {
		text = "0. " + rest
	}
	b := marker(text)
	if bold := marker(inline(text)); b.kind == paragraph && bold.kind == item {
		b = bold
	}
	if b.indent = indent; b.kind == paragraph && r.open {
		last := &r.blocks[len(r.blocks)-1]
		last.text = join(last.text, text)
		return
	}
	r.add(b)
}

func (r *textReader) add(b block) {
	was, listed := r.counts[b.indent]
	for indent := range r.counts {
		if indent >= b.indent {
			delete(r.counts, indent)
		}
	}
	if written := b.number; b.kind == item {
		if written == 0 || listed && written == 1 && was.written == 1 { // #. and 1. 1. 1. number themselves
			b.number = was.reached + 1
		}
		r.counts[b.indent] = count{b.number, written}
	}
	r.blocks, r.open = append(r.blocks, b), true
}

// pictured is what stands for a picture. Help centres draw a path's arrow, and describe it.
func pictured(description string) string {
	description = strings.TrimSpace(description)
	if separator().ReplaceAllString(description, "") == "" && description != "" ||
		anyLanguage(func(l language) bool { return l.is("then", description) || l.is("arrow", description) }) {
		return " > "
	}
	return icon
}

// promoteTitles finds headings that nothing marks: short lines that aren't sentences.
func promoteTitles(blocks []block) []block {
	for i, b := range blocks[:max(len(blocks)-1, 0)] {
		text := plain(b.text)
		short := text != "" && len(text) < 90
		likeTitle := short && !ended(text) && !strings.ContainsAny(text, ">→|")
		next := blocks[i+1]
		withinList := next.kind == item && next.number > 1
		headsText := next.kind != heading && !withinList
		if b.kind == paragraph && b.indent == 0 && likeTitle && headsText {
			blocks[i].kind = heading
		}
	}
	return blocks
}
