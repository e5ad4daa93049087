package temporal

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/lowlevel"
)

func TestEveryTaskHasOneResultThoughAWorkerOfThreeIsKilled(t *testing.T) {
	r := newRig(t, numbered(6, darken)...)
	phone := simtest.Direct(t, android.Options{})
	halted, kill := r.child(role{ADB: phone.Addr, Serial: phone.Serial, HaltAfter: "Display"})
	heard := map[string]int{}
	done, stop := r.background(func(ctx context.Context) error {
		return Coordinator{Server: r.server, Queue: r.queue, Silence: silence, OnResult: func(result farm.Result) { heard[result.ID]++ }}.Work(ctx, r.batch)
	})
	await(r, "the doomed worker to be under way", halted)
	r.worker("a", farm.Virtuals(1), builtin(r.home, nil))
	r.worker("b", farm.Virtuals(1), builtin(r.home, nil))
	kill()

	var lost int
	for i, result := range r.finish(done, stop) {
		if !result.Success || heard[result.ID] != 1 || strings.HasPrefix(result.Device, "doomed") || r.count(i+1, enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED) != 1 {
			t.Errorf("heard %d times: %+v", heard[result.ID], result)
		}
		lost += r.count(i+1, enums.EVENT_TYPE_ACTIVITY_TASK_TIMED_OUT)
		size, events := 0, r.history(i+1)
		for _, event := range events {
			size += event.Size()
		}
		if t.Logf("%d events, %d bytes", len(events), size); size > 6<<10 || len(events) > 30 {
			t.Errorf("the history is too large: %v", events)
		}
	}
	if lost == 0 || len(phone.Inputs()) == 0 {
		t.Error("the worker was not killed in the middle of a task")
	}
}

func TestAPaymentIsNotRepeatedThoughItsWorkerIsKilledAsItIsMade(t *testing.T) {
	r := newRig(t, numbered(1, buy)...)
	first := simtest.Direct(t, android.Options{})
	second := first.Another(android.Options{})
	_, kill := r.child(role{ADB: first.Addr, Serial: first.Serial})
	killed := make(chan struct{})
	first.Inject(func(f *android.Faults) {
		once := sync.OnceFunc(func() { kill(); close(killed) })
		f.AfterInput = func(android.Input) {
			if len(first.Apps.State().Effects) > 0 {
				once() // before it hears that the tap arrived
			}
		}
	})
	done, stop := r.background(r.coordinate)
	await(r, "the payment", killed)
	r.worker("b", attached(second), builtin(r.home, nil, lowlevel.Pay))

	result := r.finish(done, stop)[0]
	if paid := first.Apps.State().Effects; len(paid) != 1 || len(second.Inputs()) > 0 || result.Scored() || !strings.HasSuffix(result.Fault, farm.AfterSensitive) {
		t.Errorf("paid %v, then %d inputs: %+v", paid, len(second.Inputs()), result)
	}
}

func TestAWorkerThatWasReplacedCannotPay(t *testing.T) {
	r := newRig(t, numbered(1, buy)...)
	replaced, verdict, release := make(chan struct{}), make(chan error, 1), make(chan struct{})
	var attempts atomic.Int32
	r.worker("a", farm.Virtuals(2), func(ctx context.Context, batch string, a farm.Attempt) (farm.Result, error) {
		if attempts.Add(1) > 1 {
			close(replaced)
			<-release
			return passes(ctx, batch, a)
		}
		// The server gives this attempt up, and the worker has not heard.
		err := r.server.client.CompleteActivity(ctx, activity.GetInfo(ctx).TaskToken, nil, errors.New("lost"))
		if err == nil {
			<-replaced
			verdict <- r.server.markSensitive(context.WithoutCancel(ctx))
		}
		return farm.Result{}, errUnrecorded
	})
	done, stop := r.background(r.coordinate)
	err := await(r, "the first attempt to ask", verdict)
	close(release)
	if result := r.finish(done, stop)[0]; !errors.Is(err, errUnrecorded) || !result.Success {
		t.Errorf("%v: %+v", err, result)
	}
}

func TestABatchCarriesOnAfterItsCoordinatorIsKilled(t *testing.T) {
	r := newRig(t, numbered(5, darken)...)
	_, kill := r.child(role{})
	var runs atomic.Int32
	killed := make(chan struct{})
	r.worker("a", farm.Virtuals(1), func(ctx context.Context, batch string, a farm.Attempt) (farm.Result, error) {
		if runs.Add(1) == 3 {
			kill()
			close(killed)
		}
		return passes(ctx, batch, a)
	})
	await(r, "the third task", killed)
	results := r.finish(r.background(r.coordinate))
	if runs.Load() != 5 || slices.ContainsFunc(results, func(result farm.Result) bool { return !result.Success }) {
		t.Errorf("%d runs: %+v", runs.Load(), results)
	}
}

func TestAFreshStartWithdrawsWhatAKilledCoordinatorLeftInFlight(t *testing.T) {
	tasks := numbered(2, buy)
	r := newRig(t, tasks...)
	left, err := (&session{Coordinator: Coordinator{Server: r.server}, batch: r.batch}).start(t.Context(), farm.Entry{Task: tasks[0], N: 1}, 0)
	r.check(err)
	store, err := farm.OpenStore(t.Context(), r.home)
	r.check(err)
	defer store.Close()
	fresh, err := store.Begin(t.Context(), nil, slices.Values(tasks), true)
	r.check(err)
	defer fresh.Close()
	if running, err := fresh.GivenUp(t.Context()); running != nil || err != nil {
		t.Fatalf("%v: a batch that is still being run counts as given up", err)
	}

	r.check(r.batch.Close())
	r.worker("a", farm.Desks(1), passes)
	r.check(Coordinator{Server: r.server, Queue: r.queue}.Work(t.Context(), fresh))
	if r.count(1, enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED) != 1 {
		t.Errorf("%s is still in flight", left.GetID())
	}
}

// lossy starts the first workflow, and loses the reply.
type lossy struct {
	client.Client
	lost atomic.Bool
}

func (l *lossy) ExecuteWorkflow(ctx context.Context, o client.StartWorkflowOptions, name any, args ...any) (client.WorkflowRun, error) {
	run, err := l.Client.ExecuteWorkflow(ctx, o, name, args...)
	if err == nil && !l.lost.Swap(true) {
		return nil, context.DeadlineExceeded
	}
	return run, err
}

func TestTheCoordinatorOutlastsALostReplyWithoutRunningATaskTwice(t *testing.T) {
	r := newRig(t, numbered(1, darken)...)
	var runs, notices atomic.Int32
	r.worker("a", farm.Virtuals(1), func(ctx context.Context, batch string, a farm.Attempt) (farm.Result, error) {
		runs.Add(1)
		return passes(ctx, batch, a)
	})
	// The SDK's workers accept only its own client, so the workflow has a second coordinator for its host.
	flaky := &session{batch: r.batch, stop: func(error) {}, Coordinator: Coordinator{
		Server: &Server{client: &lossy{Client: r.server.client}}, Queue: r.queue, Silence: silence, OnNotice: func(string) { notices.Add(1) }}}
	followed, outcome := r.background(func(ctx context.Context) error {
		return flaky.persist(ctx, farm.Entry{Task: numbered(1, darken)[0], N: 1})
	})
	result := r.finish(r.background(r.coordinate))[0]
	await(r, "the first coordinator", followed)
	if err := outcome(); err != nil || !result.Success || runs.Load() != 1 || notices.Load() != 1 {
		t.Errorf("%d runs, %d notices, %v: %+v", runs.Load(), notices.Load(), err, result)
	}
}

func TestStoppingTheCoordinatorStopsThePhonesAndOnlyHarmlessTasksAreRunLater(t *testing.T) {
	r := newRig(t, farm.Task{ID: "buy", Instruction: buy}, farm.Task{ID: "dark", Instruction: darken}, farm.Task{ID: "waiting", Instruction: darken})
	first := simtest.Direct(t, android.Options{})
	second := first.Another(android.Options{})
	halted := make(chan struct{}, 3)
	_, stopWorker := r.worker("a", append(attached(first), attached(second)...), builtin(r.home, func(ctx context.Context, e agent.Event) {
		if e.Type == "step" && (strings.Contains(e.Subgoal, "Buy now") || strings.Contains(e.Subgoal, "Display")) {
			halted <- struct{}{}
			<-ctx.Done()
		}
	}, lowlevel.Pay))
	_, stop := r.background(func(ctx context.Context) error {
		return Coordinator{Server: r.server, Queue: r.queue, InFlight: 2}.Work(ctx, r.batch)
	})
	await(r, "one task", halted)
	await(r, "the other", halted)
	if err := stop(); !errors.Is(err, context.Canceled) || r.count(2, enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED) != 1 {
		t.Fatalf("%v: %v", err, r.history(2))
	}
	_ = stopWorker()

	r.worker("b", attached(first), builtin(r.home, nil, lowlevel.Pay))
	results := r.finish(r.background(r.coordinate))
	if paid := slices.Concat(first.Apps.State().Effects, second.Apps.State().Effects); len(paid) != 1 || results[0].Scored() || !results[1].Success || !results[2].Success {
		t.Errorf("paid %v: %+v", paid, results)
	}
}

func TestAWorkerThatCannotRunTasksLeavesThemToOthers(t *testing.T) {
	for name, c := range map[string]struct {
		class  problem.Class
		result farm.Result
		err    error
	}{
		"a sick phone":    {class: problem.Device, err: problem.New(problem.Device, "it is offline")},
		"no such model":   {class: problem.Model, err: problem.New(problem.Model, "there is no such model")},
		"no model server": {class: problem.Model, result: farm.Result{Blame: farm.ModelServer}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, numbered(1, darken)...)
			gone, stopWorker := r.worker("bad", farm.Virtuals(1), func(context.Context, string, farm.Attempt) (farm.Result, error) { return c.result, c.err })
			done, stop := r.background(r.coordinate)
			await(r, "the worker to give up", gone)
			r.worker("good", farm.Virtuals(1), passes)
			if result, err := r.finish(done, stop)[0], stopWorker(); !result.Success || problem.ClassOf(err) != c.class {
				t.Errorf("%v: %+v", err, result)
			}
		})
	}
}

func TestATaskWaitsHoweverManyWorkersHandItBack(t *testing.T) {
	r := newRig(t, numbered(1, darken)...)
	done, stop := r.background(r.coordinate)
	for range maxOffers + 1 {
		gone, _ := r.worker("bad", farm.Desks(1), func(_ context.Context, _ string, a farm.Attempt) (farm.Result, error) {
			a.OnEvent(agent.Event{Type: "start"})
			return farm.Result{Blame: farm.ModelServer}, nil
		})
		await(r, "a worker without its model to give up", gone)
	}
	r.worker("good", farm.Desks(1), passes)
	if result := r.finish(done, stop)[0]; !result.Success || r.count(1, enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED) >= maxOffers {
		t.Errorf("%d events: %+v", len(r.history(1)), result)
	}
}

func TestATaskOutlastsAShortBreakInTheNetwork(t *testing.T) {
	r := newRig(t, numbered(1, darken)...)
	var broken sync.RWMutex
	server := r.dialThrough(&broken)
	var runs atomic.Int32
	r.background(Worker{Server: server, Queue: r.queue, Pool: farm.Desks(1), Run: func(ctx context.Context, batch string, a farm.Attempt) (farm.Result, error) {
		if runs.Add(1) == 1 {
			broken.Lock()
			defer broken.Unlock()
			if err := pause.For(ctx, 3*pulse); err != nil {
				return farm.Result{}, err
			}
		}
		return passes(ctx, batch, a)
	}}.Serve)
	result := r.finish(r.background(func(ctx context.Context) error {
		return Coordinator{Server: r.server, Queue: r.queue}.Work(ctx, r.batch)
	}))[0]
	if !result.Success || runs.Load() != 1 {
		t.Errorf("%d runs: %+v", runs.Load(), result)
	}
}

func TestAWorkerThatStaysCutOffStopsItsTask(t *testing.T) {
	r := newRig(t, numbered(1, darken)...)
	var broken sync.RWMutex
	var runs atomic.Int32
	r.background(Worker{Server: r.dialThrough(&broken), Queue: r.queue, Pool: farm.Desks(1), Run: func(ctx context.Context, batch string, a farm.Attempt) (farm.Result, error) {
		if runs.Add(1) > 1 {
			return passes(ctx, batch, a)
		}
		broken.Lock()
		defer broken.Unlock()
		<-ctx.Done()
		return farm.Result{}, ctx.Err()
	}}.Serve)
	if result := r.finish(r.background(r.coordinate))[0]; !result.Success {
		t.Errorf("%d runs: %+v", runs.Load(), result)
	}
}

func TestATaskThatBreaksEveryPhoneIsAnError(t *testing.T) {
	r := newRig(t, numbered(1, darken)...)
	var runs atomic.Int32
	r.worker("a", farm.Virtuals(2), func(_ context.Context, _ string, a farm.Attempt) (farm.Result, error) {
		runs.Add(1)
		a.OnEvent(agent.Event{Type: "start"})
		return farm.Result{}, problem.New(problem.Device, "it went offline")
	})
	if result := r.finish(r.background(r.coordinate))[0]; result.Blame != farm.Broken || result.Fault != "it went offline" || runs.Load() != farm.MaxAttempts {
		t.Errorf("%d runs: %+v", runs.Load(), result)
	}
}

func TestATaskCannotWidenWhatAWorkerAllowsOnARealPhone(t *testing.T) {
	r := newRig(t, farm.Task{ID: "1", Instruction: buy, MaxActions: 1e6}, farm.Task{ID: "2", Instruction: buy, MaxActions: -1})
	phone := simtest.Direct(t, android.Options{})
	r.worker("a", attached(phone), builtin(r.home, nil))
	results := r.finish(r.background(r.coordinate))
	if paid := phone.Apps.State().Effects; len(paid) > 0 || results[0].MaxActions != 50 || results[1].MaxActions != 0 ||
		!slices.ContainsFunc(results, func(result farm.Result) bool { return result.Outcome == agent.Declined }) {
		t.Errorf("paid %v: %+v", paid, results)
	}
}

func TestTasksThatMustNotOrCannotBeSentAreErrors(t *testing.T) {
	tasks := append(numbered(2, buy), farm.Task{ID: "long", Instruction: strings.Repeat("a", 3<<20)},
		farm.Task{ID: "password", Instruction: "sign in as sam with password hunter22"})
	r := newRig(t, tasks...)
	r.check(r.batch.MarkSensitive(t.Context(), tasks[0])) // and the server has forgotten it
	run, err := (&session{Coordinator: Coordinator{Server: r.server}, batch: r.batch}).start(t.Context(), farm.Entry{Task: tasks[1], N: 2}, 0)
	r.check(err)
	r.check(r.server.client.TerminateWorkflow(t.Context(), run.GetID(), "", "by hand"))
	r.worker("a", farm.Virtuals(1), passes)
	for i, result := range r.finish(r.background(r.coordinate)) {
		if want := []string{farm.AfterSensitive, "ended in Temporal", "too long", "history would keep"}[i]; result.Scored() || !strings.Contains(result.Fault, want) {
			t.Errorf("task %s: %q", result.ID, result.Fault)
		}
	}
}

// BenchmarkBatch has b.N tasks that take no time, so it measures Temporal and the coordinator.
func BenchmarkBatch(b *testing.B) {
	r := newRig(b, numbered(b.N, darken)...)
	r.worker("a", farm.Virtuals(8), passes)
	b.ResetTimer()
	r.check(Coordinator{Server: r.server, Queue: r.queue}.Work(b.Context(), r.batch))
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "tasks/s")
	b.ReportMetric(float64(len(r.history(b.N))), "events-in-last-history")
}
