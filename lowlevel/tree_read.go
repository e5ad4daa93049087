package lowlevel

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/bidi"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

func (g grounding) read() (Move, error) {
	// A page's heading often repeats the name of the row that has the value.
	valued := func(g grounding, exact bool) []perception.Element {
		found := g.named(exact)
		if with := keep(found, func(e perception.Element) bool { return g.valueOf(e) != "" }); len(with) > 0 || exact && len(g.inline()) > 0 {
			return with
		}
		if inline := g.inline(); len(inline) > 0 {
			return inline
		}
		return found
	}
	return g.withTarget(valued, func(e perception.Element) (Move, error) {
		value := g.valueOf(e)
		switch {
		case e.Password:
			return Move{}, failf("%s is a password, which is never read", quoted(g.Target))
		case value == "" && e.Role != perception.Field:
			return Move{}, failf("%s has no value at or beside it", describe(e))
		}
		return Move{Last: true, Value: value, Target: g.screen.Select(e)}, nil
	})
}

// inline lists the elements in which the target is followed by its value.
func (g grounding) inline() []perception.Element {
	if g.Near != "" {
		return nil
	}
	return keep(g.screen.Elements, func(e perception.Element) bool {
		return slices.ContainsFunc(e.Parts, func(part string) bool { return valueAfter(part, g.Target) != "" })
	})
}

func (g grounding) valueOf(e perception.Element) string {
	switch {
	case e.Role == perception.Field || e.Value != "":
		return e.Value
	case e.Checkable:
		return onOff(e.Checked)
	}
	if i := slices.IndexFunc(e.Parts, func(part string) bool { return sameWords(part, g.Target) }); i >= 0 {
		switch {
		case i+1 < len(e.Parts):
			return e.Parts[i+1]
		case i > 0:
			return e.Parts[0] // a number, with its name under it or as its description
		}
		return g.beside(e)
	}
	for _, part := range e.Parts {
		if value := valueAfter(part, g.Target); value != "" {
			return value
		}
	}
	switch i := slices.IndexFunc(e.Parts, func(part string) bool { return fold.Contains(part, g.Target) }); {
	case i < 0:
		return e.Label // it was named by its id
	case i > 0:
		return e.Parts[i]
	case len(e.Parts) > 1:
		return e.Parts[1]
	case hasDigit(e.Label) || len(strings.Fields(e.Label)) > 4:
		return e.Label
	}
	return "" // a heading such as "Edit note" is not the value of "Note"
}

var (
	introduced  = regexp.MustCompile(`(?i)^(?:\s*[:：=]\s*|,\s+|\s+[-–—·]\s+|\s+is:?\s+|\s+([-+−]?\p{Sc}?\d))`)
	codeInProse = regexp.MustCompile(`^(\d{4,8})(?:,| and| [-–—]) \p{Ll}`)
	// Full stops that end no sentence: "Dr. Lee", "Rs. 500", "3. März 2026".
	innerStop = regexp.MustCompile(`\b(?:Dr|Mrs?|Ms|Prof|St|[A-Z])\. |\pL\. [\d\p{Ll}]|\b\d\d?\. \pL+\.? \d{4}`)
)

// valueAfter reads "Total: $5" and "Your code is 4821. Tell no one." It is empty for other wording.
func valueAfter(text, name string) string {
	if name == "" || !fold.Contains(text, name) {
		return ""
	}
	name = strings.TrimRight(fold.Clean(name), ":")
	at := regexp.MustCompile(`(?i)` + regexp.QuoteMeta(name))
	for _, span := range at.FindAllStringIndex(text, -1) {
		rest := text[span[1]:]
		// The name's first whole mention may come after the end of a longer word.
		if lead := introduced.FindStringSubmatch(rest); lead != nil && fold.Contains(text[:span[1]], name) {
			return firstSentence(rest[len(lead[0])-len(lead[1]):])
		}
	}
	return ""
}

func firstSentence(text string) string {
	if code := codeInProse.FindStringSubmatch(text); code != nil {
		return code[1]
	}
	blanked := innerStop.ReplaceAllStringFunc(text, func(inner string) string { return strings.ReplaceAll(inner, ".", "_") })
	sentence, _, _ := strings.Cut(blanked, ". ")
	return strings.TrimSuffix(text[:len(sentence)], ".")
}

// beside is the text that a caption names.
func (g grounding) beside(caption perception.Element) string {
	switch value, ok := g.partner(caption); {
	case ok && (value.Value != "" || value.Role == perception.Field):
		return value.Value
	case ok:
		return g.withPieces(value)
	case hasDigit(caption.Label):
		return caption.Label
	}
	return ""
}

// withPieces joins a price that is set in several views, as "$", "19" and ".99".
func (g grounding) withPieces(value perception.Element) string {
	text := value.Label
	if hasDigit(text) { // columns touch too, but only such a price begins with a lone sign
		return text
	}
	for _, piece := range g.textsAfter(value) {
		if piece.Bounds.Min.X-value.Bounds.Max.X > value.Bounds.Dy()/6 || strings.ContainsFunc(text+piece.Label, unicode.IsLetter) {
			break
		}
		if last, _ := utf8.DecodeLastRuneInString(text); unicode.IsDigit(last) && strings.IndexFunc(piece.Label, unicode.IsDigit) == 0 {
			text += " " // raised cents
		}
		text, value = text+piece.Label, piece
	}
	return text
}

// textsAfter lists the plain texts to the right of e.
func (g grounding) textsAfter(e perception.Element) []perception.Element {
	return keep(withRole(g.screen.Elements, perception.Text), func(o perception.Element) bool {
		return sameLine(o.Bounds, e.Bounds) && o.Bounds.Min.X >= e.Bounds.Max.X
	})
}

// partner is what follows a caption on its line, unless that is the next
// column's caption; and otherwise what is stacked with it.
func (g grounding) partner(caption perception.Element) (perception.Element, bool) {
	line := keep(g.valuesFor(caption), func(e perception.Element) bool { return sameLine(e.Bounds, caption.Bounds) })
	next, follows := firstOf(keep(line, func(e perception.Element) bool { return e.Bounds.Min.X > caption.Bounds.Min.X }))
	if rightToLeft(caption.Label) {
		if left, ok := firstOf(keep(line, func(e perception.Element) bool { return e.Bounds.Max.X < caption.Bounds.Max.X })); ok {
			next, follows = left, true
		}
	}
	mine, stacked := g.stackedWith(caption)
	if !follows { // in a table, what stands below an empty row is the next one's caption
		return mine, stacked && (hasDigit(mine.Label) || mine.Role != perception.Text || len(g.textsAfter(mine)) == 0)
	}
	if theirs, ok := g.stackedWith(next); ok && stacked && next.Role == perception.Text && !hasDigit(next.Label) && sameLine(mine.Bounds, theirs.Bounds) {
		if g.tile(caption, mine) || hasDigit(mine.Label) && hasDigit(theirs.Label) {
			return mine, true
		}
	}
	return next, true
}

// stackedWith is what stands straight below a caption, or the number above it in a tile.
func (g grounding) stackedWith(caption perception.Element) (perception.Element, bool) {
	column := keep(g.valuesFor(caption), func(e perception.Element) bool {
		return !caption.Control() && e.Bounds.Min.X < caption.Bounds.Max.X && caption.Bounds.Min.X < e.Bounds.Max.X
	})
	if above, ok := firstOf(keep(column, func(e perception.Element) bool {
		return e.Bounds.Min.Y < caption.Bounds.Min.Y && hasDigit(e.Label) && !hasDigit(caption.Label) && g.tile(caption, e)
	})); ok {
		return above, true
	}
	return firstOf(keep(column, func(e perception.Element) bool {
		return e.Bounds.Min.Y > caption.Bounds.Min.Y && e.Bounds.Min.Y-caption.Bounds.Max.Y < caption.Bounds.Dy()
	}))
}

// tile reports whether a caption and its value have a container to themselves.
func (g grounding) tile(caption, value perception.Element) bool {
	box := caption.Node.Parent
	return value.Node.Within(box) && len(keep(g.screen.Elements, func(e perception.Element) bool { return e.Node.Within(box) })) == 2
}

func (g grounding) valuesFor(caption perception.Element) []perception.Element {
	return keep(g.screen.Elements, func(e perception.Element) bool {
		plain := e.Role == perception.Text || e.Role == perception.Button && e.Node.Text != "" && sameLine(e.Bounds, caption.Bounds)
		return e.N != caption.N && !e.Password && (plain || e.Value != "")
	})
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// rightToLeft reports whether a text begins in a script for which Android mirrors its layouts.
func rightToLeft(text string) bool {
	i := strings.IndexFunc(text, unicode.IsLetter)
	if i < 0 {
		return false
	}
	letter, _ := bidi.LookupString(text[i:])
	return letter.Class() == bidi.R || letter.Class() == bidi.AL
}
