package highlevel

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/goal"
	"github.com/tapir/tapir/lowlevel"
)

// Script is the planner that gives exactly these subgoals, in order. It is done
// when all have succeeded, and gives up at the first that fails.
type Script []string

// Next implements [Planner].
func (all Script) Next(_ context.Context, s State) (Plan, error) {
	switch n := len(s.Steps); {
	case n == 0 && len(all) > 0:
		plan := Plan{Status: Act, Exact: true}
		for _, text := range all {
			plan.Subgoals = append(plan.Subgoals, lowlevel.Subgoal{Text: text})
		}
		return plan, nil
	case n > 0 && s.Steps[n-1].Failure != "":
		return Plan{Status: GiveUp, Message: all.explain(s.Steps[n-1].Line+1, s.Steps[n-1].Failure)}, nil
	case s.Objection != "": // to a guest's finish
		return Plan{Status: GiveUp, Message: s.Objection}, nil
	}
	return Plan{Status: Done, Verified: true}, nil
}

// explain says why step n, counted from 1, ended the run.
func (all Script) explain(n int, failure string) string {
	message := fmt.Sprintf("step %d (%s) failed: %s", n, all[n-1], failure)
	if n > 1 && strings.HasPrefix(failure, "found no ") {
		if before, _ := step.Parse(all[n-2], nil); before.OpensApp() {
			message += "\n  An app opens on the page where it was left. If that is the cause, add the step: press back"
		}
	}
	return message
}

// Builtin returns the planner that needs no model. It follows the steps that an
// instruction spells out, and searches the phone for one setting or page that it
// ends on, in English. It gives up on anything else. The search taps nothing that judge finds sensitive.
func Builtin(judge lowlevel.Judge) Planner {
	var chosen Planner
	return PlannerFunc(func(ctx context.Context, s State) (Plan, error) {
		if chosen == nil {
			chosen = builtinFor(s.Instruction, s.Phone.Apps, judge)
		}
		return chosen.Next(ctx, s)
	})
}

func builtinFor(instruction string, apps []string, judge lowlevel.Judge) Planner {
	steps := step.Split(instruction)
	if len(steps) == 0 {
		return &search{judge: judge}
	}
	for _, text := range steps {
		// In "type hi and send it", the rest is neither text nor a step.
		if s, _ := step.Parse(text, nil); s.Verb == step.Type && s.Loose && goal.HasSecondRequest(text) {
			return PlannerFunc(func(context.Context, State) (Plan, error) {
				return giveUp("%s asks for more than typing; if it is all text, put it in quotes", fold.Quote(text, 0)), nil
			})
		}
	}
	last := steps[len(steps)-1]
	switch parsed, _ := step.Parse(last, nil); {
	case isGoal(parsed, len(steps) == 1, apps):
		return stepsThenGoal(steps[:len(steps)-1], last, judge)
	case parsed.OpensApp() && len(steps) == 1:
		return appOrPage(steps, judge)
	}
	return Script(steps)
}

// appOrPage opens an app, and if there is none of that name, searches for a page.
func appOrPage(open Script, judge lowlevel.Judge) Planner {
	page := &search{judge: judge}
	return PlannerFunc(func(ctx context.Context, s State) (Plan, error) {
		if len(s.Steps) == 0 || s.Steps[0].Failure == "" {
			return open.Next(ctx, s)
		}
		noApp := s.Steps[0].Failure
		s.Steps = s.Steps[1:]
		plan, err := page.Next(ctx, s)
		if plan.Status == GiveUp {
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
		namesPage := !isApp && strings.Contains(s.Text, " ") && s.OpensApp()
		return namesPage && (alone || s.Loose)
	}
	return false
}

func stepsThenGoal(steps Script, last string, judge lowlevel.Judge) Planner {
	var rest *search
	var spelled int // the steps that came before the search
	return PlannerFunc(func(ctx context.Context, s State) (Plan, error) {
		if rest == nil {
			if plan, err := steps.Next(ctx, s); plan.Status != Done {
				return plan, err
			}
			rest, spelled = &search{judge: judge}, len(s.Steps)
		}
		s.Instruction, s.Steps = last, s.Steps[spelled:]
		return rest.Next(ctx, s)
	})
}
