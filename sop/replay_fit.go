package sop

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/perception"
)

// canSkip reports whether the next step can be passed over.
func (r *Replayer) canSkip(screen perception.Screen) bool {
	st := r.sop.Steps[r.next]
	did := st.parsed(r.values)
	otherPage := st.Screen.similarity(screen, r.values) < similar
	switch {
	case did.OpensApp() || did.Verb == step.Press && did.Text == "home":
		following := r.sop.Steps[min(r.next+1, len(r.sop.Steps)-1)].Screen
		alreadyThere := following.App != "" && following.App == screen.App
		return alreadyThere && (did.OpensApp() || r.next == 0 && r.visible(1, screen))
	case r.next >= checksFrom(r.sop.Steps) && r.expectsEmptyValue(st):
		return true // A value that was left empty has nothing to show.
	case st.Optional:
		targetAbsent := did.Target != "" && (otherPage || !r.visible(r.next, screen))
		return targetAbsent || r.missingValue(st) != ""
	}
	// A switch that was already right doesn't ask "Are you sure?".
	return r.switchWasRight && wording.Confirmers.Is(did.Target) && len(st.Screen.Shows) > 0 && otherPage
}

// expectsEmptyValue reports whether a check looks for a value that was left empty.
func (r *Replayer) expectsEmptyValue(st Step) bool {
	did := st.parsed(r.values)
	looksForNothing := did.State == "" && did.Name == "" && strings.TrimSpace(did.Target) == ""
	return looksForNothing && len(st.uses()) > 0 && r.missingValue(st) == ""
}

// targets returns what step i's words find on a screen.
func (r *Replayer) targets(i int, screen perception.Screen) []perception.Element {
	if i == len(r.sop.Steps) {
		return nil
	}
	st := r.sop.Steps[i].withCurrentCount(r.sop.Instruction, screen)
	did, sel := st.parsed(r.values), st.subgoal(r.values).Hint
	did = *cmp.Or(did.Condition, &did)
	if did.Target != "" {
		// As in the actor, a target that was a whole label when learned must be one now.
		sel.Label, sel.Exact, sel.Unlabelled = did.Target, sel.Label == did.Target, false
	}
	if did.Near != "" {
		sel.Near = []string{did.Near}
	}
	return screen.Find(sel)
}

func (r *Replayer) visible(i int, screen perception.Screen) bool {
	return len(r.targets(i, screen)) > 0
}

// whyNotReady says why step i can't be done from a screen, or nothing if it can.
// With strict, as where no earlier step led here, more of the learned page must be showing.
func (r *Replayer) whyNotReady(i int, screen perception.Screen, strict bool) string {
	st, found := r.sop.Steps[i], r.targets(i, screen)
	share := st.Screen.similarity(screen, r.values)
	switch {
	case r.missingValue(st) != "":
		return fmt.Sprintf("{%s} has no value", r.missingValue(st))
	case !st.Screen.couldBe(screen, r.values):
	case strict && (share >= verySimilar || share >= similar && len(found) > 0),
		!strict && (share >= similar || len(found) > 0 && len(st.Kinds) == 0):
		return ""
	}
	return "this is not the screen that it was learned on"
}

// missingValue names a value that a step needs and nothing gave, as when an optional
// read found nothing. Its very braces would be typed.
func (r *Replayer) missingValue(st Step) string {
	for _, name := range st.uses() {
		if _, ok := r.values[name]; !ok {
			return name
		}
	}
	return ""
}

// ended reports whether the last screen fits the learned one, and no worse than
// it fits the page that the last step should have left.
func (r *Replayer) ended(screen perception.Screen) bool {
	end, last := r.sop.End, r.sop.Steps[checksFrom(r.sop.Steps)-1]
	if r.acted >= 0 && r.sop.branches() {
		last = r.sop.Steps[r.acted]
		end = last.Then
	}
	share := end.similarity(screen, r.values)
	if len(end.Shows) == 0 || len(last.Screen.Shows) == 0 || last.parsed(nil).Observes() {
		return share >= similar
	}
	return share >= similar && share >= last.Screen.similarity(screen, r.values)-(1-verySimilar)
}

// checksFrom returns where the closing checks begin: the expect steps after the
// last step that has a screen of its own or does anything.
func checksFrom(steps []Step) int {
	i := len(steps)
	for i > 1 && steps[i-1].parsed(nil).Verb == step.Expect && steps[i-1].Screen.App == "" {
		i--
	}
	return i
}
