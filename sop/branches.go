package sop

import (
	"slices"

	"github.com/tapir/tapir/internal/step"
)

// A branch is what is known so far of one way through a block. Its numbers are indexes of steps.
type branch struct {
	acts     []int // made by every replay that goes this way
	skipped  []int // made by only some
	finished bool  // no replay comes out of it
}

// checkFinishes refuses an answer that is the same whether or not a branch before it acted,
// such as "Bought it" after an if that may have skipped the purchase.
func (p *player) checkFinishes() *rejection {
	_, _, fault := p.followBranch(0)
	return fault
}

// followBranch goes from step i to the else or the end that closes its branch, and returns the index of that.
func (p *player) followBranch(i int) (a branch, closedAt int, fault *rejection) {
	for ; i < len(p.sop.Steps); i++ {
		switch did := p.sop.Steps[i].parsed(nil); {
		case did.Verb == step.Else || did.Verb == step.End:
			return a, i, nil
		case did.Steers():
			var first, second branch
			if first, i, fault = p.followBranch(i + 1); fault == nil && p.sop.Steps[i].parsed(nil).Verb == step.Else {
				second, i, fault = p.followBranch(i + 1)
			}
			if fault != nil {
				return a, i, fault
			}
			a.join(first, second, did.Verb == step.If)
		case did.Verb == step.Finish:
			a.finished = true
			if at := slices.IndexFunc(a.skipped, func(act int) bool { return !p.looksAfter(act, i) }); at >= 0 {
				act := a.skipped[at]
				return a, i, reject("Step %d (%s) gives the same answer when step %d (%s) is skipped. Put a finish inside each branch, the else too, that says what happened there.",
					i+1, p.sop.Steps[i].Do, act+1, p.sop.Steps[act].Do).briefly("its answer would be the same whether or not it acted")
			}
		default:
			if did.Target != "" { // A branch that only went somewhere was the way to this step.
				a.skipped = slices.DeleteFunc(a.skipped, p.onlyGoes)
			}
			if !did.Observes() {
				a.acts = append(a.acts, i)
			}
		}
	}
	return a, i, nil
}

// join takes in the branches of a block. A loop with no rounds had nothing to do, and so skips nothing.
func (a *branch) join(first, second branch, isIf bool) {
	chooses := isIf && !first.finished && !second.finished
	for _, inner := range []branch{first, second} {
		switch {
		case inner.finished:
		case chooses:
			a.skipped = slices.Concat(a.skipped, inner.skipped, inner.acts)
		default:
			a.skipped, a.acts = append(a.skipped, inner.skipped...), append(a.acts, inner.acts...)
		}
	}
	a.finished = a.finished || first.finished && second.finished
}

// onlyGoes reports whether step i only leads to a page, or puts a pop-up away.
func (p *player) onlyGoes(i int) bool {
	noted := p.noted[i]
	return noted.Optional || navigates(p.sop.Steps[i].parsed(nil), noted.Find.Role, noted.Kinds)
}

// looksAfter reports whether a finish tells a value that was read or worked out after an act.
func (p *player) looksAfter(act, finish int) bool {
	told := func(name string) bool { return slices.Contains(p.sop.Steps[finish].uses(), name) }
	return slices.ContainsFunc(p.sop.Steps[act:finish], func(st Step) bool { return slices.ContainsFunc(st.parsed(nil).Defines(), told) })
}
