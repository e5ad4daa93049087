package aitw

import (
	"context"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Limits is what a planner must know of AitW's actions.
const Limits = "This phone has no open step and no short cuts. Reach an app by tapping its icon, and tap a field before typing into it."

// Change is what a person's action did. It is never nothing, since marks miss much.
func Change(before, after perception.Screen) perception.Change {
	before.Image, after.Image = nil, nil
	change := perception.Compare(before, after)
	change.Moved = change.Moved || change.None()
	return change
}

// Ground makes up for what marks don't show: which text is an app, and which field
// has the focus. Tapped says that the person's last action was a tap.
func Ground(ctx context.Context, actor lowlevel.Actor, a lowlevel.Attempt, tapped bool) (lowlevel.Move, error) {
	switch parsed := a.Subgoal.Step(); {
	case parsed.Verb == step.Open:
		a.Subgoal.Text = "tap " + step.Quote(parsed.Text)
	case parsed.Verb == step.Type && (parsed.Target == "" || tapped):
		return lowlevel.Move{Action: &lowlevel.Action{Verb: lowlevel.Type, Text: parsed.Text}, Last: true}, nil
	}
	return actor.Ground(ctx, a)
}
