package farm

import (
	"context"

	"github.com/tapir/tapir/models"
)

// LimitCalls is for agent.Parts.WrapModel. All the models that it wraps have at most n calls in flight between them.
func LimitCalls(n int) func(models.Model) models.Model {
	turns := make(chan struct{}, n)
	return func(m models.Model) models.Model { return limited{m, turns} }
}

type limited struct {
	models.Model
	turns chan struct{}
}

func (l limited) Generate(ctx context.Context, request models.Request) (models.Reply, error) {
	select {
	case l.turns <- struct{}{}:
		defer func() { <-l.turns }()
		return l.Model.Generate(ctx, request)
	case <-ctx.Done():
		return models.Reply{}, ctx.Err()
	}
}
