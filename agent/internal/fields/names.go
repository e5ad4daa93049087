package fields

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

// WithName returns the state's screen, with its name given back to the field that a
// step aims at. The field lost that name, its hint, when an earlier step filled it.
func WithName(want step.Step, state highlevel.State) perception.Screen {
	screen := state.Screen
	usesField := slices.Contains([]step.Verb{step.Type, step.Read, step.Set, step.Append, step.Paste, step.Select}, want.Verb) || want.Op != ""
	if want.Target == "" || !usesField {
		return screen
	}
	for _, s := range slices.Backward(state.Steps) {
		did := s.Subgoal.Step()
		sameField := s.Target.Role == perception.Field && strings.EqualFold(did.Target, want.Target) && did.Near == want.Near
		workedHere := s.Failure == "" && s.After.App == screen.App
		cleared := did.Verb == step.Type && did.Text == ""
		if !sameField || !workedHere || cleared {
			continue
		}
		if filled := filledBy(s, screen); len(filled) == 1 {
			screen.Elements = slices.Clone(screen.Elements)
			e := &screen.Elements[filled[0]]
			e.Label, e.Parts = s.Target.Label, []string{s.Target.Label}
			break
		}
	}
	return screen
}

// filledBy returns the indexes of the nameless fields that hold what a step wrote.
func filledBy(s highlevel.Step, screen perception.Screen) (filled []int) {
	did := s.Subgoal.Step()
	for i, e := range screen.Elements {
		nameless := e.Role == perception.Field && e.Label == fold.Clean(e.Value)
		if !nameless || e.ID != s.Target.ID || e.Value == "" {
			continue
		}
		hasStepsText := e.Value == did.Text && did.Verb != step.Select
		changedInStep := hadText(s.After, e) && !hadText(s.Before, e)
		if hasStepsText || changedInStep {
			filled = append(filled, i)
		}
	}
	return filled
}

// hadText reports whether a screen had the field with the text that it has now.
func hadText(s perception.Screen, field perception.Element) bool {
	return slices.ContainsFunc(s.Elements, func(e perception.Element) bool {
		return e.Role == perception.Field && e.ID == field.ID && e.Value == field.Value
	})
}
