package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/sim/realadb"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/internal/sim/wire"
)

const screenWidth, screenHeight = 1080, 2400

// conditions are how slow the phone and the model are.
type conditions struct {
	delays            android.Delays
	transition, model time.Duration
}

func typical() conditions {
	return conditions{android.Typical(), 300 * time.Millisecond, 2 * time.Second}
}

// A heat is one agent's run of the course, on a fresh phone.
type heat struct {
	name string
	agent
	conditions
	helperScale float64 // 0 for a phone on which the helper doesn't run
	home        string  // what the agent remembers is here
	rehearsal   *agent  // runs the course first, untimed, to leave something in the home; may be nil
}

type result struct {
	Total      time.Duration // from the first command to the phone to the agent's answer, so not its start-up and exit
	Learning   time.Duration // from then to its last word
	Startup    time.Duration // from the process's start to the first model request
	PerAction  time.Duration // from then to the last request, less the model's time
	Transition time.Duration // the phone's own animation, for each action
	Calls      int
	Tokens     int
	memory
}

// memory is the peak of an agent's own process, in MB.
type memory struct {
	Resident float64 // with the pages of its program files, which the kernel can share or drop
	Private  float64
}

// track is what the heats share.
type track struct {
	adb   *realadb.Server
	phone string // its address and so its serial, which stays the same as a real one's does
	trace bool
}

// rehearse runs a heat's rehearsal. The phone has another serial, so that
// nothing that is remembered of the phone itself is of use in the heat.
func (t *track) rehearse(ctx context.Context, h heat) error {
	h.conditions, h.agent = conditions{}, *h.rehearsal
	_, err := (&track{adb: t.adb}).run(ctx, h)
	return err
}

func (t *track) run(ctx context.Context, h heat) (result, error) {
	began := time.Now()
	trace := func(format string, args ...any) {
		if t.trace {
			fmt.Fprintf(os.Stderr, "%7.3f %.160s\n", time.Since(began).Seconds(), strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
		}
	}
	firstCommand := sync.OnceValue(time.Now)
	phone, screen, animated := h.phone(func(format string, args ...any) { firstCommand(); trace(format, args...) })
	daemon, err := wire.ListenDaemon(cmp.Or(t.phone, "127.0.0.1:0"), phone)
	if err != nil {
		return result{}, err
	}
	defer daemon.Close()
	t.phone = daemon.Addr()
	if err := t.adb.Connect(ctx, daemon.Addr()); err != nil {
		return result{}, err
	}
	// The server would keep dialling a phone that merely vanished.
	defer t.adb.Disconnect(ctx, daemon.Addr())
	m := &model{script: h.script, asides: h.asides, delay: h.model, tree: phone.Tree, trace: trace}
	server := httptest.NewServer(m)
	defer server.Close()

	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	var output transcript
	cmd := exec.CommandContext(ctx, h.command[0], slices.Concat(h.command[1:], []string{instruction})...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = h.home, &output, &output, time.Second
	cmd.Env = append(environment(h.home, t.adb.Addr, daemon.Addr(), server.URL), h.env...)
	began = time.Now()
	peak, err := runWatchingMemory(cmd)
	trace("exit")
	server.Close()
	if err := errors.Join(m.err, err, checkFinish(screen.State())); err != nil {
		return result{}, fmt.Errorf("%s didn't finish: %w\n%s", h.name, err, output.tail)
	}
	r, answered := summarise(began, m.calls), output.last
	if i := slices.IndexFunc(m.calls, func(c call) bool { return c.learning }); i >= 0 {
		answered = m.calls[i].asked
	}
	r.Total, r.Learning = answered.Sub(firstCommand()), output.last.Sub(answered)
	r.memory, r.Transition = peak, animated()/time.Duration(len(course()))
	return r, nil
}

// A transcript is the end of what an agent printed, and when that was.
type transcript struct {
	tail []byte
	last time.Time
}

func (t *transcript) Write(data []byte) (int, error) {
	t.tail, t.last = append(t.tail[max(0, len(t.tail)-3000):], data...), time.Now()
	return len(data), nil
}

// phone also returns a function for the time that its transitions have taken.
func (h heat) phone(trace func(string, ...any)) (*android.Phone, *apps.Phone, func() time.Duration) {
	screen := apps.New(apps.Seed(time.Now()), apps.Options{Size: image.Pt(screenWidth, screenHeight), Transition: h.transition})
	// The delays are a handset's, so it must not pass for an emulator, from which raw captures are cheap.
	phone := android.New(android.Options{Display: screen, Delays: h.delays, Props: map[string]string{"ro.kernel.qemu": "", "ro.boot.qemu": ""}})
	if h.helperScale > 0 {
		helper.Install(phone, helper.Options{Delays: helper.Assumed(h.helperScale)})
	}
	var transitions sync.Map
	phone.Inject(func(f *android.Faults) {
		f.Intercept = func(c *shell.Call) (int, bool) { trace("phone: %s", strings.Join(c.Args, " ")); return 0, false }
		f.AfterInput = func(input android.Input) {
			trace("input: %s", input.Kind)
			if settles := phone.Frame().Settles; settles.After(time.Now()) {
				transitions.Store(settles, nil)
			}
		}
	})
	return phone, screen, func() (total time.Duration) {
		for range transitions.Range {
			total += h.transition
		}
		return total
	}
}

// environment passes on nothing of the user's but PATH, so no agent has their
// keys, their settings or their adb server.
func environment(home, adb, serial, model string) []string {
	host, port, _ := net.SplitHostPort(adb)
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "TAPIR_HOME=" + home, "LANG=C.UTF-8",
		"ANDROID_SERIAL=" + serial, "ANDROID_ADB_SERVER_HOST=" + host, "ANDROID_ADB_SERVER_PORT=" + port, "MIDSCENE_ADB_REMOTE_PORT=" + port,
		"OPENAI_BASE_URL=" + model + "/v1", "OPENAI_API_KEY=none", "MIDSCENE_MODEL_BASE_URL=" + model + "/v1", "MIDSCENE_MODEL_API_KEY=none",
		"HTTP_PROXY=" + model, "HTTPS_PROXY=" + model, "NO_PROXY=127.0.0.1",
	}
}

// summarise takes calls in the order of their answers. Two may overlap.
func summarise(began time.Time, calls []call) (r result) {
	r.Calls = len(calls)
	learning := false
	for i, c := range calls {
		r.Tokens += c.tokens
		switch learning = learning || c.learning; {
		case i == 0:
			r.Startup = c.asked.Sub(began)
		case !learning:
			r.PerAction += max(0, c.asked.Sub(calls[i-1].answered)) / time.Duration(len(course()))
		}
	}
	return r
}

// runWatchingMemory needs Linux. It asks /proc, as the peak that wait reports
// includes this process's own, inherited across exec.
func runWatchingMemory(cmd *exec.Cmd) (peak memory, err error) {
	if err := cmd.Start(); err != nil {
		return peak, err
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	for tick := time.Tick(10 * time.Millisecond); ; {
		select {
		case err := <-exited:
			return peak, err
		case <-tick:
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			peak = memory{max(peak.Resident, megabytes(status, "VmHWM:")), max(peak.Private, megabytes(status, "RssAnon:"))}
		}
	}
}

func megabytes(status []byte, key string) float64 {
	var kilobytes float64
	_, rest, _ := strings.Cut(string(status), key)
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes * 1024 / 1e6
}
