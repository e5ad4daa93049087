package lowlevel

import (
	"context"
	"errors"

	"github.com/tapir/tapir/perception"
)

// Attempt is a subgoal in progress.
type Attempt struct {
	Subgoal Subgoal
	Screen  perception.Screen
	Tried   []Try // the actions made for it so far

	// Earlier are the screens that the run's earlier steps began on, oldest first.
	// They tell where something used to be, which is where it must be gone from.
	Earlier []perception.Screen

	// Made are all the run's actions so far, oldest first. They tell
	// what the run itself typed, and what it had to scroll to.
	Made []Try

	// Shown is the screen that a model saw when it wrote the subgoal, and so the
	// one whose numbers the subgoal uses. It is nil for anyone else's.
	Shown *perception.Screen

	// Twins are the numbers of the elements that fit the subgoal equally, when that is why
	// a model is asked. Aim is what it may choose by: the instruction, and the planner's thought.
	Twins []int
	Aim   string
}

// Try is an action and the screen that it was made on.
type Try struct {
	Action Action
	Screen perception.Screen
}

// Move is the actor's answer to an attempt.
type Move struct {
	Action *Action // nil if there is nothing to do
	Last   bool    // the subgoal is reached once Action, if any, is made

	Value   string              // what a read found; for a condition, "true" or "false"
	Target  perception.Selector // the element aimed at; zero for a bare point or a scroll in search
	ByModel bool                // a model chose it
}

// Actor grounds subgoals. It keeps no state: the loop calls Ground, with a
// longer Tried each time, until a move is the last. A target that is missing
// or ambiguous is a [Failure].
type Actor interface {
	Ground(context.Context, Attempt) (Move, error)
}

// ActorFunc is a function that is an [Actor].
type ActorFunc func(context.Context, Attempt) (Move, error)

// Ground calls f.
func (f ActorFunc) Ground(ctx context.Context, a Attempt) (Move, error) { return f(ctx, a) }

// ErrNeedsImage is what an actor or a planner returns when it would use an image
// that the screen lacks. The loop then fetches one and asks once more; if the
// phone gives none, the screen's Notes say so.
var ErrNeedsImage = errors.New("the screen's image is needed")
