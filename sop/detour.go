package sop

import (
	"github.com/tapir/tapir/internal/phone/firstpage"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/perception"
)

// markRedundant finds the retries and the detours.
func markRedundant(moves []move) {
	var kept []*move
	for i := range moves {
		m := &moves[i]
		upOrDown := m.did.Verb == step.Scroll && (m.did.Text == "down" || m.did.Text == "up")
		dismissed := m.popUp && wording.Dismissals.Is(m.did.Target) // A replay does that by itself.
		m.skippable, m.redundant = m.did.Observes() || upOrDown || dismissed, m.failed || dismissed
		if m.redundant || m.did.Steers() || m.did.Verb == step.Expect {
			m.redundant = m.redundant || m.did.Steers()
			continue
		}
		for ; len(kept) > 0 && !m.redundant; kept = kept[:len(kept)-1] {
			last := kept[len(kept)-1]
			if m.redundant = undoes(*m, *last); !m.redundant && !supersedes(*m, *last) {
				break
			}
			if m.redundant {
				m.detourWith, last.detourWith = last.n, m.n
			}
			last.redundant, last.skippable = true, last.skippable || !m.redundant && m.did.Verb != step.Open
		}
		if !m.redundant {
			kept = append(kept, m)
		}
	}
}

// undoes reports whether m only came back from where last only went.
func undoes(m, last move) bool {
	returns := m.goesBack() || m.did.Verb == step.Tap && m.choosesTab()
	wentOn := last.navigates() && !last.goesBack()
	return returns && wentOn && firstpage.SamePage(last.Before, m.After) && !firstpage.SamePage(last.Before, last.After)
}

// supersedes reports whether last is needless before m.
func supersedes(m, last move) bool {
	switch {
	case last.did.Verb == step.ScrollTo, last.did.Verb == step.Scroll && (last.did.Text == "down" || last.did.Text == "up"):
		return m.did.Target != "" && !m.ByModel || m.Target.Label != "" || m.goesBack() // The actor scrolls for a target.
	case last.did.OpensApp(), last.presses("home"):
		return m.did.Verb == step.Open
	case m.did.Verb == step.Type && last.Target.Role == perception.Field && (last.did.Verb == step.Tap || last.did.Verb == step.Type):
		sameField := m.element.N > 0 && m.element.ID == last.element.ID && m.element.Bounds == last.element.Bounds
		return m.did.Target != "" && sameField && len(last.Kinds) == 0
	case last.did.Verb == step.Tap && last.Change.None() && last.Before.Readable() && len(last.Kinds) == 0:
		// A tap that was lost and made again, or one on dead text.
		return !m.Change.None() && (m.did.String() == last.did.String() || last.navigates() && last.Target.Role == perception.Text)
	}
	return false
}
