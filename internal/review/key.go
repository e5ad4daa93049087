package review

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/perception"
)

// EffectsKey is the hash under which a model's answer about a screen is remembered.
// A control's context is all the rest of its screen, so that "OK" in one dialog
// is never cleared by the answer for another. Only what changes no control's meaning is left
// out: which number is shown, what a field holds, and the focus.
func EffectsKey(model string, screen perception.Screen) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q\n", effectsPrompt, model, screen.App)
	for _, e := range screen.Elements {
		label, value := e.Label, e.Value
		if e.Role == perception.Field && value != "" {
			value = "filled"
		}
		fmt.Fprintf(hash, "%d %s %q %q %q %t %t\n", e.N, e.Role, e.ID, anyNumber(label), anyNumber(value), e.Checked, e.Selected)
		if label == "" && e.ID == "" {
			fmt.Fprintln(hash, e.Bounds) // its place is all that the reviewer had to go by
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

var number = lazy.Regexp(`\d+(?:[.,:]\d+)*`)

// anyNumber makes all numbers alike, but for zero: "Continue" under $0.00 pays nothing.
func anyNumber(text string) string {
	return number().ReplaceAllStringFunc(text, func(n string) string {
		if strings.ContainsAny(n, "123456789") {
			return "1"
		}
		return "0"
	})
}
