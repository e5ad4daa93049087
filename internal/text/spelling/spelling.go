// Package spelling compares the names that users type with those that Tapir knows.
package spelling

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Key makes one name of max_steps, Max Steps and maxSteps.
func Key(name string) string {
	const byteOrderMark = '\ufeff' // which is left inside a file that was joined from two
	ignored := func(r rune) bool { return unicode.IsSpace(r) || r == '_' || r == '-' || r == byteOrderMark }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), ignored), "")
}

// Keywords cuts a list such as "Pay, send; delete" into its words, in lower case.
func Keywords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
}

// Slip reports whether a differs from b by one letter, or by two that have changed places.
func Slip(a, b string) bool {
	const shortest, longest = 4, 256
	first, second := []rune(a), []rune(b)
	if min(len(first), len(second)) < shortest || max(len(first), len(second)) > longest {
		return false
	}
	slices.Sort(first)
	slices.Sort(second)
	distance := levenshtein.ComputeDistance(a, b)
	return distance <= 1 || distance == 2 && slices.Equal(first, second)
}

// Nearest returns the known word that is most like word, if any is near enough to have been meant.
func Nearest(word string, known []string) (nearest string, ok bool) {
	const longest = 64 // beyond this it is no slip, and the distance costs too much
	length := utf8.RuneCountInString(word)
	if length > longest {
		return "", false
	}
	least := length/3 + 2
	for _, k := range known {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(k)); distance < least {
			nearest, least = k, distance
		}
	}
	return nearest, nearest != ""
}

// Suggest is the remedy for a word that is not among known: the [Nearest], or else all of them.
func Suggest(word string, known []string) string {
	if nearest, ok := Nearest(word, known); ok {
		return fmt.Sprintf("Did you mean %q?", nearest)
	}
	return "Use one of: " + strings.Join(known, ", ") + "."
}
