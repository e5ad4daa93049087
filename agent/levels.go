package agent

import (
	"context"
	"fmt"
	"time"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/models"
)

type plannerFunc func(context.Context, highlevel.State) (highlevel.Plan, error)

func (f plannerFunc) Next(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
	return f(ctx, s)
}

type actorFunc func(context.Context, lowlevel.Attempt) (lowlevel.Move, error)

func (f actorFunc) Ground(ctx context.Context, a lowlevel.Attempt) (lowlevel.Move, error) {
	return f(ctx, a)
}

// thinker returns the planner that can work out a new task, or nil if there is
// no model for it.
func (r *run) thinker() highlevel.Planner {
	own := r.options.Own
	if own.Planner == nil && r.minds.planner == nil {
		return nil
	}
	thinker, traits := own.Planner, own.Traits
	return watch(plannerFunc(func(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
		if thinker == nil {
			model, err := r.meter(ctx, r.minds.planner, "planner")
			if err != nil {
				return highlevel.Plan{}, err
			}
			traits = model.traits
			thinker = highlevel.NewReasoner(highlevel.ReasonerOptions{Model: model, Traits: traits, Edge: r.options.Edge})
		}
		r.plannerSees = traits.Vision && !r.options.Edge
		if r.masks(traits) {
			return maskPlanner(thinker, r.gate.Mask()).Next(ctx, s)
		}
		return thinker.Next(ctx, s)
	}))
}

// modelless returns the planner for when there is no thinker.
func (r *run) modelless() highlevel.Planner {
	if r.minds.plannerName == config.None {
		return whole{}
	}
	return newBuiltin(r.task.Instruction, r.state.Phone.Apps)
}

// newActor returns the actor: the tree first, then the model if there is one.
func (r *run) newActor() lowlevel.Actor {
	own, alone := r.options.Own, r.minds.plannerName == config.None && r.task.Subgoals == nil && r.task.SOP == nil
	if own.Actor == nil && r.minds.actor == nil {
		return lowlevel.NewActor(lowlevel.ActorOptions{})
	}
	asked := actorFunc(func(ctx context.Context, attempt lowlevel.Attempt) (move lowlevel.Move, err error) {
		actor, traits := own.Actor, own.Traits
		if actor == nil {
			if actor, traits, err = r.modelActor(ctx, alone); err != nil {
				return move, err
			}
		}
		if r.masks(traits) {
			actor = maskActor(actor, r.gate.Mask())
		}
		return actor.Ground(ctx, attempt)
	})
	if alone {
		return asked
	}
	return lowlevel.NewActor(lowlevel.ActorOptions{Fallback: asked, Always: r.options.AlwaysAskActor})
}

func (r *run) modelActor(ctx context.Context, alone bool) (lowlevel.Actor, models.Traits, error) {
	m := r.minds.actor
	prompt, err := m.Prompt()
	if err != nil {
		return nil, models.Traits{}, err
	}
	model, err := r.meter(ctx, m, "actor")
	if err != nil {
		return nil, models.Traits{}, err
	}
	actor, err := lowlevel.NewModelActor(lowlevel.ModelOptions{
		Model: model, Traits: model.traits, Profile: m.Profile, Space: m.Space, MaxPixels: m.MaxPixels, Prompt: prompt, Whole: alone,
	})
	return actor, model.traits, err
}

func (r *run) masks(traits models.Traits) bool { return !traits.Local && !r.unguarded }

// metered is a model as one run uses it: within its budget, counted and audited.
type metered struct {
	run    *run
	model  models.Model
	traits models.Traits
	role   string
}

func (r *run) meter(ctx context.Context, m *mind, role string) (metered, error) {
	model, traits, err := m.reach(ctx, r.options.Missing)
	if err == nil && r.options.LocalOnly && !traits.Local {
		err = errRemote(traits.Name)
	}
	if wrap := r.options.Own.Wrap; wrap != nil && err == nil {
		model = wrap(model)
	}
	return metered{r, model, traits, role}, err
}

func (m metered) Generate(ctx context.Context, request models.Request) (models.Reply, error) {
	r, o := m.run, m.run.options
	if used := r.result.InputTokens + r.result.OutputTokens; o.MaxTokens > 0 && used >= o.MaxTokens {
		return models.Reply{}, limit(fmt.Sprintf("out of tokens: %d of %d are used; raise --max-tokens", used, o.MaxTokens))
	}
	if o.MaxCost > 0 && r.result.Cost >= o.MaxCost {
		return models.Reply{}, limit(fmt.Sprintf("over budget: %.4g of %.4g is spent; raise --max-cost", r.result.Cost, o.MaxCost))
	}
	r.emit(ctx, Event{Type: "thinking", Role: m.role})
	started := time.Now()
	reply, err := m.model.Generate(ctx, request)
	if err == nil || reply.InputTokens > 0 {
		r.result.ModelCalls++
		r.result.InputTokens += reply.InputTokens
		r.result.OutputTokens += reply.OutputTokens
		r.result.Cost += reply.Cost
		r.emit(ctx, Event{Type: "model", Role: m.role, Reply: reply.Text, InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens, Seconds: since(started)})
	}
	// A request that got no answer may still have left this machine.
	r.keep(r.store.Record(context.WithoutCancel(ctx), memory.Record{Run: r.result.Run, Sent: &memory.Sent{
		Model: m.traits.Name, Role: m.role, Local: m.traits.Local, Text: r.scrub(request.Prompt), Image: request.Image != nil,
		InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens,
	}}))
	return reply, err
}
