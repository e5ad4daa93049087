package agent_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/privacy"
)

// onDemo carries out a task on a new demo phone. A program would leave Home
// empty, and share the user's config, policy and SOPs.
func onDemo(o agent.Options, task agent.Task) agent.Result {
	home, err := os.MkdirTemp("", "tapir")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(home)
	o.Device, o.Home, o.Model = "demo", home, "builtin"
	a, err := agent.Open(context.Background(), o)
	if err != nil {
		log.Panic(err)
	}
	defer a.Close()
	result, err := a.Run(context.Background(), task)
	if err != nil {
		log.Panic(err)
	}
	return result
}

func Example() {
	home, _ := os.MkdirTemp("", "tapir")
	defer os.RemoveAll(home)
	ctx := context.Background()
	a, err := agent.Open(ctx, agent.Options{Device: "demo", Model: "builtin", Home: home})
	if err != nil {
		log.Panic(err)
	}
	defer a.Close()
	result, err := a.Run(ctx, agent.Task{Instruction: "turn on dark theme"})
	fmt.Println(result.Outcome, err)
	// Output: done <nil>
}

// darkener decides by what has been done so far.
type darkener struct{}

func (darkener) Next(_ context.Context, s highlevel.State) (highlevel.Plan, error) {
	steps := []lowlevel.Subgoal{{Text: "open Settings"}, {Text: `tap "Display"`}, {Text: `turn on "Dark theme"`}}
	if len(s.Steps) < len(steps) {
		return highlevel.Plan{Status: highlevel.Act, Subgoals: steps[len(s.Steps):]}, nil
	}
	return highlevel.Plan{Status: highlevel.Done, Evidence: []lowlevel.Subgoal{{Text: `expect "Dark theme" on`}}}, nil
}

// A planner gives subgoals. Tapir finds their targets, and checks its evidence on the screen.
func Example_ownPlanner() {
	result := onDemo(agent.Options{Own: agent.Parts{Planner: darkener{}}}, agent.Task{Instruction: "make it dark"})
	fmt.Println(result.Outcome, "in", result.Steps, "steps")
	// Output: done in 3 steps
}

// canned stands where a call to your own model would.
type canned struct{}

func (canned) Generate(_ context.Context, r models.Request) (models.Reply, error) {
	if strings.Contains(r.Prompt, "Eggs, rice, lemons") {
		return models.Reply{Text: `{"status":"done","evidence":"Groceries","message":"Eggs, rice and lemons."}`}, nil
	}
	return models.Reply{Text: `{"status":"act","subgoals":["open Notes"]}`}, nil
}

// A model gets Tapir's prompts. Unless its Traits say Local, they have placeholders for personal data.
func Example_ownModel() {
	result := onDemo(agent.Options{Own: agent.Parts{Model: canned{}}}, agent.Task{Instruction: "what groceries do I need?"})
	fmt.Println(result.Outcome, result.Answer)
	// Output: done Eggs, rice and lemons.
}

// thrifty approves anything but a payment.
type thrifty struct{}

func (thrifty) Ask(_ context.Context, q privacy.Question) (privacy.Answer, error) {
	fmt.Println(q.Kinds, q.Action, q.Amount)
	if slices.Contains(q.Kinds, lowlevel.Pay) {
		return privacy.Answer{Choice: privacy.No}, nil
	}
	return privacy.Answer{Choice: privacy.Yes}, nil
}

// A confirmer is asked before each sensitive action. With none, they are all declined.
func Example_ownConfirmer() {
	result := onDemo(agent.Options{User: thrifty{}}, agent.Task{Subgoals: []string{"open Shop", `tap "Desk lamp"`, `tap "Buy now"`}})
	fmt.Println(result.Outcome)
	// Output:
	// [pay] tap "Buy now" $24.99
	// declined
}
