package agent

import (
	"context"
	"hash/maphash"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/review/evidence"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/perception"
)

// Steps that led nowhere new, before a planner is warned and before it is stopped.
const (
	stallWarning = 2
	stallLimit   = 5
)

// watchful keeps a planner from going round in circles.
type watchful struct {
	planner highlevel.Planner

	seed    maphash.Seed
	counted int             // steps looked at so far
	screens map[uint64]bool // all that were seen
	moves   map[uint64]bool // subgoals, with their screens, since the last new screen
	idle    int
}

// watch leaves out the ledger's first steps, which are an earlier run's.
func watch(p highlevel.Planner, earlier int) *watchful {
	return &watchful{planner: p, counted: earlier, seed: maphash.MakeSeed(), screens: map[uint64]bool{}, moves: map[uint64]bool{}}
}

func (w *watchful) Next(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
	for ; w.counted < len(s.Steps); w.counted++ {
		w.count(s.Steps[w.counted])
	}
	switch {
	case w.idle >= stallLimit:
		return highlevel.Plan{}, limit("stuck: the last steps went round in a circle or changed nothing")
	case w.idle >= stallWarning && s.Objection == "":
		s.Objection = "your last steps went round in a circle or changed nothing; take another way, or give up"
	}
	return w.planner.Next(ctx, s)
}

func (w *watchful) count(s highlevel.Step) {
	before, after := w.hash(s.Before, ""), w.hash(s.After, "")
	w.screens[before] = true
	// Screens without a tree all look alike here, so any change counts as new.
	if !w.screens[after] || !s.After.Readable() && !s.Change.None() || s.Repainted() {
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

func (w *watchful) hash(s perception.Screen, subgoal string) uint64 {
	return maphash.String(w.seed, s.Render(1<<20)+subgoal)
}
