package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// attempt is what the actor is told of a subgoal in progress.
func (r *run) attempt(subgoal lowlevel.Subgoal, tried []lowlevel.Try) lowlevel.Attempt {
	a := lowlevel.Attempt{Subgoal: subgoal, Screen: withFieldNamed(subgoal, r.state), Tried: tried, Made: r.made, Shown: r.flow.shown}
	if subgoal.Step().Observes() {
		a.Screen = withoutHints(a.Screen, r.state.Steps)
	}
	a.Aim = strings.TrimSpace(r.state.Instruction + "\n" + r.flow.thought)
	if r.task.guest != nil { // each of its calls is a run
		a.Earlier = r.task.guest.earlier
		return a
	}
	for _, s := range r.state.Steps {
		a.Earlier = append(a.Earlier, s.Before)
	}
	return a
}

// shownTo is the screen that a plan's author was looking at, if that is a model.
func (r *run) shownTo(plan highlevel.Plan) *perception.Screen {
	switch guest := r.task.guest; {
	case !r.flow.byModel:
		return nil
	case !plan.ByModel && guest != nil && guest.shown != nil:
		return guest.shown // the phone may have moved on since its last call
	}
	return cmp.Or(r.flow.replaced, new(r.state.Screen))
}

// placesItself reports whether a subgoal's target is a place on whatever screen is showing.
func (r *run) placesItself(subgoal lowlevel.Subgoal) bool {
	did := subgoal.Step()
	return did.At != nil || did.Element != 0 && r.flow.shown == nil
}

// withFieldNamed returns the screen, with its name given back to the field that
// the subgoal aims at, if an earlier step filled it under that name. Before
// Android 15 a field's text takes the place of its hint.
func withFieldNamed(subgoal lowlevel.Subgoal, state highlevel.State) perception.Screen {
	screen := state.Screen
	want := subgoal.Step()
	usesField := slices.Contains([]step.Verb{step.Type, step.Read, step.Set, step.Append, step.Paste, step.Select}, want.Verb) || want.Op != ""
	if want.Target == "" || !usesField {
		return screen
	}
	for _, s := range slices.Backward(state.Steps) {
		did := s.Subgoal.Step()
		same := strings.EqualFold(did.Target, want.Target) && did.Near == want.Near
		if cleared := did.Verb == step.Type && did.Text == ""; !same || cleared || s.Failure != "" || s.Target.Role != perception.Field || s.After.App != screen.App {
			continue
		}
		var filled []int
		for i, e := range screen.Elements {
			nameless := e.Role == perception.Field && e.Label == fold.Clean(e.Value)
			written := e.Value != "" && (e.Value == did.Text && did.Verb != step.Select || hadText(s.After, e) && !hadText(s.Before, e))
			if nameless && e.ID == s.Target.ID && written {
				filled = append(filled, i)
			}
		}
		if len(filled) == 1 {
			screen.Elements = slices.Clone(screen.Elements)
			e := &screen.Elements[filled[0]]
			e.Label, e.Parts = s.Target.Label, []string{s.Target.Label}
			break
		}
	}
	return screen
}

// hadText reports whether a screen had the field with the text that it has now.
func hadText(s perception.Screen, field perception.Element) bool {
	return slices.ContainsFunc(s.Elements, func(e perception.Element) bool {
		return e.Role == perception.Field && e.ID == field.ID && e.Value == field.Value
	})
}
