package perception

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/text/fold"
)

// A fit is how well a name fits an element. Less is better.
type fit int

const (
	byTitle    fit = iota // its whole label, or the first part
	byPart                // another part, or its value
	bySpelling            // but for hyphens, spaces and a closing mark
	byCount               // but for a count, or what a screen reader is told after a comma
	byID
	partly // as some of the words of a part
	unfit
)

// A name is a label to look for, in each form that is compared.
type name struct{ raw, folded, squeezed, uncounted string }

func newName(label string) name {
	folded := fold.Text(label)
	n := name{label, folded, squeeze(folded), squeeze(uncount(folded))}
	if serial.MatchString(folded) {
		n.uncounted = n.squeezed
	}
	return n
}

func (n name) fit(e Element) fit {
	if n.folded == "" {
		return unfit
	}
	best := n.fitText(e.Label)
	for i, part := range e.Parts {
		if f := n.fitText(part); i == 0 {
			best = min(best, f)
		} else {
			best = min(best, max(f, byPart))
		}
	}
	if e.Value != "" && !e.Password {
		best = min(best, max(n.fitText(e.Value), byPart))
	}
	if e.Password && n.folded == "password" {
		best = min(best, byCount)
	}
	if n.isID(e) {
		best = min(best, byID)
	}
	if e.Role == Field && e.Label == fold.Clean(e.Value) && fold.Contains(strings.ReplaceAll(e.ID, "_", " "), n.folded) {
		best = min(best, partly) // its text has taken its hint's place, and only the id is left of its name
	}
	return best
}

// isID lets an id stand for a label only where it can't be mistaken for one:
// "delete" must not find a button that has that id and now says Cancel.
func (n name) isID(e Element) bool {
	if e.ID == "" {
		return false
	}
	if e.Label == "" || e.borrowed || e.Role == Field {
		return squeeze(fold.Text(strings.ReplaceAll(e.ID, "_", " "))) == squeeze(strings.ReplaceAll(n.folded, "_", " "))
	}
	return e.ID == n.raw && (strings.Contains(e.ID, "_") || strings.ToLower(e.ID[1:]) != e.ID[1:])
}

func (n name) fitText(text string) fit {
	text = fold.Text(text)
	switch {
	case text == "":
		return unfit
	case text == n.folded:
		return byTitle
	case squeeze(text) == n.squeezed:
		return bySpelling
	case squeeze(uncount(text)) == n.uncounted, strings.HasPrefix(text, n.folded+", "):
		return byCount
	}
	// A label that was cut short for a model comes back with its ellipsis.
	if start, cut := strings.CutSuffix(n.folded, "..."); cut && len(start) >= 20 && strings.HasPrefix(text, start) {
		return byCount
	}
	if i := fold.Index(text, n.folded); i >= 0 && !negation.MatchString(text[max(0, i-24):i]) {
		return partly
	}
	return unfit
}

var (
	negation = regexp.MustCompile(`(n't|\b(not|no|never|cannot|without|nicht|pas|nao))( \w+)? $|\b(non|un)-$|[不未勿非]$|取消$`)
	serial   = regexp.MustCompile(`[(\[](\d{4}|0\d+)[)\]]$`) // an account's last digits or a year, more likely than a badge
	count    = regexp.MustCompile(` ?[(\[]\d{1,4}\+?[)\]]$|,? \d+\+? (new|unread|items?|notifications?|messages?|results?)\b[a-z ]*$`)
)

// uncount drops a badge. Other numbers stay: Room 101 is not Room 102.
func uncount(folded string) string {
	if !strings.ContainsAny(folded, "0123456789") || len(folded) > 200 {
		return folded
	}
	if rest := count.ReplaceAllString(folded, ""); rest != "" {
		return rest
	}
	return folded
}

// squeeze drops spacing and punctuation that carry no meaning, so that WiFi is
// Wi-Fi and "Name:" is Name, while 1.5 is not 15 and -5 is not 5.
func squeeze(folded string) string {
	trimmed := strings.TrimRight(folded, ".:*!> ")
	if trimmed == "" {
		return folded
	}
	runes := []rune(strings.ReplaceAll(trimmed, " & ", " and "))
	digit := func(i int) bool { return i >= 0 && i < len(runes) && unicode.IsDigit(runes[i]) }
	var b strings.Builder
	for i, r := range runes {
		inNumber := digit(i-1) && digit(i+1)
		inWord := i > 0 && unicode.IsLetter(runes[i-1]) && !digit(i+1)
		spaces := (r == ' ' || r == ',') && !inNumber
		joins := (r == '-' || r == '\'') && inWord
		if !spaces && !joins {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// bestNamed returns the elements that label fits best.
func bestNamed(elements []Element, label string, exact bool) []Element {
	n := newName(label)
	best := least(elements, func(e Element) int { return int(n.fit(e)) })
	if len(best) == 0 || n.fit(best[0]) == unfit || exact && n.fit(best[0]) == partly {
		return nil
	}
	return best
}

// Identified returns the elements that a label such as "#save" names by an id. A hashtag on the screen comes first.
func (s Screen) Identified(label string) []Element {
	id, marked := strings.CutPrefix(label, "#")
	if !marked || id == "" {
		return nil
	}
	if n := newName(label); slices.ContainsFunc(s.Elements, func(e Element) bool { return n.fit(e) <= byPart }) {
		return nil
	}
	if _, short, ok := strings.Cut(id, ":id/"); ok {
		id = short
	}
	var standIns []*Node
	for nodes := []*Node{s.Tree}; len(nodes) > 0 && nodes[0] != nil; nodes = nodes[1:] {
		n := nodes[0]
		if nodes = append(nodes, n.Children...); n.ID == id && !n.Bounds.Empty() {
			standIns = append(standIns, s.standIn(n))
		}
	}
	return filter(s.Elements, func(e Element) bool { return e.ID == id || e.Node != nil && slices.Contains(standIns, e.Node) })
}

// standIn returns the node of the element that stands for n: the first in it, if n
// is one or only groups others, or else the control that it is a part of.
func (s Screen) standIn(n *Node) *Node {
	var around *Node
	for _, e := range s.Elements {
		switch {
		case e.Node == nil:
		case e.Node.Within(n):
			return e.Node
		case e.Role != List && n.Within(e.Node):
			around = e.Node
		}
	}
	return around
}

func filter[T any](elements []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(elements), func(e T) bool { return !keep(e) })
}

// prefer narrows to the elements that are better, if any are.
func prefer(elements []Element, better func(Element) bool) []Element {
	if kept := filter(elements, better); len(kept) > 0 {
		return kept
	}
	return elements
}

// least returns the elements with the lowest score.
func least(elements []Element, score func(Element) int) (best []Element) {
	lowest := 0
	for _, e := range elements {
		switch n := score(e); {
		case best == nil || n < lowest:
			best, lowest = append(best[:0], e), n
		case n == lowest:
			best = append(best, e)
		}
	}
	return best
}
