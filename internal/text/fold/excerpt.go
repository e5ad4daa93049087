package fold

import (
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

// brokenOff is the end of a clipped text: its last word, and any words with digits before that.
var brokenOff = lazy.Regexp(`(?:[!-~]*\pN[!-~]* ?)*[!-~]*…$`)

// Excerpt is [Quote] for a message that may be masked later. It keeps no piece of
// a number or an address, which the mask would not know for what it is.
func Excerpt(text string, limit int) string {
	text = Clean(text)
	if start := Clip(text, limit); start != text {
		text = strings.TrimSpace(brokenOff().ReplaceAllString(start, "")) + "…"
	}
	return Quote(text, 0)
}
