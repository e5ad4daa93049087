// Package mind opens the models that a suite asks by itself, outside any run.
package mind

import (
	"context"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/home"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/models/provider"
)

// Mind is a model that counts what one task uses. It is not safe for concurrent use.
type Mind struct {
	Config config.Model
	Traits models.Traits

	Calls int
	models.Usage
	Down error // why a request went unanswered, if one did

	model models.Model
}

// Open takes a name as for --model, under the options' home, cap on calls and
// ban on remote models. It returns nil for builtin and none.
func Open(ctx context.Context, name string, o agent.Options) (*Mind, error) {
	if name == config.Builtin || name == config.None {
		return nil, nil
	}
	_, settings, err := home.Load(o.Home)
	if err != nil {
		return nil, err
	}
	m := new(Mind)
	if m.Config, err = settings.Resolve(name); err != nil {
		return nil, err
	}
	client, err := provider.Open(ctx, m.Config.Spec)
	if err != nil {
		return nil, err
	}
	if m.model, m.Traits = client, client.Traits(); settings.RefusesRemote(o.LocalOnly, o.Edge) && !m.Traits.Local {
		return nil, problem.New(problem.Usage, "%s is a remote model, and only local ones are allowed", name).Try("Use an Ollama model on this machine.")
	}
	if o.Own.Wrap != nil {
		m.model = o.Own.Wrap(client)
	}
	return m, nil
}

// Actor is how the config says to use the model as an actor.
func (m *Mind) Actor() (lowlevel.ModelOptions, error) {
	c := m.Config
	prompt, err := c.Prompt()
	return lowlevel.ModelOptions{Model: m, Traits: m.Traits, Profile: c.Profile, Space: c.Space, MaxPixels: c.MaxPixels, Prompt: prompt}, err
}

// Generate implements [models.Model].
func (m *Mind) Generate(ctx context.Context, request models.Request) (models.Reply, error) {
	reply, err := m.model.Generate(ctx, request)
	if err != nil {
		if ctx.Err() == nil {
			m.Down = err
		}
		return reply, err
	}
	m.Calls++
	m.InputTokens += reply.InputTokens
	m.OutputTokens += reply.OutputTokens
	m.Cost += reply.Cost
	return reply, nil
}
