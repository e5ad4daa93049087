package temporal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/farm/temporal/temporaltest"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/daemon"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/lowlevel"
)

const (
	darken = `open Settings, tap "Display", turn on "Dark theme"`
	buy    = `open Shop, tap "Desk lamp", tap "Buy now", tap "Continue shopping"`

	silence       = 6 * time.Second
	childVariable = "TAPIR_TEST_CHILD"
)

// dev is the one server of all the tests, started by the first that needs it.
var dev struct {
	*daemon.Server
	once sync.Once
	err  error
}

func TestMain(m *testing.M) {
	if role := os.Getenv(childVariable); role != "" {
		fmt.Fprintln(os.Stderr, play(role))
		os.Exit(1)
	}
	code := m.Run()
	if dev.Server != nil {
		dev.Stop()
	}
	os.Exit(code)
}

func noSettings(string) string { return "" }

// rig is a queue of a test's own, and a batch for it.
type rig struct {
	testing.TB
	server      *Server
	queue, home string
	batch       *farm.Batch
}

func newRig(t testing.TB, tasks ...farm.Task) *rig {
	t.Helper()
	program := testenv.Program(t, "temporal")
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	if dev.once.Do(func() { dev.Server, dev.err = temporaltest.Start(program) }); dev.err != nil {
		t.Fatal(dev.err)
	}
	r := &rig{TB: t, queue: ulid.Make().String(), home: t.TempDir()}
	var err error
	r.server, err = Dial(t.Context(), dev.Addr, noSettings)
	r.check(err)
	t.Cleanup(r.server.Close)
	store, err := farm.OpenStore(t.Context(), r.home)
	r.check(err)
	t.Cleanup(func() { store.Close() })
	r.batch, err = store.Begin(t.Context(), nil, slices.Values(tasks), false)
	r.check(err)
	t.Cleanup(func() { r.batch.Close() })
	return r
}

func (r *rig) check(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func numbered(n int, instruction string) (tasks []farm.Task) {
	for i := range n {
		tasks = append(tasks, farm.Task{ID: strconv.Itoa(i + 1), Instruction: instruction})
	}
	return tasks
}

type runFunc = func(context.Context, string, farm.Attempt) (farm.Result, error)

// builtin is the real runner. hear gets each event after the runner has.
func builtin(home string, hear func(context.Context, agent.Event), allow ...lowlevel.Kind) runFunc {
	runner := farm.Runner{Suite: farm.Instructions{}, Agent: agent.Options{Home: home, Model: "builtin", Memory: "off", Allow: allow}}
	return func(ctx context.Context, _ string, a farm.Attempt) (farm.Result, error) {
		if first := a.OnEvent; hear != nil {
			a.OnEvent = func(e agent.Event) {
				first(e)
				hear(ctx, e)
			}
		}
		return runner.Run(ctx, a)
	}
}

func passes(_ context.Context, _ string, a farm.Attempt) (farm.Result, error) {
	return farm.Result{Task: a.Task, Success: true}, nil
}

// background runs work until the test ends. The function returned stops it sooner, and gives its error.
func (r *rig) background(work func(context.Context) error) (done <-chan struct{}, stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	var err error
	go func() {
		defer close(ended)
		err = work(ctx)
	}()
	stop = func() error {
		cancel()
		<-ended
		return err
	}
	r.Cleanup(func() { _ = stop() })
	return ended, stop
}

func (r *rig) worker(host string, pool farm.Pool, run runFunc) (<-chan struct{}, func() error) {
	return r.background(Worker{Server: r.server, Queue: r.queue, Host: host, Pool: pool, Run: run, MaxActions: 50}.Serve)
}

func (r *rig) coordinate(ctx context.Context) error {
	return Coordinator{Server: r.server, Queue: r.queue, Silence: silence}.Work(ctx, r.batch)
}

func await[T any](r *rig, what string, c <-chan T) (got T) {
	r.Helper()
	select {
	case got = <-c:
	case <-time.After(90 * time.Second):
		r.Fatalf("gave up waiting for %s", what)
	}
	return got
}

// finish waits for a coordinator, and returns the results, of which each task must have one.
func (r *rig) finish(done <-chan struct{}, stop func() error) (results []farm.Result) {
	r.Helper()
	await(r, "the batch", done)
	r.check(stop())
	r.check(r.batch.Results(r.Context(), func(result farm.Result) error {
		results = append(results, result)
		return nil
	}))
	if len(results) != r.batch.Tasks {
		r.Fatalf("%d results for %d tasks", len(results), r.batch.Tasks)
	}
	return results
}

func (r *rig) history(n int) (events []*history.HistoryEvent) {
	r.Helper()
	all := r.server.client.GetWorkflowHistory(r.Context(), workflowID(r.batch.ID, n), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for all.HasNext() {
		event, err := all.Next()
		r.check(err)
		events = append(events, event)
	}
	return events
}

func (r *rig) count(n int, kind enums.EventType) int {
	return len(slices.DeleteFunc(r.history(n), func(e *history.HistoryEvent) bool { return e.GetEventType() != kind }))
}

// dialThrough connects over a line on which nothing reaches the server while broken is locked.
func (r *rig) dialThrough(broken *sync.RWMutex) *Server {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	r.check(err)
	r.Cleanup(func() { l.Close() })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			far, err := net.Dial("tcp", dev.Addr)
			if err != nil {
				near.Close()
				continue
			}
			go func() { _, _ = io.Copy(near, far); near.Close() }()
			go func() { _, _ = io.Copy(stalling{far, broken}, near); far.Close() }()
		}
	}()
	server, err := Dial(r.Context(), l.Addr().String(), noSettings)
	r.check(err)
	r.Cleanup(server.Close)
	return server
}

type stalling struct {
	io.Writer
	broken *sync.RWMutex
}

func (s stalling) Write(data []byte) (int, error) {
	s.broken.RLock()
	defer s.broken.RUnlock()
	return s.Writer.Write(data)
}

func attached(p *simtest.Phone) farm.Pool { return farm.Attached(p.Addr, p.Serial) }

// role is what a process that is to be killed does: it is a coordinator, unless it has a phone.
type role struct {
	Temporal, Queue, Home string
	ADB, Serial           string
	HaltAfter             string // words of a step, after which it says so and does no more
}

func play(encoded string) error {
	var r role
	if err := json.Unmarshal([]byte(encoded), &r); err != nil {
		return err
	}
	ctx := context.Background()
	server, err := Dial(ctx, r.Temporal, noSettings)
	if err != nil {
		return err
	}
	if r.Serial != "" {
		return Worker{Server: server, Queue: r.Queue, Host: "doomed", Pool: farm.Attached(r.ADB, r.Serial), Run: builtin(r.Home, func(ctx context.Context, e agent.Event) {
			if r.HaltAfter != "" && e.Type == "step" && strings.Contains(e.Subgoal, r.HaltAfter) {
				fmt.Println()
				<-ctx.Done()
			}
		}, lowlevel.Pay)}.Serve(ctx)
	}
	store, err := farm.OpenStore(ctx, r.Home)
	if err != nil {
		return err
	}
	batch, err := store.Batch(ctx, "last")
	if err != nil {
		return err
	}
	return errors.Join(errors.New("it was not killed"), Coordinator{Server: server, Queue: r.Queue, Silence: silence, InFlight: 2}.Work(ctx, batch))
}

// child starts a process. halted is closed when it says something, or ends.
func (r *rig) child(part role) (halted <-chan struct{}, kill func()) {
	r.Helper()
	part.Temporal, part.Queue, part.Home = dev.Addr, r.queue, r.home
	encoded, _ := json.Marshal(part)
	program, err := os.Executable()
	r.check(err)
	cmd := exec.Command(program)
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"="+string(encoded)), os.Stderr
	out, err := cmd.StdoutPipe()
	r.check(err)
	r.check(cmd.Start())
	said := make(chan struct{})
	go func() {
		defer close(said)
		_, _ = out.Read(make([]byte, 1))
	}()
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	r.Cleanup(kill)
	return said, kill
}
