package sop

import (
	"context"
	"fmt"

	"github.com/tapir/tapir/internal/gate/hazard"
	"github.com/tapir/tapir/lowlevel"
)

// Actor holds the run's actor to two rules of replay. A target that the tree has
// lost is a repair, and not for the action model to guess at. And however the
// fallback words it, a repair makes no send or payment a second time.
func (r *Replayer) Actor(actor lowlevel.Actor) lowlevel.Actor {
	if r.sop.GuideOnly != "" {
		return actor
	}
	return heldActor{replay: r, actor: actor, tree: lowlevel.NewActor(lowlevel.ActorOptions{})}
}

type heldActor struct {
	replay      *Replayer
	actor, tree lowlevel.Actor
}

func (h heldActor) Ground(ctx context.Context, attempt lowlevel.Attempt) (lowlevel.Move, error) {
	r := h.replay
	if !r.healing && (!r.issued || r.sop.Steps[r.next].byTree()) && attempt.Screen.Readable() {
		return h.tree.Ground(ctx, attempt)
	}
	move, err := h.actor.Ground(ctx, attempt)
	if err != nil || move.Action == nil || !r.healing {
		return move, err
	}
	for _, kind := range hazard.Judge(*move.Action, attempt.Screen).Kinds() {
		if (kind == lowlevel.Pay || kind == lowlevel.Send) && r.spent([]lowlevel.Kind{kind}) {
			return lowlevel.Move{}, fmt.Errorf("the planner would %s a second time, so the run was stopped\n  Check on the phone whether the first worked", kind)
		}
	}
	return move, nil
}
