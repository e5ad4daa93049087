package lowlevel

import (
	"time"

	"github.com/tapir/tapir/perception"
)

const (
	lookEvery     = 2 * time.Second
	usualLooks    = 15
	optionalLooks = 2
)

func pause() Move { return Move{Action: &Action{Verb: Wait, Duration: time.Second}} }

func (g grounding) waitFor() (Move, error) {
	move, err := g.checkInView()
	if err == nil {
		return move, nil
	}
	looks := usualLooks
	if g.optional {
		looks = optionalLooks
	}
	if move, ok := g.waitOn(); ok {
		return move, nil
	}
	if g.Duration == 0 && len(g.tried) < looks {
		return Move{Action: &Action{Verb: Wait, Duration: lookEvery}}, nil
	}
	return Move{}, failf("gave up waiting: %v", err)
}

// waitOn waits for the rest of the step's time, if any is left. A wait ends early
// when the screen changes, so only one that saw no change is known to have run its length.
func (g grounding) waitOn() (Move, bool) {
	var passed time.Duration
	for i, t := range g.tried {
		if perception.Compare(t.Screen, g.after(i)).None() {
			passed += t.Action.Duration
		}
	}
	if len(g.tried) > 0 && !g.tried[0].Action.began.IsZero() {
		passed = max(passed, time.Since(g.tried[0].Action.began))
	}
	return Move{Action: &Action{Verb: Wait, Duration: g.Duration - passed, began: time.Now()}}, passed < g.Duration
}
