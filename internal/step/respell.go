package step

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tapir/tapir/internal/text/spelling"
)

// keywords are the grammar's own words: those of the forms, and those that slots take.
var keywords = sync.OnceValue(func() (all []string) {
	for _, shape := range shapes() {
		for _, part := range shape.parts {
			if unicode.IsLower(rune(part[0])) && !slices.Contains(all, part) {
				all = append(all, part)
			}
		}
	}
	return slices.Concat(all, directions, keys, ordinals,
		[]string{"near", "last", string(On), string(Off), string(Gone), string(Enabled), string(Disabled), string(Contains), string(Matches)})
})

// Respell returns the step that a line would be but for one slip of the finger, as in: tpa "Save".
// A line with bare operands has none, since plain sentences are often a letter away from those.
func Respell(line string) (meant string, ok bool) {
	all, _ := words(line)
	for _, w := range all {
		if w.quoted || w.key != "" {
			continue
		}
		for _, keyword := range keywords() {
			// Slip passes over short words. Here they are safe to correct, since the whole line must then parse.
			if !spelling.Slip("  "+strings.ToLower(w.text), "  "+keyword) {
				continue
			}
			meant = line[:w.start] + keyword + line[w.end:]
			if s, err := Parse(meant, nil); err == nil && !s.Loose {
				return meant, true
			}
		}
	}
	return "", false
}
