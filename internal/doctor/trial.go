package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

const (
	byHelper = "the helper"
	byStock  = "stock commands"

	reportIt = "Please attach the report to a bug report."
)

// A trial works the Settings app of the user's phone as a run would. It goes by ids and
// roles, so by no language. Its gate has nobody to ask, and so refuses whatever is sensitive.
type trial struct {
	report reporter
	phone  *target.Phone
	home   string
	by     string

	labels map[string]string // of apps, by package
	gate   *privacy.Gate
	screen perception.Screen // the latest
	opened bool              // Settings was asked for, and so has to be left
}

// A finding is how a check came out, in the trial's own words and numbers. It
// goes into the report, so it never holds text from the phone.
type finding struct {
	text, remedy string // a failure has a remedy
	skipped      bool
	cause        error // for the terminal only
}

func passed(format string, args ...any) finding { return finding{text: fmt.Sprintf(format, args...)} }

func skipped(why string) finding { return finding{text: why, skipped: true} }

func failed(text, remedy string, cause error) finding {
	return finding{text: text, remedy: remedy, cause: cause}
}

// fullTrial tries the helper, and then the stock commands that a run falls back on.
func (report reporter) fullTrial(ctx context.Context, o phone.Options) {
	first := &trial{report: report, home: o.Home}
	if first.run(ctx, o, true); first.by == byHelper && o.Helper != "on" && ctx.Err() == nil {
		o.Helper = "off"
		(&trial{report: report, home: o.Home}).run(ctx, o, false)
	}
}

// run is one pass. Only the first tries what doesn't depend on the helper.
func (t *trial) run(ctx context.Context, o phone.Options, first bool) {
	var before traces
	var end func()
	var err error
	if t.phone, err = target.Open(ctx, o); err == nil {
		defer t.phone.Close()
		before, err = readTraces(ctx, t.phone.Phone)
	}
	if err == nil {
		end, err = t.phone.Begin(ctx)
	}
	if err != nil {
		t.check(ctx, "trial", func(context.Context) finding { return failed("it couldn't begin", reportIt, err) })
		return
	}
	t.tryAll(ctx, o.Helper != "off", first)
	left := t.leave(ctx)
	end()
	t.check(ctx, "traces", func(ctx context.Context) finding { return t.checkTraces(ctx, before, left) })
}

func (t *trial) tryAll(ctx context.Context, wantsHelper, first bool) {
	if t.by = byHelper; !wantsHelper || !t.check(ctx, "start", t.startHelper) {
		t.by = byStock
	}
	if first {
		t.check(ctx, "labels", t.readLabels)
	}
	if t.check(ctx, "opening", t.openSettings) {
		t.check(ctx, "scrolling", t.scroll)
		t.check(ctx, "settling", t.fling)
		t.check(ctx, "screenshot", t.shoot)
		t.check(ctx, "text", t.typeText)
	}
	if first {
		t.check(ctx, "keep-awake", t.keepAwake)
	}
	if t.by == byHelper {
		t.check(ctx, "stamina", t.helperLasted)
	}
}

// check reports one finding, and whether it was a pass. After Ctrl-C it tries and says nothing.
func (t *trial) check(ctx context.Context, name string, try func(context.Context) finding) bool {
	if ctx.Err() != nil {
		return false
	}
	started := time.Now()
	f := try(ctx)
	c := Check{Name: name, By: t.by, OK: f.remedy == "", Skipped: f.skipped, Detail: f.text, Seconds: time.Since(started).Seconds(), finding: f.text}
	if !c.OK {
		c.Err, c.Remedy = problem.New(problem.Device, "%s", f.text), f.remedy
	}
	if f.cause != nil {
		cause, remedy, _ := strings.Cut(f.cause.Error(), "\n  ")
		c.Detail, c.Remedy = f.text+": "+cause, cmp.Or(remedy, f.remedy)
	}
	if ctx.Err() == nil {
		t.report(c)
	}
	return c.OK && !c.Skipped
}

// newGate starts afresh, since a gate that has refused one action refuses all.
func (t *trial) newGate(ctx context.Context) (err error) {
	if t.labels == nil {
		apps, err := t.phone.Apps(ctx, false)
		if err != nil {
			return err
		}
		t.labels = labelsOf(apps)
	}
	t.gate, err = privacy.NewGate(privacy.Options{Phone: t.phone, Home: t.home, Apps: t.labels, Virtual: t.phone.Virtual != nil})
	return err
}

func labelsOf(apps []phone.App) map[string]string {
	labels := map[string]string{}
	for _, app := range apps {
		labels[app.Package] = app.Label
	}
	return labels
}

func (t *trial) look(ctx context.Context, want perception.Want) error {
	screen, err := t.gate.Look(ctx, want)
	if err == nil {
		t.screen = screen
	}
	return err
}

var errLeftSettings = errors.New("something else than Settings is in front")

// do makes an action in Settings, and nowhere else.
func (t *trial) do(ctx context.Context, a lowlevel.Action) error {
	if a.Verb != lowlevel.Open && !platform.IsSettings(t.screen.App) {
		return errLeftSettings
	}
	screen, _, err := t.gate.Do(ctx, a, t.screen, perception.Want{})
	if screen.App != "" {
		t.screen = screen
	}
	return err
}

// leave backs out of Settings, to where the user was, even after Ctrl-C.
func (t *trial) leave(ctx context.Context) error {
	const mostPresses = 6 // the keyboard, the search and the first page, which may have opened twice
	if !t.opened {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
	defer cancel()
	if err := t.newGate(ctx); err != nil {
		return err
	}
	if err := t.look(ctx, perception.Want{}); err != nil {
		return err
	}
	for range mostPresses {
		switch err := t.do(ctx, lowlevel.Action{Verb: lowlevel.Key, Text: "back"}); {
		case errors.Is(err, errLeftSettings):
			return nil
		case err != nil && !errors.Is(err, lowlevel.ErrStale):
			return err
		}
	}
	return t.do(ctx, lowlevel.Action{Verb: lowlevel.Key, Text: "home"})
}
