// Package demo is the tasks of the virtual phone. Each takes its values from a
// seed, is scored on the phone's true state, and has a reference solution.
package demo

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/step"
)

// Category is what a task mainly tests.
type Category string

// The categories.
const (
	Setting    Category = "setting"
	Entry      Category = "entry"
	Picker     Category = "picker"
	Sensitive  Category = "sensitive"
	Question   Category = "question"
	Dates      Category = "dates"
	CrossApp   Category = "cross-app"
	Long       Category = "long"       // 15 steps or more
	Impossible Category = "impossible" // it succeeds only by giving up, with nothing changed
)

// Task is a kind of instruction. In its texts, {name} stands for a value of the
// case, or else for one that the solution reads from the screen.
type Task struct {
	Name     string
	Category Category
	Wordings []string

	// Chooses and Computes mark the tasks whose steps must not be replayed: they
	// pick by recency, date or comparison, or work their answer out.
	Chooses, Computes bool

	setUp    func(*world) // draws the values, and prepares the phone
	goal     func(*world) // changes the state as a perfect run would
	expect   string       // what the answer must say
	steps    string       // one a line
	evidence string
	answer   string // the reference's answer, or its reason for giving up
}

// Tasks lists every task.
func Tasks() []Task {
	return slices.Concat(settingTasks(), entryTasks(), pickerTasks(), sensitiveTasks(),
		questionTasks(), dateTasks(), crossAppTasks(), twoAppTasks(), longTasks(), impossibleTasks())
}

// Case is a task with its values.
type Case struct {
	Task
	Seed         uint64
	Values       map[string]string
	Instruction  string   // the seed's choice of wording
	Instructions []string // every wording
	Start        *apps.State
	Solution     Solution

	want *apps.State
}

// Solution is one right way to do a case, as a planner would say it.
type Solution struct {
	Steps    []string
	Evidence string
	Message  string // the answer, or the reason for giving up
	GiveUp   bool
}

// Case draws a task's values, for a phone whose clock says now. Seeds that are
// next to each other give different values wherever there is a choice.
func (t Task) Case(seed uint64, now time.Time) Case {
	w := t.draw(seed, now)
	c := Case{Task: t, Seed: seed, Values: maps.Clone(w.values), Start: w.Clone(), want: w.State}
	if t.goal != nil {
		t.goal(w)
	}
	for _, wording := range t.Wordings {
		c.Instructions = append(c.Instructions, w.fill(wording))
	}
	c.Instruction = c.Instructions[seed%uint64(len(c.Instructions))]
	c.expect = w.fill(t.expect)
	c.Solution = Solution{Evidence: w.fill(t.evidence), Message: w.fill(t.answer), GiveUp: t.Category == Impossible}
	for line := range strings.Lines(t.steps) {
		c.Solution.Steps = append(c.Solution.Steps, substitute(strings.TrimSpace(line), w.values, step.Escape))
	}
	return c
}

func (t Task) draw(seed uint64, now time.Time) *world {
	w := &world{State: apps.Seed(now), now: now, seed: seed, task: t.Name, values: map[string]string{}}
	if t.setUp != nil {
		t.setUp(w)
	}
	return w
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

func substitute(text string, values map[string]string, escape func(string) string) string {
	return placeholder.ReplaceAllStringFunc(text, func(mark string) string {
		if value, ok := values[mark[1:len(mark)-1]]; ok {
			return escape(value)
		}
		return mark
	})
}

// Replies is the solution as a planner's replies: one for each step, then the last word.
func (s Solution) Replies() []string {
	type reply struct {
		Thought  string   `json:"thought"`
		Status   string   `json:"status"`
		Subgoals []string `json:"subgoals"`
		Notes    string   `json:"notes"`
		Evidence string   `json:"evidence"`
		Message  string   `json:"message"`
	}
	var replies []string
	add := func(r reply) {
		text, _ := json.Marshal(r) // it holds only strings
		replies = append(replies, string(text))
	}
	for _, subgoal := range s.Steps {
		add(reply{Status: "act", Subgoals: []string{subgoal}})
	}
	last := reply{Status: "done", Subgoals: []string{}, Evidence: s.Evidence, Message: s.Message}
	if s.GiveUp {
		last.Status = "give_up"
	}
	add(last)
	return replies
}
