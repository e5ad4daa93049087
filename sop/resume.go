package sop

import (
	"maps"

	"github.com/tapir/tapir/highlevel"
)

// Issued returns the index of the SOP's step that the last plan gave, or -1 if that was none of them.
func (r *Replayer) Issued() int {
	if !r.issued {
		return -1
	}
	return r.next
}

// CatchUp brings a replay that hasn't begun to where an earlier one stopped. Taken are the steps that
// succeeded then, each with what [Replayer.Issued] said as its Line. Seen is how many steps the state already has.
func (r *Replayer) CatchUp(taken []highlevel.Step, seen int) {
	if r.begin() != nil {
		return // Next reports it.
	}
	r.seen = seen
	for _, s := range taken {
		if irreversible(s.Kinds) {
			r.made = append(r.made, s)
		}
		if r.skipTo(s.Line) {
			r.recordResult(s)
		}
	}
}

// skipTo passes over the steps that the earlier replay found needless.
func (r *Replayer) skipTo(line int) bool {
	cursor, values := r.cursor.Clone(), maps.Clone(r.values)
	for range r.sop.Steps {
		at, ok := cursor.Next(values)
		if !ok {
			break
		}
		if at == line {
			r.cursor, r.values = cursor, values
			r.startStep()
			return true
		}
		cursor.Skip()
	}
	return false
}
