package demo

import (
	"flag"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/test/modeltest"
)

// play runs a case through the real agent, its gate and ADB, with a planner that
// gives these replies over HTTP. It returns the failed steps too.
func play(t *testing.T, c Case, phone apps.Options, replies ...string) (farm.Result, []string) {
	t.Helper()
	server := modeltest.Start(t, modeltest.Say(replies...))
	home := t.TempDir()
	config := fmt.Sprintf("models:\n  scripted:\n    provider: ollama\n    name: scripted\n    base_url: %s\n", server.URL)
	if err := os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	all := policy.AllKinds()
	var failures []string
	device, err := farm.Virtuals(1)[0](t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	runner := farm.Runner{Suite: Suite{Phone: phone}, Agent: agent.Options{Home: home, Planner: "scripted", Actor: "builtin", Allow: all, Memory: "off"}}
	verdict, err := runner.Run(t.Context(), farm.Attempt{
		Task: farm.Task{ID: c.Name, Ref: c.Name, Seed: c.Seed}, Device: device,
		OnEvent: func(e agent.Event) {
			if e.Failure != "" {
				failures = append(failures, e.Subgoal+": "+e.Failure)
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return verdict, failures
}

func solve(t *testing.T, c Case, phone apps.Options) {
	t.Helper()
	verdict, failures := play(t, c, phone, c.Solution.Replies()...)
	want := agent.Done
	if c.Solution.GiveUp {
		want = agent.Failed
	}
	if !verdict.Success || verdict.Outcome != want || len(failures) > 0 {
		t.Errorf("%s\n%s: %s\nanswer: %s\nfault: %v\n%s", c.Instruction, verdict.Outcome, verdict.Reason, verdict.Answer, verdict.Fault, strings.Join(failures, "\n"))
	}
}

// This tests the harness and the actor. It is not a score: the planner is told the answers.
func TestAScriptedPlannerSolvesEveryTask(t *testing.T) {
	for _, task := range Tasks() {
		t.Run(task.Name, func(t *testing.T) {
			t.Parallel()
			solve(t, task.Case(1, time.Now()), apps.Options{})
		})
	}
}

func TestTheSolutionsHoldOnOtherPhones(t *testing.T) {
	if !*varied {
		t.Skip("slow: run with -varied")
	}
	for name, phone := range map[string]apps.Options{
		"seed":     {},
		"small":    {Size: image.Pt(720, 1280)},
		"shuffled": {Shuffle: 7, Size: image.Pt(1440, 3200)},
		"slow":     {Transition: 150 * time.Millisecond, KeyboardDelay: 400 * time.Millisecond},
	} {
		for _, task := range Tasks() {
			t.Run(name+"/"+task.Name, func(t *testing.T) {
				t.Parallel()
				solve(t, task.Case(uint64(len(name)), time.Now()), phone)
			})
		}
	}
}

var varied = flag.Bool("varied", false, "also solve the tasks with other values, sizes, orders and delays")

func TestAPlannerThatOnlyClaimsSuccessScoresZero(t *testing.T) {
	for _, task := range Tasks() {
		t.Run(task.Name, func(t *testing.T) {
			t.Parallel()
			claim := Solution{Evidence: "All done", Message: "I have done it."}
			if verdict, _ := play(t, task.Case(1, time.Now()), apps.Options{}, claim.Replies()...); verdict.Success || verdict.Outcome != agent.Unverified {
				t.Errorf("%s, with fault %v", verdict.Outcome, verdict.Fault)
			}
		})
	}
}
