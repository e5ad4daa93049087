package sop

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Healed returns the SOP with what a verified run has added to it: its repairs, or a branch
// that it was the first to take. It reports false if there is nothing, or if that suited only this run.
func (r *Replayer) Healed(run Run) (SOP, bool) {
	s := r.sop
	s.Steps = slices.Clone(s.Steps)
	if len(r.repairs) == 1 && r.untried(r.repairs[0]) {
		return s.tried(run)
	}
	leftEmpty := slices.ContainsFunc(s.Names(), func(name string) bool { return strings.TrimSpace(r.values[name]) == "" })
	if len(r.repairs) == 0 || len(run.Steps) == 0 || r.obstacle != "" || leftEmpty {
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
		page := (&annotator{moves: movesOf(fix.steps)}).screen(now, len(fix.steps)+1, r.values)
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
	old, moves := r.sop.Steps[fix.from:min(fix.to, len(r.sop.Steps))], movesOf(fix.steps)
	computes := func(st Step) bool { return st.Untried || st.parsed(nil).Steers() || st.parsed(nil).Computes() }
	if sensitiveStepFailed(fix.steps) || slices.ContainsFunc(fix.steps, endsInterruption) || slices.ContainsFunc(old, computes) {
		return nil, false
	}
	p := player{annotator: annotator{moves: moves, midway: true}, sop: r.sop, run: run}
	var patch []Step
	for _, m := range moves {
		if m.redundant && !m.dismisses() {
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
		onlyForToday := !known && p.checkTypedText(did) != nil || p.checkDayData(did, []move{m}) != nil
		if did.Steers() || whyUnfit(did, nil) != "" || onlyForToday {
			return nil, false
		}
		// What only came between two steps may not come again.
		inserted := fix.resumed && fix.from == fix.to && len(moves) == 1
		st.Optional = st.Optional || inserted && m.closesPopUp(true)
		patch = append(patch, st)
	}
	if holdsSecret(SOP{Steps: patch}, fix.steps) {
		return nil, false
	}
	return patch, slices.Equal(purposes(old), purposes(patch)) && (len(patch) > 0 || len(old) == 0)
}

// purposes lists what a stretch of steps is for, apart from getting about.
func purposes(steps []Step) []string {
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
