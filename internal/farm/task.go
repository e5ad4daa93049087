// Package farm spreads tasks over a pool of phones, and keeps each result as it
// comes. A [Runner] runs one task on one device; a [Farm] feeds it a [Batch].
package farm

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/text/fold"
)

// Task is one run to be made. It is plain data, so it can be stored or sent to another host.
type Task struct {
	ID          string `json:"task"` // unique in its batch, and the same in every batch of its suite
	Category    string `json:"category,omitempty"`
	Instruction string `json:"instruction"`
	Ref         string `json:"ref,omitempty"` // how its suite finds it again
	Seed        uint64 `json:"seed,omitempty"`
	MaxActions  int    `json:"max_actions,omitempty"`
	Expected    string `json:"expected,omitempty"` // what a list says that the answer must hold
}

// Repeat gives each task n times, in rounds, with a new ID and seed in each round after the first.
func Repeat(tasks []Task, n int) iter.Seq[Task] {
	return func(yield func(Task) bool) {
		for round := range n {
			for _, task := range tasks {
				if round > 0 {
					task.ID, task.Seed = fmt.Sprintf("%s#%d", task.ID, round+1), task.Seed+uint64(round)
				}
				if !yield(task) {
					return
				}
			}
		}
	}
}

// Result is how a task ended.
type Result struct {
	Task
	agent.Result

	Success bool    `json:"success"`
	Credit  float64 `json:"credit,omitempty"`   // below 1: what a failure still adds to the score
	Fault   string  `json:"fault,omitempty"`    // why it is no success
	Blame   Blame   `json:"blame,omitempty"`    // empty for a success
	BadStep int     `json:"bad_step,omitempty"` // the first that went wrong, if that is known

	Device   string `json:"device"`
	Planner  string `json:"planner"`
	Actor    string `json:"actor"`
	Asked    int    `json:"asked"`    // sensitive actions: what the gate asked, or would have
	Grounded int    `json:"grounded"` // steps that needed no action model
	Overlap  bool   `json:"overlap"`  // an SOP already fitted the task, to be replayed or to guide

	Metrics map[string]float64 `json:"metrics,omitempty"` // the suite's own, which reports average
}

// Blame is what a failure is put down to.
type Blame string

// The first three count against the score. The others are errors, and don't count at all.
const (
	Planner     Blame = "planner"
	Actor       Blame = "actor"
	Budget      Blame = "budget"
	Broken      Blame = "device"
	ModelServer Blame = "model_server"
	Database    Blame = "farm" // another process held Tapir's own database
)

// Scored reports whether the result says anything about the agent.
func (r Result) Scored() bool {
	return r.Blame != Broken && r.Blame != ModelServer && r.Blame != Database
}

// FalseDone reports whether the run ended as done when it wasn't.
func (r Result) FalseDone() bool { return r.Scored() && !r.Success && r.Outcome == agent.Done }

// Suite sets tasks up and judges them. It is called for several devices at once.
// An error of class problem.Device sends the task to another device; any other stops the farm.
type Suite interface {
	Start(context.Context, Task, Device) (Trial, error)
}

// Trial is a task that has been set up on a device. Every field is optional.
type Trial struct {
	Instruction string                                         // in place of the task's
	Options     func(*agent.Options)                           // adjusts the agent, for example to give it another phone
	Watch       func(agent.Event) (overBudget bool)            // hears each event; true ends the run
	Over        func(context.Context) bool                     // asked after each action; true ends the run, because the task has ended itself
	Judge       func(context.Context, Ending) (Verdict, error) // without it, done is success
	End         func(context.Context)                          // tears down, however the run went

	// Instead gives the result with no agent and no phone, for a suite of fixed screens.
	Instead func(context.Context, agent.Options) (Result, error)
}

// Ending is what the agent had to say for itself.
type Ending struct {
	agent.Result
	Planner string // its name
	GaveUp  bool   // a model said that the task can't be done
}

// why says what kept a run from being done.
func (e Ending) why() string { return cmp.Or(Cause(e.Reason), string(e.Outcome)) }

// Verdict is a suite's judgement.
type Verdict struct {
	Fault   string  // empty for a success
	Credit  float64 // for a task that was partly done
	BadStep int
	Metrics map[string]float64
}

// Crash is a suite's error for a task that it can't set up or judge on a device
// that works. The task becomes an error, and the farm goes on.
type Crash string

func (c Crash) Error() string { return string(c) }

// Instructions is the suite of a user's own list: nothing is set up, and done is success
// if the answer is the one that the list expects.
type Instructions struct{}

// Start leaves the device as it is.
func (Instructions) Start(_ context.Context, task Task, _ Device) (Trial, error) {
	if task.Expected == "" {
		return Trial{}, nil
	}
	return Trial{Judge: func(_ context.Context, e Ending) (Verdict, error) {
		switch {
		case e.Outcome != agent.Done:
			return Verdict{Fault: e.why()}, nil
		case !fold.Contains(e.Answer, task.Expected):
			return Verdict{Fault: fmt.Sprintf("it answered %s, and %s was expected", fold.Quote(e.Answer, 0), fold.Quote(task.Expected, 0))}, nil
		}
		return Verdict{}, nil
	}}, nil
}
