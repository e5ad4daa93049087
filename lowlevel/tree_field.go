package lowlevel

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/textbox"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

// edit grounds the steps that put text into a field, or select some of it.
func (g grounding) edit() (Move, error) {
	typing := Action{Verb: Type, Text: g.Text, Secrets: g.Secrets, Append: g.Verb == step.Append}
	if verb, ok := map[step.Verb]Verb{step.Paste: Paste, step.Select: Select}[g.Verb]; ok {
		typing.Verb = verb
	}
	into := func(e perception.Element) (Move, error) {
		switch {
		case e.Role != perception.Field:
			return g.aim(e, Action{Verb: Tap}, false) // a search bar is often a button that opens the field
		case g.Verb == step.Select && !strings.Contains(fold.Clean(e.Value), fold.Clean(g.Text)):
			return Move{}, failf("%s doesn't hold %s", g.name(), quoted(g.Text))
		case e.Focused && g.covered(e):
			return Move{Action: &typing, Last: true, Target: g.screen.Select(e)}, nil
		}
		return g.aim(e, typing, true)
	}
	switch taps := g.triesOf(Tap); {
	case !g.Aimed() && !g.hinted():
	case len(taps) == 0 || len(g.control(false, perception.Field)) > 0:
		return g.withTarget(grounding.fields, into)
	case !g.openedAField(taps[len(taps)-1]):
		return Move{}, unresolvedf("tapping opened no field %s; %s", g.name(), g.screenSummary())
	}
	fields := withRole(g.screen.Elements, perception.Field)
	if i := slices.IndexFunc(fields, focused); i >= 0 {
		return into(fields[i])
	}
	switch {
	case len(fields) == 1:
		return into(fields[0])
	case len(fields) > 1:
		return Move{}, unresolvedf(`no field has the focus; name one with into "…": %s`, g.describeAll(fields))
	case g.screen.Keyboard:
		return Move{Action: &typing, Last: true}, nil
	}
	return Move{}, unresolvedf("there is no field to type into; %s", g.screenSummary())
}

// openedAField reports whether a tap may have led to the field that would now get the text.
func (g grounding) openedAField(tap Try) bool {
	onField := slices.ContainsFunc(withRole(g.screen.Elements, perception.Field), func(e perception.Element) bool { return tap.Action.At.In(e.Bounds) })
	return onField || !g.screen.Readable() || !perception.Compare(tap.Screen, g.screen).None()
}

func (g grounding) fields(exact bool) []perception.Element {
	if found := g.control(exact, perception.Field); len(found) > 0 {
		return found
	}
	if g.hint.Role == perception.Field && g.hint.ID != "" && fold.Text(g.hint.Label) == fold.Text(g.Target) {
		// A field that was known by its hint has lost that name once it holds text.
		filled := keep(g.screen.Find(perception.Selector{ID: g.hint.ID, Role: perception.Field, Near: g.anchors()}),
			func(e perception.Element) bool { return e.Label == fold.Clean(e.Value) })
		if len(filled) == 1 {
			return filled
		}
	}
	if g.Verb == step.Select {
		return nil
	}
	return keep(withRole(g.named(exact), perception.Button), func(e perception.Element) bool {
		return len(g.triesOf(Tap)) == 0 && strings.Contains(fold.Text(e.Label+" "+e.ID), "search")
	})
}

// showsHint reports whether a search box is showing its hint. A query can read like
// one ("search party"), so it must be the first such text that the run saw there.
func (g grounding) showsHint(box perception.Element) bool {
	if !textbox.Prompts(box) {
		return false
	}
	for _, s := range g.earlier {
		for _, e := range s.Elements {
			if s.App == g.screen.App && e.ID == box.ID && textbox.Prompts(e) {
				return e.Value == box.Value
			}
		}
	}
	return true
}
