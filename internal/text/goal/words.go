package goal

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wordlist"
)

//go:embed words/*.txt
var files embed.FS

// lists maps each kind to its sections, and a section is its phrases.
var lists = sync.OnceValue(func() map[string][][]string {
	all := map[string][][]string{}
	for _, section := range slices.Concat(wordlist.Load(files)...) {
		all[section.Name] = append(all[section.Name], section.Phrases)
	}
	return all
})

func phrases(kind string) []string { return slices.Concat(lists()[kind]...) }

// Is reports whether a label is one of a kind's phrases in words/.
func Is(kind, label string) bool {
	return slices.Contains(phrases(kind), strings.Join(fold.Words(label), " "))
}

// Deed reports whether a label names something that a tap would do, and not a place.
func Deed(label string) bool {
	words := fold.Words(label)
	if len(words) == 0 {
		return true
	}
	// "Call history" and "Lock screen" are places.
	place := len(words) == 2 && slices.Contains([]string{"history", "log", "screen", "settings", "list"}, words[1]) &&
		slices.Contains([]string{"call", "lock", "order", "download"}, words[0])
	return Is("deed", words[0]) && !place
}

// cutStart removes the longest of a kind's phrases that folded text begins with.
func cutStart(text, kind string) (rest string, ok bool) {
	rest = text
	for _, phrase := range phrases(kind) {
		if after, found := strings.CutPrefix(text, phrase+" "); found && len(after) < len(rest) {
			rest, ok = after, true
		}
	}
	return rest, ok
}

// Terms are the stems of the words that say what is meant.
type Terms []string

// canonical folds text, and puts one phrase for all that mean the same.
func canonical(text string) string {
	text = tokens.ReplaceAllStringFunc(fold.Text(text), correctSlip)
	for _, line := range lists()["same"] {
		for _, other := range line[1:] {
			if i := fold.Index(text, other); i >= 0 {
				text = text[:i] + line[0] + text[i+len(other):]
			}
		}
	}
	return text
}

// TermsOf reduces text to its terms.
func TermsOf(text string) Terms {
	var terms Terms
	fillers := phrases("filler")
	for _, word := range tokens.FindAllString(canonical(text), -1) {
		if !slices.Contains(fillers, word) {
			terms = append(terms, stem(word))
		}
	}
	return terms
}

func termsOfKind(kind string) Terms { return TermsOf(strings.Join(phrases(kind), " ")) }

// implied are the terms of a label that go without saying.
func implied() Terms { return termsOfKind("implied") }

// stem makes "closing" and "close" alike. It needn't give a real word.
func stem(word string) string {
	const shortestStem = 3
	for _, ending := range []string{"ing", "ion", "ed", "s"} {
		base, ok := strings.CutSuffix(word, ending)
		if !ok || len(base) < shortestStem || strings.HasSuffix(word, "ss") {
			continue
		}
		if ending == "s" { // a plural may have another ending before it: "settings"
			return stem(base)
		}
		word = base
		break
	}
	if len(word) > shortestStem {
		word = strings.TrimSuffix(word, "e")
	}
	return word
}

// Without returns the terms that others lack. Two words match one that is both run together.
func (t Terms) Without(others ...Terms) Terms {
	known := map[string]bool{}
	for _, other := range others {
		for i, term := range other {
			known[term] = true
			if i > 0 && !numeric(term) {
				known[other[i-1]+term] = true
			}
		}
	}
	var rest Terms
	for i := 0; i < len(t); i++ {
		if i+1 < len(t) && !numeric(t[i+1]) && known[t[i]+t[i+1]] {
			i++
		} else if !known[t[i]] {
			rest = append(rest, t[i])
		}
	}
	return rest
}

// Within reports whether others have all of the terms.
func (t Terms) Within(others ...Terms) bool { return len(t.Without(others...)) == 0 }

// Meets reports whether other has any of the terms.
func (t Terms) Meets(other Terms) bool { return len(t.Without(other)) < len(t) }

func numeric(term string) bool { return strings.ContainsAny(term, "0123456789") }

// strict reports whether any of the terms changes a meaning, as a number or "not" does.
func (t Terms) strict() bool {
	return slices.ContainsFunc(t, func(term string) bool {
		return numeric(term) || slices.ContainsFunc(phrases("strict"), func(word string) bool { return stem(word) == term })
	})
}
