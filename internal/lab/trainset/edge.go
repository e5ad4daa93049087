package trainset

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/lab/demo"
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
	if t.Source != fromDemo && !t.unfill(&o) { // whose solutions are written with names
		x.skip(t, "its whole plan would have to know the answer beforehand")
		return nil
	}
	if !t.openFirst(&o) {
		x.skip(t, "its whole plan can't name the app that it began in")
		return nil
	}
	if len(step.Names(o.Message)) == 0 { // it would teach the model to guess an answer
		o.Message = ""
	}
	return x.writePlan(ctx, t, o)
}

// writePlan leaves out a plan that production would not begin to follow.
func (x *exporter) writePlan(ctx context.Context, t Trajectory, o Outline) error {
	completion := compact(struct {
		Subgoals []string `json:"subgoals"`
		Message  string   `json:"message,omitempty"`
	}{o.Subgoals, o.Message})
	e := &exchange{model: saying(completion)}
	planner := highlevel.NewReasoner(highlevel.ReasonerOptions{Model: e, Edge: true, Knows: opened(o.Subgoals), OnScreen: saying(`{"status":"give_up"}`)})
	if plan, err := planner.Next(ctx, o.State); err != nil || plan.Status != highlevel.Act {
		x.skip(t, "the edge planner would not take its whole plan")
		return ctx.Err()
	}
	return x.write(Edge, newExample(t, Edge, "1", e.request, completion))
}

func opened(subgoals []string) (names []string) {
	for _, subgoal := range subgoals {
		if s, _ := step.Parse(subgoal, nil); s.Verb == step.Open {
			names = append(names, s.Text)
		}
	}
	return names
}

const (
	joinEvery      = 8  // plans of one task, to one of two
	wordingsOfTask = 30 // with more plans than this, wordings come round again
)

// plans writes the demo tasks' whole plans, in wordings and with values that `bench demo` never uses.
func (x *exporter) plans(ctx context.Context) error {
	if x.Plans == 0 {
		return nil
	}
	lessons := demo.Lessons(x.Plans, x.Seed)
	x.manifest.Trajectories += len(lessons) / x.Plans
	trained := slices.DeleteFunc(slices.Clone(lessons), func(l demo.Lesson) bool { return x.split(l.Task, x.lessonApp(l)) != Train })
	joined := demo.Joined(trained, len(trained)/joinEvery, x.Seed)
	elsewhere := slices.Repeat(demo.Elsewhere(), max(1, x.Plans/wordingsOfTask))
	counts := map[string]int{}
	for i, l := range slices.Concat(lessons, joined, elsewhere) {
		counts[l.Task]++
		t := Trajectory{Source: fromPlans, Name: l.Task + "-" + strconv.Itoa(counts[l.Task]), Task: l.Task, App: x.lessonApp(l)}
		if i < len(lessons) {
			t.trial = trial{benchDemo, l.Task}
			x.overlaps.note(t, l.Instruction, x.split(t.Task, t.App) == Train)
		}
		o := Outline{State: highlevel.State{Instruction: l.Instruction}, Subgoals: l.Steps, Message: l.Message}
		if err := x.writePlan(ctx, t, o); err != nil {
			return err
		}
	}
	return nil
}

// lessonApp gives a lesson that passes through a test app to that app. Any other that
// passes through several is none of theirs, so that no app's own LoRA learns another's labels.
func (x *exporter) lessonApp(l demo.Lesson) string {
	for _, app := range l.Apps {
		if test := x.testApp(x.labels.packageOf(app), app); test != "" {
			return test
		}
	}
	return strings.Join(l.Apps, "+")
}
