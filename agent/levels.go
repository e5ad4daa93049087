package agent

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/privacy"
)

// thinker returns the planner that can work out a new task, or nil if there is
// no model for it.
func (r *run) thinker() highlevel.Planner {
	switch own := r.options.Own; {
	case own.Planner != nil:
		r.plannerSees = own.Traits.Vision && !r.levels.Edge
		return watch(r.masked(own.Planner, own.Traits), len(r.past.steps))
	case r.levels.planner != nil:
		return watch(authored(&claimCarrier{planner: r.modelPlanner(), reviewed: r.reviewer.present}), len(r.past.steps))
	}
	return nil
}

// modelPlanner reaches its model when it is first asked.
func (r *run) modelPlanner() highlevel.Planner {
	var model metered
	var planner highlevel.Planner
	return highlevel.PlannerFunc(func(ctx context.Context, s highlevel.State) (_ highlevel.Plan, err error) {
		if planner == nil {
			if model, err = r.meter(ctx, r.levels.planner, "planner"); err != nil {
				return highlevel.Plan{}, err
			}
			if !r.levels.Edge { // an edge planner's model may need the phone's own processor
				model.meanwhile = r.fetchImageBeside
			}
			r.plannerSees = model.Traits.Vision && !r.levels.Edge
			planner = r.masked(highlevel.NewReasoner(highlevel.ReasonerOptions{Model: model, Traits: model.Traits, Edge: r.levels.Edge}), model.Traits)
		}
		if !r.recall.choosing(s) { // an SOP's steps bring their own verdicts
			r.reviewer.lookAhead(ctx, model.Client, s.Screen)
		}
		return planner.Next(ctx, s)
	})
}

// newPlanner returns whatever decides in this run.
func (r *run) newPlanner() highlevel.Planner {
	switch remembered := r.recall.planner(); {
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
	return r.levels.Planner == config.None && len(r.task.Subgoals) == 0 && r.task.SOP == nil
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

// newActor returns the actor: the tree first, then the model if there is one.
func (r *run) newActor() lowlevel.Actor {
	actor, traits := r.options.Own.Actor, r.options.Own.Traits
	if actor == nil && r.levels.actor == nil {
		return lowlevel.NewActor(lowlevel.ActorOptions{})
	}
	asked := lowlevel.ActorFunc(func(ctx context.Context, attempt lowlevel.Attempt) (lowlevel.Move, error) {
		if actor == nil {
			model, modelTraits, err := r.modelActor(ctx)
			if err != nil {
				return lowlevel.Move{}, err
			}
			actor, traits = model, modelTraits
		}
		move, err := r.maskedActor(actor, traits).Ground(ctx, attempt)
		if move.Action != nil {
			chosen := *move.Action
			chosen.Origin, move.Action = lowlevel.Origin{Model: true}, &chosen
		}
		return move, err
	})
	if r.actorAlone() {
		return asked
	}
	return lowlevel.NewActor(lowlevel.ActorOptions{Fallback: asked, Always: r.levels.AlwaysAskActor})
}

func (r *run) modelActor(ctx context.Context) (lowlevel.Actor, models.Traits, error) {
	model, err := r.reach(ctx, r.levels.actor, "actor")
	if err != nil {
		return nil, model.Traits, err
	}
	options, err := model.Actor()
	if err != nil {
		return nil, model.Traits, err
	}
	options.Whole = r.actorAlone()
	actor, err := lowlevel.NewModelActor(options)
	return actor, model.Traits, err
}

// warm has the server load a model. A failure is left for the first request to report.
func warm(ctx context.Context, m *modelchoice.Model) {
	model, err := m.Connect(ctx, nil)
	if err == nil {
		err = model.Warm(ctx)
	}
	zerolog.Ctx(ctx).Debug().Err(err).Str("model", model.Traits.Name).Msg("warmed")
}
