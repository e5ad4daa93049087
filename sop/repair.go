package sop

import (
	"context"
	"fmt"
	"slices"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/phone/firstpage"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// maxRepairs bounds the handing back and forth; after it, the fallback keeps the run.
const maxRepairs = 5

// repair is a stretch of a run that the fallback planned.
type repair struct {
	from, to        int // the SOP's steps that it stands in for
	why             string
	screen          perception.Screen // on which the replay stopped
	steps           []highlevel.Step
	outOfDate       bool // the SOP was at fault
	resumed         bool
	leftForm        bool // it left a page after something had been filled in
	unmatchedEffect bool // it made a send, payment or deletion that no step was marked off for
}

func (r *Replayer) current() *repair { return &r.repairs[len(r.repairs)-1] }

// follow takes in a step of the fallback's, and marks off the SOP's step that it stands for.
func (r *Replayer) follow(s highlevel.Step) {
	fix := r.current()
	fix.steps = append(fix.steps, s)
	fix.leftForm = fix.leftForm || r.filledIn && leavesPage(s)
	if marked := r.markOff(fix, s); irreversible(s.Kinds) {
		fix.unmatchedEffect = fix.unmatchedEffect || !marked
	}
}

// markOff moves a repair past the step that s stands for, and reports whether there was one.
func (r *Replayer) markOff(fix *repair, s highlevel.Step) bool {
	m := newMove(s)
	m.asTurn()
	for i := fix.to; i < len(r.sop.Steps) && s.Failure == ""; i++ {
		if st := r.sop.Steps[i]; r.replaces(m, st, i == fix.from) {
			r.keep(st.parsed(r.values), s)
			fix.to = i + 1
			return true
		} else if !r.onlyNavigates(st) {
			break
		}
	}
	return false
}

// onlyNavigates reports whether a step was only a way somewhere, so that another way will do.
func (r *Replayer) onlyNavigates(st Step) bool {
	did := st.parsed(r.values)
	if did.Steers() || st.Untried {
		return false
	}
	return st.Optional || len(st.uses()) == 0 && !wording.Contains(r.sop.Instruction, did.Target) && navigates(did, st.Find.Role, st.Kinds)
}

// replaces reports whether a move did a step's work. For the step that broke,
// a control by another name will do.
func (r *Replayer) replaces(m move, st Step, broken bool) bool {
	want := st.parsed(r.values)
	if want.Computes() || want.Steers() || st.Untried || want.Verb == step.Run {
		return false // The cursor alone gets past these.
	}
	same := wording.Equal(m.did.Target, want.Target) || want.Target != "" && wording.Equal(m.Target.Label, want.Target)
	for _, name := range st.uses() {
		if !wording.Contains(m.did.String()+" "+m.Target.Label, r.values[name]) {
			return false
		}
	}
	switch {
	case irreversible(st.Kinds):
		return slices.ContainsFunc(st.Kinds, func(k lowlevel.Kind) bool { return slices.Contains(m.Kinds, k) }) && (same || broken)
	case m.did.Verb != want.Verb || m.did.State != want.State || m.did.Text != want.Text:
		return false
	case same:
		return true
	case want.Verb == step.Tap:
		// In the old control's place: on its page, with its role, and not a way out or a menu that hides it.
		goesOn := !m.goesBack() && !m.Change.None() && !wording.Dismissals.Is(m.did.Target)
		onItsPage := st.Screen.similarity(m.Before, r.values) >= similar
		revealsOld := len(m.After.Find(perception.Selector{Label: want.Target, Exact: true})) > 0
		sameID := st.Find.ID != "" && st.Find.ID == m.Target.ID
		sameJob := sameID || !m.navigates() || navigates(want, st.Find.Role, st.Kinds)
		inItsPlace := onItsPage && !revealsOld && sameJob
		return broken && goesOn && inItsPlace
	}
	return broken && want.Verb != step.Expect
}

// resume takes the run back if a step that is still to do fits the screen. It
// never declares the end: that the fallback must show.
func (r *Replayer) resume(screen perception.Screen) bool {
	fix := r.current()
	if len(fix.steps) == 0 || fix.unmatchedEffect || len(r.repairs) > maxRepairs || irreversible(r.failedKinds) {
		return false
	}
	// A form that was left and opened again looks the same, but has lost what was put in it.
	if fix.leftForm {
		return false
	}
	for i := fix.to; i < len(r.sop.Steps) && !r.sop.Steps[i].Untried && !r.keptByFallback(fix, i); i++ {
		st := r.sop.Steps[i]
		did := st.parsed(r.values)
		followsRepair := i == fix.to && i > fix.from
		ready := r.visible(i, screen) || followsRepair && (did.Target == "" || len(st.Screen.Shows) > 0)
		stuck := i == fix.from && firstpage.SamePage(screen, fix.screen)
		early := i >= checksFrom(r.sop.Steps) && !r.ended(screen)
		due := ready && !stuck && !early
		if due && !r.repeats(st.subgoal(r.values), screen) && r.whyNotReady(i, screen, true) == "" {
			fix.to, fix.resumed = i, true
			r.healing, r.entry = false, nil
			for range i - fix.from { // No line between them steers.
				r.cursor.Advance(true)
			}
			r.startStep()
			return true
		}
		if !r.onlyNavigates(st) {
			break
		}
	}
	return false
}

func leavesPage(s highlevel.Step) bool {
	return newMove(s).goesBack() || s.Before.App != s.After.App
}

// keptByFallback reports whether to take the run back at step i would be a guess: the
// replay stopped at a sum, at an SOP that it ran, or on a record that wasn't as it assumed.
func (r *Replayer) keptByFallback(fix *repair, i int) bool {
	did := r.sop.Steps[i].parsed(nil)
	return r.obstacle != "" || i == fix.from && (did.Computes() || did.Verb == step.Run)
}

// delegate asks the fallback, and stops it short of doing a send or payment over again.
func (r *Replayer) delegate(ctx context.Context, state highlevel.State) (highlevel.Plan, error) {
	fix := r.current()
	state.Guide = append(guideLines(r.sop, r.values, fix.to), fmt.Sprintf("It stopped at %s: %s.", r.describe(fix.from), fix.why))
	for _, s := range r.made {
		state.Guide = append(state.Guide, "Already made, and never to be repeated: "+s.Subgoal.String())
	}
	plan, err := r.fallback.Next(ctx, state)
	at := slices.IndexFunc(plan.Subgoals, func(s lowlevel.Subgoal) bool { return r.repeats(s, state.Screen) })
	if err != nil || plan.Status != highlevel.Act || at < 0 {
		return plan, err
	}
	return highlevel.Plan{Status: highlevel.GiveUp, Message: fmt.Sprintf("the SOP %s stopped at %s, and the planner would repeat %s\n  "+
		"That has been done once. Check on the phone whether it worked.", r.sop.Name, r.describe(fix.from), plan.Subgoals[at].Text)}, nil
}

// repeats reports whether a subgoal is aimed at the control of a send, payment or
// deletion that was made, when the SOP calls for no more of them.
func (r *Replayer) repeats(subgoal lowlevel.Subgoal, screen perception.Screen) bool {
	did := subgoal.Step()
	if did.Observes() || did.Verb == step.Type || did.Verb == step.Open {
		return false
	}
	found := screen.Find(perception.Selector{Label: did.Target})
	return slices.ContainsFunc(r.made, func(s highlevel.Step) bool {
		sameID := len(found) == 1 && s.Target.ID != "" && found[0].ID == s.Target.ID
		again := sameID || subgoal.Text == s.Subgoal.Text || wording.Contains(subgoal.Text, s.Target.Label)
		return again && r.allMade(s.Kinds)
	})
}

// allMade reports whether as many steps of these kinds have been made as the SOP
// has, or one was made and may or may not have worked.
func (r *Replayer) allMade(kinds []lowlevel.Kind) bool {
	made := count(r.made, func(s highlevel.Step) bool { return overlap(s.Kinds, kinds) })
	return overlap(r.failedKinds, kinds) || made > 0 && made >= count(r.sop.Steps, func(st Step) bool { return overlap(st.Kinds, kinds) })
}

func count[T any](list []T, is func(T) bool) (n int) {
	for _, item := range list {
		if is(item) {
			n++
		}
	}
	return n
}

func overlap(a, b []lowlevel.Kind) bool {
	return slices.ContainsFunc(a, func(k lowlevel.Kind) bool { return irreversible([]lowlevel.Kind{k}) && slices.Contains(b, k) })
}
