package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/internal/test/webview"
)

// solutions are right steps for seed 1, a task for each kind of widget.
var solutions = map[string][]string{
	"click-checkboxes":  {`turn on "DKkQH"`, `tap "Submit"`},
	"click-collapsible": {`tap "Section #9"`, `tap "Submit"`},
	"click-dialog":      {`tap "Close"`},
	"click-link":        {`tap "nam"`},
	"login-user":        {`type "vina" into "Username"`, `type "US" into "Password"`, `tap "Login"`},
	"multi-layouts":     {`type "1995" into "Released Date"`, `type "Curry" into "Director Name"`, `type "crime" into "Movie Genre"`, `tap "Go!"`},
	"read-table-2":      {`read "Color" as {color}`, `type "Nielsen" into "Last name:"`, `type "{color}" into "Color:"`, `tap "Submit"`},
	"unicode-test":      {`tap "Cancél"`},
	"use-autocomplete":  {`type "Ce" into "Tags"`, `tap "Central African Republic"`, `tap "Submit"`},
}

func pagesAndBrowser(t *testing.T) (string, *webview.Browser) {
	pages := os.Getenv(pagesVariable)
	if pages == "" {
		testenv.Missing(t, "MiniWoB++'s pages in "+pagesVariable+": html/miniwob in PyPI's miniwob")
	}
	browser, err := webview.Launch(testenv.Program(t, "chromium"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(browser.Close)
	return pages, browser
}

// follow makes steps on seed 1 of a task, and returns the page's verdict.
func follow(t *testing.T, browser *webview.Browser, pages, task string, steps []string) score {
	t.Helper()
	e, err := begin(t.Context(), browser, pages, task, 1, agent.Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer e.close()
	var log strings.Builder
	result, err := e.agent.Run(t.Context(), agent.Task{Subgoals: steps, MaxActions: budget, OnEvent: func(event agent.Event) {
		log.WriteString(describe(event))
	}})
	t.Log(e.instruction, log.String())
	if err != nil || result.Outcome != agent.Done {
		t.Fatalf("%s: %s %v", result.Outcome, result.Reason, err)
	}
	verdict, err := e.score()
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func TestRightStepsEarnThePagesReward(t *testing.T) {
	pages, browser := pagesAndBrowser(t)
	for task, steps := range solutions {
		t.Run(task, func(t *testing.T) {
			t.Parallel()
			if got := follow(t, browser, pages, task, steps); !got.passed() {
				t.Errorf("the page says %+v", got)
			}
		})
	}
}

func TestAWrongStepIsPunishedAndCannotBeTakenBack(t *testing.T) {
	pages, browser := pagesAndBrowser(t)
	got := follow(t, browser, pages, "click-link", []string{`tap "scelerisque"`, `tap "Submitted"`})
	if want := (score{Ended: true, Reward: -1}); got != want {
		t.Errorf("the page says %+v, want %+v", got, want)
	}
}

func TestEveryListedTaskHasAPage(t *testing.T) {
	pages := os.Getenv(pagesVariable)
	if pages == "" {
		testenv.Missing(t, "MiniWoB++'s pages in "+pagesVariable)
	}
	for _, task := range allTasks() {
		if _, err := os.Stat(filepath.Join(pages, task+".html")); err != nil {
			t.Error(err)
		}
	}
}

func TestAnImmediateDoneScoresNothing(t *testing.T) {
	pages, browser := pagesAndBrowser(t)
	claim := highlevel.PlannerFunc(func(context.Context, highlevel.State) (highlevel.Plan, error) {
		return highlevel.Plan{Status: highlevel.Done, Verified: true}, nil
	})
	var out bytes.Buffer
	s := suite{browser: browser, pages: pages, parallel: 2, actions: budget, out: &out}
	s.options = agent.Options{Home: t.TempDir(), Memory: "off", Own: agent.Parts{Planner: claim}}
	if err := s.run(t.Context(), []string{"click-button", "use-slider"}, []int{1, 2}); err != nil {
		t.Fatal(err, out.String())
	}
	if want := "0 of 4 passed, with 0 model calls; 4 ended done without passing"; !strings.Contains(out.String(), want) {
		t.Errorf("want %q in\n%s", want, out.String())
	}
}
