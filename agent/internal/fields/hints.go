// Package fields tells a text field's hint from its text, by what a run's steps did to it.
// Before Android 15 a stock dump has one attribute for both.
package fields

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/perception"
)

// WithoutHints empties the fields whose text the steps have shown to be only their hint.
func WithoutHints(screen perception.Screen, steps []highlevel.Step) perception.Screen {
	screen.Elements = slices.Clone(screen.Elements)
	for i, e := range screen.Elements {
		if mayShowHint(e) && provedHint(e, screen.App, steps) {
			screen.Elements[i].Value = ""
		}
	}
	return screen
}

// mayShowHint leaves numbers alone, since a field that is cleared may go back to 0.
func mayShowHint(e perception.Element) bool {
	dumpTells := e.Node != nil && (e.Node.Editable || e.Node.Hint != "")
	return e.Role == perception.Field && !dumpTells && strings.ContainsFunc(e.Value, unicode.IsLetter)
}

// provedHint reports whether a field's text is what it showed once it was cleared, or what
// vanished when text was appended to it. A type replaces real text too, so it proves nothing.
func provedHint(field perception.Element, app string, steps []highlevel.Step) bool {
	for _, s := range slices.Backward(steps) {
		did := s.Subgoal.Step()
		writes := did.Verb == step.Type || did.Verb == step.Append || did.Verb == step.Paste || did.Verb == step.Set
		if !writes || s.Failure != "" || s.After.App != app || s.Target.ID != field.ID {
			continue
		}
		after, ok := editedField(s.After, field.ID)
		switch {
		case !ok:
		case after.Value == field.Value:
			return did.Verb == step.Type && did.Text == ""
		case did.Verb == step.Append && after.Value == did.Text && s.Target.Label == field.Value:
			return true
		}
	}
	return false
}

// editedField is the only field with an id, or the one of several that has the focus.
func editedField(s perception.Screen, id string) (perception.Element, bool) {
	fields := slices.DeleteFunc(slices.Clone(s.Elements), func(e perception.Element) bool { return e.Role != perception.Field || e.ID != id })
	for _, e := range fields {
		if e.Focused || len(fields) == 1 {
			return e, true
		}
	}
	return perception.Element{}, false
}
