package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
)

// script is the planner of subgoals that the user gave.
type script []string

func (all script) Next(_ context.Context, s highlevel.State) (highlevel.Plan, error) {
	n := len(s.Steps)
	switch {
	case n > 0 && s.Steps[n-1].Failure != "":
		return highlevel.Plan{Status: highlevel.GiveUp, Message: all.explain(n, s.Steps[n-1].Failure)}, nil
	case n == len(all):
		return highlevel.Plan{Status: highlevel.Done, Verified: true}, nil
	}
	return highlevel.Plan{Status: highlevel.Act, Subgoals: []lowlevel.Subgoal{{Text: all[n]}}}, nil
}

// explain says why step n, counted from 1, ended the run.
func (all script) explain(n int, failure string) string {
	message := fmt.Sprintf("step %d (%s) failed: %s", n, all[n-1], failure)
	if n > 1 && strings.HasPrefix(failure, "found no ") {
		if before, _ := step.Parse(all[n-2], nil); before.Verb == step.Open && !strings.Contains(before.Text, ":") {
			message += "\n  An app opens on the page where it was left. If that is the cause, add the step: press back"
		}
	}
	return message
}

// builtin is the planner when there is no model. It follows the steps that an
// instruction spells out, and searches for a goal that the instruction ends on.
type builtin struct {
	steps  script
	goal   string
	search highlevel.Planner
}

func newBuiltin(instruction string, apps []string) highlevel.Planner {
	steps := step.Split(instruction)
	if len(steps) == 0 {
		return highlevel.Builtin()
	}
	last := steps[len(steps)-1]
	switch parsed, _ := step.Parse(last, nil); {
	case isGoal(parsed, len(steps) == 1, apps):
		return builtin{steps[:len(steps)-1], last, highlevel.Builtin()}
	case parsed.Verb == step.Open && len(steps) == 1 && !strings.Contains(parsed.Text, ":"):
		return appOrPage(steps)
	}
	return script(steps)
}

// appOrPage opens an app, and if there is none of that name, searches for a page.
func appOrPage(open script) highlevel.Planner {
	search := highlevel.Builtin()
	return plannerFunc(func(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
		if len(s.Steps) == 0 || s.Steps[0].Failure == "" {
			return open.Next(ctx, s)
		}
		noApp := s.Steps[0].Failure
		s.Steps = s.Steps[1:]
		plan, err := search.Next(ctx, s)
		if plan.Status == highlevel.GiveUp {
			plan.Message = noApp + "; " + plan.Message
		}
		return plan, err
	})
}

// isGoal reports whether a closing step says what to reach, not what to touch:
// "turn on dark theme" doesn't promise that the switch is on this screen.
func isGoal(s step.Step, alone bool, apps []string) bool {
	switch s.Verb {
	case step.Turn, step.Set:
		return s.Near == "" && (alone || s.Loose)
	case step.Open:
		isApp := slices.ContainsFunc(apps, func(app string) bool { return strings.EqualFold(app, s.Text) })
		return (alone || s.Loose) && !isApp && strings.Contains(s.Text, " ") && !strings.Contains(s.Text, ":")
	}
	return false
}

func (b builtin) Next(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
	spelled := s
	spelled.Steps = s.Steps[:min(len(s.Steps), len(b.steps))]
	if plan, err := b.steps.Next(ctx, spelled); plan.Status != highlevel.Done {
		return plan, err
	}
	s.Instruction, s.Steps = b.goal, s.Steps[len(b.steps):]
	return b.search.Next(ctx, s)
}

// whole is the planner called none: the actor gets the instruction as it is.
type whole struct{}

func (whole) Next(_ context.Context, s highlevel.State) (highlevel.Plan, error) {
	if len(s.Steps) == 0 {
		return highlevel.Plan{Status: highlevel.Act, Subgoals: []lowlevel.Subgoal{{Text: s.Instruction}}}, nil
	}
	only := s.Steps[0]
	if only.Failure != "" {
		return highlevel.Plan{Status: highlevel.GiveUp, Message: only.Failure}, nil
	}
	// Such models give no evidence. All that code can ask is that something happened.
	return highlevel.Plan{Status: highlevel.Done, Message: only.Value, Verified: !only.Change.None()}, nil
}
