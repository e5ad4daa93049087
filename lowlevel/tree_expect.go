package lowlevel

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/fold"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/perception"
)

// Check returns nil if an expect step holds on the screen as it is, and
// otherwise a [Failure]. Text in an input field doesn't count as shown, and
// nothing holds on a screen that can't be read.
func Check(subgoal Subgoal, screen perception.Screen) error {
	parsed, err := step.Parse(subgoal.Text, subgoal.Values)
	if err != nil || parsed.Verb != step.Expect && parsed.Verb != step.WaitFor {
		return failf("%s is not an expect step", quoted(subgoal.Text))
	}
	if _, err := (grounding{Step: parsed, screen: screen}).holds(); err != nil {
		return Failure(err.Error())
	}
	return nil
}

func (g grounding) expect() (Move, error) {
	move, err := g.holds()
	if _, unseen := err.(unsettled); unseen { //nolint:errorlint // holds wraps nothing
		return g.search(err)
	}
	// What is out of view may only be further along the list.
	if _, scrolls := mainList(g.screen); err == nil && g.State == step.Gone && scrolls {
		if onward, nowhereLeft := g.search(g.missing(g.Target)); nowhereLeft == nil {
			return onward, nil
		}
	}
	return move, err
}

func (g grounding) waitFor() (Move, error) {
	const each = 2 * time.Second
	waits := 15
	if g.optional {
		waits = 2
	}
	move, err := g.holds()
	switch {
	case err == nil:
		return move, nil
	case len(g.tried) < waits:
		return Move{Action: &Action{Verb: Wait, Duration: each}}, nil
	}
	return Move{}, failf("gave up waiting: %v", err)
}

// holds checks the step's claim. It is unsettled if the target isn't in view, and a Failure if it is false.
func (g grounding) holds() (Move, error) {
	g.hint = perception.Selector{} // what was shown last time is no evidence now
	if fold.Text(g.Target) == "" {
		return Move{}, failf("there is no text to look for")
	}
	if !g.screen.Readable() {
		return Move{}, g.missing(g.Target)
	}
	if g.State == step.On || g.State == step.Off {
		return g.stands()
	}
	found := g.showing()
	switch {
	case g.State == step.Gone && len(found) > 0:
		return Move{}, failf("%s is still there", describe(found[0]))
	case g.State == step.Gone:
		return Move{Last: true}, nil
	case len(found) == 0:
		return Move{}, g.missing(g.Target)
	}
	return Move{Last: true, Target: g.screen.Select(found[0])}, nil
}

func (g grounding) stands() (Move, error) {
	found := g.toggles(true)
	if len(found) == 0 {
		// A row that leads to a switch often sums it up.
		for _, row := range g.named(true) {
			if i := slices.IndexFunc(row.Parts, func(p string) bool { return fold.Text(p) == "on" || fold.Text(p) == "off" }); i > 0 {
				row.Checked = fold.Text(row.Parts[i]) == "on"
				found = append(found, row)
			}
		}
	}
	if len(found) == 0 {
		found = g.toggles(false)
	}
	switch {
	case len(found) == 0:
		return Move{}, unsettledf("found no switch %s; %s", quoted(g.Target), g.shown())
	case len(found) > 1:
		return Move{}, Failure(g.ambiguous(g.Target, found).Error())
	case onOff(found[0].Checked) != string(g.State):
		return Move{}, failf("%s is %s", quoted(found[0].Title()), onOff(found[0].Checked))
	}
	return Move{Last: true, Target: g.screen.Select(found[0])}, nil
}

// showing lists the elements that display the target. It is stricter than
// finding a control: ids don't count, and "Cart (1)" is not "Cart (2)".
func (g grounding) showing() []perception.Element {
	says := func(e perception.Element) bool {
		texts := append([]string{e.Label}, e.Parts...)
		if e.Role != perception.Field {
			texts = append(texts, e.Value)
		} else if e.Label == fold.Clean(e.Value) {
			return false
		}
		return slices.ContainsFunc(texts, func(text string) bool { return fold.Contains(text, g.Target) || sameWords(text, g.Target) })
	}
	if g.Near != "" {
		return keep(g.find(false, ""), says)
	}
	g.screen.Elements = keep(g.screen.Elements, says)
	return g.find(false, "")
}

// sameWords ignores spaces and punctuation, except where there are digits for them to change.
func sameWords(a, b string) bool {
	if strings.ContainsAny(a, "0123456789") {
		return strings.ReplaceAll(fold.Text(a), " ", "") == strings.ReplaceAll(fold.Text(b), " ", "")
	}
	joined := strings.Join(fold.Words(a), "")
	return joined != "" && joined == strings.Join(fold.Words(b), "")
}

func (g grounding) read() (Move, error) {
	// A page's heading often repeats the name of the row that has the value.
	valued := func(exact bool) []perception.Element {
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
	case strings.ContainsAny(e.Label, "0123456789") || len(strings.Fields(e.Label)) > 4:
		return e.Label
	}
	return "" // a heading such as "Edit note" is not the value of "Note"
}

var introduced = regexp.MustCompile(`(?i)^(?:\s*[:：=]\s*|,\s+|\s+[-–—·]\s+|\s+is:?\s+|\s+([-+$€£¥₹]?\d))`)

// valueAfter reads "Total: $5" and "Your code is 4821. Tell no one." It is empty for other wording.
func valueAfter(text, name string) string {
	if name == "" || !fold.Contains(text, name) {
		return ""
	}
	at := regexp.MustCompile(`(?i)` + regexp.QuoteMeta(strings.TrimRight(fold.Clean(name), ":")))
	for _, span := range at.FindAllStringIndex(text, -1) {
		rest := text[span[1]:]
		lead := introduced.FindStringSubmatch(rest)
		if lead == nil {
			continue
		}
		value, _, _ := strings.Cut(rest[len(lead[0])-len(lead[1]):], ". ")
		return strings.TrimSuffix(value, ".")
	}
	return ""
}

// beside is the text to the right of a caption, or else straight below it.
func (g grounding) beside(caption perception.Element) string {
	others := keep(g.screen.Elements, func(e perception.Element) bool {
		plain := e.Role == perception.Text || e.Role == perception.Button && e.Node.Text != "" && sameLine(e.Bounds, caption.Bounds)
		return e.N != caption.N && !e.Password && (plain || e.Value != "")
	})
	next, ok := firstOf(keep(others, func(e perception.Element) bool {
		return sameLine(e.Bounds, caption.Bounds) && e.Bounds.Min.X > caption.Bounds.Min.X
	}))
	if !ok {
		next, ok = firstOf(keep(others, func(e perception.Element) bool {
			gap := e.Bounds.Min.Y - caption.Bounds.Max.Y
			under := e.Bounds.Min.X < caption.Bounds.Max.X && caption.Bounds.Min.X < e.Bounds.Max.X
			return under && e.Bounds.Min.Y > caption.Bounds.Min.Y && gap < caption.Bounds.Dy() && !caption.Control()
		}))
	}
	switch {
	case ok && (next.Value != "" || next.Role == perception.Field):
		return next.Value
	case ok:
		return next.Label
	case strings.ContainsAny(caption.Label, "0123456789"):
		return caption.Label
	}
	return ""
}
