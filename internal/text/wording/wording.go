// Package wording cuts instructions and labels into tokens in any script, and
// knows the usual labels of a few kinds of button.
package wording

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

// Kind sorts tokens.
type Kind int

// The kinds.
const (
	Word  Kind = iota // in a script written without spaces, one character
	Mark              // punctuation or a symbol
	Quote             // any quotation mark; its Text is always "
	Slot              // a pattern's {name}; its Text is the name
)

// Token is a piece of a text.
type Token struct {
	Kind       Kind
	Text       string // folded for case and width
	Start, End int    // in the text's bytes
}

// Tokens is a text, cut up.
type Tokens []Token

// Split cuts plain text.
func Split(text string) Tokens { return split(text, false) }

// SplitPattern cuts text in which {name} is a slot and \{ a brace.
func SplitPattern(text string) Tokens { return split(text, true) }

var slot = lazy.Regexp(`^\{[\pL_][\pL\pN_]*\}`)

func split(text string, pattern bool) Tokens {
	var tokens Tokens
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		t := Token{Kind: Mark, Start: i, End: i + size}
		switch {
		case r == '\n':
		case unicode.IsSpace(r):
			i += size
			continue
		case pattern && strings.HasPrefix(text[i:], `\{`):
			t.Text, t.End = "{", i+2
		case pattern && r == '{' && slot().MatchString(text[i:]):
			name := slot().FindString(text[i:])
			t.Kind, t.Text, t.End = Slot, name[1:len(name)-1], i+len(name)
		case possessive(text, i):
			t.Kind, t.Text, t.End = Word, "'s", i+size+1
		case strings.ContainsRune(`"'“”„‘’«»「」『』`, r):
			t.Kind, t.Text = Quote, `"`
		case fold.MayEndWord(r):
			t.Kind = Word
		case inWord(r):
			t.Kind, t.End = Word, wordEnd(text, i)
		}
		if t.Text == "" {
			t.Text = foldToken(text[t.Start:t.End])
		}
		tokens, i = append(tokens, t), t.End
	}
	return tokens
}

// foldToken keeps accents, unlike [fold.Text]: a value must come back as the user wrote it.
func foldToken(text string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "’", "'")
}

func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !fold.MayEndWord(r)
}

// possessive reports whether an 's that ends a word starts at i.
func possessive(text string, i int) bool {
	r, size := utf8.DecodeRuneInString(text[i:])
	if r != '\'' && r != '’' || !strings.HasPrefix(text[i+size:], "s") {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i+size+1:])
	return (inWord(before) || before == '}') && !inWord(after)
}

// wordEnd keeps 6:45, 1,000, don't, Wi-Fi and a@b.example in one piece.
func wordEnd(text string, i int) int {
	var before rune
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		after, _ := utf8.DecodeRuneInString(text[i+size:])
		joins := strings.ContainsRune(".@-_/+'’", r) && inWord(after) && !possessive(text, i) ||
			strings.ContainsRune(",:", r) && unicode.IsDigit(before) && unicode.IsDigit(after)
		if !inWord(r) && !joins {
			break
		}
		before, i = r, i+size
	}
	return i
}

// Same reports whether two tokens read alike.
func (t Token) Same(other Token) bool { return t.Kind == other.Kind && t.Text == other.Text }

// Equal reports whether two texts read alike.
func (ts Tokens) Equal(other Tokens) bool { return slices.EqualFunc(ts, other, Token.Same) }

// Index returns where part first occurs, or -1. An empty part occurs nowhere.
func (ts Tokens) Index(part Tokens) int {
	for i := 0; len(part) > 0 && i+len(part) <= len(ts); i++ {
		if ts[i : i+len(part)].Equal(part) {
			return i
		}
	}
	return -1
}

// Words returns the tokens that are words.
func (ts Tokens) Words() Tokens {
	return slices.DeleteFunc(slices.Clone(ts), func(t Token) bool { return t.Kind != Word })
}

// Terms returns the distinct words, sorted.
func (ts Tokens) Terms() []string {
	var terms []string
	for _, t := range ts.Words() {
		terms = append(terms, t.Text)
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// In returns the stretch of the source text that the tokens came from.
func (ts Tokens) In(source string) string {
	if len(ts) == 0 {
		return ""
	}
	return source[ts[0].Start:ts[len(ts)-1].End]
}

// Bare leaves out an opening "please" and a closing full stop.
func (ts Tokens) Bare() Tokens {
	if n := Courtesies.Starts(ts); n > 0 && n < len(ts) {
		if ts = ts[n:]; ts[0].Text == "," {
			ts = ts[1:]
		}
	}
	return ts.Unstopped()
}

// Unstopped leaves out a closing full stop.
func (ts Tokens) Unstopped() Tokens {
	for len(ts) > 0 && slices.Contains([]string{".", "。", "\n"}, ts[len(ts)-1].Text) {
		ts = ts[:len(ts)-1]
	}
	return ts
}

// Equal reports whether two texts have the same words.
func Equal(a, b string) bool { return a == b || Contains(a, b) && Contains(b, a) }

// Contains reports whether the words of part occur together in text.
func Contains(text, part string) bool { return Split(text).Words().Index(Split(part).Words()) >= 0 }
