package phone

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// The field of a terminal or a remote desktop passes each key on and keeps little or
// nothing. Deleting what it shows takes back less than was typed, so typing again doubles the rest.

// keptEnough reports whether the field behaves as one that holds its text, given what it showed before.
func (t *typist) keptEnough(before string) bool {
	got, typed := content(t.field), t.added()
	shown := strings.TrimPrefix(got, t.kept)
	switch {
	case strings.Contains(shown, typed):
		return true
	case shown == "":
		return false
	case masked(shown), shown[0] == typed[0] && leftOf(shown, typed):
		return true
	}
	return got != before && 2*utf8.RuneCountInString(shown) > utf8.RuneCountInString(typed)
}

// echoes counts the texts outside fields that end with what was typed.
func (t *typist) echoes(screen perception.Screen) (n int) {
	for _, e := range screen.Elements {
		if e.Role != perception.Field && slices.ContainsFunc(e.Parts, func(part string) bool { return strings.HasSuffix(part, t.added()) }) {
			n++
		}
	}
	return n
}

func (t *typist) notRetyped() lowlevel.Failure {
	return t.mismatch() + "; the app may have taken it all the same, so it was not typed again"
}
