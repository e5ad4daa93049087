package agent

import (
	"cmp"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// author is who wrote the plan in progress, and what they saw.
type author struct {
	byModel   bool   // a model or a guest wrote it
	byPlanner bool   // the run's own model did
	masked    bool   // they see placeholders for personal data
	thought   string // why they made it

	shown    *perception.Screen // what that model or guest was looking at
	replaced *perception.Screen // the screen that the next step was chosen on, if another has since taken its place
}

// noteAuthor is called as a plan's steps begin.
func (r *run) noteAuthor(plan highlevel.Plan) {
	byGuest := r.task.guest != nil && !r.recall.replays()
	r.author.byModel, r.author.byPlanner = plan.ByModel || byGuest, plan.ByModel
	r.author.masked = r.author.masked || byGuest || r.recall.masked
	r.author.shown = r.shownTo(plan)
}

// shownTo is the screen that a plan's author was looking at, if that is a model.
func (r *run) shownTo(plan highlevel.Plan) *perception.Screen {
	switch guest := r.task.guest; {
	case !r.author.byModel:
		return nil
	case !plan.ByModel && guest != nil && guest.shown != nil:
		return guest.shown // the phone may have moved on since its last call
	}
	return cmp.Or(r.author.replaced, new(r.state.Screen))
}

// authorsView returns how the plan's author sees a text, and the way back. A step computes
// on what its author may see, or find({code}, "^.") would read out a hidden value piece by piece.
func (r *run) authorsView() (hide, restore rewrite.Func) {
	if !r.author.masked {
		return unchanged, unchanged
	}
	return r.gate.Mask().Hide, r.gate.Mask().Restore
}

func unchanged(text string) string { return text }

// originOf says who chose an action: its step's author, unless the tree didn't ground it.
func originOf(subgoal lowlevel.Subgoal, move lowlevel.Move) lowlevel.Origin {
	if move.ByModel || move.Action.Origin.Model {
		return lowlevel.Origin{Model: true}
	}
	return subgoal.Origin
}

// guestChose reports whether a step is a guest's: whatever isn't replayed is, and so is one with values in it.
func (r *run) guestChose(subgoal lowlevel.Subgoal) bool {
	chose := r.task.guest != nil && (!r.recall.replays() || subgoal.String() != subgoal.Text)
	return chose && !subgoal.Origin.Reviewed
}
