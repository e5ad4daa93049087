package textfile

import (
	"fmt"
	"strings"
)

// Suggest is the remedy for a word that is not among known: the nearest, if one
// is near, or else all of them.
func Suggest(word string, known []string) string {
	const longest = 64 // beyond this it is no slip, and the distance costs too much
	best, least := "", len(word)/3+2
	if len(word) <= longest {
		for _, k := range known {
			if d := distance(strings.ToLower(word), strings.ToLower(k)); d < least {
				best, least = k, d
			}
		}
	}
	if best != "" {
		return fmt.Sprintf("Did you mean %q?", best)
	}
	return "Use one of: " + strings.Join(known, ", ") + "."
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
