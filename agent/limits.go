package agent

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
)

const (
	maxQuestions = 5   // to the user, in a run
	maxMoves     = 200 // actions for one subgoal, should an actor never end it

	computedPerStep = 20 // steps that only compute, for each that the run may make on the phone
)

// limit is the error of a run that met one of its limits.
type limit string

func (l limit) Error() string { return string(l) }

func (r *run) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if timeout := r.options.Timeout; timeout > 0 {
		return context.WithTimeoutCause(ctx, timeout, limit(fmt.Sprintf("out of time after %s; raise --timeout", timeout)))
	}
	return context.WithCancel(ctx)
}

// maxSteps leaves room for the steps that the user has written down.
func (r *run) maxSteps() int {
	written := len(r.task.Subgoals)
	if r.task.SOP != nil {
		written = len(r.task.SOP.Steps)
	}
	return cmp.Or(r.options.MaxSteps, config.DefaultMaxSteps+written)
}

// withinLimit counts steps that only compute apart, since a sum over a list takes several a row.
func (r *run) withinLimit(next step.Step) error {
	if !next.Computes() {
		return r.withinSteps(len(r.state.Steps) - r.computed - r.earlier.added)
	}
	if r.computed/computedPerStep >= r.maxSteps() {
		return limit(fmt.Sprintf("out of steps after %d that only compute; raise --max-steps", r.computed))
	}
	return nil
}

func (r *run) withinSteps(taken int) error {
	if most := r.maxSteps(); taken >= most {
		return limit(fmt.Sprintf("out of steps after %d; raise --max-steps", most))
	}
	return nil
}

func (r *run) withinActions(inStep int) error {
	switch budget := r.task.MaxActions; {
	case budget > 0 && r.result.Actions >= budget:
		return limit(fmt.Sprintf("out of actions after %d", budget))
	case budget > 0:
	case r.actorAlone(): // its one subgoal is the whole run, so each action counts as a step
		return r.withinSteps(inStep)
	case inStep >= max(maxMoves, r.maxSteps()):
		return lowlevel.Failure(fmt.Sprintf("not reached after %d actions", inStep))
	}
	return nil
}

func (r *run) withinBudget() error {
	o := r.options
	if used := r.result.InputTokens + r.result.OutputTokens; o.MaxTokens > 0 && used >= o.MaxTokens {
		return limit(fmt.Sprintf("out of tokens: %d of %d are used; raise --max-tokens", used, o.MaxTokens))
	}
	if o.MaxCost > 0 && r.result.Cost >= o.MaxCost {
		return limit(fmt.Sprintf("over budget: %.4g of %.4g is spent; raise --max-cost", r.result.Cost, o.MaxCost))
	}
	return nil
}
