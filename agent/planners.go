package agent

import (
	"cmp"
	"context"
	"slices"

	"github.com/tapir/tapir/agent/internal/stall"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/privacy"
)

// reasoningPlanner returns the planner that can work out a new task, or nil if there is
// no model for it.
func (r *run) reasoningPlanner() highlevel.Planner {
	switch own := r.options.Own; {
	case own.Planner != nil:
		r.plannerSees = own.Traits.Vision && !r.models.Edge
		return stall.Watch(r.masked(own.Planner, own.Traits), len(r.earlier.steps))
	case r.models.planner != nil:
		return stall.Watch(authored(&claimCarrier{planner: r.modelPlanner(), reviewed: r.reviewer.present}), len(r.earlier.steps))
	}
	return nil
}

// modelPlanner reaches its model when it is first asked.
func (r *run) modelPlanner() highlevel.Planner {
	var model metered
	var planner highlevel.Planner
	return highlevel.PlannerFunc(func(ctx context.Context, s highlevel.State) (_ highlevel.Plan, err error) {
		if planner == nil {
			if model, err = r.meter(ctx, r.models.planner, "planner"); err != nil {
				return highlevel.Plan{}, err
			}
			if !r.models.Edge { // an edge planner's model may need the phone's own processor
				model.meanwhile = r.fetchImageBeside
			}
			r.plannerSees = model.Traits.Vision && !r.models.Edge
			r.smallPlanner = model.Traits.Constrained
			options, err := r.reasonerOptions(ctx, model)
			if err != nil {
				return highlevel.Plan{}, err
			}
			planner = r.masked(highlevel.NewReasoner(options), model.Traits)
		}
		if !r.recall.choosing(s) { // an SOP's steps bring their own verdicts
			r.reviewer.lookAhead(ctx, model.Client, s.Screen)
		}
		return planner.Next(ctx, s)
	})
}

func (r *run) reasonerOptions(ctx context.Context, model metered) (highlevel.ReasonerOptions, error) {
	o := highlevel.ReasonerOptions{Model: model, Traits: model.Traits, Edge: r.models.Edge, Knows: slices.Concat(model.Config.Knows, r.options.Own.Knows)}
	if !o.Edge || model.Config.OnScreen == "" {
		return o, nil
	}
	second, err := r.models.Lookup(model.Config.OnScreen)
	if err == nil {
		o.OnScreen, err = r.meter(ctx, second, "planner")
	}
	return o, err
}

// newPlanner returns whatever decides in this run.
func (r *run) newPlanner() highlevel.Planner {
	switch remembered := r.recall.leader(); {
	case len(r.task.Subgoals) > 0:
		return highlevel.Script(r.task.Subgoals)
	case remembered != nil:
		return remembered
	case r.actorAlone():
		return highlevel.PlannerFunc(handOver)
	}
	return highlevel.Builtin(privacy.Kinds)
}

// actorAlone reports whether the actor's model gets the whole instruction.
func (r *run) actorAlone() bool {
	return r.models.Planner == config.None && len(r.task.Subgoals) == 0 && r.task.SOP == nil
}

// handOver is the planner called none: its one subgoal is the instruction as it is.
func handOver(_ context.Context, s highlevel.State) (highlevel.Plan, error) {
	if len(s.Steps) == 0 {
		return highlevel.Plan{Status: highlevel.Act, Subgoals: []lowlevel.Subgoal{{Text: s.Instruction}}}, nil
	}
	only := s.Steps[0]
	if only.Failure != "" {
		return highlevel.Plan{Status: highlevel.GiveUp, Message: only.Failure}, nil
	}
	return highlevel.Plan{Status: highlevel.Done, Message: only.Value, ByModel: true}, nil
}

// notePlan keeps what a new plan says besides its steps, and tells the user.
func (r *run) notePlan(ctx context.Context, plan highlevel.Plan) {
	r.author.thought, r.journal.checkpoint.Notes = plan.Thought, plan.Notes
	if r.recall.replays() {
		r.journal.checkpoint.SOPStep = r.recall.replay.Issued() + 1
	}
	r.state.Notes, r.state.Objection, r.state.Look = cmp.Or(plan.Notes, r.state.Notes), "", false
	for _, subgoal := range plan.Subgoals {
		r.notePassword(ctx, r.withReferences(subgoal.Bind(r.state.Values)))
	}
	if plan.Thought != "" || plan.Status != highlevel.Act {
		r.emit(ctx, Event{Type: EventPlan, Status: plan.Status, Thought: plan.Thought, Message: plan.Message})
	}
}

func (r *run) readTips(ctx context.Context) error {
	app := r.state.Screen.App
	tips, err := r.memory.Tips(ctx, app, r.facts.Labels[app])
	r.state.Tips = nil
	for _, tip := range tips {
		r.state.Tips = append(r.state.Tips, tip.Text)
	}
	return err
}

// authored marks all that a planner gives as a model's.
func authored(p highlevel.Planner) highlevel.Planner {
	return highlevel.PlannerFunc(func(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
		plan, err := p.Next(ctx, s)
		plan.ByModel, plan.Subgoals = true, slices.Clone(plan.Subgoals)
		for i := range plan.Subgoals {
			plan.Subgoals[i].Origin = lowlevel.Origin{Model: true}
		}
		return plan, err
	})
}

// notingPlanned has the journal say when a planner takes over, since written steps can't be picked up after that.
func (r *run) notingPlanned(p highlevel.Planner) highlevel.Planner {
	if p == nil {
		return nil
	}
	return highlevel.PlannerFunc(func(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
		if !r.planned {
			r.planned, r.journal.checkpoint.Planned = true, true
		}
		return p.Next(ctx, s)
	})
}
