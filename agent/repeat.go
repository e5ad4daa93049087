package agent

import (
	"slices"

	"github.com/tapir/tapir/internal/gate/hazard"
	"github.com/tapir/tapir/internal/lazy"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/rewrite"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// repeatsWhatIsInDoubt ends a run that would make another payment, send or
// deletion after one that may have gone through. A planner takes a failed step
// for one to try again, and --allow would let it.
func (r *run) repeatsWhatIsInDoubt(action lowlevel.Action, on perception.Screen) error {
	for _, kind := range r.inDoubt {
		if hazard.Final(kind) && slices.Contains(privacy.Kinds(action, on), kind) {
			return problem.New(problem.Device, "the link dropped during an action that would %s, so it was not made a second time", kind).
				Try("Check on the phone whether the first went through.")
		}
	}
	return nil
}

// repeatsWhatIsPending fails a step that would press a control again whose
// payment, send or deletion has shown nothing so far: the app may only be slow.
// Steps that the user wrote are theirs to repeat.
func (r *run) repeatsWhatIsPending(action lowlevel.Action, on perception.Screen) error {
	if len(r.pending) == 0 || len(r.task.Subgoals) > 0 {
		return nil
	}
	now := hazard.Judge(action, on)
	for _, first := range r.pending {
		sameControl := hazard.Judge(first.Action, first.Screen).Bounds == now.Bounds && first.Action.Text == action.Text
		if sameControl && slices.ContainsFunc(now.Kinds(), hazard.Final) && showsNothing(now.Kinds(), first.Screen, on) {
			return lowlevel.Failure("that was done before and may still go through, so it was not done again; wait for its result")
		}
	}
	return nil
}

var countdown = lazy.Regexp(`(?i)\d+(?::\d\d)+|\d+ ?(?:s\b|se[ckg]|сек|秒|초)`)

// showsNothing reports whether a screen has stayed as it was through a final
// action. A checkout's countdown runs on by itself, but a deletion may bring up
// the next row that differs only by its time.
func showsNothing(kinds []lowlevel.Kind, before, after perception.Screen) bool {
	if !slices.Contains(kinds, lowlevel.Delete) {
		stop := func(text string) string { return countdown().ReplaceAllString(text, "0") }
		before, after = rewrite.Func(stop).Screen(before), rewrite.Func(stop).Screen(after)
	}
	return perception.Compare(before, after).None()
}
