package farm

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/sqlite"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// teardown is how long a suite gets to clear up after a run that was stopped.
const teardown = 30 * time.Second

var (
	errOverBudget = errors.New("out of actions for this task")
	errOver       = errors.New("the task ended itself")
	errLocked     = errors.New("another process kept Tapir's database locked")
)

// Runner runs tasks of one suite. It is safe for concurrent use.
type Runner struct {
	Suite  Suite
	Agent  agent.Options // its Device and Server are replaced
	Record string        // a folder for the episodes; empty to keep none
}

// Attempt is one try at a task.
type Attempt struct {
	Task   Task
	Device Device
	// Taint is called before the first sensitive action on a device that is not
	// disposable. The action is made only if it returns nil. It may be nil.
	Taint   func() error
	OnEvent func(agent.Event) // may be nil
}

// Run readies the device, runs the task and judges it. An error means that there
// is no result: one of class problem.Device says that another try may give one.
func (r Runner) Run(ctx context.Context, attempt Attempt) (Result, error) {
	result, err := r.runPastLocks(ctx, attempt)
	if crash, ok := errors.AsType[Crash](err); ok {
		return Abandoned(attempt.Task, attempt.Device.Address().Serial, string(crash)), nil
	}
	return result, err
}

// runPastLocks starts a task again if the database was locked under it. That says
// nothing of the agent, nor of the device. Each try has already waited for the lock.
func (r Runner) runPastLocks(ctx context.Context, attempt Attempt) (Result, error) {
	var tainted bool
	if taint := attempt.Taint; taint != nil {
		attempt.Taint = func() error {
			err := taint()
			tainted = err == nil
			return err
		}
	}
	for tries := 1; ; tries++ {
		result, err := r.run(ctx, attempt)
		if !errors.Is(err, errLocked) && !sqlite.Locked(err) {
			return result, err
		}
		why := errLocked.Error()
		if tainted {
			why += AfterSensitive
		} else if tries < MaxAttempts {
			continue
		}
		result = Abandoned(attempt.Task, attempt.Device.Address().Serial, why)
		result.Blame, result.Outcome = Database, agent.Failed
		return result, nil
	}
}

func (r Runner) run(ctx context.Context, attempt Attempt) (Result, error) {
	if err := attempt.Device.Ready(ctx); err != nil {
		return Result{}, ofDevice(err)
	}
	trial, err := r.Suite.Start(ctx, attempt.Task, attempt.Device)
	if err != nil {
		return Result{}, err
	}
	if trial.End != nil {
		defer func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), teardown)
			defer cancel()
			trial.End(ctx)
		}()
	}
	if trial.Instead != nil {
		return trial.Instead(ctx, r.Agent)
	}
	w := &witness{attempt: attempt, trial: trial, result: Result{Task: attempt.Task, Device: attempt.Device.Address().Serial}}
	w.result.Instruction = cmp.Or(trial.Instruction, attempt.Task.Instruction)
	if attempt.Task.Ref == "" { // a benchmark's credentials are made up, and its recordings must replay
		w.redactor = redact.New(redact.Options{})
		w.redactor.Learn(w.redactor.ExtractSecrets(w.result.Instruction))
	}
	if r.Record != "" {
		w.tape = new(tape)
	}
	if err := r.carryOut(ctx, w); err != nil {
		return Result{}, err
	}
	if err := w.judge(ctx); err != nil {
		return Result{}, err
	}
	if err := w.cleanResult(); err != nil {
		return Result{}, err
	}
	if w.tape != nil {
		err = w.tape.save(r.Record, w.result)
	}
	return w.result, err
}

func (r Runner) carryOut(ctx context.Context, w *witness) error {
	options := r.Agent
	options.Screenshots = options.Screenshots || w.tape != nil
	if w.trial.Options != nil {
		w.trial.Options(&options)
	}
	a, err := agent.Open(ctx, w.attempt.Device.Address().Aim(options))
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	defer a.Close()
	if w.result.Overlap, err = remembered(ctx, options, w.result.Instruction); err != nil {
		return err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w.stop = stop
	hear := func(e agent.Event) {
		w.hear(e)
		w.endIfOver(running, e)
	}
	w.result.Result, err = a.Run(running, agent.Task{Instruction: w.result.Instruction, MaxActions: w.attempt.Task.MaxActions, OnEvent: hear})
	if err = cmp.Or(ctx.Err(), w.err, err); err == nil && w.result.Outcome == agent.DeviceError {
		err = problem.New(problem.Device, "%s", w.result.Reason)
	}
	if err == nil && w.result.Locked {
		return errLocked
	}
	return err
}

// remembered reports whether SOP memory will help with an instruction.
func remembered(ctx context.Context, o agent.Options, instruction string) (bool, error) {
	dir, settings, err := home.Load(o.Home)
	if err != nil || cmp.Or(o.Memory, settings.Memory) == "off" {
		return false, err
	}
	store, err := memory.Open(ctx, dir)
	if err != nil {
		return false, err
	}
	found, err := store.Recall(ctx, instruction)
	return found != nil, cmp.Or(err, store.Close())
}

// witness follows a run's events, for what its result doesn't say.
type witness struct {
	attempt  Attempt
	trial    Trial
	tape     *tape
	redactor *redact.Redactor // keeps credentials out of the result and the tape; nil for a benchmark
	stop     context.CancelCauseFunc
	result   Result
	err      error

	tainted, gaveUp bool
	unchecked       bool   // an action was made since the trial was last asked whether it is over
	byModel         bool   // the step in progress has used the action model
	opening         bool   // its last action opened an app, which may have been in front already
	waiting         bool   // a request to a model is unanswered
	role            string // of the last request
	culprit         Blame  // of the first bad step
}

func (w *witness) hear(e agent.Event) {
	switch e.Type {
	case agent.EventStart:
		w.result.Planner, w.result.Actor = e.Planner, e.Actor
	case agent.EventThinking:
		if e.Role == "reviewer" { // it is asked beside the others, and its silence ends no run
			break
		}
		w.waiting, w.role, w.byModel = true, e.Role, w.byModel || e.Role == string(Actor)
	case agent.EventModel:
		w.waiting = w.waiting && e.Role != w.role
	case agent.EventPlan:
		w.gaveUp = e.Status == highlevel.GiveUp
	case agent.EventSubgoal:
		w.byModel, w.opening = false, false
	case agent.EventAction:
		w.byModel, w.opening = w.byModel || e.ByModel, e.Input != nil && e.Input.Verb == lowlevel.Open
	case agent.EventGate:
		w.result.Asked++
		w.taint(e.Gate.Allowed || e.Gate.ByHand)
	case agent.EventStep:
		w.step(e)
	}
	if w.redactor != nil && e.Screen != nil {
		w.redactor.LearnScreen(*e.Screen)
	}
	if w.tape != nil {
		w.tape.hear(w.cleanEvent(e))
	}
	if w.attempt.OnEvent != nil {
		w.attempt.OnEvent(e)
	}
	if w.trial.Watch != nil && w.trial.Watch(e) {
		w.stop(errOverBudget)
	}
}

// endIfOver asks once for each action that has been made: when its step ends, or before the next one.
func (w *witness) endIfOver(ctx context.Context, e agent.Event) {
	if w.trial.Over == nil || e.Type != agent.EventAction && e.Type != agent.EventStep {
		return
	}
	if w.unchecked && w.trial.Over(ctx) {
		w.stop(errOver)
	}
	w.unchecked = e.Type == agent.EventAction
}

func (w *witness) taint(allowed bool) {
	if !allowed || w.tainted || w.attempt.Taint == nil || w.attempt.Device.Address().Disposable {
		return
	}
	if w.tainted, w.err = true, w.attempt.Taint(); w.err != nil {
		w.stop(w.err)
	}
}

// step takes the first step that failed or changed nothing for the bad one. It is the
// actor's if its model had a say, and else the planner's for naming what wasn't there.
func (w *witness) step(e agent.Event) {
	if !w.byModel && e.Failure == "" {
		w.result.Grounded++
	}
	failed := e.Failure != "" && !e.Skipped
	changedNothing := !w.opening && e.Change == (perception.Change{}).String()
	if (failed || changedNothing) && w.culprit == "" {
		if w.result.BadStep, w.culprit = e.Step, Planner; w.byModel {
			w.culprit = Actor
		}
	}
}

func (w *witness) judge(ctx context.Context) (err error) {
	r := &w.result
	reason := Cause(r.Reason)
	if r.Outcome == agent.ModelError && (w.waiting || w.role == "") {
		r.Fault, r.Blame, r.BadStep = reason, ModelServer, 0
		return nil
	}
	var verdict Verdict
	if w.trial.Judge != nil {
		// The built-in planner gives up on whatever needs a model, which shows nothing about the task.
		if verdict, err = w.trial.Judge(ctx, Ending{r.Result, r.Planner, w.gaveUp && r.ModelCalls > 0}); err != nil {
			return err
		}
	} else if r.Outcome != agent.Done {
		verdict.Fault = Ending{Result: r.Result}.why()
	}
	r.Success, r.Fault, r.Metrics = verdict.Fault == "", verdict.Fault, verdict.Metrics
	if !r.Success {
		r.Blame, r.Credit = w.blame(reason), verdict.Credit
	}
	// The step that a limit cut short did nothing wrong.
	if r.Success || r.Blame == Budget && r.BadStep == r.Steps {
		r.BadStep = 0
	}
	r.BadStep = cmp.Or(verdict.BadStep, r.BadStep)
	return nil
}

func (w *witness) blame(reason string) Blame {
	switch {
	case w.result.Outcome == agent.Failed && !w.gaveUp && (strings.HasPrefix(reason, "out of ") || strings.HasPrefix(reason, "over budget")):
		return Budget
	case w.result.Planner == config.None || w.result.Outcome == agent.ModelError && w.role == string(Actor):
		return Actor
	}
	return cmp.Or(w.culprit, Planner)
}

// LimitCalls is for agent.Parts.WrapModel. All the models that it wraps have at most n calls in flight between them.
func LimitCalls(n int) func(models.Model) models.Model {
	turns := make(chan struct{}, n)
	return func(m models.Model) models.Model { return limited{m, turns} }
}

type limited struct {
	models.Model
	turns chan struct{}
}

func (l limited) Generate(ctx context.Context, request models.Request) (models.Reply, error) {
	select {
	case l.turns <- struct{}{}:
		defer func() { <-l.turns }()
		return l.Model.Generate(ctx, request)
	case <-ctx.Done():
		return models.Reply{}, ctx.Err()
	}
}
