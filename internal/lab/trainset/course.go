package trainset

import (
	"context"
	"errors"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// maxMoves is more than any actor spends on a subgoal.
const maxMoves = 200

// course is the rest of a trajectory as a phone: it moves on when the recorded
// action is made, and stays as it is when an actor only looks around.
type course struct {
	acts      []Act
	here, end perception.Screen
	distance  float64

	made    int  // recorded actions
	idle    int  // scrolls and waits that were not recorded
	strayed bool // an action was made that the recording has no screen for
}

func (t Trajectory) course(turn int, distance float64) *course {
	c := &course{here: t.Turns[turn].State.Screen, end: t.Turns[len(t.Turns)-1].State.Screen, distance: distance}
	for _, later := range t.Turns[turn:] {
		for _, act := range later.Acts {
			if act.Action.Verb != lowlevel.Wait {
				c.acts = append(c.acts, act)
			}
		}
	}
	return c
}

// follow pursues a subgoal as the loop does, and reports whether it was reached
// without leaving the course. An error is never the subgoal's fault.
func (c *course) follow(ctx context.Context, actor lowlevel.Actor, subgoal lowlevel.Subgoal) (value string, reached bool, err error) {
	attempt := lowlevel.Attempt{Subgoal: subgoal}
	for range maxMoves {
		attempt.Screen = c.here
		move, err := withoutImage(&attempt.Screen, func() (lowlevel.Move, error) { return actor.Ground(ctx, attempt) })
		if _, failed := errors.AsType[lowlevel.Failure](err); failed {
			return "", false, nil
		}
		switch {
		case err != nil:
			return "", false, err
		case move.Action != nil && !c.make(move):
			c.strayed = true
			return "", false, nil
		case move.Last, move.Action == nil:
			return move.Value, move.Last, nil
		}
		attempt.Tried = append(attempt.Tried, lowlevel.Try{Action: *move.Action, Screen: attempt.Screen})
	}
	return "", false, nil
}

func (c *course) make(move lowlevel.Move) bool {
	action := *move.Action
	touch := lowlevel.Action{Verb: lowlevel.Tap, At: action.At}
	due := c.acts[c.made:]
	switch {
	case len(due) > 0 && due[0].matches(action, c.distance):
		c.advance(1)
	case len(due) > 1 && action.Verb == lowlevel.Type && due[0].matches(touch, c.distance) &&
		due[1].Action.Verb == lowlevel.Type && due[1].Action.Text == action.Text:
		c.advance(2) // typing begins with a tap, which was recorded apart
	case move.Last:
		return false
	case action.Verb == lowlevel.Wait:
		c.idle++
		c.advance(0)
	case action.Verb == lowlevel.Swipe && !move.ByModel:
		c.idle++ // the tree actor searches both ways before it settles, or asks its model
	default: // a model may give a field the focus first
		return action.Verb == lowlevel.Tap && len(due) > 0 && due[0].Action.Verb == lowlevel.Type && action.At.In(due[0].Bounds)
	}
	return true
}

func (c *course) advance(n int) {
	if c.made += n; c.made < len(c.acts) {
		c.here = c.acts[c.made].Screen
	} else {
		c.here = c.end
	}
}
