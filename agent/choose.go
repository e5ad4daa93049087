package agent

import (
	"cmp"
	"context"
	"errors"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/minds"
	"github.com/tapir/tapir/internal/problem"
)

// ownName stands in events and the journal for a part of the caller's own.
const ownName = "own"

// levels are the models of the planner and the actor. Either is nil if its level has none.
type levels struct {
	minds.Names
	planner, actor *minds.Mind
}

func chooseLevels(ctx context.Context, o Options, settings config.Config) (l levels, err error) {
	wish := minds.Wish{Model: o.Model, Planner: o.Planner, Actor: o.Actor, Edge: o.Edge}
	l.Names = minds.Named(settings, wish)
	switch own := o.Own; {
	case l.Actor == config.None:
		return l, problem.New(problem.Usage, "only the planner can be none").Try("Use --planner none with --actor MODEL, or --actor builtin for no action model.")
	case o.LocalOnly && !own.Traits.Local && (own.Model != nil || own.Planner != nil || own.Actor != nil):
		return l, minds.Refuse(cmp.Or(own.Traits.Name, "the program's own model, planner or actor"))
	case own.Model != nil:
		l.useOwnModel(o)
	case own.Planner != nil:
		l.Planner, l.Actor = config.Builtin, cmp.Or(l.Actor, config.Builtin)
		err = l.lookUp(ctx, o, settings)
	default:
		l.Names = minds.Choose(ctx, settings, wish)
		err = l.lookUp(ctx, o, settings)
	}
	if err != nil {
		return l, err
	}
	if o.Own.Planner != nil {
		l.planner, l.Planner = nil, ownName
	}
	if o.Own.Actor != nil {
		l.actor, l.Actor = nil, ownName
	}
	return l, l.check(o)
}

func (l *levels) useOwnModel(o Options) {
	own, name := minds.Of(o.Own.Model, o.Own.Traits), cmp.Or(o.Own.Traits.Name, ownName)
	if l.Planner != config.None {
		l.planner, l.Planner = own, name
	}
	if l.Actor = config.Builtin; !o.Edge {
		l.actor, l.Actor = own, name
	}
}

func (l *levels) lookUp(ctx context.Context, o Options, settings config.Config) (err error) {
	if l.planner, err = lookUp(ctx, l.Planner, o, settings); err != nil || l.Actor == l.Planner {
		l.actor = l.planner
		return err
	}
	l.actor, err = lookUp(ctx, l.Actor, o, settings)
	return err
}

// lookUp refuses a remote model as early as it can. One whose server is down is
// checked when it is first needed, since a replay may never need it.
func lookUp(ctx context.Context, name string, o Options, settings config.Config) (*minds.Mind, error) {
	m, err := minds.New(settings, name, o.LocalOnly)
	if m != nil && o.LocalOnly {
		if _, err := m.Reach(ctx, nil); errors.Is(err, minds.ErrRemote) {
			return nil, err
		}
	}
	return m, err
}

func (l levels) check(o Options) error {
	switch {
	case l.Actor == config.Builtin && (l.Planner == config.None || o.AlwaysAskActor):
		return problem.New(problem.Usage, "this set-up leaves everything to the actor, which has no model").Try("Name one with --actor.")
	case o.Edge && l.planner == nil && o.Own.Planner == nil:
		return problem.New(problem.Usage, "edge mode needs a model as its planner").
			Try("Start Ollama and name one, such as: -m ollama:qwen3:1.7b. See docs/edge.md.")
	}
	return nil
}
