package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/sop"
)

// Task is what to do in one run: an Instruction, or Subgoals, or an SOP, or to Resume.
type Task struct {
	Instruction string
	Earlier     []string // what the user asked before in this conversation, and what came of it

	Subgoals []string // exactly these, in order

	SOP    *sop.SOP
	Values map[string]string // of the SOP's parameters, or of {name}s in Subgoals
	Strict bool              // an SOP's step that no longer fits fails the run

	// Resume is the id of a run to carry on, the start of one, or "last". The new run
	// has that one's task, steps, values and notes, and repeats none of its sensitive acts.
	Resume string

	Procedures []sop.SOP // run steps look for a name here before they look in the store

	// Test fails the run if an app that it uses crashes, and has a failed run give its last screen.
	Test bool

	MaxActions int // gestures, keys and waits in all; 0 for no limit

	// OnEvent hears each event as it happens, on the goroutine of Run.
	OnEvent func(Event)
	Images  bool // its screens have their images, though the journal may keep none

	guest *Guest // who wrote it, if not the user
}

// Check says what is wrong with a task, before any phone is opened for it.
func (t Task) Check() error {
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	switch {
	case t.MaxActions < 0:
		return problem.New(problem.Usage, "the task's MaxActions is negative").Try("Give a positive one, or 0 for no limit.")
	case t.Resume != "" && (t.Instruction != "" || t.SOP != nil || len(t.Subgoals)+len(t.Values) > 0):
		return problem.New(problem.Usage, "a run that is carried on keeps its own task").Try("Give either the run to resume or a new task.")
	case t.Resume != "":
		return nil
	case t.SOP != nil && len(t.Subgoals) > 0:
		return problem.New(problem.Usage, "the task has both an SOP and subgoals").Try("Give one or the other.")
	case t.SOP != nil:
		return nil
	case slices.ContainsFunc(t.Subgoals, blank):
		return problem.New(problem.Usage, "a subgoal is empty").Try(`Give each as one argument, such as: tapir do 'open Settings' 'tap "Display"'`)
	case len(t.Subgoals) == 0 && blank(t.Instruction):
		return problem.New(problem.Usage, "the instruction is empty").Try(`Say what to do, such as: tapir run "turn on dark theme"`)
	}
	if _, err := step.NewCursor(t.Subgoals); err != nil {
		return problem.New(problem.Usage, "%w", err).Try("Nothing was done. The forms of steps are in docs/reference/steps.md.")
	}
	return nil
}

// text is the task in the user's words.
func (t Task) text() string {
	if t.SOP != nil && t.Instruction == "" {
		return evidence.Fill(cmp.Or(t.SOP.Instruction, t.SOP.Name), t.Values)
	}
	return cmp.Or(strings.TrimSpace(t.Instruction), strings.Join(t.Subgoals, ", "))
}
