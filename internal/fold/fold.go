// Package fold makes text from a screen comparable, and safe to show.
package fold

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Text removes the differences that a reader doesn't notice or can't type:
// case, accents, width, invisible characters, spacing, and the shapes of
// quotes and dashes.
func Text(s string) string {
	if plain(s) {
		return strings.ToLower(s)
	}
	var b strings.Builder
	accentable := false
	for _, r := range norm.NFKD.String(Clean(s)) {
		switch {
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		case unicode.Is(unicode.Mn, r):
			// In most other scripts a mark makes a different letter.
			if !accentable {
				b.WriteRune(r)
			}
		case r == 'ß':
			b.WriteString("ss")
		default:
			accentable = unicode.In(r, unicode.Latin, unicode.Greek)
			b.WriteRune(typeable(unicode.ToLower(r)))
		}
	}
	return strings.Join(strings.Fields(norm.NFC.String(b.String())), " ")
}

func typeable(r rune) rune {
	switch r {
	case '‘', '’', '‚', 'ʼ', '′':
		return '\''
	case '“', '”', '„':
		return '"'
	case '‐', '‒', '–', '—', '−':
		return '-'
	case '‹':
		return '<'
	case 'ı':
		return 'i'
	case 'ς':
		return 'σ'
	}
	return r
}

// plain reports whether s is printable ASCII with single spaces between words.
func plain(s string) bool {
	for i := range len(s) {
		c := s[i]
		if c < ' ' || c > '~' || c == ' ' && (i == 0 || i == len(s)-1 || s[i-1] == ' ') {
			return false
		}
	}
	return true
}

// Clean returns s on one line, without control characters, direction overrides,
// invisible characters or icon-font glyphs. The joiners that emoji and Persian
// need are kept.
func Clean(s string) string {
	if plain(s) {
		return s
	}
	s = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r == '\u200c' || r == '\u200d':
			return r
		case r == '\ufffc' || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co):
			return -1
		}
		return r
	}, s)
	return strings.Trim(strings.Join(strings.Fields(s), " "), " \u200c\u200d")
}

// Quote cleans s, cuts it to limit characters (0 for no limit), and puts it in
// quotes that it can't close. What would open a tag or a chat template's token
// is defused in a way that [Text] undoes.
func Quote(s string, limit int) string {
	s = Clip(Clean(s), limit)
	var b strings.Builder
	b.WriteByte('"')
	for i, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
		case r == '<' && opensTag(s[i+1:]):
			r = '‹'
		}
		b.WriteRune(r)
	}
	b.WriteByte('"')
	return b.String()
}

func opensTag(rest string) bool {
	r, _ := utf8.DecodeRuneInString(rest)
	return r == '|' || r == '｜' || r == '/' || 'a' <= r && r <= 'z'
}

// Clip cuts s to limit characters (0 for no limit), marking the cut.
func Clip(s string, limit int) string {
	if limit <= 0 || utf8.RuneCountInString(s) <= limit {
		return s
	}
	return strings.TrimRight(string([]rune(s)[:limit-1]), " ") + "…"
}

// Words splits s into folded runs of letters and digits.
func Words(s string) []string {
	return strings.FieldsFunc(Text(s), func(r rune) bool { return !inWord(r) })
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// Index returns where phrase stands in text as whole words, or -1. Both must be
// folded. Scripts written without spaces match anywhere, and a number doesn't
// match a piece of a longer one such as 1.5 or 6:45.
func Index(text, phrase string) int {
	for from := 0; phrase != ""; {
		i := strings.Index(text[from:], phrase)
		if i < 0 {
			break
		}
		i += from
		if boundary(text, i) && boundary(text, i+len(phrase)) {
			return i
		}
		from = i + 1
	}
	return -1
}

// Contains reports whether text has phrase as whole words, once both are folded.
func Contains(text, phrase string) bool { return Index(Text(text), Text(phrase)) >= 0 }

func boundary(s string, i int) bool {
	if i == 0 || i == len(s) {
		return true
	}
	before, _ := utf8.DecodeLastRuneInString(s[:i])
	after, _ := utf8.DecodeRuneInString(s[i:])
	if inWord(before) && inWord(after) {
		return unspaced(before) || unspaced(after)
	}
	return !joinsDigits(s, i) && !joinsDigits(s, i-1)
}

func joinsDigits(s string, i int) bool {
	digit := func(i int) bool { return i >= 0 && i < len(s) && '0' <= s[i] && s[i] <= '9' }
	return strings.IndexByte(".,:", s[i]) >= 0 && digit(i-1) && digit(i+1)
}

func unspaced(r rune) bool {
	return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer)
}
