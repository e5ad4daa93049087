package perception

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A scanner reads the tags of a dump. encoding/xml won't do: it refuses the NULs,
// lone surrogates and "$" in tag names that real dumps hold, and is several
// times slower.
type scanner struct {
	rest  string
	attrs []attribute // reused from tag to tag
}

type attribute struct{ name, raw string }

type tag struct {
	name          string
	opens, closes bool
	attrs         []attribute // valid until the next tag is read
}

var errCutOff = errors.New("it is cut off")

func (s *scanner) next() (tag, error) {
	for {
		_, rest, ok := strings.Cut(s.rest, "<")
		if !ok || rest == "" {
			return tag{}, errCutOff
		}
		end := ">"
		switch {
		case strings.HasPrefix(rest, "!--"):
			end = "-->"
		case rest[0] != '?' && rest[0] != '!':
			return s.tag(rest)
		}
		if _, s.rest, ok = strings.Cut(rest, end); !ok {
			return tag{}, errCutOff
		}
	}
}

func (s *scanner) tag(rest string) (tag, error) {
	var t tag
	rest, t.closes = strings.CutPrefix(rest, "/")
	t.opens = !t.closes
	end := strings.IndexAny(rest, " \t\r\n/>")
	if end < 0 {
		return t, errCutOff
	}
	t.name, rest = rest[:end], rest[end:]
	s.attrs = s.attrs[:0]
	for {
		rest = skipSpace(rest)
		switch {
		case rest == "":
			return t, errCutOff
		case rest[0] == '>':
			s.rest, t.attrs = rest[1:], s.attrs
			return t, nil
		case rest[0] == '/':
			t.closes, rest = true, rest[1:]
			continue
		}
		name, value, _ := strings.Cut(rest, "=")
		if value = skipSpace(value); value == "" {
			return t, errCutOff
		}
		if value[0] != '"' && value[0] != '\'' || strings.IndexByte(name, '>') >= 0 {
			return t, errors.New("an attribute is malformed")
		}
		raw, after, ok := strings.Cut(value[1:], value[:1])
		if !ok {
			return t, errCutOff
		}
		s.attrs, rest = append(s.attrs, attribute{strings.TrimSpace(name), raw}), after
	}
}

func skipSpace(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	return s
}

func (t tag) get(name string) string {
	for _, a := range t.attrs {
		if a.name == name {
			return unescape(a.raw)
		}
	}
	return ""
}

func (t tag) number(name string) int {
	n, _ := strconv.Atoi(t.get(name))
	return n
}

// unescape returns a copy, so that a screen doesn't keep its whole dump (and the
// passwords in it) in memory.
func unescape(raw string) string {
	if strings.IndexByte(raw, '&') < 0 && strings.IndexByte(raw, 0) < 0 && utf8.ValidString(raw) {
		return strings.Clone(raw)
	}
	runes := make([]rune, 0, len(raw))
	for raw != "" {
		r, size := character(raw)
		raw = raw[size:]
		if last := len(runes) - 1; last >= 0 && utf16.IsSurrogate(r) {
			if pair := utf16.DecodeRune(runes[last], r); pair != utf8.RuneError {
				runes[last] = pair
				continue
			}
		}
		if r != 0 {
			runes = append(runes, r)
		}
	}
	return string(runes)
}

// character reads an entity, a rune, or half of a pair as Java's modified UTF-8 writes it.
func character(s string) (r rune, size int) {
	if len(s) >= 3 && s[0] == 0xed && s[1]&0xe0 == 0xa0 && s[2]&0xc0 == 0x80 {
		return 0xd000 | rune(s[1]&0x3f)<<6 | rune(s[2]&0x3f), 3
	}
	if s[0] == '&' {
		if name, _, ok := strings.Cut(s[1:min(len(s), 12)], ";"); ok {
			if r, ok := entity(name); ok {
				return r, len(name) + 2
			}
		}
	}
	return utf8.DecodeRuneInString(s)
}

func entity(name string) (rune, bool) {
	switch name {
	case "amp":
		return '&', true
	case "lt":
		return '<', true
	case "gt":
		return '>', true
	case "quot":
		return '"', true
	case "apos":
		return '\'', true
	}
	digits, ok := strings.CutPrefix(name, "#")
	base := 10
	if hex, isHex := strings.CutPrefix(digits, "x"); isHex {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(digits, base, 21)
	return rune(n), ok && err == nil
}
