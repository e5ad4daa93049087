// Package trainset makes training examples of tasks that were carried out, and
// scores a model's answers to them. Prompts are captured from the production
// planner and actor, and answers are read by them, so that neither exists twice.
package trainset

import (
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// The sources.
const (
	fromRecordings = "recordings"
	fromRuns       = "runs"
	fromDemo       = "demo"
	fromPlans      = "plans"
	fromAitW       = "aitw"
)

// Trajectory is a task as it was carried out, one subgoal a turn.
type Trajectory struct {
	Name   string // unique in its source
	Source string
	Task   string // trajectories that share it share a split
	App    string
	Labels map[string]string // of the apps that it shows, by package, where known
	Turns  []Turn            // the last has no action, but the screen that it all ended on

	doubt   string   // why it is no right answer
	episode string   // its id in AitW
	trial   trial    // the benchmark's task that it is
	written string   // its instruction, before a run made secrets of the passwords in it
	typed   []string // passwords, from all of its source's steps, even those that no turn holds
}

// Turn is what a planner knew, what it should say, and what came of that.
type Turn struct {
	State highlevel.State // without Steps, which are the earlier turns'
	Reply Reply           // zero for a step that came to nothing, and where a trajectory breaks off
	Step  highlevel.Step
	Acts  []Act

	planted bool // it is a wrong step that a variant was given
}

// Reply is a planner's right answer.
type Reply struct {
	Status                     highlevel.Status
	Subgoal, Evidence, Message string
}

// Act is an action that reached the phone.
type Act struct {
	Screen perception.Screen
	Action lowlevel.Action
	Bounds image.Rectangle // where else it could have begun; empty for anywhere
	Marks  *Marks          // set if it is AitW's
}

// Outline is a whole trajectory as one plan.
type Outline struct {
	State    highlevel.State // the first, with the instruction
	Subgoals []string
	Message  string
}

// Outline reports false for a trajectory that doesn't go straight to done.
func (t Trajectory) Outline() (Outline, bool) {
	last := t.Turns[len(t.Turns)-1].Reply
	o := Outline{State: t.state(0), Message: last.Message}
	for _, turn := range t.Turns[:len(t.Turns)-1] {
		o.Subgoals = append(o.Subgoals, turn.Reply.Subgoal)
	}
	return o, last.Status == highlevel.Done && !slices.Contains(o.Subgoals, "")
}

// state is all that the planner knew at a turn.
func (t Trajectory) state(turn int) highlevel.State {
	s := t.Turns[turn].State
	for i, earlier := range t.Turns[:turn] {
		done := earlier.Step
		done.Before, done.After = earlier.State.Screen, t.Turns[i+1].State.Screen
		done.Before.Image, done.After.Image = nil, nil
		s.Steps = append(s.Steps, done)
	}
	return s
}

// attempt is all that the actor knew before one of a turn's actions.
func (t Turn) attempt(act int) lowlevel.Attempt {
	a := lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: t.Reply.Subgoal, Values: t.State.Values}, Screen: t.Acts[act].Screen}
	for _, earlier := range t.Acts[:act] {
		a.Tried = append(a.Tried, lowlevel.Try{Action: earlier.Action, Screen: earlier.Screen})
	}
	return a
}

// screens lists every screen, to be read or replaced.
func (t Trajectory) screens() (all []*perception.Screen) {
	for i := range t.Turns {
		all = append(all, &t.Turns[i].State.Screen)
		for j := range t.Turns[i].Acts {
			all = append(all, &t.Turns[i].Acts[j].Screen)
		}
	}
	return all
}

// text is the reply as a model writes it: every key, in the schema's order.
func (r Reply) text() string {
	subgoals := []string{}
	if r.Status == highlevel.Act {
		subgoals = append(subgoals, r.Subgoal)
	}
	return planText(r.Status, subgoals, r.Evidence, r.Message)
}

func planText(status highlevel.Status, subgoals []string, evidence, message string) string {
	return compact(struct {
		Thought  string           `json:"thought"`
		Status   highlevel.Status `json:"status"`
		Subgoals []string         `json:"subgoals"`
		Notes    string           `json:"notes"`
		Evidence string           `json:"evidence"`
		Message  string           `json:"message"`
	}{Status: status, Subgoals: subgoals, Evidence: evidence, Message: message})
}

func compact(v any) string { return reply.Compact(v) }

// taskOf names a task by its instruction, so that two recordings of it can't
// land on both sides of a split.
func taskOf(instruction string) string {
	instruction = strings.ReplaceAll(instruction, "••••", secret.Reference("PASSWORD")) // the journal's stand-in for a password
	return strings.Join(fold.Words(instruction), " ")
}
