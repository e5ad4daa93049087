package wording

import (
	"embed"
	"slices"
	"sync"

	"github.com/tapir/tapir/internal/text/wordlist"
)

//go:embed words/*.txt
var files embed.FS

// sections are those of all languages, which apply at once.
var sections = sync.OnceValue(func() wordlist.Language { return slices.Concat(wordlist.Load(files)...) })

// List is a set of phrases, indexed by their first token.
type List func() map[string][]Tokens

// The lists, each a section of the files in words/.
var (
	// Verbs that name an act on a phone. A label that starts with one is a control, not the user's data.
	Commands = load("commands")
	// Buttons that commit to something.
	Confirmers = load("confirmers")
	// Openings that leave an instruction's meaning as it is.
	Courtesies = load("courtesies")
	// Buttons that put a pop-up away, and agree to nothing.
	Dismissals = load("dismissals")
	// Buttons that leave a page or a dialog without committing.
	Retreats = load("retreats")
	// What an app says when a send, payment or deletion didn't go through.
	Setbacks = load("setbacks")
	// Titles of pages whose rows are the app's own, not the user's data.
	Settings = load("settings")
	// Words that make the number before them a quantity.
	Units = load("units")
)

func load(name string) List {
	return sync.OnceValue(func() map[string][]Tokens {
		phrases := map[string][]Tokens{}
		for _, phrase := range sections().Phrases(name) {
			tokens := Split(phrase)
			phrases[tokens[0].Text] = append(phrases[tokens[0].Text], tokens)
		}
		return phrases
	})
}

// Starts returns the length of the longest phrase that starts ts, or 0.
func (l List) Starts(ts Tokens) int {
	if len(ts) == 0 {
		return 0
	}
	longest := 0
	for _, phrase := range l()[ts[0].Text] {
		if len(phrase) <= len(ts) && ts[:len(phrase)].Equal(phrase) {
			longest = max(longest, len(phrase))
		}
	}
	return longest
}

// Find returns the first phrase that occurs in ts, or nil.
func (l List) Find(ts Tokens) Tokens {
	for i := range ts {
		if n := l.Starts(ts[i:]); n > 0 {
			return ts[i : i+n]
		}
	}
	return nil
}

// In reports whether a phrase occurs in ts.
func (l List) In(ts Tokens) bool { return l.Find(ts) != nil }

// Is reports whether a label is one of the phrases, and no more.
func (l List) Is(label string) bool {
	words := Split(label).Words()
	return len(words) > 0 && l.Starts(words) == len(words)
}
