package emulator

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/farm/emulator/emulatortest"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/lowlevel"
)

func TestMain(m *testing.M) {
	if os.Getenv(emulatortest.Variable) != "" {
		os.Exit(emulatortest.Main())
	}
	os.Exit(m.Run())
}

func standIn(t *testing.T, count int, fates ...emulatortest.Fate) (*emulatortest.Host, Options) {
	host := emulatortest.NewHost(t, fates...)
	t.Setenv(emulatortest.Variable, host.Addr)
	t.Setenv(maxPortVariable, "")
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return host, Options{AVD: emulatortest.AVD, Count: count, Home: t.TempDir(), Program: program,
		Server: host.Server.Addr(), FirstPort: host.FirstPort, grace: 100 * time.Millisecond}
}

func pool(t *testing.T, o Options) farm.Pool {
	t.Helper()
	pool, err := Pool(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return pool
}

// work runs n tasks, each of which fails unless its phone is as new.
func work(ctx context.Context, t *testing.T, o Options, n int, hear func(farm.Device, agent.Event)) (passed int, _ error) {
	t.Helper()
	store, err := farm.OpenStore(ctx, o.Home)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	task := farm.Task{ID: "dark", Instruction: `open Settings, tap "Display", tap "Dark theme"`}
	batch, err := store.Begin(ctx, nil, farm.Repeat([]farm.Task{task}, n), true)
	if err != nil {
		t.Fatal(err)
	}
	defer batch.Close()
	runner := farm.Runner{Suite: farm.Instructions{}, Agent: agent.Options{Home: o.Home, Model: "builtin", Memory: "off"}}
	err = farm.Farm{Pool: pool(t, o), Run: func(ctx context.Context, a farm.Attempt) (farm.Result, error) {
		a.OnEvent = func(e agent.Event) { hear(a.Device, e) }
		return runner.Run(ctx, a)
	}, OnResult: func(r farm.Result) {
		if r.Success {
			passed++
		}
	}}.Work(ctx, batch)
	return passed, err
}

func deaf(farm.Device, agent.Event) {}

// darkened waits for every emulator to have gone, and counts those that a task left dark.
func darkened(t *testing.T, host *emulatortest.Host) (n int) {
	t.Helper()
	for _, s := range host.Starts() {
		select {
		case <-s.Ended:
		case <-time.After(time.Minute):
			t.Fatalf("%s is still running", s.Serial)
		}
		if s.Apps.State().Settings.DarkTheme {
			n++
		}
	}
	return n
}

func TestEachTaskGetsANewEmulatorWithoutAnimations(t *testing.T) {
	host, o := standIn(t, 2, emulatortest.Slowly, emulatortest.Slowly)
	if passed, err := work(t.Context(), t, o, 4, deaf); err != nil || passed != 4 || darkened(t, host) != 4 {
		t.Fatalf("%d passed, on %d phones: %v", passed, darkened(t, host), err)
	}
	for _, s := range host.Starts() {
		for _, flag := range []string{"-read-only", "-no-snapshot-save", "-no-window"} {
			if !slices.Contains(s.Args, flag) {
				t.Errorf("no %s in %q", flag, s.Args)
			}
		}
		for _, scale := range []string{"window_animation", "transition_animation", "animator_duration"} {
			if got := s.Phone.Settings()["global/"+scale+"_scale"]; got != "0" && len(s.Phone.Inputs()) > 0 {
				t.Errorf("%s is %s", scale, got)
			}
		}
	}
}

func TestAnEmulatorThatDiesBootingOrUnderATaskIsStartedAgain(t *testing.T) {
	host, o := standIn(t, 1, emulatortest.Dies)
	var once sync.Once
	passed, err := work(t.Context(), t, o, 1, func(_ farm.Device, e agent.Event) {
		if e.Type == "step" {
			once.Do(func() {
				host.Starts()[1].Crash()
				<-host.Starts()[1].Ended
			})
		}
	})
	if err != nil || passed != 1 || darkened(t, host) != 1 || len(host.Starts()) != 3 {
		t.Errorf("%d passed, in %d starts: %v", passed, len(host.Starts()), err)
	}
}

func TestAnEmulatorThatAlwaysDiesSaysWhy(t *testing.T) {
	_, o := standIn(t, 1, emulatortest.Dies, emulatortest.Dies, emulatortest.Dies)
	_, err := work(t.Context(), t, o, 1, deaf)
	if problem.ClassOf(err) != problem.Device || !strings.Contains(err.Error(), "permissions to use KVM") || !strings.Contains(err.Error(), "-accel-check") {
		t.Error(err)
	}
}

func TestAnEmulatorThatHangsIsKilled(t *testing.T) {
	host, o := standIn(t, 1, emulatortest.Hangs)
	o.Boot = time.Second
	_, err := pool(t, o)[0](t.Context())
	if darkened(t, host); problem.ClassOf(err) != problem.Device || !strings.Contains(err.Error(), "did not boot in 1s") {
		t.Error(err)
	}
}

func TestStoppingTheFarmStopsEmulatorsAtWorkAndBooting(t *testing.T) {
	host, o := standIn(t, 2, emulatortest.Hangs)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, err := work(ctx, t, o, 2, func(farm.Device, agent.Event) { stop() })
	if darkened(t, host); !errors.Is(err, context.Canceled) || len(host.Starts()) != 2 {
		t.Errorf("%d starts: %v", len(host.Starts()), err)
	}
}

func TestOthersPortsAreLeftAlone(t *testing.T) {
	host, o := standIn(t, 1)
	theirs := android.New(android.Options{Display: apps.New(apps.Seed(time.Now()), apps.Options{})})
	host.Server.Plug(serial(o.FirstPort), theirs)
	bound, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(o.FirstPort+3))
	if err != nil {
		t.Fatal(err)
	}
	defer bound.Close()
	reserved, err := o.claimPort(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer reserved.lock.Close()
	device, err := pool(t, o)[0](t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	if got := device.Address().Serial; got != serial(o.FirstPort+6) || len(theirs.Lines()) > 0 {
		t.Errorf("got %s, counting from %d; the other emulator was sent %q", got, o.FirstPort, theirs.Lines())
	}
}

func TestBadOptionsAreExplainedBeforeAnythingStarts(t *testing.T) {
	host, good := standIn(t, 1)
	for want, spoil := range map[string]func(*Options){
		"Use one of: pixel.":  func(o *Options) { o.AVD = "-wipe-data" },
		"sdkmanager emulator": func(o *Options) { o.Program = t.TempDir() },
		"must be above 0":     func(o *Options) { o.Count = 0 },
		"must be even":        func(o *Options) { o.FirstPort++ },
		maxPortVariable:       func(o *Options) { o.Count = 17 },
		"Tapir's to set":      func(o *Options) { o.Args = []string{"-port", "1"} },
	} {
		o := good
		spoil(&o)
		if _, err := Pool(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) || len(host.Starts()) > 0 {
			t.Errorf("no %q in: %v", want, err)
		}
	}
}

func TestAPaymentOnAUsersEmulatorIsNotedSoThatItIsNotMadeAgain(t *testing.T) {
	_, o := standIn(t, 1)
	device, err := pool(t, o)[0](t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	var noted bool
	runner := farm.Runner{Suite: farm.Instructions{}, Agent: agent.Options{Home: o.Home, Model: "builtin", Memory: "off", Allow: []lowlevel.Kind{lowlevel.Pay}}}
	result, err := runner.Run(t.Context(), farm.Attempt{
		Task: farm.Task{Instruction: `open Shop, tap "Desk lamp", tap "Buy now"`}, Device: device, MarkSensitive: func() error { noted = true; return nil },
	})
	if err != nil || !result.Success || !noted {
		t.Errorf("%v, noted %t: %+v", err, noted, result)
	}
}
