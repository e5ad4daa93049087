package farm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
)

// The farm's patience, on one machine and across many.
const (
	MaxFaults   = 3 // of one device in a row, before it is set aside
	MaxAttempts = 3 // at one task, before it is an error
	maxOutages  = 5 // tasks in a row that the model's server didn't answer, before the farm stops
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

// shift is a farm at work on one batch.
type shift struct {
	Farm
	batch *Batch
	queue *queue
	stop  context.CancelCauseFunc

	mu      sync.Mutex
	fault   error // of the last device to be set aside
	outages Outages
}

var errFinished = errors.New("every task has a result")

// Work runs the batch's tasks that have no result yet. If it returns an error,
// some still have none, and a later call takes them up.
func (f Farm) Work(ctx context.Context, batch *Batch) error {
	if len(f.Pool) == 0 {
		return problem.New(problem.Device, "the farm has no phones").Try("Name some with -d, or use --virtual N.")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &shift{Farm: f, batch: batch, queue: newQueue(batch, len(f.Pool)), stop: stop}
	context.AfterFunc(ctx, s.queue.close)
	var workers sync.WaitGroup
	for i, slot := range f.Pool {
		workers.Go(func() {
			w := worker{shift: s, number: i + 1, slot: slot, name: fmt.Sprintf("device %d", i+1)}
			if err := w.work(ctx); err != nil {
				stop(err)
			}
			w.release()
			s.queue.leave()
		})
	}
	workers.Wait()
	switch err := context.Cause(ctx); {
	case errors.Is(err, errFinished):
		return nil
	case err != nil:
		return err
	}
	if left, err := batch.Pending(ctx, 0, 1); err != nil || len(left) == 0 {
		return err
	}
	return problem.New(problem.Device, "no phone is left to run tasks on: %w", s.fault).Try("Once one works, the same command carries on from here.")
}

func (s *shift) notice(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.OnNotice != nil {
		s.OnNotice(fmt.Sprintf(format, args...))
	}
}

// Outages follows results, to tell when the model's server is down or was
// never right, which would spoil every task in the same way.
type Outages struct {
	inRow   int
	reached bool // some task got through to its models
}

// Check returns an error if the result is not to be kept, and no more tasks are to be run.
func (o *Outages) Check(result Result) error {
	if result.Blame != ModelServer {
		o.inRow, o.reached = 0, o.reached || result.ModelCalls > 0
	} else if o.inRow++; o.inRow >= maxOutages || !o.reached && result.ModelCalls == 0 {
		return problem.New(problem.Model, "%s", result.Reason)
	}
	return nil
}

func (s *shift) finish(ctx context.Context, result Result) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.outages.Check(result); err != nil {
		return err
	}
	first, err := s.batch.Finish(context.WithoutCancel(ctx), result)
	if first && s.OnResult != nil {
		s.OnResult(result)
	}
	return err
}

// worker looks after one device.
type worker struct {
	*shift
	number int
	slot   Slot
	device Device
	name   string
	faults int
}

// work returns nil when the device is set aside, and else why the farm must stop.
func (w *worker) work(ctx context.Context) error {
	for w.faults < MaxFaults {
		err := w.next(ctx)
		switch {
		case err == nil:
			w.faults = 0
			continue
		case ctx.Err() != nil || problem.ClassOf(err) != problem.Device:
			return err
		}
		w.release()
		cause, _, _ := strings.Cut(err.Error(), "\n")
		if w.faults++; w.faults < MaxFaults {
			w.notice("%s will be tried again: %s", w.name, cause)
			rest(ctx, w.Rest)
			continue
		}
		w.notice("%s is set aside: %s", w.name, cause)
		w.mu.Lock()
		w.fault = err
		w.mu.Unlock()
	}
	return nil
}

func rest(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (w *worker) release() {
	if w.device != nil {
		if err := w.device.Close(); err != nil {
			w.notice("%s did not close: %v", w.name, err)
		}
		w.device = nil
	}
}

// next tries one task. The device comes first, so that no task waits for a slow boot.
func (w *worker) next(ctx context.Context) (err error) {
	if w.device == nil {
		device, err := w.slot(ctx)
		if err != nil {
			return problem.New(cmp.Or(problem.ClassOf(err), problem.Device), "%w", err)
		}
		w.device, w.name = device, cmp.Or(device.Address().Serial, w.name)
	}
	j, err := w.queue.take(ctx, w.number)
	if err != nil {
		return err
	}
	again, err := w.try(ctx, &j)
	w.queue.settle(j, again)
	return err
}

func (w *worker) try(ctx context.Context, j *job) (again bool, err error) {
	if j.Tainted {
		return false, w.finish(ctx, Abandoned(j.Task, "", "the farm was stopped"+AfterSensitive))
	}
	var started bool
	result, err := w.Run(ctx, Attempt{
		Task: j.Task, Device: w.device, OnEvent: func(e agent.Event) { started = started || e.Type == "start" },
		Taint: func() error {
			j.Tainted = true
			return w.batch.Taint(ctx, j.Task)
		},
	})
	if err == nil {
		return false, w.finish(ctx, result)
	}
	if ctx.Err() != nil || problem.ClassOf(err) != problem.Device {
		return true, err
	}
	// Only a device that broke under way casts doubt on the task.
	if j.failedOn = w.number; started {
		j.attempts++
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	switch {
	case j.Tainted:
		cause += AfterSensitive
	case j.attempts < MaxAttempts || w.faults == MaxFaults-1:
		return true, err
	}
	return false, cmp.Or(w.finish(ctx, Abandoned(j.Task, w.name, cause)), err)
}

// AfterSensitive follows the cause in the result of a tainted task that was cut short.
const AfterSensitive = ", after a sensitive action, so the task was not run again"

// Abandoned is the result of a task that devices kept from being finished. It is an error, not a failure.
func Abandoned(task Task, device, why string) Result {
	return Result{Task: task, Device: device, Fault: why, Blame: Broken, Result: agent.Result{Outcome: agent.DeviceError, Reason: why, Repaired: []string{}}}
}
