package farm

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
)

// stub is a device for tests of scheduling alone.
type stub string

func (s stub) Address() Address          { return Address{Serial: string(s)} }
func (stub) Ready(context.Context) error { return nil }
func (stub) Close() error                { return nil }

func stubs(names ...string) (pool Pool) {
	for _, name := range names {
		pool = append(pool, func(context.Context) (Device, error) { return stub(name), nil })
	}
	return pool
}

func numbered(n int, instruction string) iter.Seq[Task] {
	return func(yield func(Task) bool) {
		for i := range n {
			if !yield(Task{ID: strconv.Itoa(i + 1), Instruction: instruction}) {
				return
			}
		}
	}
}

func begin(t testing.TB, home string, tasks iter.Seq[Task]) *Batch {
	t.Helper()
	store, err := OpenStore(t.Context(), home)
	if err != nil {
		t.Fatal(err)
	}
	batch, err := store.Begin(t.Context(), Setup{"suite": "test"}, tasks, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { batch.Close(); store.Close() })
	return batch
}

func results(t testing.TB, batch *Batch) (all []Result) {
	t.Helper()
	if err := batch.Results(t.Context(), func(r Result) error { all = append(all, r); return nil }); err != nil {
		t.Fatal(err)
	}
	return all
}

func succeed(_ context.Context, a Attempt) (Result, error) {
	return Result{Task: a.Task, Success: true, Device: a.Device.Address().Serial}, nil
}

var errUnplugged = problem.New(problem.Device, "it was unplugged")

func breakUnderWay(a Attempt) (Result, error) {
	a.OnEvent(agent.Event{Type: "start"})
	return Result{}, errUnplugged
}

func TestEveryTaskGetsOneResultThoughDevicesBreak(t *testing.T) {
	batch := begin(t, t.TempDir(), numbered(2*pageSize+7, "x"))
	var starts, calls, heard atomic.Int32
	slowBoot := func(ctx context.Context) (Device, error) { <-ctx.Done(); return nil, ctx.Err() }
	neverBoots := func(context.Context) (Device, error) { starts.Add(1); return nil, errors.New("no KVM") }
	asideTwice := make(chan struct{}, 2)
	var wait sync.Once
	err := Farm{
		Pool: append(stubs("good", "flaky", "dead"), slowBoot, neverBoots),
		Run: func(ctx context.Context, a Attempt) (Result, error) {
			serial := a.Device.Address().Serial
			if serial == "dead" {
				return Result{}, errUnplugged
			}
			wait.Do(func() { <-asideTwice; <-asideTwice })
			if serial == "flaky" && calls.Add(1)%10 == 0 {
				return breakUnderWay(a)
			}
			return succeed(ctx, a)
		},
		OnResult: func(Result) { heard.Add(1) },
		OnNotice: func(notice string) {
			if strings.Contains(notice, "set aside") {
				asideTwice <- struct{}{}
			}
		},
	}.Work(t.Context(), batch)
	summary, _ := batch.Summary(t.Context())
	if err != nil || summary.Succeeded != batch.Tasks || int(heard.Load()) != batch.Tasks || starts.Load() != maxFaults {
		t.Errorf("%v: %+v; %d heard, %d starts", err, summary.Score, heard.Load(), starts.Load())
	}
}

func TestATaskThatBreaksEveryDeviceIsAnErrorAndNotAFailure(t *testing.T) {
	batch := begin(t, t.TempDir(), numbered(4, "x"))
	var devices []string
	err := Farm{Pool: stubs("a", "b", "c"), Run: func(ctx context.Context, a Attempt) (Result, error) {
		if a.Task.ID != "2" {
			return succeed(ctx, a)
		}
		devices = append(devices, a.Device.Address().Serial)
		return breakUnderWay(a)
	}}.Work(t.Context(), batch)
	summary, _ := batch.Summary(t.Context())
	if err != nil || summary.Errors != 1 || summary.Score.Score != 1 || len(devices) != MaxAttempts || devices[0] == devices[1] {
		t.Errorf("%v: %+v, tried on %v", err, summary.Score, devices)
	}
}

func TestWithNoDeviceLeftTheTasksWaitForTheNextCommand(t *testing.T) {
	home := t.TempDir()
	batch := begin(t, home, numbered(3, "x"))
	err := Farm{Pool: stubs("a"), Run: func(ctx context.Context, a Attempt) (Result, error) {
		if a.Task.ID == "1" {
			return succeed(ctx, a)
		}
		return breakUnderWay(a)
	}}.Work(t.Context(), batch)
	if problem.ClassOf(err) != problem.Device || len(results(t, batch)) != 1 {
		t.Fatalf("%v: %+v", err, results(t, batch))
	}
	batch.Close()
	if other := begin(t, home, numbered(3, "y")); other.ID == batch.ID {
		t.Error("other tasks took up the batch")
	}
	again := begin(t, home, numbered(3, "x"))
	if again.ID != batch.ID || again.Ended != 1 {
		t.Errorf("got %+v", again)
	}
	if _, err := again.store.Begin(t.Context(), again.Setup, numbered(3, "x"), false); problem.ClassOf(err) != problem.Usage {
		t.Errorf("a second farm would run the same tasks: %v", err)
	}
}

func TestAModelServerThatIsDownStopsTheFarmAndSpoilsNoTask(t *testing.T) {
	batch := begin(t, t.TempDir(), numbered(9, "x"))
	err := Farm{Pool: stubs("a", "b"), Run: func(_ context.Context, a Attempt) (Result, error) {
		return Result{Task: a.Task, Blame: ModelServer, Result: agent.Result{Reason: "refused"}}, nil
	}}.Work(t.Context(), batch)
	if problem.ClassOf(err) != problem.Model || len(results(t, batch)) > 0 {
		t.Errorf("%v: %+v", err, results(t, batch))
	}
}

const victimHome = "TAPIR_TEST_FARM_VICTIM"

// victim works until tasks 4 and 5 are in hand, the second past a sensitive action, and waits to be killed.
func victim(t *testing.T, home string) {
	_ = Farm{Pool: stubs("a", "b"), Run: func(ctx context.Context, a Attempt) (Result, error) {
		if a.Task.ID < "4" {
			return succeed(ctx, a)
		}
		if a.Task.ID == "4" || a.MarkSensitive() == nil {
			fmt.Println("stuck")
		}
		_, err := os.Stdin.Read(make([]byte, 1))
		return Result{}, err
	}}.Work(t.Context(), begin(t, home, numbered(8, "x")))
}

func TestAKilledFarmCarriesOnAndRepeatsNothingSensitive(t *testing.T) {
	if home := os.Getenv(victimHome); home != "" {
		victim(t, home)
		return
	}
	home := t.TempDir()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), victimHome+"="+home)
	out, _ := cmd.StdoutPipe()
	in, _ := cmd.StdinPipe()
	defer in.Close()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines, stuck := bufio.NewScanner(out), 0; stuck < 2; stuck++ {
		if !lines.Scan() || lines.Text() != "stuck" {
			t.Fatalf("the farm said %q", lines.Text())
		}
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()

	batch, ran := begin(t, home, numbered(8, "x")), ""
	err := Farm{Pool: stubs("c"), Run: func(ctx context.Context, a Attempt) (Result, error) {
		ran += a.Task.ID
		return succeed(ctx, a)
	}}.Work(t.Context(), batch)
	if all := results(t, batch); err != nil || ran != "4678" || len(all) != 8 || all[4].Blame != Broken {
		t.Errorf("%v: ran %s, with %+v", err, ran, all)
	}
}

func TestOnlyTheFirstResultOfATaskIsKept(t *testing.T) {
	batch := begin(t, t.TempDir(), numbered(1, "x"))
	first, _ := batch.Finish(t.Context(), Result{Task: Task{ID: "1"}, Success: true})
	second, _ := batch.Finish(t.Context(), Result{Task: Task{ID: "1"}})
	if all := results(t, batch); !first || second || len(all) != 1 || !all[0].Success {
		t.Errorf("%t, %t: %+v", first, second, all)
	}
}

func TestResultsFromANewerTapirAreRefused(t *testing.T) {
	home := t.TempDir()
	if _, err := begin(t, home, numbered(1, "x")).store.db.Exec(`PRAGMA user_version = 99`); err != nil {
		t.Fatal(err)
	}
	if _, err := OpenStore(t.Context(), home); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheUserCanReadTheResults(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files there have no modes")
	}
	home := t.TempDir()
	begin(t, home, numbered(1, "x"))
	for _, name := range []string{"results.db", "results.db-wal"} {
		if info, err := os.Stat(filepath.Join(home, "farm", name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v: %v", name, err, info)
		}
	}
}

func TestTasksThatWouldShareAnIDAreRefused(t *testing.T) {
	store := begin(t, t.TempDir(), numbered(1, "x")).store
	_, err := store.Begin(t.Context(), nil, Repeat([]Task{{ID: "a"}, {ID: "a#2"}}, 2), false)
	if batches, _ := store.Batches(t.Context()); problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), `"a#2"`) || len(batches) != 1 {
		t.Errorf("%d batches: %v", len(batches), err)
	}
}

func TestATaskNamedAfterAFileInLatin1KeepsItsResult(t *testing.T) {
	batch := begin(t, t.TempDir(), Repeat([]Task{{ID: "g\xe9n\xe9ral-1"}}, 1))
	if err := (Farm{Pool: stubs("a"), Run: succeed}).Work(t.Context(), batch); err != nil || len(results(t, batch)) != 1 {
		t.Errorf("%v: %+v", err, results(t, batch))
	}
}
