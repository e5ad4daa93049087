package agent

import (
	"cmp"
	"context"
	"errors"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/problem"
)

// ownName stands in events and the journal for a part of the caller's own.
const ownName = "own"

// modelSet are the models of the planner, the actor and the reviewer. Each is nil if there is none.
type modelSet struct {
	modelchoice.Choice
	planner, actor, reviewer *modelchoice.Model
}

func chooseModels(ctx context.Context, o Options, settings config.Config) (l modelSet, err error) {
	l.Choice = modelchoice.Choose(settings, modelchoice.Flags{
		Model: o.Model, Planner: o.Planner, Actor: o.Actor, Reviewer: o.Reviewer,
		Edge: o.Edge, LocalOnly: o.LocalOnly, AlwaysAskActor: o.AlwaysAskActor,
	})
	own := o.Own
	hasOwnPart := own.Model != nil || own.Planner != nil || own.Actor != nil
	switch {
	case l.Actor == config.None:
		return l, problem.New(problem.Usage, "only the planner can be none").Try("Use --planner none with --actor MODEL, or --actor builtin for no action model.")
	case l.LocalOnly && !own.Traits.Local && hasOwnPart:
		return l, modelchoice.Refuse(cmp.Or(own.Traits.Name, "the program's own model, planner or actor"))
	case own.Model != nil:
		l.useOwnModel(own)
	case own.Planner != nil:
		l.Planner, l.Actor = config.Builtin, cmp.Or(l.Actor, config.Builtin)
		err = l.findBoth(ctx)
	default:
		l.Choice = l.Picked(ctx)
		err = l.findBoth(ctx)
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
	if err := l.chooseReviewer(ctx); err != nil {
		return l, err
	}
	return l, l.check()
}

// lookForModel asks Ollama again if no model was named and it had none, since it may have been started
// meanwhile. A benchmark keeps one set-up throughout.
func (a *Agent) lookForModel(ctx context.Context) {
	foundNone := a.models.Notice != "" && a.models.planner == nil && a.models.actor == nil
	if foundNone && !a.options.Benchmark {
		if found, err := chooseModels(ctx, a.options, a.config); err == nil {
			a.models = found
		}
	}
}

func (l *modelSet) chooseReviewer(ctx context.Context) (err error) {
	switch l.Reviewer {
	case "":
		l.reviewer = cmp.Or(l.planner, l.actor)
	case config.Builtin:
		return modelchoice.ErrCannotReview
	default:
		l.reviewer, err = l.find(ctx, l.Reviewer)
	}
	return err
}

func (l *modelSet) useOwnModel(parts Parts) {
	own, name := modelchoice.Of(parts.Model, parts.Traits), cmp.Or(parts.Traits.Name, ownName)
	if l.Planner != config.None {
		l.planner, l.Planner = own, name
	}
	if l.Actor = config.Builtin; !l.Edge {
		l.actor, l.Actor = own, name
	}
}

func (l *modelSet) findBoth(ctx context.Context) (err error) {
	if l.planner, err = l.find(ctx, l.Planner); err != nil || l.Actor == l.Planner {
		l.actor = l.planner
		return err
	}
	l.actor, err = l.find(ctx, l.Actor)
	return err
}

// find refuses a remote model as early as it can. One whose server is down is
// checked when it is first needed, since a replay may never need it.
func (l *modelSet) find(ctx context.Context, name string) (*modelchoice.Model, error) {
	m, err := l.Lookup(name)
	if m != nil && l.LocalOnly {
		if _, err := m.Connect(ctx, nil); errors.Is(err, modelchoice.ErrRemote) {
			return nil, err
		}
	}
	return m, err
}

func (l *modelSet) check() error {
	switch {
	case l.Actor == config.Builtin && (l.Planner == config.None || l.AlwaysAskActor):
		return problem.New(problem.Usage, "this set-up leaves everything to the actor, which has no model").Try("Name one with --actor.")
	case l.Edge && l.planner == nil && l.Planner != ownName:
		return problem.New(problem.Usage, "edge mode needs a model as its planner").
			Try("Start Ollama and name one, such as: -m ollama:qwen3:1.7b. See docs/edge.md.")
	}
	return nil
}
