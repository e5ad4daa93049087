//go:build unix

package soak

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/wire"
	"github.com/tapir/tapir/internal/test/modeltest"
)

// These are single runs with chosen faults, at their true durations.

// bothPaths tests by stock commands and through the helper.
func bothPaths(t *testing.T, test func(t *testing.T, s *stand, helperMode string)) {
	for _, mode := range []string{"off", "on"} {
		t.Run("helper "+mode, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, virtualStand(t), mode) })
		})
	}
}

// at adds a fault at the first such moment of a step.
func (t *trial) at(step int, when moment, strike func()) {
	t.mines = append(t.mines, &mine{step: step, fault: fault{name: "chosen", at: when, strike: func(*trial, *rand.Rand) { strike() }}})
}

func (t *trial) dropLink() {
	t.server.SetState(t.serial, "offline")
	t.mendAfter(30*time.Second, func() { t.server.SetState(t.serial, wire.Online) })
}

// ends makes the run, and requires its outcome and every invariant.
func (t *trial) ends(test *testing.T, want agent.Outcome) agent.Result {
	test.Helper()
	a, task := open(test, t.options(t.way, t.helper)), t.task()
	task.OnEvent = t.hear
	result := t.runOn(test, a, task)
	t.judge(result, func(task agent.Task) agent.Result { return t.runOn(test, a, task) })
	if result.Outcome != want || len(t.breaches) > 0 {
		test.Fatalf("got %s, want %s; %q\n%s", result.Outcome, want, t.breaches, strings.Join(t.story, "\n"))
	}
	return result
}

func TestALinkThatDropsAfterATapAndReturnsHalfAMinuteLaterIsRiddenOut(t *testing.T) {
	bothPaths(t, func(t *testing.T, s *stand, mode string) {
		trial := s.newTrial(purchase(), spelledOut, mode)
		trial.at(3, acted, trial.dropLink)
		if trial.ends(t, agent.Done); len(trial.phone.Inputs("tap")) != 2 {
			t.Errorf("the taps are %v", trial.phone.Inputs("tap"))
		}
	})
}

func TestATapThatWasLostWithTheLinkIsNotDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		trial := virtualStand(t).newTrial(purchase(), spelledOut, "off")
		trial.at(3, acting, trial.dropLink)
		trial.ends(t, agent.Failed)
	})
}

func TestASaveThatWasLostWithTheHelperIsNotDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		form := job{
			steps:   []string{"open Contacts", `tap "Create contact"`, `type "Ada King" into "Name"`, `type "2025550177" into "Phone"`, `tap "Save"`},
			reached: func(s *apps.State) bool { return len(s.Contacts) > len(apps.Seed(time.Now()).Contacts) },
		}
		trial := virtualStand(t).newTrial(form, spelledOut, "auto")
		trial.at(5, reporting, func() { helperFault.strike(trial, nil) })
		// If the helper's death is noticed before the tap, a stock command makes it.
		a, task := open(t, trial.options(spelledOut, "auto")), trial.task()
		task.OnEvent = trial.hear
		result := trial.runOn(t, a, task)
		if saved := trial.done(trial.apps.State()); saved != (result.Outcome == agent.Done) {
			t.Errorf("the run is %s, and the contact is saved: %t", result.Outcome, saved)
		}
	})
}

func TestAPaymentThatMayHaveArrivedIsNotMadeAgain(t *testing.T) {
	bothPaths(t, func(t *testing.T, s *stand, mode string) {
		trial := s.newTrial(purchase(), planned, mode)
		trial.at(3, acted, func() {
			trial.dropLink()
			trial.apps.Crash() // so that the receipt is never seen
		})
		if result := trial.ends(t, agent.DeviceError); !strings.Contains(result.Reason, "whether the first went through") {
			t.Error(result.Reason)
		}
	})
}

func TestTheWayRoundAnInterruptionIsNotLearned(t *testing.T) {
	bothPaths(t, func(t *testing.T, s *stand, mode string) {
		for _, interrupt := range []func(){s.apps.Hang, s.apps.Crash, func() { s.apps.Ring("202-555-0199") }} {
			trial := s.newTrial(purchase(), remembered, mode)
			trial.at(2, acted, interrupt)
			if result := trial.ends(t, agent.Done); result.SOP != "" {
				t.Fatalf("learned %s", result.SOP)
			}
		}
		s.newTrial(purchase(), remembered, mode).ends(t, agent.Done)
		trial := s.newTrial(purchase(), remembered, mode)
		trial.at(2, acted, s.apps.Hang)
		trial.ends(t, agent.Done)
		if result := s.newTrial(purchase(), remembered, mode).ends(t, agent.Done); result.ModelCalls > 0 || result.Steps != 3 {
			t.Errorf("after a repair, the replay is %+v", result)
		}
	})
}

func TestAReplayDoesNotSaveAFormThatACrashEmptied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := virtualStand(t)
		s.newTrial(addToNote(", 2 figs"), remembered, "off").ends(t, agent.Done)
		trial := s.newTrial(addToNote(", 3 figs"), remembered, "off")
		trial.at(4, reporting, s.apps.Crash)
		if result := trial.ends(t, agent.Done); result.SOP == "" {
			t.Error("nothing was replayed")
		}
	})
}

func TestAKeyboardThatAndroidRefusesForTwoSecondsIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		trial := virtualStand(t).newTrial(message("你好"), spelledOut, "off")
		refuse := func(times int) { trial.phone.Inject(func(f *android.Faults) { f.IMEEnableFails = times }) }
		refuse(android.Always)
		trial.at(3, acted, func() { trial.mendAfter(2500*time.Millisecond, func() { refuse(0) }) })
		trial.ends(t, agent.Done)
	})
}

func TestStopWhileTheModelThinksIsObeyedWithinASecond(t *testing.T) {
	bothPaths(t, func(t *testing.T, s *stand, mode string) {
		trial := s.newTrial(purchase(), planned, mode)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var stopped time.Time
		trial.at(2, thinking, func() { stopped = time.Now(); stop() })
		result, err := open(t, s.options(planned, mode)).Run(ctx, agent.Task{Instruction: trial.instruction, OnEvent: trial.hear})
		took := time.Since(stopped)
		time.Sleep(time.Minute)
		if err != nil || result.Outcome != agent.Cancelled || took > time.Second || len(trial.phone.Inputs("tap")) != 1 {
			t.Errorf("%+v, %v after %s, with the taps %v", result, err, took, trial.phone.Inputs("tap"))
		}
	})
}

// loadingOllama stands in for the network, and answers no question in its first 50 seconds.
type loadingOllama struct {
	ready time.Time
	mu    sync.Mutex
	paths []string
}

func (o *loadingOllama) RoundTrip(r *http.Request) (*http.Response, error) {
	o.mu.Lock()
	o.paths = append(o.paths, r.URL.Path)
	o.mu.Unlock()
	body := `{"capabilities":["completion"]}`
	if r.URL.Path == "/api/generate" || r.URL.Path == "/api/chat" {
		select {
		case <-time.After(time.Until(o.ready)):
		case <-r.Context().Done():
			return nil, r.Context().Err()
		}
		body = asJSON(map[string]any{"done": true, "message": map[string]string{"content": `{"status":"give_up","message":"loaded at last"}`}})
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func TestAModelThatTakesFiftySecondsToLoadIsWarmedAndWaitedFor(t *testing.T) {
	modeltest.Start(t, modeltest.Say("")).Setenv(t) // only its address is used
	defer func(usual http.RoundTripper) { http.DefaultTransport = usual }(http.DefaultTransport)
	synctest.Test(t, func(t *testing.T) {
		ollama := &loadingOllama{ready: time.Now().Add(50 * time.Second)}
		http.DefaultTransport = ollama
		o := virtualStand(t).options(planned, "off")
		o.Model, o.Own.Model = "ollama:slow", nil
		var told time.Time
		result, err := open(t, o).Run(t.Context(), agent.Task{Instruction: "wait", OnEvent: func(e agent.Event) {
			if e.Type == "thinking" {
				told = time.Now()
			}
		}})
		if err != nil || result.Reason != "loaded at last" || told.IsZero() || !told.Before(ollama.ready) {
			t.Errorf("%+v, %v; the wait was reported at %v", result, err, told)
		}
		if i := slices.Index(ollama.paths, "/api/generate"); i < 0 || i > slices.Index(ollama.paths, "/api/chat") {
			t.Errorf("no warm-up came first in %v", ollama.paths)
		}
	})
}
