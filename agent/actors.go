package agent

import (
	"context"
	"strings"

	"github.com/tapir/tapir/agent/internal/fields"
	"github.com/tapir/tapir/agent/internal/masking"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
)

// attempt is what the actor is told of a subgoal in progress.
func (r *run) attempt(subgoal lowlevel.Subgoal, tried []lowlevel.Try) lowlevel.Attempt {
	a := lowlevel.Attempt{Subgoal: subgoal, Screen: fields.WithName(subgoal.Step(), r.state), Tried: tried, Made: r.made, Shown: r.author.shown}
	if subgoal.Step().Observes() {
		a.Screen = fields.WithoutHints(a.Screen, r.state.Steps)
	}
	a.Aim = strings.TrimSpace(r.state.Instruction + "\n" + r.author.thought)
	if r.task.guest != nil { // each of its calls is a run
		a.Earlier = r.task.guest.earlier
		return a
	}
	for _, s := range r.state.Steps {
		a.Earlier = append(a.Earlier, s.Before)
	}
	return a
}

// placesItself reports whether a subgoal's target is a place on whatever screen is showing.
func (r *run) placesItself(subgoal lowlevel.Subgoal) bool {
	did := subgoal.Step()
	return did.At != nil || did.Element != 0 && r.author.shown == nil
}

// newActor returns the actor: the tree first, then the model if there is one.
func (r *run) newActor() lowlevel.Actor {
	actor, traits := r.options.Own.Actor, r.options.Own.Traits
	if actor == nil && r.models.actor == nil {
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
	return lowlevel.NewActor(lowlevel.ActorOptions{Fallback: asked, Always: r.models.AlwaysAskActor})
}

func (r *run) modelActor(ctx context.Context) (lowlevel.Actor, models.Traits, error) {
	model, err := r.meteredClient(ctx, r.models.actor, "actor")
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

// actorFor returns the actor of a step. A remote author's comparisons are made on the masked
// screen, or it could learn a hidden text by trying one guess after another.
func (r *run) actorFor(did step.Step) lowlevel.Actor {
	if r.author.masked && (did.Compares() || did.Verb == step.Select) {
		return masking.Actor(r.actor, r.gate.Mask())
	}
	return r.actor
}
