package highlevel

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/goal"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
)

// edge asks a small model as little as it can. It runs an SOP that fits, or else
// follows a whole plan through the apps that the model knows. In any other app,
// and once that plan fails, it has a step chosen on each screen.
type edge struct {
	ReasonerOptions

	begun bool
	ahead *follower // the steps that were written unseen, while they are followed

	final string             // one of those that can't be taken back, if they went wrong after it
	owed  []lowlevel.Subgoal // those that were then still to be made
}

func (e *edge) Next(ctx context.Context, s State) (Plan, error) {
	plan, err := e.decide(ctx, s)
	if err != nil || plan.Status != Act {
		return plan, err
	}
	if did := plan.Subgoals[0].Step(); did.Verb == step.Turn && goal.Forbids(s.Instruction, did.Target, did.State == step.On) {
		return stop("the model would %s, which is the opposite of what was asked", plan.Subgoals[0].Text), nil
	}
	return plan, nil
}

func (e *edge) decide(ctx context.Context, s State) (Plan, error) {
	// A run that already has steps is an SOP's that needs repair, or one that is carried on.
	if !e.begun && len(s.Steps) == 0 {
		plan, err := e.planAhead(ctx, s)
		if err != nil {
			return Plan{}, err
		}
		e.ahead = &follower{plan: plan}
	}
	if e.begun = true; e.ahead != nil {
		if plan, ok := e.ahead.next(s); ok {
			return plan, nil
		}
		e.leavePlan(s)
	}
	plan, err := choose(ctx, e.chooser(), s)
	if err == nil && plan.Status == Act && !e.mayTake(plan.Subgoals) {
		return stop("the plan went wrong after %s, and more steps might repeat it, so check on the phone whether that worked", e.final), nil
	}
	return plan, err
}

func (e *edge) chooser() models.Model { return cmp.Or(e.OnScreen, e.Model) }

func (e *edge) planAhead(ctx context.Context, s State) (Plan, error) {
	plan, err := askForSOP(ctx, e.chooser(), s)
	if err != nil || len(plan.Subgoals) > 0 || len(e.Knows) == 0 {
		return plan, err
	}
	plan, err = askForWholePlan(ctx, e.Model, s)
	if app, ok := overlookedApp(plan, s); ok {
		plan = Plan{Subgoals: []lowlevel.Subgoal{{Text: step.Opening(app)}}}
	}
	return knownPart(plan, e.Knows), err
}

func (e *edge) leavePlan(s State) {
	final := slices.IndexFunc(s.Steps, func(did Step) bool { return slices.ContainsFunc(did.Kinds, lowlevel.Kind.Irreversible) })
	if owed, broken := e.ahead.owed(s); broken && final >= 0 {
		e.final, e.owed = s.Steps[final].Subgoal.Text, owed
	}
	e.ahead = nil
}

// mayTake keeps a repair from making a payment, message or deletion again. After
// one, it may only move about, and do what is still owed.
func (e *edge) mayTake(subgoals []lowlevel.Subgoal) bool {
	for _, subgoal := range subgoals {
		did := subgoal.Step()
		moves := did.Navigates() && (did.Verb != step.Open || did.OpensApp()) // a link may act by itself
		if i := slices.IndexFunc(e.owed, func(o lowlevel.Subgoal) bool { return o.Text == subgoal.Text }); i >= 0 {
			e.owed = e.owed[i+1:]
		} else if e.final != "" && !moves {
			return false
		}
	}
	return true
}

// stop gives up for a reason of code's, whatever the model would do next.
func stop(format string, args ...any) Plan {
	return Plan{Status: GiveUp, Message: fmt.Sprintf(format, args...)}
}
