// Package stall keeps a planner from going round in circles.
package stall

import (
	"context"
	"errors"
	"hash/maphash"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/perception"
)

// Steps that led nowhere new, before a planner is warned and before it is stopped.
const (
	warnAfter = 2
	stopAfter = 5
)

type watcher struct {
	planner highlevel.Planner

	seed    maphash.Seed
	counted int             // steps looked at so far
	screens map[uint64]bool // all that were seen
	moves   map[uint64]bool // subgoals, with their screens, since the last new screen
	idle    int
}

// Watch warns a planner whose steps lead nowhere new, and then stops it with an error.
// The first steps, as many as earlier, are those of a run that was carried on, and don't count.
func Watch(p highlevel.Planner, earlier int) highlevel.Planner {
	return &watcher{planner: p, counted: earlier, seed: maphash.MakeSeed(), screens: map[uint64]bool{}, moves: map[uint64]bool{}}
}

func (w *watcher) Next(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
	for ; w.counted < len(s.Steps); w.counted++ {
		w.count(s.Steps[w.counted])
	}
	switch {
	case w.idle >= stopAfter:
		return highlevel.Plan{}, errors.New("stuck: the last steps went round in a circle or changed nothing")
	case w.idle >= warnAfter && s.Objection == "":
		s.Objection = "your last steps went round in a circle or changed nothing; take another way, or give up"
	}
	return w.planner.Next(ctx, s)
}

func (w *watcher) count(s highlevel.Step) {
	before, after := w.hash(s.Before, ""), w.hash(s.After, "")
	w.screens[before] = true
	// Screens without a tree all look alike here, so any change counts as new.
	changedWithoutTree := !s.After.Readable() && !s.Change.None()
	if !w.screens[after] || changedWithoutTree || s.Repainted() {
		w.screens[after], w.idle = true, 0
		clear(w.moves)
	}
	move := w.hash(s.Before, strings.ToLower(s.Subgoal.Text)+"\n"+s.Value)
	// A loop repeats itself by design, and so does watching a video. The run's limits bound both.
	verb := s.Subgoal.Step().Verb
	repeated := w.moves[move] && !s.Looped && verb != step.Wait && verb != step.Look
	if repeated || evidence.Futile(s) {
		w.idle++
	}
	w.moves[move] = true
}

func (w *watcher) hash(s perception.Screen, subgoal string) uint64 {
	return maphash.String(w.seed, s.Render(1<<20)+subgoal)
}
