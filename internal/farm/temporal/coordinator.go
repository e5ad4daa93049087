package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/sync/errgroup"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact"
)

// DefaultInFlight is how many tasks are with Temporal at once, and so how many devices can be kept busy.
const DefaultInFlight = 128

const (
	defaultSilence = 30 * time.Second
	redialAfter    = 2 * time.Second
	maxTask        = 64 << 10 // bytes of text; JSON may take six times as many, and Temporal's limit on a payload is 2 MB
)

// Coordinator runs a batch on the workers of a queue.
type Coordinator struct {
	Server   *Server
	Queue    string
	InFlight int           // DefaultInFlight if 0
	Silence  time.Duration // after which a worker is taken for dead; 30 s if 0

	// OnResult and OnNotice are called one at a time. Either may be nil.
	OnResult func(farm.Result)
	OnNotice func(string)
}

// session is a coordinator at work on one batch.
type session struct {
	Coordinator
	batch *farm.Batch
	stop  context.CancelCauseFunc

	mu         sync.Mutex
	complained time.Time
}

// Work runs the batch's tasks that have no result yet. If it returns an error,
// some still have none, and a later call takes them up. When ctx ends, it cancels those in flight.
func (c Coordinator) Work(ctx context.Context, batch *farm.Batch) error {
	c.InFlight, c.Silence = cmp.Or(c.InFlight, DefaultInFlight), cmp.Or(c.Silence, defaultSilence)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &session{Coordinator: c, batch: batch, stop: stop}
	if err := s.withdrawGivenUp(ctx); err != nil {
		return err
	}
	s.lookForWorkers(ctx)
	host := worker.New(c.Server.client, s.ownQueue(), worker.Options{
		LocalActivityWorkerOnly: true, WorkerStopTimeout: callTimeout,
		DeadlockDetectionTimeout: time.Minute, // a host that also runs emulators can starve it for the usual second
		OnFatalError:             func(err error) { stop(c.Server.explain(err)) },
	})
	host.RegisterWorkflowWithOptions(s.task, workflow.RegisterOptions{Name: taskWorkflow})
	if err := host.Start(); err != nil {
		return c.Server.explain(err)
	}
	defer host.Stop()
	s.dispatch(ctx)
	return context.Cause(ctx)
}

func (s *session) ownQueue() string { return "tapir-batch-" + s.batch.ID }

func workflowID(batch string, n int) string { return fmt.Sprintf("tapir-%s-%d", batch, n) }

func (s *session) lookForWorkers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	queue, err := s.Server.client.DescribeTaskQueue(ctx, s.Queue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	if err == nil && len(queue.GetPollers()) == 0 && s.OnNotice != nil {
		s.OnNotice(fmt.Sprintf("No worker is on the queue %s yet. The tasks will wait for one.", s.Queue))
	}
}

func (s *session) dispatch(ctx context.Context) {
	var following errgroup.Group
	following.SetLimit(s.InFlight)
	defer following.Wait() //nolint:errcheck // Errors go to stop.
	for read := 0; ctx.Err() == nil; {
		page, err := s.batch.Pending(ctx, read, s.InFlight)
		if err != nil {
			s.stop(err)
		}
		if len(page) == 0 {
			return
		}
		for _, entry := range page {
			read = entry.N
			following.Go(func() error {
				if err := s.persist(ctx, entry); err != nil {
					s.stop(err)
				}
				return nil
			})
		}
	}
}

// persist follows a task through a restart of the server, or a break in the network.
func (s *session) persist(ctx context.Context, entry farm.Entry) error {
	for {
		err := s.follow(ctx, entry)
		if ctx.Err() != nil || problem.ClassOf(err) != problem.Device {
			return err
		}
		s.complain(err)
		if pause.For(ctx, redialAfter) != nil {
			return nil
		}
		// It may have ended or begun something sensitive meanwhile, and the server may have forgotten that.
		now, err := s.batch.Pending(ctx, entry.N-1, 1)
		if err != nil || len(now) == 0 || now[0].N != entry.N {
			return err
		}
		entry = now[0]
	}
}

// complain speaks once a minute for all the tasks in flight.
func (s *session) complain(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.OnNotice != nil && time.Since(s.complained) > time.Minute {
		s.complained = time.Now()
		s.OnNotice("Still trying: " + cause(err))
	}
}

// follow sees one task to its result. It joins the workflow of an earlier
// coordinator, and starts another only in place of one that was cancelled.
func (s *session) follow(ctx context.Context, entry farm.Entry) error {
	if len(entry.ID)+len(entry.Category)+len(entry.Instruction)+len(entry.Ref) > maxTask {
		entry.Instruction = clip(entry.Instruction)
		return s.keep(ctx, farm.Abandoned(entry.Task, "", "it is over 64 KB, which is too long to send"))
	}
	// A benchmark's passwords are made up.
	if entry.Ref == "" && redact.Text(entry.Instruction) != entry.Instruction {
		return s.keep(ctx, farm.Abandoned(entry.Task, "", "it has a password or a key, which Temporal's history would keep; "+
			"store that on the workers with `tapir secret set NAME`, and write {{secret:NAME}}"))
	}
	for reuse := enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE; ctx.Err() == nil; reuse = enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE {
		run, err := s.start(ctx, entry, reuse)
		if err != nil {
			return s.Server.explain(err)
		}
		err = run.Get(ctx, nil)
		_, ended := errors.AsType[*sdk.WorkflowExecutionError](err)
		switch {
		case ctx.Err() != nil:
			s.cancel(ctx, run)
		case err != nil && !ended:
			return s.Server.explain(err)
		case !sdk.IsCanceledError(err):
			// This is dropped unless the workflow kept nothing, as when someone terminates it.
			return s.keep(ctx, farm.Abandoned(entry.Task, "", "its workflow was ended in Temporal"))
		}
	}
	return nil
}

// start can't be interrupted, or a workflow might begin that nobody cancels.
func (s *session) start(ctx context.Context, entry farm.Entry, reuse enums.WorkflowIdReusePolicy) (client.WorkflowRun, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	return s.Server.client.ExecuteWorkflow(ctx,
		client.StartWorkflowOptions{ID: workflowID(s.batch.ID, entry.N), TaskQueue: s.ownQueue(), WorkflowIDReusePolicy: reuse},
		taskWorkflow, assignment{order: order{s.batch.ID, entry.Task}, Queue: s.Queue, Silence: s.Silence, Sensitive: entry.Sensitive})
}

// cancel waits a while for the worker to let go. If it doesn't, the next coordinator hears the end.
func (s *session) cancel(ctx context.Context, run client.WorkflowRun) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	if s.Server.client.CancelWorkflow(ctx, run.GetID(), "") == nil { // it may have been continued as a new run
		_ = run.Get(ctx, nil)
	}
}

// keep may be given a result twice, since a workflow's step is repeated if it wasn't recorded.
func (s *session) keep(ctx context.Context, result farm.Result) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	first, err := s.batch.Finish(context.WithoutCancel(ctx), result)
	if err != nil {
		s.stop(err)
	}
	if first && s.OnResult != nil {
		s.OnResult(result)
	}
	return err
}

// taint marks a task as sensitive in the batch. Temporal's stored histories know it by this name.
func (s *session) taint(ctx context.Context, task farm.Task) error {
	return s.batch.MarkSensitive(ctx, task)
}
