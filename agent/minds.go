package agent

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/models/provider"
)

// minds are the models of the two levels. Either is nil if its level has none.
type minds struct {
	planner, actor         *mind
	plannerName, actorName string
	notice                 string // how they were chosen, if the user didn't
}

func chooseMinds(ctx context.Context, o Options, settings config.Config) (m minds, err error) {
	if o.Own.Model != nil {
		own := &mind{model: o.Own.Model, traits: o.Own.Traits}
		name := cmp.Or(o.Own.Traits.Name, "own")
		m = minds{planner: own, actor: own, plannerName: name, actorName: name}
		if o.Planner == config.None {
			m.planner, m.plannerName = nil, config.None
		}
		if o.Edge {
			m.actor, m.actorName = nil, config.Builtin
		}
	} else if m, err = nameMinds(ctx, o, settings); err != nil {
		return m, err
	}
	if o.Own.Planner != nil {
		m.planner, m.plannerName = nil, "own"
	}
	if o.Own.Actor != nil {
		m.actor, m.actorName = nil, "own"
	}
	if m.actorName == config.Builtin && (m.plannerName == config.None || o.AlwaysAskActor) {
		return m, problem.New(problem.Usage, "this set-up leaves everything to the actor, which has no model").Try("Name one with --actor.")
	}
	if o.Edge && m.planner == nil && o.Own.Planner == nil {
		return m, problem.New(problem.Usage, "edge mode needs a model as its planner").
			Try("Start Ollama and name one, such as: -m ollama:qwen3:1.7b. See docs/edge.md.")
	}
	if o.LocalOnly {
		err = m.refuseRemote(ctx, o)
	}
	return m, err
}

func nameMinds(ctx context.Context, o Options, settings config.Config) (m minds, err error) {
	m.plannerName, m.actorName = cmp.Or(o.Planner, o.Actor), cmp.Or(o.Actor, o.Planner)
	switch {
	case o.Edge && o.Planner == "":
		m.plannerName = config.Builtin
		if spec, ok := provider.Pick(ctx); ok {
			m.plannerName = "ollama:" + spec.Name
			m.notice = "No model is named: using " + m.plannerName + "."
		}
	case m.plannerName == "" && o.Own.Planner != nil:
		m.plannerName, m.actorName = config.Builtin, config.Builtin
	case m.plannerName == "" || m.actorName == config.None:
		m.actorName, m.notice = config.Builtin, "No model is named, and no running Ollama has a suitable one: using builtin."
		if spec, ok := provider.Pick(ctx); ok {
			m.actorName = "ollama:" + spec.Name
			m.notice = "No model is named: using " + m.actorName + "."
		}
		m.plannerName = cmp.Or(m.plannerName, m.actorName)
	}
	if m.planner, err = newMind(m.plannerName, settings); err != nil || m.actorName == m.plannerName {
		m.actor = m.planner
		return m, err
	}
	m.actor, err = newMind(m.actorName, settings)
	return m, err
}

func errRemote(name string) error {
	return problem.New(problem.Usage, "%s is a remote model, and only local ones are allowed", name).
		Try("Use an Ollama model on this machine, or mark the model local: true in config.yaml if it is.")
}

// refuseRemote fails early where it can. A model whose server is down is checked
// when it is first needed, since a replay may never need it.
func (m minds) refuseRemote(ctx context.Context, o Options) error {
	if (o.Own.Planner != nil || o.Own.Actor != nil) && !o.Own.Traits.Local {
		return errRemote("the program's own planner or actor")
	}
	for name, level := range map[string]*mind{m.plannerName: m.planner, m.actorName: m.actor} {
		if level == nil {
			continue
		}
		// Only Ollama has to be asked; the others' keys needn't be at hand to refuse them.
		if spec := level.Spec; level.model == nil && spec.Provider != models.Ollama && (spec.Local == nil || !*spec.Local) {
			return errRemote(name)
		}
		if _, traits, err := level.reach(ctx, nil); err == nil && !traits.Local {
			return errRemote(name)
		}
	}
	return nil
}

// mind is a model that is reached when first needed, so that a replay or a step
// grounded on the tree works with its server down.
type mind struct {
	config.Model

	mu     sync.Mutex
	model  models.Model
	traits models.Traits
}

func newMind(name string, settings config.Config) (*mind, error) {
	if name == config.Builtin || name == config.None {
		return nil, nil
	}
	model, err := settings.Resolve(name)
	return &mind{Model: model}, err
}

func (m *mind) reach(ctx context.Context, missing func(context.Context, models.Spec) (bool, error)) (models.Model, models.Traits, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.model != nil {
		return m.model, m.traits, nil
	}
	client, err := provider.Open(ctx, m.Spec)
	if _, absent := errors.AsType[*provider.MissingError](err); absent && missing != nil {
		if pulled, pullErr := missing(ctx, m.Spec); pullErr != nil {
			err = pullErr
		} else if pulled {
			client, err = provider.Open(ctx, m.Spec)
		}
	}
	if err != nil {
		return nil, models.Traits{}, err
	}
	m.model, m.traits = client, client.Traits()
	return m.model, m.traits, nil
}

// warm has the server load the model. A failure is left for the first request to report.
func (m *mind) warm(ctx context.Context) {
	model, _, err := m.reach(ctx, nil)
	if client, ok := model.(*provider.Client); ok {
		err = client.Warm(ctx)
	}
	zerolog.Ctx(ctx).Debug().Err(err).Str("model", m.Name).Msg("warmed")
}
