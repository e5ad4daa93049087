package agent

import (
	"context"
	"slices"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/review/evidence"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
)

// authored marks all that a planner gives as a model's.
func authored(p highlevel.Planner) highlevel.Planner {
	return highlevel.PlannerFunc(func(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
		plan, err := p.Next(ctx, s)
		plan.ByModel, plan.Subgoals = true, slices.Clone(plan.Subgoals)
		for i := range plan.Subgoals {
			plan.Subgoals[i].Origin = lowlevel.Origin{Model: true}
		}
		return plan, err
	})
}

// claimCarrier lets a plan's last steps carry its claim: a plan that acts and
// has evidence is followed by done, without asking the planner again.
type claimCarrier struct {
	planner  highlevel.Planner
	reviewed func(context.Context) bool // with no reviewer, a planner has to see the end before it claims

	last highlevel.Plan
	from int // the length of the ledger when it was made
}

func (c *claimCarrier) Next(ctx context.Context, s highlevel.State) (plan highlevel.Plan, err error) {
	if c.wentAsPlanned(s) && c.reviewed(ctx) {
		plan = highlevel.Plan{Status: highlevel.Done, Evidence: c.last.Evidence, Message: c.last.Message}
	} else {
		plan, err = c.planner.Next(ctx, s)
	}
	c.last, c.from = plan, len(s.Steps)
	return plan, err
}

func (c *claimCarrier) wentAsPlanned(s highlevel.State) bool {
	// An SOP checks its own end, so a plan that only runs SOPs needs no evidence.
	onlyRuns := !slices.ContainsFunc(c.last.Subgoals, func(s lowlevel.Subgoal) bool { return s.Step().Verb != step.Run })
	if c.last.Status != highlevel.Act || len(c.last.Evidence) == 0 && !onlyRuns {
		return false
	}
	// A look is for the planner, and an objection is to a finish among the steps.
	needsPlanner := func(s highlevel.Step) bool { return evidence.Futile(s) || s.Subgoal.Step().Verb == step.Look }
	taken := s.Steps[c.from:]
	return len(taken) > 0 && s.Objection == "" && !slices.ContainsFunc(taken, needsPlanner)
}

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
