package temporal

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
)

// stopTimeout outlasts a suite's teardown, so that a stopping worker can hand its task back.
const stopTimeout = 45 * time.Second

// Worker runs a queue's tasks on the devices of this machine.
type Worker struct {
	Server *Server
	Queue  string
	Host   string // its name in results
	Pool   farm.Pool
	// Run is usually a farm.Runner's. batch is a valid ID.
	Run func(ctx context.Context, batch string, attempt farm.Attempt) (farm.Result, error)
	// MaxActions caps a task's own budget on a device that is not disposable,
	// since a budget takes the place of some of the agent's limits.
	MaxActions int

	Rest time.Duration // before a sick device is tried again

	// OnResult and OnNotice are called one at a time. Either may be nil.
	OnResult func(farm.Result)
	OnNotice func(string)
}

// shift is a worker at work.
type shift struct {
	Worker

	mu      sync.Mutex
	fault   error // of the last device to be set aside
	outages farm.Outages
}

// Serve returns when ctx ends, no device is left, or this host's set-up is
// such that no task can run. Tasks in progress go back to the queue.
func (w Worker) Serve(ctx context.Context) error {
	if len(w.Pool) == 0 {
		return problem.New(problem.Device, "the worker has no phones").Try("Name some with -d, or use --avd or --virtual.")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &shift{Worker: w}
	var posts sync.WaitGroup
	for i, slot := range w.Pool {
		posts.Go(func() {
			p := &post{shift: s, slot: slot, name: fmt.Sprintf("device %d", i+1)}
			if err := p.tend(ctx); err != nil {
				stop(err)
			}
		})
	}
	posts.Wait()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return problem.New(problem.Device, "no phone is left to run tasks on: %w", s.fault)
}

func (s *shift) notice(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.OnNotice != nil {
		s.OnNotice(fmt.Sprintf(format, args...))
	}
}

func (s *shift) accept(result farm.Result) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.outages.Check(result)
	if err == nil && s.OnResult != nil {
		s.OnResult(result)
	}
	return err
}

// post looks after one device. It polls the queue only while that is up and idle, so no task waits behind it.
type post struct {
	*shift
	slot farm.Slot
	name string

	inUse  sync.Mutex // held through an attempt
	faults int
}

// tend returns nil when the device is set aside, and else why the worker must stop.
func (p *post) tend(ctx context.Context) error {
	for {
		err := p.serve(ctx)
		if ctx.Err() != nil || problem.ClassOf(err) != problem.Device {
			return err
		}
		if p.faults++; p.faults == farm.MaxFaults {
			p.notice("%s is set aside: %s", p.name, firstLine(err.Error()))
			p.mu.Lock()
			defer p.mu.Unlock()
			p.fault = err
			return nil
		}
		p.notice("%s will be tried again: %s", p.name, firstLine(err.Error()))
		select {
		case <-time.After(p.Rest):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// serve takes tasks for one life of the device, and returns what ended it.
func (p *post) serve(ctx context.Context) error {
	device, err := p.slot(ctx)
	if err != nil {
		return problem.New(cmp.Or(problem.ClassOf(err), problem.Device), "%w", err)
	}
	p.name = cmp.Or(device.Address().Serial, p.name)
	defer p.release(device)
	life, end := context.WithCancelCause(ctx)
	defer end(nil)
	poller := worker.New(p.Server.client, p.Queue, worker.Options{
		Identity: p.Host + "/" + p.name, DisableWorkflowWorker: true,
		MaxConcurrentActivityExecutionSize: 1, MaxConcurrentActivityTaskPollers: 1,
		MaxHeartbeatThrottleInterval: pulse, WorkerStopTimeout: stopTimeout,
		OnFatalError: func(err error) { end(problem.New(problem.Usage, "%w", p.Server.explain(err))) },
	})
	poller.RegisterActivityWithOptions(func(ctx context.Context, o order) (report, error) {
		r, err := p.attempt(ctx, life, device, o)
		if err != nil {
			end(err)
		}
		if life.Err() != nil {
			<-activity.GetWorkerStopChannel(ctx) // or it could be given the same task straight back
		}
		return r, nil
	}, activity.RegisterOptions{Name: attemptActivity})
	if err := poller.Start(); err != nil {
		return p.Server.explain(err)
	}
	p.notice("%s is taking tasks from %s", p.name, p.Queue)
	<-life.Done()
	poller.Stop()
	return context.Cause(life)
}

func (p *post) release(device farm.Device) {
	p.inUse.Lock()
	defer p.inUse.Unlock()
	if err := device.Close(); err != nil {
		p.notice("%s did not close: %v", p.name, err)
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return clip(line)
}
