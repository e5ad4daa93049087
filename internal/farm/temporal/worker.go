package temporal

import (
	"context"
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

// Serve returns when ctx ends, no device is left, or this host's set-up is
// such that no task can run. Tasks in progress go back to the queue.
func (w Worker) Serve(ctx context.Context) error {
	return farm.Crew{Pool: w.Pool, Rest: w.Rest, Serve: w.poll, OnResult: w.OnResult, OnNotice: w.OnNotice}.Work(ctx)
}

// station is one life of a device.
type station struct {
	Worker
	post  *farm.Post
	name  string     // with the host's
	inUse sync.Mutex // held through an attempt
}

// poll takes tasks for a device while it is up and idle, so that none waits behind it. It returns what ended its life.
func (w Worker) poll(ctx context.Context, p *farm.Post) error {
	s := &station{Worker: w, post: p, name: w.Host + "/" + p.Name}
	life, end := context.WithCancelCause(ctx)
	defer end(nil)
	poller := worker.New(w.Server.client, w.Queue, worker.Options{
		Identity: s.name, DisableWorkflowWorker: true, WorkerStopTimeout: stopTimeout,
		MaxConcurrentActivityExecutionSize: 1, MaxConcurrentActivityTaskPollers: 1,
		OnFatalError: func(err error) { end(problem.New(problem.Usage, "%w", w.Server.explain(err))) },
	})
	poller.RegisterActivityWithOptions(func(ctx context.Context, o order) (report, error) {
		r, err := s.attempt(ctx, life, o)
		if err != nil {
			end(err)
		}
		if life.Err() != nil {
			<-activity.GetWorkerStopChannel(ctx) // or it could be given the same task straight back
		}
		return r, nil
	}, activity.RegisterOptions{Name: attemptActivity})
	if err := poller.Start(); err != nil {
		return w.Server.explain(err)
	}
	p.Notice("is taking tasks from %s", w.Queue)
	<-life.Done()
	poller.Stop()
	s.inUse.Lock() // an attempt may outlast stopTimeout
	defer s.inUse.Unlock()
	return context.Cause(life)
}
