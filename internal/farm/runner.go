package farm

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/sqlite"
	"github.com/tapir/tapir/memory"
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
	// MarkSensitive is called before the first sensitive action on a device that is not
	// disposable. The action is made only if it returns nil. It may be nil.
	MarkSensitive func() error
	OnEvent       func(agent.Event) // may be nil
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
	var sensitive bool
	if mark := attempt.MarkSensitive; mark != nil {
		attempt.MarkSensitive = func() error {
			err := mark()
			sensitive = err == nil
			return err
		}
	}
	for tries := 1; ; tries++ {
		result, err := r.run(ctx, attempt)
		if !errors.Is(err, errLocked) && !sqlite.Locked(err) {
			return result, err
		}
		why := errLocked.Error()
		if sensitive {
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
	o := &observer{attempt: attempt, trial: trial, result: Result{Task: attempt.Task, Device: attempt.Device.Address().Serial}}
	o.result.Instruction = cmp.Or(trial.Instruction, attempt.Task.Instruction)
	if attempt.Task.Ref == "" { // a benchmark's credentials are made up, and its recordings must replay
		o.redactor = redact.New(redact.Options{})
		o.redactor.Learn(o.redactor.ExtractSecrets(o.result.Instruction))
	}
	if r.Record != "" {
		o.tape = new(tape)
	}
	if err := r.carryOut(ctx, o); err != nil {
		return Result{}, err
	}
	if err := o.judge(ctx); err != nil {
		return Result{}, err
	}
	if err := o.cleanResult(); err != nil {
		return Result{}, err
	}
	if o.tape != nil {
		err = o.tape.save(r.Record, o.result)
	}
	return o.result, err
}

func (r Runner) carryOut(ctx context.Context, o *observer) error {
	options := r.Agent
	options.Screenshots = options.Screenshots || o.tape != nil
	if o.trial.Options != nil {
		o.trial.Options(&options)
	}
	a, err := agent.Open(ctx, o.attempt.Device.Address().Aim(options))
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	defer a.Close()
	if o.result.Overlap, err = remembered(ctx, options, o.result.Instruction); err != nil {
		return err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	o.stop = stop
	hear := func(e agent.Event) {
		o.hear(e)
		o.endIfOver(running, e)
	}
	o.result.Result, err = a.Run(running, agent.Task{Instruction: o.result.Instruction, MaxActions: o.attempt.Task.MaxActions, OnEvent: hear})
	if err = cmp.Or(ctx.Err(), o.err, err); err == nil && o.result.Outcome == agent.DeviceError {
		err = problem.New(problem.Device, "%s", o.result.Reason)
	}
	if err == nil && o.result.Locked {
		return errLocked
	}
	return err
}

// remembered reports whether SOP memory will help with an instruction.
func remembered(ctx context.Context, options agent.Options, instruction string) (bool, error) {
	dir, settings, err := home.Load(options.Home)
	if err != nil || cmp.Or(options.Memory, settings.Memory) == "off" {
		return false, err
	}
	store, err := memory.Open(ctx, dir)
	if err != nil {
		return false, err
	}
	found, err := store.Recall(ctx, instruction)
	return found != nil, cmp.Or(err, store.Close())
}
