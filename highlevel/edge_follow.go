package highlevel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/firstpage"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// A follower gives out, one by one, steps that were written before any screen was seen.
type follower struct {
	plan    Plan // its status is Done if its last step ends the task
	from    int  // the first of the steps that it gave last
	issued  int
	claimed bool

	search *firstpage.Search // for the page that the step after an open was written for
}

// next reports false once the steps are used up or have gone wrong, so that the screen must decide.
func (f *follower) next(s State) (Plan, bool) {
	if f.issued == 0 {
		return f.advance(s)
	}
	last := s.Steps[len(s.Steps)-1]
	switch {
	case f.claimed && last.Subgoal.Step().Verb == step.Run:
		return stop("the SOP ran to its end, but the screen doesn't show that it worked"), true
	case f.claimed:
		return Plan{}, false
	case f.search != nil && f.search.Underway():
		return f.backOut(s)
	case surprised(last):
		return f.mend(s, last)
	case cutShort(last):
		return Plan{}, false
	case !last.Subgoal.Step().OpensApp():
		f.search = nil
	case f.search == nil || !f.search.Reopened:
		f.search = &firstpage.Search{Open: last.Subgoal, App: s.Screen.App}
	}
	return f.advance(s)
}

// advance gives the next step, and after the last, the claim that rests on it.
func (f *follower) advance(s State) (Plan, bool) {
	all := f.plan.Subgoals
	if f.issued < len(all) {
		f.from, f.issued = f.issued, f.issued+1
		if all[f.from].Step().Steers() { // the loop follows blocks, so it gets all the rest
			f.issued = len(all)
		}
		return Plan{Status: Act, Subgoals: all[f.from:f.issued]}, true
	}
	if f.plan.Status != Done {
		return Plan{}, false
	}
	f.claimed = true
	done := Plan{Status: Done, Message: f.plan.Message}
	switch last := all[len(all)-1]; last.Step().Verb {
	case step.Expect:
		done.Evidence = []lowlevel.Subgoal{last}
	case step.Run:
		done.Message = s.Steps[len(s.Steps)-1].Value
		if shown := signs(s, targetsOn(s.Screen)); len(shown) > 0 {
			done.Evidence = []lowlevel.Subgoal{evidence(fmt.Sprint(shown[0]))}
		}
	}
	return done, true
}

func (f *follower) mend(s State, failed Step) (Plan, bool) {
	if f.search != nil && !f.search.Reopened && f.issued == f.from+1 { // the app may have been left on an inner page
		f.issued = f.from
		return f.backOut(s)
	}
	// A small model that is shown the screen would take another contact or note in its place.
	did := failed.Subgoal.Step()
	if failed.Failure != "" && did.Touches() && did.Target != "" && strings.Contains(s.Instruction, did.Target) {
		return stop("%s failed: %s", failed.Subgoal.Text, failed.Failure), true
	}
	return Plan{}, false
}

func (f *follower) backOut(s State) (Plan, bool) {
	drafted := slices.ContainsFunc(s.Screen.Elements, func(e perception.Element) bool { return firstpage.HoldsInput(e) })
	if drafted && s.Screen.App == f.search.App {
		return stop("the app is open on a page with text that may not be saved\n  Save it or leave that page, then run this again"), true
	}
	subgoal, ok := f.search.Next(s.Screen)
	return Plan{Status: Act, Subgoals: []lowlevel.Subgoal{subgoal}}, ok
}

// owed returns the steps that are still to be made, and whether the plan went wrong.
func (f *follower) owed(s State) (_ []lowlevel.Subgoal, broken bool) {
	if f.issued == 0 {
		return nil, false
	}
	last := s.Steps[len(s.Steps)-1]
	at := min(f.from+last.Line, f.issued-1)
	if len(last.Kinds) > 0 {
		at++
	}
	return f.plan.Subgoals[at:], f.claimed || surprised(last) || cutShort(last)
}

// surprised reports whether the rest of a plan would be made on a screen that
// its author didn't expect. An app that was already open is no surprise.
func surprised(s Step) bool {
	touched := slices.Contains([]step.Verb{step.Tap, step.DoubleTap, step.LongPress, step.Drag}, s.Subgoal.Step().Verb)
	return s.Failure != "" || touched && s.Change.None()
}

// cutShort reports whether the loop left a plan at this step. After a finish, a planner is asked again only if it was refused.
func cutShort(s Step) bool { return len(s.Dropped) > 0 || s.Subgoal.Step().Verb == step.Finish }
