package phone

import (
	"bufio"
	"context"
	"errors"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/lowlevel"
)

func TestEveryGestureAndKeyArrives(t *testing.T) {
	t.Parallel()
	at, to := image.Pt(500, 700), image.Pt(500, 900)
	for _, api := range []int{28, 34} {
		r := rigWith(t, android.Options{API: api})
		for _, verb := range []lowlevel.Verb{lowlevel.Tap, lowlevel.DoubleTap, lowlevel.LongPress, lowlevel.Swipe, lowlevel.Drag} {
			r.do(lowlevel.Action{Verb: verb, At: at, To: to})
		}
		r.do(keyAction("Back"))
		var kinds []string
		for _, input := range r.sim.Inputs() {
			kinds = append(kinds, input.Kind)
		}
		if got := strings.Join(kinds, " "); got != "tap tap tap long_press swipe drag key" || r.sim.Inputs("drag")[0].To != to {
			t.Errorf("API %d: %v", api, r.sim.Inputs())
		}
	}
}

func TestAMalformedActionFailsAndTouchesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for words, a := range map[string]lowlevel.Action{
		"lacks a point": {Verb: lowlevel.Swipe, At: image.Pt(5, 5)},
		"off the":       {Verb: lowlevel.Tap, At: image.Pt(-1, 5)},
		"the keys are":  keyAction("26; reboot"),
		"valid text":    {Verb: lowlevel.Type, Text: "a\x00b"},
		"can't":         {Verb: "shake"},
		"was named":     openAction(" "),
	} {
		if wantFailure(t, r.try(a), words); !r.screen.Readable() || len(r.sim.Inputs()) > 0 {
			t.Errorf("%s: no screen, or inputs %v", words, r.sim.Inputs())
		}
	}
}

func TestWaitEndsWhenTheScreenChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.goTo("Settings")
	r.do(lowlevel.Action{Verb: lowlevel.Wait, Duration: time.Millisecond})
	time.AfterFunc(30*time.Millisecond, func() { r.sim.Press(keyHome) })
	if r.do(lowlevel.Action{Verb: lowlevel.Wait, Duration: time.Hour}); r.screen.App != apps.LauncherApp {
		t.Errorf("it ended in %s", r.screen.App)
	}
}

func TestForbiddenInputStopsTheRunAndNamesTheSetting(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.look()
	r.sim.Inject(func(f *android.Faults) { f.InjectDenied = true })
	wantProblem(t, r.try(r.tapOn("Search apps")), problem.Device, "USB debugging (Security settings)")
	checks, err := r.Checks(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range checks {
		if (c.Err != nil) != (c.Name == "typing") {
			t.Errorf("%+v", c)
		}
	}
}

func TestAVendorsHarmlessExceptionIsNotARefusal(t *testing.T) {
	t.Parallel()
	r := rigWith(t, android.Options{API: 30})
	r.sim.Inject(func(f *android.Faults) { f.ThemeNoise = true })
	if r.goTo("Settings", "Display", "Dark theme"); !r.sim.Apps.State().Settings.DarkTheme {
		t.Errorf("the taps are %v", r.sim.Inputs("tap"))
	}
	r.sim.Inject(func(f *android.Faults) { f.InjectDenied = true })
	wantProblem(t, r.try(r.tapOn("Dark theme")), problem.Device, "INJECT_EVENTS")
}

func TestTwoTapsComeFarEnoughApartToBeADoubleOne(t *testing.T) {
	inVirtualTime(t, android.Options{}, func(t *testing.T, r *rig) {
		var times []time.Time
		r.sim.Inject(func(f *android.Faults) { f.AfterInput = func(android.Input) { times = append(times, time.Now()) } })
		r.do(lowlevel.Action{Verb: lowlevel.DoubleTap, At: image.Pt(500, 700)})
		if len(times) != 2 || times[1].Sub(times[0]) < 40*time.Millisecond || times[1].Sub(times[0]) > 100*time.Millisecond {
			t.Errorf("on a phone that answers at once the taps came at %v", times)
		}
	})
}

func TestCtrlCEndsAHungCommandAndFreesThePhone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.look()
	r.limits.command = time.Hour
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.sim.Inject(func(f *android.Faults) {
		f.Intercept = func(*shell.Call) (int, bool) { cancel(); <-t.Context().Done(); return 0, true }
	})
	for range 2 {
		if _, err := r.Do(ctx, r.tapOn("Search apps"), r.screen, r.want); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
	r.end()
	r.sim.Inject(func(f *android.Faults) { f.Intercept = nil })
	if _, err := r.another().Begin(t.Context()); err != nil || len(r.sim.Inputs()) > 0 {
		t.Errorf("got %v after inputs %v", err, r.sim.Inputs())
	}
}

func TestASleepingPhoneIsWokenAndALockedOneNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	sleep := func(pin string) {
		r.sim.Apps.Edit(func(s *apps.State) { s.UI.Asleep, s.UI.Locked, s.Settings.PIN = true, true, pin })
	}
	sleep("")
	if r.look(); r.sim.Frame().Asleep || r.sim.Frame().Locked || r.screen.App != apps.LauncherApp {
		t.Errorf("in a run: %+v", r.sim.Apps.State().UI)
	}
	r.end()

	sleep("")
	_, err := r.Look(t.Context(), r.want)
	if wantProblem(t, err, problem.Device, "locked"); !r.sim.Frame().Asleep {
		t.Error("looking outside a run woke the phone")
	}
	end, err := r.Begin(t.Context())
	if err != nil || r.sim.Frame().Locked {
		t.Fatalf("at the start: %v", err)
	}
	end()

	sleep("1234")
	r.limits.unlock = 30 * time.Millisecond
	for range 2 { // the first failure leaves the phone free
		_, err = r.Begin(t.Context())
		wantProblem(t, err, problem.Device, "is locked", "Unlock it")
	}
}

func TestInfoHasThePhonesOwnClockAndLocale(t *testing.T) {
	t.Parallel()
	r := rigWith(t, android.Options{API: 33, Props: map[string]string{"persist.sys.locale": "de-DE"}})
	r.answer("date", "1700000000 +0530\n")
	r.opened = r.opened.Add(-time.Hour)
	info, err := r.Info(t.Context())
	if err != nil || info.API != 33 || info.Locale != "de-DE" || !info.Emulator || info.Now.Format(time.RFC3339) != "2023-11-15T03:43:20+05:30" {
		t.Errorf("got %+v, %v", info, err)
	}
}

func TestAStreamDeliversOutputWhileItsCommandRuns(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	stream, err := r.Stream(t.Context(), "echo first; sleep 1000")
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	if line, err := bufio.NewReader(stream).ReadString('\n'); line != "first\n" {
		t.Errorf("got %q, %v", line, err)
	}
	r.look()
}

// BenchmarkTap is one tap and the screen after it, by stock commands.
func BenchmarkTap(b *testing.B) {
	for _, c := range []struct {
		name   string
		delays android.Delays
		image  bool
	}{{"instant", android.Delays{}, false}, {"typical", android.Typical(), false}, {"typical-with-image", android.Typical(), true}} {
		b.Run(c.name, func(b *testing.B) {
			r := rigOn(b, simtest.With(b, android.Options{Delays: c.delays, Props: map[string]string{"ro.kernel.qemu": "", "ro.boot.qemu": ""}}))
			r.goTo("Settings", "Display")
			r.want.Image = c.image
			for b.Loop() {
				r.do(r.tapOn("Dark theme"))
			}
		})
	}
}
