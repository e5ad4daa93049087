package wording

import (
	"strings"
	"testing"
)

func FuzzTokensCoverAllButTheSpaces(f *testing.F) {
	for _, seed := range []string{`text {name}'s "mum" at 6:45, \{x}`, "给妈妈打电话", "a@b.example don’t\n１,０００", "\xff{"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, tokens := range []Tokens{Split(text), SplitPattern(text)} {
			end := 0
			for _, token := range append(tokens, Token{Start: len(text), End: len(text) + 1}) {
				if token.Start < end || token.End <= token.Start || strings.TrimSpace(text[end:token.Start]) != "" {
					t.Fatalf("%q gave %+v", text, tokens)
				}
				end = token.End
			}
		}
	})
}
