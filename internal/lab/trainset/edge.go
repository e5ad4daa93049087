package trainset

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/lab/demo"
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
	e, ok := planExample(ctx, t, o)
	if !ok {
		x.skip(t, "the edge planner would not take its whole plan")
		return nil
	}
	return x.write(Edge, e)
}

// planExample reports false if production would refuse the plan.
func planExample(ctx context.Context, t Trajectory, o Outline) (Example, bool) {
	completion := planText(highlevel.Act, o.Subgoals, "", o.Message)
	request, err := askEdge(ctx, completion, o.State)
	return newExample(t, Edge, "1", request, completion), err == nil
}

// askEdge returns what the edge planner asks in a state, and its objection to a reply.
func askEdge(ctx context.Context, completion string, s highlevel.State) (models.Request, error) {
	e := &exchange{model: saying(completion)}
	_, err := highlevel.NewReasoner(highlevel.ReasonerOptions{Model: e, Edge: true}).Next(ctx, s)
	return e.request, err
}

// plans writes the demo tasks' whole plans, in wordings and with values that `bench demo` never uses.
func (x *exporter) plans(ctx context.Context) error {
	if x.Plans == 0 {
		return nil
	}
	now := clock(x.Seed, "")
	look := lesson{display: apps.New(apps.Seed(now), apps.Options{}), instruction: "look", now: now}
	look.teacher = func(context.Context, highlevel.State) (Reply, error) { return Reply{}, nil }
	turns, _, err := look.play(ctx)
	if err != nil {
		return err
	}
	packages := map[string]string{}
	for _, app := range look.display.Apps() {
		packages[app.Label] = app.Package
	}
	for i, l := range demo.Lessons(x.Plans, x.Seed) {
		if i%x.Plans == 0 {
			x.manifest.Trajectories++
		}
		t := Trajectory{Source: fromPlans, trial: trial{benchDemo, l.Task}, Name: l.Task + "-" + strconv.Itoa(i%x.Plans+1), Task: l.Task, App: l.Apps[0]}
		// A task that passes through a test app is that app's.
		for _, app := range l.Apps {
			t.App = cmp.Or(x.testApp(packages[app], app), t.App)
		}
		x.overlaps.note(t, l.Instruction, x.split(t.Task, t.App) == Train)
		o := Outline{State: turns[0].State, Subgoals: l.Steps, Message: l.Message}
		o.State.Instruction, o.State.Phone.Now = l.Instruction, clock(x.Seed, t.Name)
		if e, ok := planExample(ctx, t, o); !ok {
			x.skip(t, "the edge planner would not take its whole plan")
		} else if err := x.write(Edge, e); err != nil {
			return err
		}
		if i%x.Plans%deadEndEvery == 0 {
			if err := x.addDeadEnd(ctx, t, o); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// deadEndEvery is how many plans there are to one that is tried on the phone.
const deadEndEvery = 16

// addDeadEnd follows a plan on the demo phone, which lacks its made-up people and
// notes. A model that has never seen a step fail answers one with nonsense, so
// the example is to give up where the instruction names what isn't there.
func (x *exporter) addDeadEnd(ctx context.Context, t Trajectory, o Outline) error {
	var stuck highlevel.State
	now := o.State.Phone.Now
	try := lesson{display: apps.New(apps.Seed(now), apps.Options{}), instruction: o.State.Instruction, now: now}
	try.failed = func(s highlevel.State) { stuck = s }
	try.teacher = func(_ context.Context, s highlevel.State) (Reply, error) {
		if len(s.Steps) == len(o.Subgoals)-1 {
			return Reply{}, nil
		}
		return Reply{Status: highlevel.Act, Subgoal: o.Subgoals[len(s.Steps)]}, nil
	}
	if _, _, err := try.play(ctx); err != nil || len(stuck.Steps) == 0 {
		return err
	}
	last := stuck.Steps[len(stuck.Steps)-1]
	missing := last.Subgoal.Step()
	if !strings.HasPrefix(last.Failure, "found no ") || !strings.Contains(stuck.Instruction, missing.Target) {
		return nil
	}
	completion := planText(highlevel.GiveUp, []string{}, "", "I can't find "+missing.Target+".")
	request, err := askEdge(ctx, completion, stuck)
	if err != nil {
		return err
	}
	return x.write(Edge, newExample(t, Edge, "2", request, completion))
}
