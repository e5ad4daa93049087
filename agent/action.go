package agent

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// noteTarget keeps in a step what a move aims at, and who found it.
func noteTarget(s *highlevel.Step, move lowlevel.Move) {
	if t := move.Target; t.Label != "" || t.ID != "" || t.Role != "" {
		s.Target = t
	}
	s.ByModel = s.ByModel || move.ByModel
}

// beginAction checks that a move's action may go to the gate, and announces it.
func (r *run) beginAction(ctx context.Context, s *highlevel.Step, move lowlevel.Move) (lowlevel.Action, error) {
	action, on := *move.Action, r.state.Screen
	if err := cmp.Or(ctx.Err(), r.journal.err, r.withinActions(len(s.Actions))); err != nil {
		return action, err
	}
	action.Purpose, action.Origin = s.Subgoal.String(), originOf(s.Subgoal, move)
	s.Subgoal.Origin = action.Origin
	if err := cmp.Or(r.repeatsWhatIsInDoubt(action, on), r.repeatsWhatIsPending(action, on)); err != nil {
		return action, err
	}
	r.emitAction(ctx, action, move, on)
	return action, r.journal.err
}

// noteMade records an action that reached the phone.
func (r *run) noteMade(s *highlevel.Step, action lowlevel.Action, decision privacy.Decision, on, after perception.Screen) {
	r.result.Actions++
	s.Reviewed = decision.Reviewed && (s.Reviewed || len(s.Actions) == 0)
	s.SensitiveRows = s.SensitiveRows || decision.SensitiveRows
	s.Actions = append(s.Actions, action)
	s.Kinds = append(s.Kinds, decision.Kinds...)
	made := lowlevel.Try{Action: action, Screen: on}
	made.Screen.Image = nil
	r.made = append(r.made, made)
	if slices.ContainsFunc(decision.Kinds, lowlevel.Kind.Irreversible) && showsNothing(decision.Kinds, on, after) {
		r.pending = append(r.pending, lowlevel.Try{Action: action, Screen: on})
	}
}

// checkGuess fails a subgoal whose last action changed nothing, if there is only
// a model's word that it was the right one.
func (r *run) checkGuess(ctx context.Context, subgoal lowlevel.Subgoal, move lowlevel.Move, on perception.Screen) error {
	if !move.ByModel || move.Action == nil || move.Action.Verb == lowlevel.Type {
		return nil
	}
	did := subgoal.Step()
	unchanged := func() bool { return perception.Compare(on, r.state.Screen).None() }
	hitNamedElement := !did.Loose && move.Target.Role != "" && did.Verb != step.Turn
	mayChangeNothing := did.Verb != "" && (did.Navigates() || hitNamedElement)
	if mayChangeNothing || !unchanged() {
		return nil
	}
	if on.Image != nil && r.state.Screen.Image == nil { // a drawing or a map changes only in the image
		if err := r.look(ctx, perception.Want{Image: true, Again: true}); err != nil || !unchanged() {
			return err
		}
	}
	return lowlevel.Failure("nothing changed after the action model's " + string(move.Action.Verb))
}

func (r *run) emitAction(ctx context.Context, a lowlevel.Action, move lowlevel.Move, on perception.Screen) {
	if a.Verb == lowlevel.Type && len(a.Secrets) == 0 && (isPasswordField(on, a.At) || entersSecret(a, on)) {
		r.addPassword(ctx, a.Text)
	}
	a.Text, a.Purpose = r.scrub(a.Text), r.scrub(a.Purpose)
	r.emit(ctx, Event{Type: EventAction, Action: describe(a, move.Target), At: pair(a.At), To: pair(a.To), ByModel: move.ByModel, Input: &a, Screen: &on})
}

func describe(a lowlevel.Action, target perception.Selector) string {
	words := []string{strings.ReplaceAll(string(a.Verb), "_", "-")}
	switch {
	case a.Intent != nil:
		words = append(words, a.Intent.Action)
	case a.Verb == lowlevel.Key:
		words = []string{"press", a.Text}
	case a.Verb.System():
		for _, operand := range []string{a.Permission, a.Text, a.File} {
			if operand != "" {
				words = append(words, fmt.Sprintf("%q", operand))
			}
		}
	case a.Append:
		words = []string{"append", fmt.Sprintf("%q", a.Text)}
	case a.Verb == lowlevel.Type || a.Verb == lowlevel.Open || a.Verb == lowlevel.Select:
		words = append(words, fmt.Sprintf("%q", a.Text))
	case target.Label != "":
		words = append(words, fmt.Sprintf("%q", target.Label))
	}
	if a.To != (image.Point{}) {
		words = append(words, "from", a.At.String(), "to", a.To.String())
	} else if a.At != (image.Point{}) {
		words = append(words, "at", a.At.String())
	}
	return strings.Join(words, " ")
}

func pair(p image.Point) []int {
	if p == (image.Point{}) {
		return nil
	}
	return []int{p.X, p.Y}
}
