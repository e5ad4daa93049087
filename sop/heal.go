package sop

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	from, to int // the SOP's steps that it stands in for
	why      string
	screen   perception.Screen // on which the replay stopped
	steps    []highlevel.Step
	own      bool // the SOP was at fault
	resumed  bool
	leftForm bool // it left a page after something had been filled in
	strayed  bool // it made a send, payment or deletion that no step was marked off for
}

func (r *Replayer) current() *repair { return &r.repairs[len(r.repairs)-1] }

// follow takes in a step of the fallback's, and marks off the SOP's step that it stands for.
func (r *Replayer) follow(s highlevel.Step) {
	fix := r.current()
	fix.steps = append(fix.steps, s)
	fix.leftForm = fix.leftForm || r.filledIn && leavesPage(s)
	if marked := r.markOff(fix, s); irreversible(s.Kinds) {
		fix.strayed = fix.strayed || !marked
	}
}

// markOff moves a repair past the step that s stands for, and reports whether there was one.
func (r *Replayer) markOff(fix *repair, s highlevel.Step) bool {
	m := newMove(s)
	m.asTurn()
	for i := fix.to; i < len(r.sop.Steps) && s.Failure == ""; i++ {
		if st := r.sop.Steps[i]; r.standsFor(m, st, i == fix.from) {
			r.keep(st.parsed(r.values), s)
			fix.to = i + 1
			return true
		} else if !r.passable(st) {
			break
		}
	}
	return false
}

// passable reports whether a step was only a way somewhere, so that another way will do.
func (r *Replayer) passable(st Step) bool {
	did := st.parsed(r.values)
	if did.Steers() || st.Untried {
		return false
	}
	return st.Optional || len(st.uses()) == 0 && !wording.Contains(r.sop.Instruction, did.Target) && wanders(did, st.Find.Role, st.Kinds)
}

// standsFor reports whether a move did a step's work. For the step that broke,
// a control by another name will do.
func (r *Replayer) standsFor(m move, st Step, broken bool) bool {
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
		return broken && !m.retreats() && !m.Change.None() && !wording.Dismissals.Is(m.did.Target) &&
			st.Screen.share(m.Before, r.values) >= alike && len(m.After.Find(perception.Selector{Label: want.Target, Exact: true})) == 0 &&
			(st.Find.ID != "" && st.Find.ID == m.Target.ID || !m.wanders() || wanders(want, st.Find.Role, st.Kinds))
	}
	return broken && want.Verb != step.Expect
}

// resume takes the run back if a step that is still to do fits the screen. It
// never declares the end: that the fallback must show.
func (r *Replayer) resume(screen perception.Screen) bool {
	fix := r.current()
	if len(fix.steps) == 0 || fix.strayed || len(r.repairs) > maxRepairs || irreversible(r.doubtful) {
		return false
	}
	// A form that was left and opened again looks the same, but has lost what was put in it.
	if fix.leftForm {
		return false
	}
	for i := fix.to; i < len(r.sop.Steps) && !r.sop.Steps[i].Untried && !r.keptByFallback(fix, i); i++ {
		st := r.sop.Steps[i]
		did := st.parsed(r.values)
		ready := r.visible(i, screen) || i == fix.to && i > fix.from && (did.Target == "" || len(st.Screen.Shows) > 0)
		stuck := i == fix.from && firstpage.SamePage(screen, fix.screen)
		early := i >= checksFrom(r.sop.Steps) && !r.ended(screen)
		if ready && !stuck && !early && !r.repeats(st.subgoal(r.values), screen) && r.misfit(i, screen, true) == "" {
			fix.to, fix.resumed = i, true
			r.healing, r.entry = false, nil
			for range i - fix.from { // No line between them steers.
				r.cursor.Advance(true)
			}
			r.locate()
			return true
		}
		if !r.passable(st) {
			break
		}
	}
	return false
}

func leavesPage(s highlevel.Step) bool {
	return newMove(s).retreats() || s.Before.App != s.After.App
}

// keptByFallback reports whether to take the run back at step i would be a guess: the
// replay stopped at a sum, at an SOP that it ran, or on a record that wasn't as it assumed.
func (r *Replayer) keptByFallback(fix *repair, i int) bool {
	did := r.sop.Steps[i].parsed(nil)
	return r.stopped != "" || i == fix.from && (did.Computes() || did.Verb == step.Run)
}

// delegate asks the fallback, and stops it short of doing a send or payment over again.
func (r *Replayer) delegate(ctx context.Context, state highlevel.State) (highlevel.Plan, error) {
	fix := r.current()
	state.Guide = append(marked(r.sop, r.values, fix.to), fmt.Sprintf("It stopped at %s: %s.", r.describe(fix.from), fix.why))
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
		again := subgoal.Text == s.Subgoal.Text || wording.Contains(subgoal.Text, s.Target.Label) ||
			len(found) == 1 && s.Target.ID != "" && found[0].ID == s.Target.ID
		return again && r.spent(s.Kinds)
	})
}

// spent reports whether as many steps of these kinds have been made as the SOP
// has, or one was made and may or may not have worked.
func (r *Replayer) spent(kinds []lowlevel.Kind) bool {
	made := count(r.made, func(s highlevel.Step) bool { return overlap(s.Kinds, kinds) })
	return overlap(r.doubtful, kinds) || made > 0 && made >= count(r.sop.Steps, func(st Step) bool { return overlap(st.Kinds, kinds) })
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

// Report is what a replay has come to.
type Report struct {
	Repaired []string // the steps that no longer fitted and that the fallback stood in for, as the SOP has them

	// Faulty says that a step or a page is no longer as the SOP has it. A value that isn't on the
	// phone, unsaved input and a check that fails stop a replay too, but are no fault of the SOP's.
	Faulty bool

	// Final says that it stopped where no planner may take over: at unsaved input, or at a check that the user wrote.
	Final bool
}

// Report says how the replay has gone so far.
func (r *Replayer) Report() Report {
	report := Report{Final: r.final()}
	for _, fix := range r.repairs {
		text := "the last screen"
		if fix.from < len(r.sop.Steps) {
			text = r.sop.Steps[fix.from].Do
		}
		report.Faulty = fix.own
		if r.fallback != nil && !r.untried(fix) && !slices.Contains(report.Repaired, text) {
			report.Repaired = append(report.Repaired, text)
		}
	}
	return report
}

func (r *Replayer) untried(fix repair) bool {
	return fix.from < len(r.sop.Steps) && r.sop.Steps[fix.from].Untried
}

// Healed returns the SOP with what a verified run has added to it: its repairs, or a branch
// that it was the first to take. It reports false if there is nothing, or if that suited only this run.
func (r *Replayer) Healed(run Run) (SOP, bool) {
	s := r.sop
	s.Steps = slices.Clone(s.Steps)
	if len(r.repairs) == 1 && r.untried(r.repairs[0]) {
		return s.tried(run)
	}
	leftEmpty := slices.ContainsFunc(s.Names(), func(name string) bool { return strings.TrimSpace(r.values[name]) == "" })
	if len(r.repairs) == 0 || len(run.Steps) == 0 || r.stopped != "" || leftEmpty {
		return s, false
	}
	last, done := run.Steps[len(run.Steps)-1].After, len(s.Steps)+1
	for _, fix := range slices.Backward(r.repairs) {
		if !fix.resumed {
			fix.to = r.holdingFrom(fix.from, last)
		}
		if fix.from == done {
			continue // the same repair, in another round of a loop
		}
		patch, ok := r.patch(fix, run)
		if !ok || fix.to > done {
			return SOP{}, false
		}
		// The page that the repair led to may have changed along with its control.
		now := last
		if fix.resumed {
			now = fix.steps[len(fix.steps)-1].After
		}
		page := (&notebook{moves: restate(fix.steps)}).screen(now, len(fix.steps)+1, r.values)
		if fix.resumed && fix.to < len(s.Steps) && len(s.Steps[fix.to].Screen.Shows) > 0 {
			s.Steps[fix.to].Screen.Shows = page.Shows
		} else if !fix.resumed && s.End.App != "" {
			s.End = page
		}
		s.Steps, done = slices.Replace(s.Steps, fix.from, min(fix.to, len(s.Steps)), patch...), fix.from
	}
	return s, s.Check() == nil
}

// tried proves the SOP again, by a run in which the fallback took one of its branches.
func (s SOP) tried(run Run) (SOP, bool) {
	proved, err := prove(run, s.toDraft())
	theirs := proved.required()
	if err != nil || len(theirs) != len(s.required()) {
		return s, false
	}
	for i, st := range s.Steps {
		if st.Optional {
			continue
		}
		if st.Untried || st.Screen.App == "" && st.By == ByModel {
			s.Steps[i] = theirs[0]
		} else if len(theirs[0].Then.Shows) > len(st.Then.Shows) {
			s.Steps[i].Then = theirs[0].Then
		}
		theirs = theirs[1:]
	}
	return s, true
}

// holdingFrom returns where the closing checks begin that hold on a screen, at step
// from or later. A repair that ran to the end leaves those in place.
func (r *Replayer) holdingFrom(from int, screen perception.Screen) int {
	i := len(r.sop.Steps)
	for i > max(from, checksFrom(r.sop.Steps)) && lowlevel.Check(r.sop.Steps[i-1].subgoal(r.values), screen) == nil {
		i--
	}
	return i
}

// patch learns the steps of a repair. They must use the values, do the sensitive things
// and make the checks of those that they replace, and hold nothing of that day's.
func (r *Replayer) patch(fix repair, run Run) ([]Step, bool) {
	old, moves := r.sop.Steps[fix.from:min(fix.to, len(r.sop.Steps))], restate(fix.steps)
	computes := func(st Step) bool { return st.Untried || st.parsed(nil).Steers() || st.parsed(nil).Computes() }
	if halfDone(fix.steps) || slices.ContainsFunc(fix.steps, endsInterruption) || slices.ContainsFunc(old, computes) {
		return nil, false
	}
	p := player{notebook: notebook{moves: moves, midway: true}, sop: r.sop, run: run}
	var patch []Step
	for _, m := range moves {
		if m.spare && !m.dismisses() {
			continue
		}
		if at := slices.IndexFunc(old, func(st Step) bool { return st.parsed(nil).Verb == m.did.Verb }); m.did.As != "" && at >= 0 {
			m.did.As = old[at].parsed(nil).As
		}
		for _, st := range slices.Concat(r.sop.Steps[:fix.from], patch) {
			p.use(st)
		}
		st := p.step(m.text(r.values), m, r.values)
		did := st.parsed(nil)
		known := slices.ContainsFunc(old, func(o Step) bool { return o.parsed(nil).Text == did.Text })
		if did.Steers() || unfit(did, nil) != "" || !known && p.composed(did) != nil || p.fromData(did, []move{m}) != nil {
			return nil, false
		}
		// What only came between two steps may not come again.
		st.Optional = st.Optional || fix.resumed && fix.from == fix.to && len(moves) == 1 && m.clearsAway(true)
		patch = append(patch, st)
	}
	if holdsSecret(SOP{Steps: patch}, fix.steps) {
		return nil, false
	}
	return patch, slices.Equal(duties(old), duties(patch)) && (len(patch) > 0 || len(old) == 0)
}

// duties lists what a stretch of steps is for, apart from getting about.
func duties(steps []Step) []string {
	var list []string
	for _, st := range steps {
		did := st.parsed(nil)
		list = append(list, st.uses()...)
		for _, kind := range st.Kinds {
			if irreversible([]lowlevel.Kind{kind}) {
				list = append(list, "kind "+string(kind))
			}
		}
		if did.Verb == step.Expect || did.Verb == step.Read || did.Verb == step.Collect || did.Verb == step.Turn {
			list = append(list, strings.Join([]string{string(did.Verb), string(did.State), did.As}, " "))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}
