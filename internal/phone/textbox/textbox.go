// Package textbox tells a field's text from its hint, which a stock dump gives
// as the text of an empty field before Android 15.
package textbox

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/perception"
)

// addressBar is the id of a browser's search box, which hides nothing on the page.
const addressBar = "url_bar"

// Contents is what a field holds. A text that is all of a field's name is
// taken for none if it is a known name, or in its id.
func Contents(e perception.Element, known ...string) string {
	value := strings.TrimSpace(e.Value)
	isName := func(name string) bool { return wording.Equal(name, value) }
	nameless := e.Label == fold.Clean(e.Value)
	if e.Role != perception.Field || nameless && (slices.ContainsFunc(known, isName) || wording.Contains(strings.ReplaceAll(e.ID, "_", " "), value)) {
		return ""
	}
	return value
}

// IsSearch reports whether a field's id or name makes it a search box.
func IsSearch(e perception.Element) bool {
	name := strings.ReplaceAll(e.ID, "_", " ")
	if e.Label != e.Value {
		name += "\n" + e.Label
	}
	return saysSearch(name) || e.ID == addressBar
}

// Prompts reports whether a search box's text reads as its hint, on a dump that gives no other.
func Prompts(e perception.Element) bool {
	hasHint := e.Node != nil && e.Node.Hint != ""
	isSearchBox := e.Role == perception.Field && e.ID != addressBar && IsSearch(e)
	return isSearchBox && !hasHint && saysSearch(e.Value)
}

// Filters reports whether a search box has a query in it, and not its hint.
func Filters(e perception.Element) bool {
	return Contents(e) != "" && IsSearch(e) && e.ID != addressBar && !Prompts(e)
}

func saysSearch(text string) bool { return lexicon.Scan(text)&lexicon.SearchField != 0 }
