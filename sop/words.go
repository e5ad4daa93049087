package sop

import (
	_ "embed"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/wording"
)

//go:embed words.txt
var wordsFile string

var classes = sync.OnceValue(func() map[string]string {
	classes := map[string]string{}
	for line := range strings.Lines(wordsFile) {
		if class, words, ok := strings.Cut(line, ": "); ok && line[0] != '#' {
			for word := range strings.SplitSeq(words, ",") {
				classes[strings.TrimSpace(word)] = class
			}
		}
	}
	return classes
})

// class returns the line of words.txt that has a word, or "".
func class(word string) string { return classes()[strings.ToLower(word)] }

// holds returns what a parameter's name says of its values, as "number" for phone_number2.
func holds(name string) string {
	return class(strings.TrimRight(name[strings.LastIndex(name, "_")+1:], "0123456789"))
}

// nameWords leaves out the parts of a name that would pass for another sentence
// or a description: "Dr.", "J.", the "van" of "van Gogh", and a closing "An".
func nameWords(source string, tokens wording.Tokens) wording.Tokens {
	if !capitalised(source, tokens[:1]) {
		return tokens
	}
	var words wording.Tokens
	for i := 0; i < len(tokens); i++ {
		word, capital, last := tokens[i].Text, capitalised(source, tokens[i:i+1]), i == len(tokens)-1
		switch {
		case capital && !last && tokens[i+1].Text == "." && (utf8.RuneCountInString(word) == 1 || class(word) == "abbreviation"):
			i++
		case i > 0 && last && capital && (word == "a" || word == "an"):
		case i > 0 && !last && !capital && class(word) == "particle" && capitalised(source, tokens[len(tokens)-1:]) &&
			wording.English.In(wording.Split(source)): // In their own languages they are prepositions.
		default:
			words = append(words, tokens[i])
		}
	}
	// What follows a full stop is a name only if it looks like one.
	if len(words) == 0 || !capitalised(source, words) {
		return tokens
	}
	return words
}
