// Package highlevel is the upper level of the hierarchy: whatever decides the
// next subgoal is a [Planner].
package highlevel

import (
	"context"
	"time"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Planner decides what a run does next. One planner serves one run.
type Planner interface {
	Next(context.Context, State) (Plan, error)
}

// PlannerFunc is a function that is a [Planner].
type PlannerFunc func(context.Context, State) (Plan, error)

// Next calls f.
func (f PlannerFunc) Next(ctx context.Context, s State) (Plan, error) { return f(ctx, s) }

// State is all that a planner knows.
type State struct {
	Instruction string
	Earlier     []string // earlier instructions of this conversation with their outcomes, and the user's answers
	Tips        []string // the user's facts about this app
	Guide       []string // a procedure that may help, a step a line
	SOPs        []string // stored procedures that it may use, each as a run step and what that does
	Notes       string   // the planner's own, from its last plan
	Objection   string   // why its last plan was refused
	Look        bool     // its last plan asked for the image

	Phone  Facts
	Steps  []Step
	Values map[string]string // what was read, by name
	Screen perception.Screen
}

// Facts are what stays the same about a phone through a run.
type Facts struct {
	Now     time.Time // when the run began, in the phone's zone
	Locale  string
	Apps    []string // labels
	Secrets []string // the names of stored secrets
}

// Step is a subgoal that was tried.
type Step struct {
	Subgoal lowlevel.Subgoal
	Actions []lowlevel.Action // those that reached the phone
	Target  perception.Selector
	ByModel bool            // a model grounded it
	Kinds   []lowlevel.Kind // how its actions were sensitive

	Reviewed      bool // a reviewer was sure of all that it touched, or none was needed
	SensitiveRows bool // the reviewer didn't clear every other row of its target's list

	Line    int      // its place among its plan's subgoals, from 0
	Looped  bool     // it was made in a loop
	Dropped []string // the subgoals of its plan that were not made, because of how it went

	Held     bool   // its condition did, if it is an if or a while
	Value    string // what it read, or worked out
	Unseen   bool   // code didn't read Value: a model did, or a let made it of nothing that was read
	Change   perception.Change
	Pictured bool   // Change compared the screens' images too
	Failure  string // empty if it succeeded; set for a skipped optional step too

	Before, After perception.Screen // without images
}

// Status is a planner's verdict on a run.
type Status string

// The statuses.
const (
	Act    Status = "act"
	Done   Status = "done"
	Ask    Status = "ask"
	GiveUp Status = "give_up"
)

// Plan is a planner's answer.
type Plan struct {
	Status Status

	// Subgoals are carried out in order, following their blocks; the rest are
	// dropped at the first that fails or changes nothing. A lone if or while is
	// only told, in [Step.Held], for a planner that follows blocks by itself.
	Subgoals []lowlevel.Subgoal

	// Exact says that the subgoals go on after one that changes nothing.
	Exact bool

	// Evidence goes with Done: expect steps that the loop checks on the screen.
	// A plan that has none is believed only if Verified, or by a reviewer. With
	// Act, a model's evidence says that these subgoals are the last.
	Evidence []lowlevel.Subgoal

	// Verified says that code, never a model's word, has established success.
	Verified bool

	// ByModel says that a model made the plan, so that its claim goes to the reviewer.
	ByModel bool

	Thought, Notes string
	Message        string // the answer, the question or the reason
}
