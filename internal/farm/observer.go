package farm

import (
	"cmp"
	"context"
	"strings"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// observer follows a run's events, for what its result doesn't say.
type observer struct {
	attempt  Attempt
	trial    Trial
	tape     *tape
	redactor *redact.Redactor // keeps credentials out of the result and the tape; nil for a benchmark
	stop     context.CancelCauseFunc
	result   Result
	err      error

	sensitive, gaveUp bool
	unchecked         bool   // an action was made since the trial was last asked whether it is over
	byModel           bool   // the step in progress has used the action model
	opening           bool   // its last action opened an app, which may have been in front already
	waiting           bool   // a request to a model is unanswered
	role              string // of the last request
	culprit           Blame  // of the first bad step
}

func (o *observer) hear(e agent.Event) {
	switch e.Type {
	case agent.EventStart:
		o.result.Planner, o.result.Actor = e.Planner, e.Actor
	case agent.EventThinking:
		if e.Role == "reviewer" { // it is asked beside the others, and its silence ends no run
			break
		}
		o.waiting, o.role, o.byModel = true, e.Role, o.byModel || e.Role == string(Actor)
	case agent.EventModel:
		o.waiting = o.waiting && e.Role != o.role
	case agent.EventPlan:
		o.gaveUp = e.Status == highlevel.GiveUp
	case agent.EventSubgoal:
		o.byModel, o.opening = false, false
	case agent.EventAction:
		o.byModel, o.opening = o.byModel || e.ByModel, e.Input != nil && e.Input.Verb == lowlevel.Open
	case agent.EventGate:
		o.result.Asked++
		o.markSensitive(e.Gate.Allowed || e.Gate.ByHand)
	case agent.EventStep:
		o.step(e)
	}
	if o.redactor != nil && e.Screen != nil {
		o.redactor.LearnScreen(*e.Screen)
	}
	if o.tape != nil {
		o.tape.hear(o.cleanEvent(e))
	}
	if o.attempt.OnEvent != nil {
		o.attempt.OnEvent(e)
	}
	if o.trial.Watch != nil && o.trial.Watch(e) {
		o.stop(errOverBudget)
	}
}

// endIfOver asks once for each action that has been made: when its step ends, or before the next one.
func (o *observer) endIfOver(ctx context.Context, e agent.Event) {
	if o.trial.Over == nil || e.Type != agent.EventAction && e.Type != agent.EventStep {
		return
	}
	if o.unchecked && o.trial.Over(ctx) {
		o.stop(errOver)
	}
	o.unchecked = e.Type == agent.EventAction
}

func (o *observer) markSensitive(allowed bool) {
	if !allowed || o.sensitive || o.attempt.MarkSensitive == nil || o.attempt.Device.Address().Disposable {
		return
	}
	if o.sensitive, o.err = true, o.attempt.MarkSensitive(); o.err != nil {
		o.stop(o.err)
	}
}

// step takes the first step that failed or changed nothing for the bad one. It is the
// actor's if its model had a say, and else the planner's for naming what wasn't there.
func (o *observer) step(e agent.Event) {
	if !o.byModel && e.Failure == "" {
		o.result.Grounded++
	}
	failed := e.Failure != "" && !e.Skipped
	changedNothing := !o.opening && e.Change == (perception.Change{}).String()
	if (failed || changedNothing) && o.culprit == "" {
		if o.result.BadStep, o.culprit = e.Step, Planner; o.byModel {
			o.culprit = Actor
		}
	}
}

func (o *observer) judge(ctx context.Context) (err error) {
	r := &o.result
	reason := Cause(r.Reason)
	if r.Outcome == agent.ModelError && (o.waiting || o.role == "") {
		r.Fault, r.Blame, r.BadStep = reason, ModelServer, 0
		return nil
	}
	var verdict Verdict
	if o.trial.Judge != nil {
		// The built-in planner gives up on whatever needs a model, which shows nothing about the task.
		if verdict, err = o.trial.Judge(ctx, Ending{r.Result, r.Planner, o.gaveUp && r.ModelCalls > 0}); err != nil {
			return err
		}
	} else if r.Outcome != agent.Done {
		verdict.Fault = Ending{Result: r.Result}.why()
	}
	r.Success, r.Fault, r.Metrics = verdict.Fault == "", verdict.Fault, verdict.Metrics
	if !r.Success {
		r.Blame, r.Credit = o.blame(reason), verdict.Credit
	}
	// The step that a limit cut short did nothing wrong.
	if r.Success || r.Blame == Budget && r.BadStep == r.Steps {
		r.BadStep = 0
	}
	r.BadStep = cmp.Or(verdict.BadStep, r.BadStep)
	return nil
}

func (o *observer) blame(reason string) Blame {
	switch {
	case o.result.Outcome == agent.Failed && !o.gaveUp && (strings.HasPrefix(reason, "out of ") || strings.HasPrefix(reason, "over budget")):
		return Budget
	case o.result.Planner == config.None || o.result.Outcome == agent.ModelError && o.role == string(Actor):
		return Actor
	}
	return cmp.Or(o.culprit, Planner)
}
