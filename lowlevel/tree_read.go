package lowlevel

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/bidi"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/goal"
	"github.com/tapir/tapir/internal/text/money"
	"github.com/tapir/tapir/perception"
)

func (g grounding) read() (Move, error) {
	move, err := g.withTarget(grounding.withValue, func(e perception.Element) (Move, error) {
		value := g.valueOf(e)
		switch {
		case e.Password:
			return Move{}, failf("%s is a password, which is never read", g.name())
		case e.Role == perception.Field:
			return g.readField(e)
		case value == "":
			return Move{}, failf("%s has no value at or beside it", describe(e))
		}
		return Move{Last: true, Value: value, Target: g.screen.Select(e)}, nil
	})
	if longer := g.named(false); is[notFound](err) && len(longer) > 0 && g.Nth == 0 {
		return Move{}, failf("%s is only a part of %s, which may be something else; give its whole name", g.name(), g.describeAll(longer))
	}
	return move, err
}

// withValue finds the target among what has a value. A page's heading often repeats the
// name of the row that has it. A longer name is another thing's: "Previous balance".
func (g grounding) withValue(exact bool) []perception.Element {
	has := func(e perception.Element) bool { return g.valueOf(e) != "" || e.Role == perception.Field }
	whole := g.named(true)
	if with := keep(whole, has); len(with) > 0 {
		return with
	}
	if inline := g.inline(); len(inline) > 0 || exact {
		return inline
	}
	if len(whole) > 0 {
		return whole
	}
	return keep(g.named(false), has)
}

// readField allows for this: before Android 15 an empty field gives its hint as its text.
func (g grounding) readField(e perception.Element) (Move, error) {
	move := Move{Last: true, Value: e.Value, Target: g.screen.Select(e)}
	switch nameless := e.Value != "" && e.Label == fold.Clean(e.Value); {
	case g.showsHint(e), nameless && (sameWords(e.Value, g.Target) || sameWords(e.Value, e.ID)):
		move.Value = ""
	case nameless && fold.Contains(e.Value, g.Target):
		return Move{}, failf("the field shows %s, and this phone doesn't say whether that is its text or its hint", describe(e))
	}
	return move, nil
}

// inline lists the elements in which the target is followed by its value.
func (g grounding) inline() []perception.Element {
	candidates := g.screen.Elements
	if g.Near != "" {
		candidates = g.named(false)
	}
	return keep(candidates, func(e perception.Element) bool {
		hasValue := func(part string) bool { return valueAfter(part, g.Target) != "" }
		return e.Role != perception.Field && slices.ContainsFunc(e.Parts, hasValue)
	})
}

// isNameOf reports whether a text is the target's name, with nothing added that would change its meaning.
func (g grounding) isNameOf(text string) bool {
	name, _, _ := strings.Cut(text, "(") // a unit, or a count
	return sameWords(text, g.Target) || !hasDigit(text[len(name):]) && sameWords(name, g.Target)
}

func (g grounding) valueOf(e perception.Element) string {
	i := slices.IndexFunc(e.Parts, g.isNameOf)
	switch stated := e.Value != "" || e.Checkable; {
	case e.Role == perception.Field:
		return e.Value
	case stated && i < 0 && fold.Contains(e.Label, g.Target) && !goal.Abridges(g.Target, e.Title()):
	case e.Value != "":
		return e.Value
	case e.Role == perception.Slider && (i >= 0 || g.Element != 0):
		// A stock dump doesn't give its position, so its value is what is written next to it.
		texts := readouts(g.screen, e)
		if at := slices.IndexFunc(texts, func(text string) bool { return oneNumber.MatchString(fold.Text(text)) }); at >= 0 {
			return texts[at]
		}
		return ""
	case e.Checkable:
		return onOff(e.Checked)
	case i == 0 && len(e.Parts) > 1:
		return strings.Join(e.Parts[1:], ", ")
	case i > 0 && i+1 < len(e.Parts):
		return e.Parts[i+1]
	case i > 0:
		return e.Parts[0] // a number, with its name under it or as its description
	case i == 0:
		return g.beside(e)
	}
	for _, part := range e.Parts {
		if value := valueAfter(part, g.Target); value != "" {
			return value
		}
	}
	i = slices.IndexFunc(e.Parts, func(part string) bool { return fold.Contains(part, g.Target) })
	if i < 0 {
		return e.Label // it was named by its id or its number
	}
	// Words that carry their own value are taken whole, as "12 photos" is. A mere caption is not.
	part := fold.Text(e.Parts[i])
	prose := len(strings.Fields(part)) > 4 && !hasDigit(part)
	if prose || hasDigit(part) && !narrowsName(part[:fold.Index(part, fold.Text(g.Target))]) {
		return e.Parts[i]
	}
	return ""
}

// narrowsName reports whether the words before a name make it the name of something else.
func narrowsName(lead string) bool {
	word := lastWord.FindString(fold.Text(lead))
	return word != "" && !slices.Contains([]string{"your", "my", "our", "the", "this"}, word)
}

var (
	introduced  = regexp.MustCompile(`(?i)^(?:\s*[:：=]\s*|,\s+|\s+[-–—·]\s+|\s+is:?\s+|\s+([-+−]?\p{Sc}?\d))`)
	lastWord    = regexp.MustCompile(`\pL+$`)
	bareCode    = regexp.MustCompile(`^[A-Z]{0,3}-?\d{4,8}$`)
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
			// Senders call a one-time code all sorts of things, and a message has only one.
			value := firstSentence(rest[len(lead[0])-len(lead[1]):])
			if !narrowsName(text[:span[0]]) || bareCode.MatchString(value) && len(strings.Fields(text)) > 3 {
				return value
			}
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
	switch value, ok := g.pairedWith(caption); {
	case ok && (value.Value != "" || value.Role == perception.Field):
		return value.Value
	case ok:
		return g.restOfRow(caption, value)
	case hasDigit(caption.Label):
		return caption.Label
	}
	return ""
}

// restOfRow is a value with the texts that follow it in its caption's row, up to the next caption.
func (g grounding) restOfRow(caption, value perception.Element) string {
	row := caption.Node
	for !value.Node.Within(row) {
		row = row.Parent
	}
	columns, piece := []string{value.Label}, value.Label
	following := g.textsAfter(value)
	if value.Bounds.Max.X <= caption.Bounds.Min.X { // the row runs from right to left
		following = keep(withRole(g.screen.Elements, perception.Text), func(e perception.Element) bool {
			return e.N > value.N && e.Bounds.Max.X <= caption.Bounds.Min.X && sameLine(e.Bounds, value.Bounds)
		})
	}
	for _, next := range following {
		if !next.Node.Within(row) || !sameRow(next, caption) || strings.HasSuffix(next.Label, ":") {
			break
		}
		// A price may be set in several views, as "$", "19" and ".99". Columns touch too, but don't begin with a lone sign.
		touches := next.Bounds.Min.X-value.Bounds.Max.X <= value.Bounds.Dy()/6
		last := &columns[len(columns)-1]
		switch split := touches && !hasDigit(piece) && !strings.ContainsFunc(piece+next.Label, unicode.IsLetter); {
		case split:
			*last = joinPieces(*last, next.Label)
		case !sameLine(next.Bounds, caption.Bounds):
			return strings.Join(columns, ", ")
		default:
			columns, piece = append(columns, next.Label), next.Label
		}
		value = next
	}
	return strings.Join(columns, ", ")
}

// joinPieces never runs two numbers together, which would make a third.
func joinPieces(first, second string) string {
	if price, ok := money.Join(first, second); ok {
		return price
	}
	if last, _ := utf8.DecodeLastRuneInString(first); unicode.IsDigit(last) && strings.IndexFunc(second, unicode.IsDigit) == 0 {
		return first + " " + second
	}
	return first + second
}

// sameRow reports whether two elements are not parted by a list: in two of its rows, or in and out of it.
func sameRow(a, b perception.Element) bool {
	mine, theirs := a.Node, b.Node
	for mine.Parent != nil && !mine.Parent.Recycles() {
		mine = mine.Parent
	}
	for theirs.Parent != nil && !theirs.Parent.Recycles() {
		theirs = theirs.Parent
	}
	flat := mine.Parent == theirs.Parent && len(mine.Children) == 0 && len(theirs.Children) == 0
	return mine == theirs || flat
}

// textsAfter lists the plain texts to the right of e.
func (g grounding) textsAfter(e perception.Element) []perception.Element {
	return keep(withRole(g.screen.Elements, perception.Text), func(o perception.Element) bool {
		return sameLine(o.Bounds, e.Bounds) && o.Bounds.Min.X >= e.Bounds.Max.X
	})
}

// pairedWith is what follows a caption on its line, unless that is the next
// column's caption; and otherwise what is stacked with it.
func (g grounding) pairedWith(caption perception.Element) (perception.Element, bool) {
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
	theirs, alsoStacked := g.stackedWith(next)
	nextIsCaption := alsoStacked && next.Role == perception.Text && !hasDigit(next.Label)
	if stacked && nextIsCaption && sameLine(mine.Bounds, theirs.Bounds) {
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
		readable := !e.Password && (plain || e.Value != "")
		return readable && e.N != caption.N && sameRow(e, caption)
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
