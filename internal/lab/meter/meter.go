// Package meter counts what a suite asks of a model by itself, outside any run.
package meter

import (
	"context"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/models"
)

// Model counts what one task uses. It is not safe for concurrent use.
type Model struct {
	modelchoice.Client // its requests are counted

	Calls int
	models.Usage
	Down error // why a request went unanswered, if one did
}

// Choose returns the models that an agent with these options is told to use.
func Choose(o agent.Options) (modelchoice.Choice, error) {
	_, settings, err := home.Load(o.Home)
	return modelchoice.Choose(settings, modelchoice.Flags{
		Model: o.Model, Planner: o.Planner, Actor: o.Actor, Edge: o.Edge, LocalOnly: o.LocalOnly, AlwaysAskActor: o.AlwaysAskActor,
	}), err
}

// Open takes a name as for --model, under the choice's ban on remote models and
// the parts' cap on calls. It returns nil for builtin and none.
func Open(ctx context.Context, choice modelchoice.Choice, name string, own agent.Parts) (*Model, error) {
	client, err := choice.Open(ctx, name)
	if client.Model == nil {
		return nil, err
	}
	if own.WrapModel != nil {
		client.Model = own.WrapModel(client.Model)
	}
	m := &Model{Client: client}
	m.Model = counted{client.Model, m}
	return m, nil
}

type counted struct {
	model models.Model
	count *Model
}

func (c counted) Generate(ctx context.Context, request models.Request) (models.Reply, error) {
	reply, err := c.model.Generate(ctx, request)
	m := c.count
	if err == nil {
		m.Calls++
	} else if ctx.Err() == nil {
		m.Down = err
	}
	m.InputTokens += reply.InputTokens // a refusal is paid for too
	m.OutputTokens += reply.OutputTokens
	m.Cost += reply.Cost
	return reply, err
}
