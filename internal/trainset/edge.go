package trainset

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/bench/demo"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/models"
)

// addPlan writes a trajectory that ended in done as one example for the edge planner.
func (x *exporter) addPlan(ctx context.Context, t Trajectory) error {
	o, ok := t.Outline()
	if !ok {
		return nil
	}
	// The reasoning planner reads the evidence, so that it is the step that a run checked.
	done, _, err := askPlanner(ctx, saying(t.Turns[len(t.Turns)-1].Reply.text()), models.Traits{}, t.state(len(t.Turns)-1))
	if err != nil {
		return err
	}
	for _, evidence := range done.Evidence {
		o.Subgoals = append(o.Subgoals, evidence.Text)
	}
	// A plan is written before its run, so it can't know an answer that it doesn't read.
	if !slices.ContainsFunc(o.Subgoals, reads) || !strings.Contains(o.Message, "{") {
		o.Message = ""
	}
	e, ok := planExample(ctx, t, o)
	if !ok {
		x.skip(t, "the edge planner would not take its whole plan")
		return nil
	}
	return x.write(Edge, e)
}

func reads(subgoal string) bool {
	s, _ := step.Parse(subgoal, nil)
	return s.As != ""
}

// planExample reports false if production would refuse the plan.
func planExample(ctx context.Context, t Trajectory, o Outline) (Example, bool) {
	completion := planText(highlevel.Act, o.Subgoals, "", o.Message)
	e := &exchange{model: saying(completion)}
	_, err := highlevel.NewReasoner(highlevel.ReasonerOptions{Model: e, Edge: true}).Next(ctx, o.State)
	return NewExample(t, Edge, "1", e.request, completion), err == nil
}

// plans writes the demo tasks' whole plans, in wordings and with values that `bench demo` never uses.
func (x *exporter) plans(ctx context.Context) error {
	if x.Plans <= 0 {
		return nil
	}
	now := clock(x.Seed, "")
	look := lesson{display: apps.New(apps.Seed(now), apps.Options{}), instruction: "look", now: now}
	look.teacher = func(context.Context, highlevel.State) (Reply, error) { return Reply{}, nil }
	turns, _, err := look.play(ctx)
	if err != nil {
		return err
	}
	for i, l := range demo.Lessons(x.Plans, x.Seed) {
		t := Trajectory{Source: "plans", Name: l.Task + "-" + strconv.Itoa(i%x.Plans+1), Task: l.Task, App: l.Apps[0]}
		// A task that passes through a test app is that app's.
		for _, app := range l.Apps {
			if x.split(l.Task, app) == TestApp {
				t.App = app
			}
		}
		o := Outline{State: turns[0].State, Subgoals: l.Steps, Message: l.Message}
		o.State.Instruction, o.State.Phone.Now = l.Instruction, clock(x.Seed, t.Name)
		if e, ok := planExample(ctx, t, o); !ok {
			x.skip(t, "the edge planner would not take its whole plan")
		} else if err := x.write(Edge, e); err != nil {
			return err
		}
	}
	return ctx.Err()
}
