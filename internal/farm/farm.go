package farm

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sqlite"
)

// Farm runs a batch on the devices of this machine.
type Farm struct {
	Pool Pool
	Run  func(context.Context, Attempt) (Result, error) // usually a Runner's

	Rest time.Duration // before a sick device is tried again

	// OnResult and OnNotice are called one at a time. Either may be nil.
	OnResult func(Result)
	OnNotice func(string)
}

// Work runs the batch's tasks that have no result yet. If it returns an error,
// some still have none, and a later call takes them up.
func (f Farm) Work(ctx context.Context, batch *Batch) error {
	q := newQueue(batch, len(f.Pool))
	err := Crew{
		Pool: f.Pool, Rest: f.Rest, OnResult: f.OnResult, OnNotice: f.OnNotice, OnAside: q.leave,
		Serve: func(ctx context.Context, p *Post) error { return f.serve(ctx, p, q) },
		Keep:  func(r Result) (bool, error) { return keep(context.WithoutCancel(ctx), batch, r) },
	}.Work(ctx)
	if errors.Is(err, errFinished) {
		return nil
	}
	// The last device may have been lost with the last task.
	if left, unread := batch.Pending(ctx, 0, 1); unread == nil && len(left) == 0 {
		return nil
	}
	return err
}

// keep doesn't give up a result at the first lock, since it may have taken minutes to get.
func keep(ctx context.Context, batch *Batch, result Result) (first bool, err error) {
	for range MaxAttempts {
		if first, err = batch.Finish(ctx, result); !sqlite.Locked(err) {
			return first, err
		}
	}
	return false, problem.New(problem.Unknown, "the farm can't store a result: %w", err).
		Try("Close the other program that has %s open. The same command then carries on.", batch.store.dir)
}

// serve has its device before it takes a task, so that none waits for a first boot.
func (f Farm) serve(ctx context.Context, p *Post, q *queue) error {
	for {
		j, err := q.take(ctx, p)
		if err != nil {
			return err
		}
		again, err := f.try(ctx, p, q.batch, &j)
		if q.settle(j, again); err != nil {
			return err
		}
	}
}

func (f Farm) try(ctx context.Context, p *Post, batch *Batch, j *job) (again bool, err error) {
	if j.Sensitive {
		return false, p.Accept(Abandoned(j.Task, "", "the farm was stopped"+AfterSensitive))
	}
	var started bool
	result, err := f.Run(ctx, Attempt{
		Task: j.Task, Device: p.Device, OnEvent: func(e agent.Event) { started = started || e.Type == agent.EventStart },
		MarkSensitive: func() error {
			j.Sensitive = true
			return batch.MarkSensitive(ctx, j.Task)
		},
	})
	if err == nil {
		return false, p.Accept(result)
	}
	if ctx.Err() != nil || problem.ClassOf(err) != problem.Device {
		return true, err
	}
	// Only a device that broke under way casts doubt on the task.
	if j.failedOn = p; started {
		j.attempts++
	}
	cause := Cause(err.Error())
	switch {
	case j.Sensitive:
		cause += AfterSensitive
	case j.attempts < MaxAttempts || p.faults == maxFaults-1: // a device that is about to be set aside is the likelier culprit
		return true, err
	}
	return false, cmp.Or(p.Accept(Abandoned(j.Task, p.Name, cause)), err)
}

// AfterSensitive follows the cause in the result of a task that was cut short after a sensitive action.
const AfterSensitive = ", after a sensitive action, so the task was not run again"

// Abandoned is the result of a task that devices kept from being finished. It is an error, not a failure.
func Abandoned(task Task, device, why string) Result {
	return Result{Task: task, Device: device, Fault: why, Blame: Broken, Result: agent.Result{Outcome: agent.DeviceError, Reason: why, Repaired: []string{}}}
}
