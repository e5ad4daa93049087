package cli

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/test/modeltest"
)

func TestTheClockCountsAWaitAndIsWipedByTheNextEvent(t *testing.T) {
	for _, watched := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			var shown bytes.Buffer
			view := &liveView{app: &app{out: &shown, errOut: &shown, watched: watched}}
			view.show(agent.Event{Type: "thinking", Role: "planner"})
			time.Sleep(50*time.Second + time.Millisecond)
			view.show(agent.Event{Type: "subgoal", Step: 1, Subgoal: "press home"})
			time.Sleep(time.Minute)

			got, want := shown.String(), " 1. press home\n"
			if watched {
				want = wipeLine + "waiting for the planner… 50 s" + wipeLine + want
			}
			if !strings.HasSuffix(got, want) || !watched && got != want {
				t.Errorf("on a terminal %t: shown %q", watched, got)
			}
		})
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// The model here goes on loading until the clock has been seen.
func TestTheClockRunsWhileAModelLoads(t *testing.T) {
	ollama, err := url.Parse(modeltest.Start(t, modeltest.Say(`{"status":"give_up","message":"loaded at last"}`)).URL)
	if err != nil {
		t.Fatal(err)
	}
	seen := make(chan struct{})
	loading := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/chat" || r.URL.Path == "/api/generate" {
			<-seen
		}
		httputil.NewSingleHostReverseProxy(ollama).ServeHTTP(w, r)
	}))
	defer loading.Close()
	load := sync.OnceFunc(func() { close(seen) })
	defer load()
	t.Setenv("OLLAMA_HOST", loading.URL)
	t.Setenv("TAPIR_HOME", t.TempDir())

	var shown bytes.Buffer
	terminal := writerFunc(func(p []byte) {
		if shown.Write(p); bytes.Contains(p, []byte("waiting for the planner…")) {
			load()
		}
	})
	root := (&app{out: terminal, errOut: terminal, watched: true}).rootCommand()
	root.SetArgs([]string{"run", "-d", "demo", "-m", "ollama:scripted", "--timeout", "2m", "book a table"})
	if err := root.ExecuteContext(t.Context()); !errors.Is(err, exit(1)) || !strings.Contains(shown.String(), "loaded at last") {
		t.Errorf("%v, after showing %q", err, shown.String())
	}
}

func TestAStepThatCtrlCStoppedShowsNoFailure(t *testing.T) {
	var shown bytes.Buffer
	view := &liveView{app: &app{out: &shown, errOut: &shown}}
	view.show(agent.Event{Type: "step", Failure: "context canceled"})
	view.show(agent.Event{Type: "result", Result: &agent.Result{Outcome: agent.Cancelled, Reason: "context canceled"}})
	if !strings.HasPrefix(shown.String(), "✗ cancelled") || strings.Contains(shown.String(), "context") {
		t.Errorf("shown:\n%s", shown.String())
	}
}

func TestAFailureThatEndsTheRunIsShownOnceOnATerminal(t *testing.T) {
	failed := agent.Event{Type: "step", Failure: "found no Save"}
	for _, reason := range []string{"step 1 failed: found no Save", "out of steps", ""} {
		var shown bytes.Buffer
		view := &liveView{app: &app{out: &shown, errOut: &shown, watched: true}}
		view.show(failed)
		view.show(agent.Event{Type: "plan"})
		view.show(agent.Event{Type: "result", Result: &agent.Result{Outcome: agent.Failed, Reason: reason}})
		if strings.Count(shown.String(), failed.Failure) != 1 {
			t.Errorf("shown:\n%s", shown.String())
		}
	}
}
