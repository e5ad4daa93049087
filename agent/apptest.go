package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/perception"
)

// diagnosisTimeout is how long a test may take to find out why it failed, even if it has run out of time.
const diagnosisTimeout = 30 * time.Second

// test is the loop of a run that tests an app.
func (r *run) test(ctx context.Context) error {
	earlier, err := r.crashes(ctx)
	if err != nil {
		return err
	}
	err = r.loop(ctx)
	if outcome := OutcomeOf(err); outcome == Cancelled || outcome == DeviceError {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), diagnosisTimeout)
	defer cancel()
	crashes, unread := r.crashes(ctx)
	for _, crash := range crashes {
		if slices.Contains(earlier, crash) || !r.used(crash.App) {
			continue
		}
		r.redactor.Learn(crash.Log)
		r.emit(ctx, Event{Type: EventCrash, Message: r.redactor.Clean(r.scrub(crash.Log))})
		app := cmp.Or(r.facts.Labels[crash.App], crash.App)
		if err == nil {
			err = fmt.Errorf("%s crashed", app)
		} else {
			err = fmt.Errorf("%s crashed, and %s", app, err.Error()) // the crash decides the outcome, whatever followed from it
		}
		break // later crashes follow from the first
	}
	if app := r.hungApp(); app != "" && err == nil {
		err = fmt.Errorf("%s stopped responding", app)
	}
	if err != nil {
		r.showFailure(ctx)
	}
	return cmp.Or(err, unread)
}

// noteHang keeps Android's dialog about an app that isn't responding, which a later step may dismiss.
func (r *run) noteHang(screen perception.Screen) {
	if slices.ContainsFunc(screen.Elements, func(e perception.Element) bool { return platform.MarksHang(e.ID) }) {
		r.hangs = append(r.hangs, screen.Elements...)
	}
}

// hungApp returns the label of an app that the run used and such a dialog named, or "".
func (r *run) hungApp() string {
	for _, e := range r.hangs {
		named := "" // the longest that fits, since one app's label may be part of another's
		for app, label := range r.facts.Labels {
			if strings.Contains(e.Label, label) && len(label) > len(r.facts.Labels[named]) {
				named = app
			}
		}
		if !e.Clickable && r.used(named) {
			return r.facts.Labels[named]
		}
	}
	return ""
}

func (r *run) crashes(ctx context.Context) ([]phone.Crash, error) {
	crashes, missing, err := r.device.Crashes(ctx)
	if missing && len(r.state.Steps) == 0 {
		r.notice(ctx, "This phone gives no crash log, so a crash fails the test only if a step fails.")
	}
	return crashes, err
}

// used reports whether the run's steps opened an app or worked in it. One that is off limits keeps its log to itself.
func (r *run) used(app string) bool {
	if app == "" || platform.IsLauncher(app) || r.redactor.Policy.Bars(policy.App{Package: app, Label: r.facts.Labels[app]}) {
		return false
	}
	for _, s := range r.state.Steps {
		did := s.Subgoal.Step()
		name := did.App
		if did.Verb == step.Open {
			name = did.Text
		}
		named := name != "" && (name == app || strings.EqualFold(name, r.facts.Labels[app]))
		if named || s.After.App == app || name == "" && s.Before.App == app {
			return true
		}
	}
	return false
}

func (r *run) showFailure(ctx context.Context) {
	screen, err := r.gate.Look(ctx, perception.Want{Image: true})
	if err != nil {
		r.notice(ctx, "There is no screenshot of the failure: %s", firstLine(err))
		return
	}
	r.journal.unstored = false // the journal keeps the steps' screens only
	r.emit(ctx, Event{Type: EventFailure, Screen: new(r.redactor.CleanScreen(ctx, r.remote.withoutPrior(screen)))})
}
