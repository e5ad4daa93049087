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
	return strings.Join(strings.Fields(strings.Map(typeable, Letters(Clean(s)))), " ")
}

// typeable returns the key that a person would press for r.
func typeable(r rune) rune {
	switch r {
	case '“', '”', '„':
		return '"'
	case '‐', '‒', '–', '—', '−':
		return '-'
	case '‹':
		return '<'
	}
	return r
}

// Letters folds only within words: case, accents, width, invisible characters
// and apostrophes. Lines and punctuation stay, for those who read clauses.
func Letters(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	var b strings.Builder
	var base rune
	for _, r := range norm.NFKD.String(s) {
		if Invisible(r) || isAccent(r, base) {
			continue
		}
		base = unicode.ToLower(r)
		if usual, ok := variants[base]; ok {
			b.WriteString(usual)
		} else {
			b.WriteRune(base)
		}
	}
	return norm.NFC.String(b.String())
}

// variants are the other ways to write a letter that Unicode doesn't decompose.
var variants = map[rune]string{
	'ß': "ss", 'ı': "i", 'đ': "d", 'ł': "l", 'ø': "o", 'œ': "oe", 'ς': "σ",
	'ى': "ي", 'ة': "ه", 'ـ': "", 'ँ': "ं",
	'‘': "'", '’': "'", '‚': "'", 'ʼ': "'", '′': "'",
}

// isAccent reports whether mark is one that writers may leave off base. Others
// spell something else: й and ≠, kana voicing, and the vowels of the scripts
// from India to Cambodia.
func isAccent(mark, base rune) bool {
	const breve, stroke, nukta = '\u0306', '\u0338', '\u093c'
	switch {
	case mark == breve && unicode.Is(unicode.Cyrillic, base), mark == stroke:
		return false
	case mark == '\u3099' || mark == '\u309a': // kana voicing
		return false
	case 0x900 <= mark && mark < 0x1ab0 && mark != nukta: // from Devanagari to Tai Tham
		return false
	}
	return unicode.Is(unicode.Mn, mark)
}

// Invisible reports whether r takes no room on a screen.
func Invisible(r rune) bool {
	return r >= utf8.RuneSelf &&
		unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// plain reports whether s is printable ASCII with single spaces between words.
func plain(s string) bool {
	for i := range len(s) {
		c := s[i]
		spareSpace := c == ' ' && (i == 0 || i == len(s)-1 || s[i-1] == ' ')
		if c < ' ' || c > '~' || spareSpace {
			return false
		}
	}
	return true
}

// Words splits s into folded runs of letters and digits.
func Words(s string) []string {
	return strings.FieldsFunc(Text(s), func(r rune) bool { return !inWord(r) })
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// Index returns where phrase stands in text as whole words, or -1. Both must be
// folded. Scripts written without spaces match anywhere, and a number doesn't
// match a piece of a longer one such as 1.5 or 6:45, nor does an e-mail address.
func Index(text, phrase string) int {
	for from := 0; phrase != ""; {
		i := strings.Index(text[from:], phrase)
		if i < 0 {
			break
		}
		i += from
		if boundary(text, i) && boundary(text, i+len(phrase)) && !inLongerAddress(text[:i], phrase, text[i+len(phrase):]) {
			return i
		}
		from = i + 1
	}
	return -1
}

// Contains reports whether text has phrase as whole words, once both are folded.
func Contains(text, phrase string) bool { return Index(Text(text), Text(phrase)) >= 0 }

// boundary reports whether a word may begin or end at s[i].
func boundary(s string, i int) bool {
	if i == 0 || i == len(s) {
		return true
	}
	before, _ := utf8.DecodeLastRuneInString(s[:i])
	after, _ := utf8.DecodeRuneInString(s[i:])
	if inWord(before) && inWord(after) {
		return Unspaced(before) || Unspaced(after)
	}
	return !joinsDigits(s, i) && !joinsDigits(s, i-1)
}

// inLongerAddress tells ann@b.example from the end of jo.ann@b.example.
func inLongerAddress(before, phrase, after string) bool {
	if !strings.Contains(phrase, "@") {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, "._+-"))
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, ".-"))
	joins := func(r rune) bool { return r < utf8.RuneSelf && inWord(r) }
	return joins(last) || joins(next)
}

// joinsDigits reports whether s[i] is a separator inside a number.
func joinsDigits(s string, i int) bool {
	digit := func(i int) bool { return i >= 0 && i < len(s) && '0' <= s[i] && s[i] <= '9' }
	return strings.IndexByte(".,:", s[i]) >= 0 && digit(i-1) && digit(i+1)
}
