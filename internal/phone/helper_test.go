package phone

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	model "github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// helped is a run on a virtual phone that has the modelled helper.
type helped struct {
	testing.TB
	sim     *simtest.Phone
	options Options
	phone   *Phone
	end     func()
	screen  perception.Screen
	hangs   bool // at its start, so the usual patience would only be waited out
}

func withHelper(t testing.TB, o model.Options, a apps.Options) *helped {
	sim := simtest.With(t, android.Options{Display: apps.New(apps.Seed(time.Now()), a)})
	model.Install(sim.Phone, o)
	return &helped{TB: t, hangs: o.Fault == model.HangsInSelfTest, sim: sim, options: Options{Server: sim.Addr, Serial: sim.Serial, Home: t.TempDir()}}
}

// tryBegin starts a run as a new process would.
func (h *helped) tryBegin() (err error) {
	if h.phone, err = Open(h.Context(), h.options); err != nil {
		return err
	}
	if h.hangs {
		h.phone.limits.helper = 300 * time.Millisecond
	}
	phone := h.phone
	h.Cleanup(func() { phone.Close() })
	if h.end, err = h.phone.Begin(h.Context()); err == nil {
		h.screen, err = h.phone.Look(h.Context(), perception.Want{})
	}
	return err
}

func (h *helped) begin() *helped {
	h.Helper()
	if err := h.tryBegin(); err != nil {
		h.Fatal(err)
	}
	return h
}

func (h *helped) try(a lowlevel.Action) (err error) {
	h.screen, err = h.phone.Do(h.Context(), a, h.screen, perception.Want{})
	return err
}

func (h *helped) do(a lowlevel.Action) {
	h.Helper()
	if err := h.try(a); err != nil {
		h.Fatalf("%s: %v", a.Verb, err)
	}
}

func (h *helped) open(app string) { h.do(lowlevel.Action{Verb: lowlevel.Open, Text: app}) }

func (h *helped) at(label string) image.Point {
	h.Helper()
	found := h.screen.Find(perception.Selector{Label: label})
	if len(found) == 0 {
		h.Fatalf("no %q in\n%s", label, h.screen.Render(0))
	}
	return found[0].Point
}

func (h *helped) tapOn(label string) lowlevel.Action {
	h.Helper()
	return lowlevel.Action{Verb: lowlevel.Tap, At: h.at(label)}
}

func (h *helped) ran(program string) (n int) {
	for _, args := range h.sim.Commands() {
		if args[0] == program {
			n++
		}
	}
	return n
}

func (h *helped) path() string {
	h.Helper()
	checks, err := h.phone.Checks(h.Context())
	if err != nil {
		h.Fatal(err)
	}
	return checks[0].Detail
}

func (h *helped) wantNothingLeft() {
	h.Helper()
	release, free := h.sim.ClaimAutomation()
	if free {
		release()
	}
	files, _, _ := h.sim.Shell("ls /data/local/tmp")
	helperRuns := slices.ContainsFunc(h.sim.Running(), func(args []string) bool { return args[0] == "app_process" })
	if !free || files != "" || helperRuns {
		h.Errorf("UiAutomation is free: %v; files: %q; running: %v", free, files, h.sim.Running())
	}
}

func TestWithTheHelperAnActionRunsNoCommandAndTheRunLeavesNothing(t *testing.T) {
	t.Parallel()
	h := withHelper(t, model.Options{}, apps.Options{Transition: 100 * time.Millisecond}).begin()
	h.open("Settings")
	before := len(h.sim.Lines())
	h.do(h.tapOn("Display"))
	h.do(h.tapOn("Dark theme"))
	if !h.sim.Apps.State().Settings.DarkTheme {
		t.Error("dark theme is off")
	}
	if lines := h.sim.Lines()[before:]; len(lines) > 0 || h.ran("uiautomator") > 0 {
		t.Errorf("stock commands ran: %q", lines)
	}
	screen, err := h.phone.Look(t.Context(), perception.Want{Image: true})
	if err != nil || screen.Image.Bounds().Size() != image.Pt(720, 1600) || screen.Height != 2400 || h.ran("screencap") > 0 {
		t.Errorf("want the helper's scaled image of a 2400-high screen: %d high, error %v", screen.Height, err)
	}
	if got := h.path(); got != "in use" {
		t.Errorf("the helper is %s", got)
	}
	h.end()
	h.wantNothingLeft()
}

func TestTheHelperTypesAnyTextAndKnowsLabels(t *testing.T) {
	t.Parallel()
	h := withHelper(t, model.Options{}, apps.Options{KeyboardDelay: 100 * time.Millisecond}).begin()
	if h.open("集市"); h.screen.App != apps.MarketApp || h.ran("unzip") > 0 {
		t.Errorf("%s is in front, after %d APKs were read", h.screen.App, h.ran("unzip"))
	}
	h.open("Contacts")
	h.do(h.tapOn("Create contact"))
	const name = `שלום 你好 👍🏽 "a" & $b`
	h.do(lowlevel.Action{Verb: lowlevel.Type, At: h.at("Name"), Text: "to be replaced"})
	h.do(lowlevel.Action{Verb: lowlevel.Type, Text: name})
	h.do(h.tapOn("Save"))
	if !slices.ContainsFunc(h.sim.Apps.State().Contacts, func(c apps.Contact) bool { return c.Name == name }) {
		t.Errorf("no contact is called %s", name)
	}
}

func TestWhatTheHelperCannotDoIsDoneByStockCommandsBesideIt(t *testing.T) {
	t.Parallel()
	for fault, program := range map[model.Fault]string{model.NoImages: "screencap", model.NoLabels: "unzip", model.RefusesText: "input"} {
		h := withHelper(t, model.Options{Fault: fault}, apps.Options{}).begin()
		h.open("Contacts")
		h.do(h.tapOn("Create contact"))
		h.do(lowlevel.Action{Verb: lowlevel.Type, At: h.at("Name"), Text: "Ada"})
		if fault == model.NoImages {
			if screen, err := h.phone.Look(t.Context(), perception.Want{Image: true}); screen.Image == nil {
				t.Errorf("no image: %v", err)
			}
		}
		if h.ran(program) == 0 || h.ran("uiautomator") > 0 || !strings.Contains(h.sim.Tree(), `text="Ada"`) {
			t.Errorf("want %s to stand in, and the helper kept: %q", program, h.sim.Lines())
		}
	}
}

func TestAHelperThatFailsToStartIsEndedFirstAndRememberedForTheBuild(t *testing.T) {
	t.Parallel()
	for why, fault := range map[string]model.Fault{
		"Aborted": model.DiesAtStart, "NoSuchMethodError": model.FailsSelfTest,
		"stopped answering": model.HangsInSelfTest, "tree can't be read": model.GarblesTrees,
	} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			h := withHelper(t, model.Options{Fault: fault}, apps.Options{}).begin()
			if !h.screen.Readable() || h.ran("uiautomator") != 1 {
				t.Errorf("want a tree from one dump, got %d: %q", h.ran("uiautomator"), h.screen.Notes)
			}
			h.wantNothingLeft()
			h.end()

			if got := h.begin().path(); h.ran("app_process") != 1 || !strings.Contains(got, why) || !strings.Contains(got, "remembered") {
				t.Errorf("started %d times, and is %s", h.ran("app_process"), got)
			}
			h.end()

			model.Install(h.sim.Phone, model.Options{})
			h.phone.info.Build, h.phone.limits.helper = "an update", time.Minute
			if _, err := h.phone.Begin(t.Context()); err != nil || h.path() != "in use" {
				t.Errorf("after an update the helper is %s, error %v", h.path(), err)
			}
		})
	}
}

func TestAnInputThatTheHelperNeverAnsweredIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]model.Fault{"dies": model.DiesAfterInput, "hangs": model.HangsAfterInput} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := withHelper(t, model.Options{Fault: fault}, apps.Options{}).begin()
			h.open("Settings")
			h.phone.limits.spinner, h.phone.helper.running.Patience = 0, 0
			h.do(h.tapOn("Display"))
			if taps := h.sim.Inputs("tap"); len(taps) != 1 || !strings.Contains(strings.Join(h.screen.Notes, ""), "not sent again") {
				t.Errorf("taps: %v; notes: %q", taps, h.screen.Notes)
			}
			h.wantNothingLeft()
			if h.do(h.tapOn("Dark theme")); !h.sim.Apps.State().Settings.DarkTheme || h.ran("app_process") != 1 {
				t.Error("the run didn't go on by stock commands")
			}
		})
	}
}

func TestALinkThatDropsIsNotHeldAgainstTheHelper(t *testing.T) {
	t.Parallel()
	h := withHelper(t, model.Options{}, apps.Options{}).begin()
	h.open("Settings")
	h.sim.DropLinkAfterInput(200 * time.Millisecond)
	h.do(h.tapOn("Display"))
	h.do(h.tapOn("Dark theme"))
	if taps := h.sim.Inputs("tap"); len(taps) != 2 || h.path() != "in use" {
		t.Errorf("taps: %v; the helper is %s", taps, h.path())
	}
	h.end()
	h.wantNothingLeft()
}

func TestAnotherToolsHoldOnUiAutomationIsNamedAndNotRemembered(t *testing.T) {
	t.Parallel()
	h := withHelper(t, model.Options{}, apps.Options{})
	release, _ := h.sim.ClaimAutomation()
	h.options.Helper = "on"
	if err := h.tryBegin(); problem.ClassOf(err) != problem.Device || !strings.Contains(err.Error(), "another program") {
		t.Errorf("--helper on: %v", err)
	}
	release()
	h.options.Helper = "auto"
	if got := h.begin().path(); got != "in use" {
		t.Errorf("the helper is %s", got)
	}
}

func TestHelperOffSendsNothingAndOnForgetsAFailure(t *testing.T) {
	t.Parallel()
	h := withHelper(t, model.Options{Fault: model.DiesAtStart}, apps.Options{})
	h.options.Helper = "off"
	if got := h.begin().path(); h.ran("app_process") > 0 || !strings.Contains(got, "turned off") {
		t.Errorf("the helper is %s", got)
	}
	h.end()
	h.options.Helper = "auto"
	h.begin().end()
	model.Install(h.sim.Phone, model.Options{})
	for _, h.options.Helper = range []string{"on", "auto"} {
		if got := h.begin().path(); got != "in use" {
			t.Errorf("--helper %s: it is %s", h.options.Helper, got)
		}
		h.end()
	}
}

func TestTheHelperDropsATapOnlyIfItsTargetHasChanged(t *testing.T) {
	t.Parallel()
	h := withHelper(t, model.Options{}, apps.Options{}).begin()
	h.open("Settings")
	h.do(h.tapOn("Display"))
	for name, meanwhile := range map[string]func(){
		"the switch was flipped": func() { h.sim.Apps.Edit(func(s *apps.State) { s.Settings.DarkTheme = true }) },
		"the phone was turned":   func() { h.sim.Rotate(1) },
	} {
		tap := h.tapOn("Dark theme")
		meanwhile()
		if err := h.try(tap); !errors.Is(err, lowlevel.ErrStale) || len(h.sim.Inputs("tap")) != 1 {
			t.Errorf("%s: error %v, taps %v", name, err, h.sim.Inputs("tap"))
		}
	}
	tap := h.tapOn("Dark theme")
	h.sim.Shell("settings put system screen_brightness 7")
	if h.do(tap); h.sim.Apps.State().Settings.DarkTheme || len(h.sim.Inputs("tap")) != 2 {
		t.Errorf("want one tap in spite of a change elsewhere: %v", h.sim.Inputs("tap"))
	}
}

func TestAfterALongWaitAFreshHelperStillChecksTheTarget(t *testing.T) {
	t.Parallel()
	h := withHelper(t, model.Options{}, apps.Options{}).begin()
	h.open("Settings")
	h.phone.helper.running.Idle = -1
	h.do(h.tapOn("Display"))
	h.phone.helper.running.Idle = -1
	h.sim.Apps.Edit(func(s *apps.State) { s.Settings.DarkTheme = true })
	if err := h.try(h.tapOn("Dark theme")); !errors.Is(err, lowlevel.ErrStale) || !h.sim.Apps.State().Settings.DarkTheme {
		t.Errorf("want the tap dropped, got %v", err)
	}
	if h.ran("app_process") != 3 || h.ran("uiautomator") > 0 {
		t.Errorf("want three helpers and no dump: %q", h.sim.Lines())
	}
}

func TestTheHelperReadsAPlayingVideosTree(t *testing.T) {
	t.Parallel()
	h := withHelper(t, model.Options{}, apps.Options{}).begin()
	h.open("Video")
	h.do(h.tapOn("Night trains, 10 minutes"))
	if !h.sim.Frame().Restless || !h.screen.Readable() || h.screen.Busy {
		t.Errorf("playing: %v; busy: %v\n%s", h.sim.Frame().Restless, h.screen.Busy, h.screen.Render(0))
	}
}

func TestInputDeniedToTheHelperNamesTheDeveloperSetting(t *testing.T) {
	t.Parallel()
	h := withHelper(t, model.Options{}, apps.Options{}).begin()
	h.sim.Inject(func(f *android.Faults) { f.InjectDenied = true })
	if err := h.try(h.tapOn("Settings")); err == nil || !strings.Contains(err.Error(), "Security settings") {
		t.Errorf("error %v", err)
	}
}

func TestStoppingEndsAHungHelperAndIsNotRemembered(t *testing.T) {
	t.Parallel()
	h := withHelper(t, model.Options{Fault: model.HangsAfterInput}, apps.Options{}).begin()
	ctx, stop := context.WithCancel(t.Context())
	h.sim.Inject(func(f *android.Faults) { f.AfterInput = func(android.Input) { stop() } })
	if _, err := h.phone.Do(ctx, h.tapOn("Settings"), h.screen, perception.Want{}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
	h.end()
	h.wantNothingLeft()
	if got := h.begin().path(); got != "in use" {
		t.Errorf("the helper is %s", got)
	}
}

// BenchmarkModelledHelper reports how long after a page's transition its screen is in hand.
func BenchmarkModelledHelper(b *testing.B) {
	const transition = 300 * time.Millisecond
	for name, scale := range map[string]float64{"1x": 1, "5x": 5} {
		b.Run(name, func(b *testing.B) {
			h := withHelper(b, model.Options{Delays: model.Assumed(scale)}, apps.Options{Transition: transition})
			h.options.Helper = "on"
			h.phone, _ = Open(b.Context(), h.options)
			if _, err := h.phone.Begin(b.Context()); err != nil {
				b.Fatal(err)
			}
			defer h.phone.Close()
			h.open("Settings")
			for b.Loop() {
				h.do(h.tapOn("Display"))
				h.do(lowlevel.Action{Verb: lowlevel.Key, Text: "back"})
			}
			b.ReportMetric(float64((b.Elapsed()/time.Duration(2*b.N) - transition).Milliseconds()), "ms-past-transition")
		})
	}
}
