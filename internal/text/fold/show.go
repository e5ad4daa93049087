package fold

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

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
