package personal

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/money"
)

// Key is what is left of a value when its formatting is gone: its letters and
// digits, folded.
func Key(text string) string { return NewText(text).key }

// Text is a text in which values can be found however they are formatted.
type Text struct {
	source, key string
	at          []int // for each byte of key, the offset of its rune in source
}

// NewText prepares text for searching.
func NewText(text string) Text {
	key := make([]byte, 0, len(text))
	at := make([]int, 0, len(text))
	for i, r := range text {
		switch {
		case r >= 'a' && r <= 'z', r >= '0' && r <= '9':
			key = append(key, byte(r))
		case r >= 'A' && r <= 'Z':
			key = append(key, byte(r)+'a'-'A')
		case r >= utf8.RuneSelf:
			for _, f := range fold.Letters(string(r)) {
				if unicode.IsLetter(f) || unicode.IsDigit(f) || unicode.IsMark(f) {
					key = utf8.AppendRune(key, money.Digit(f))
				}
			}
		}
		for len(at) < len(key) {
			at = append(at, i)
		}
	}
	return Text{text, string(key), at}
}

// Locate returns where a value with this key stands. With whole, it must not be
// part of a longer word or number.
func (t Text) Locate(key string, category Category, whole bool) []Span {
	var spans []Span
	for from := 0; key != ""; {
		i := strings.Index(t.key[from:], key)
		if i < 0 {
			break
		}
		i += from
		s := Span{t.at[i], runeEnd(t.source, t.at[i+len(key)-1]), category}
		if whole && !StandsAlone(t.source, s) {
			from = i + 1
			continue
		}
		spans, from = append(spans, s), i+len(key)
	}
	return spans
}

// StandsAlone reports whether a span of a text is no part of a longer word or number.
func StandsAlone(text string, s Span) bool {
	// Korean has spaces, but none between a name and its particle.
	spaced := func(r rune) bool { return unicode.IsLetter(r) && !fold.MayEndWord(r) }
	joined := func(a, b rune) bool { return unicode.IsDigit(a) && unicode.IsDigit(b) || spaced(a) && spaced(b) }
	before, _ := utf8.DecodeLastRuneInString(text[:s.Start])
	first, _ := utf8.DecodeRuneInString(text[s.Start:])
	last, _ := utf8.DecodeLastRuneInString(text[:s.End])
	after, _ := utf8.DecodeRuneInString(text[s.End:])
	return !joined(before, first) && !joined(last, after)
}
