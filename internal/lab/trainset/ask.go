package trainset

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// saying is a model with one reply.
type saying string

func (s saying) Generate(context.Context, models.Request) (models.Reply, error) {
	return models.Reply{Text: string(s)}, nil
}

var errRefused = errors.New("the reply was refused")

// exchange lets production ask its model once, and keeps what was said.
type exchange struct {
	model models.Model

	request        models.Request
	reply          models.Reply
	asked, refused bool
	down           error
}

func (e *exchange) Generate(ctx context.Context, request models.Request) (models.Reply, error) {
	if e.refused = e.asked; e.refused {
		return models.Reply{}, errRefused
	}
	e.asked, e.request = true, request
	e.reply, e.down = e.model.Generate(ctx, request)
	return e.reply, e.down
}

// wellFormed reports whether the reply was taken, and had nothing around its object.
func (e *exchange) wellFormed() bool {
	return e.asked && !e.refused && (e.request.Schema == nil || json.Valid([]byte(reply.Spoken(e.reply.Text))))
}

// askPlanner puts a state to a model as the reasoning planner does.
func askPlanner(ctx context.Context, model models.Model, traits models.Traits, s highlevel.State) (highlevel.Plan, *exchange, error) {
	e := &exchange{model: model}
	planner := highlevel.NewReasoner(highlevel.ReasonerOptions{Model: e, Traits: traits})
	plan, err := withoutImage(&s.Screen, func() (highlevel.Plan, error) { return planner.Next(ctx, s) })
	return plan, e, err
}

// askActor puts an attempt to a model as the model actor does.
func askActor(ctx context.Context, o lowlevel.ModelOptions, a lowlevel.Attempt) (lowlevel.Move, *exchange, error) {
	e := &exchange{model: o.Model}
	o.Model = e
	actor, err := lowlevel.NewModelActor(o)
	if err != nil {
		return lowlevel.Move{}, e, err
	}
	move, err := withoutImage(&a.Screen, func() (lowlevel.Move, error) { return actor.Ground(ctx, a) })
	return move, e, err
}

// withoutImage answers a call for an image that wasn't kept as the loop does for a phone that gives none.
func withoutImage[T any](screen *perception.Screen, decide func() (T, error)) (T, error) {
	result, err := decide()
	if errors.Is(err, lowlevel.ErrNeedsImage) {
		screen.Notes = []string{"the phone gave no image"}
		return decide()
	}
	return result, err
}
