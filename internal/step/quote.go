package step

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/lazy"
)

// word is a bare word or a quoted string, with its place in the subgoal.
type word struct {
	text       string // without its quotes, escapes still in
	quoted     bool
	key        string // the name in name="text", which doesn't count as quoted
	start, end int
}

func (w word) is(keyword string) bool {
	return !w.quoted && w.key == "" && strings.EqualFold(w.text, keyword)
}

// closers lists what may end each opening quote, the likeliest first.
func closers(opener rune) string {
	switch opener {
	case '"':
		return `"”`
	case '“':
		return `”"“`
	case '„':
		return `“”"`
	case '”':
		return `”"`
	case '\'':
		return `'`
	case '‘':
		return `’`
	}
	return ""
}

// words cuts text into words. It reports false if a double quote isn't closed.
func words(text string) (all []word, ok bool) {
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if unicode.IsSpace(r) {
			i += size
			continue
		}
		if inner, end, closed := quotation(text, i+size, r); closed {
			all = append(all, word{text: inner, quoted: true, start: i, end: end})
			i = end
			continue
		} else if closers(r) != "" && !isSingle(r) {
			return nil, false
		}
		if w, ok := argument(text, i); ok {
			all, i = append(all, w), w.end
			continue
		}
		end := len(text)
		if n := strings.IndexFunc(text[i:], unicode.IsSpace); n >= 0 {
			end = i + n
		}
		all = append(all, word{text: text[i:end], start: i, end: end})
		i = end
	}
	return all, true
}

var argumentKey = lazy.Regexp(`^([\pL_][\pL\pN_]*)=(["“])`)

// argument reads name="text" at a place in a subgoal.
func argument(text string, at int) (word, bool) {
	m := argumentKey().FindStringSubmatch(text[at:])
	if m == nil {
		return word{}, false
	}
	opener, _ := utf8.DecodeRuneInString(m[2])
	inner, end, closed := quotation(text, at+len(m[0]), opener)
	return word{text: inner, key: m[1], start: at, end: end}, closed
}

func isSingle(quote rune) bool { return quote == '\'' || quote == '‘' }

// quotation finds the end of a string whose opener stands just before from.
func quotation(text string, from int, opener rune) (inner string, end int, closed bool) {
	for _, closer := range closers(opener) {
		for i := from; i < len(text); {
			r, size := utf8.DecodeRuneInString(text[i:])
			next, nextSize := utf8.DecodeRuneInString(text[i+size:])
			switch {
			case r == '\\':
				size += nextSize
			case r == closer && (!isSingle(opener) || !unicode.IsLetter(next)): // not an apostrophe
				return text[from:i], i + size, true
			}
			i += size
		}
	}
	return "", 0, false
}

// marks matches all that isn't plain text: an escape, a secret, a name.
var marks = regexp.MustCompile(`\\["\\n{“”]|\{\{secret:[\pL\pN_.-]+\}\}|\{[\pL_][\pL\pN_]*\}`)

// expand resolves the marks in one pass, so that a value is never expanded again.
func expand(raw string, escapes bool, values map[string]string) (text string, secrets [][2]int) {
	var b strings.Builder
	last := 0
	for _, at := range marks.FindAllStringIndex(raw, -1) {
		b.WriteString(raw[last:at[0]])
		last = at[1]
		mark := raw[at[0]:at[1]]
		switch {
		case mark == `\n` && escapes:
			mark = "\n"
		case mark[0] == '\\' && escapes:
			mark = mark[1:]
		case strings.HasPrefix(mark, "{{"):
			secrets = append(secrets, [2]int{b.Len(), b.Len() + len(mark)})
		case mark[0] == '{':
			if value, ok := values[mark[1:len(mark)-1]]; ok {
				mark = value
			}
		}
		b.WriteString(mark)
	}
	b.WriteString(raw[last:])
	return b.String(), secrets
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, `{`, `\{`)

// Escape writes text so that, between straight quotes, it stands for itself.
func Escape(text string) string { return escaper.Replace(text) }

// Quote is Escape with the quotes.
func Quote(text string) string { return `"` + Escape(text) + `"` }

// Names lists the {name}s in a subgoal, in order.
func Names(text string) []string {
	var names []string
	for _, mark := range marks.FindAllString(text, -1) {
		if mark[0] == '{' && mark[1] != '{' {
			names = append(names, mark[1:len(mark)-1])
		}
	}
	return names
}

// Uses lists the {name}s whose values a subgoal needs: all but the one that it gives a value.
func Uses(text string) []string {
	names := Names(text)
	switch s, _ := Parse(text, nil); {
	case s.As == "":
		return names
	case s.Verb == Let || s.Verb == ForEach:
		return names[1:]
	}
	return names[:len(names)-1]
}

// Missing returns an error if a subgoal needs a value that values lacks.
func Missing(text string, values map[string]string) error {
	if len(unknown(Names(text), values)) == 0 {
		return nil
	}
	if lacking := unknown(Uses(text), values); len(lacking) > 0 {
		return noValue(lacking[0])
	}
	return nil
}

func noValue(name string) error {
	return fmt.Errorf(`{%s} has no value; give it one with read or let, or write \{ for a brace`, name)
}

func unknown(names []string, values map[string]string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		_, known := values[name]
		return known
	})
}

// Fill puts values into text that is not a step.
func Fill(text string, values map[string]string) string {
	filled, _ := expand(text, false, values)
	return filled
}
