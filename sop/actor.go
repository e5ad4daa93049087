package sop

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/textbox"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Actor holds the run's actor to the rules of replay. A step touches nothing but what
// it assumed. A target that the tree has lost is a repair, and not for the action model to
// guess at. And however the fallback words it, a repair makes no send or payment a second time.
func (r *Replayer) Actor(actor lowlevel.Actor) lowlevel.Actor {
	if r.sop.GuideOnly != "" {
		return actor
	}
	return replayActor{replay: r, actor: actor, tree: lowlevel.NewActor(lowlevel.ActorOptions{})}
}

type replayActor struct {
	replay      *Replayer
	actor, tree lowlevel.Actor
}

func (h replayActor) Ground(ctx context.Context, attempt lowlevel.Attempt) (lowlevel.Move, error) {
	r := h.replay
	if !r.healing && (!r.issued || r.sop.Steps[r.next].byTree()) && attempt.Screen.Readable() {
		move, err := h.tree.Ground(ctx, attempt)
		return h.checked(attempt, move, err)
	}
	move, err := h.actor.Ground(ctx, attempt)
	move, err = h.checked(attempt, move, err)
	if err != nil || move.Action == nil || !r.healing {
		return move, err
	}
	for _, kind := range r.judge.Kinds(*move.Action, attempt.Screen) {
		if (kind == lowlevel.Pay || kind == lowlevel.Send) && r.allMade([]lowlevel.Kind{kind}) {
			return lowlevel.Move{}, fmt.Errorf("the planner would %s a second time, so the run was stopped\n  Check on the phone whether the first worked", kind)
		}
	}
	return move, nil
}

// errOtherControl stops a step before its touch, so that it can be given again without its verdict.
const errOtherControl lowlevel.Failure = "this is not the control that was reviewed"

// checked stops a move that isn't what its step assumed. Only the actor knows the
// target, which it may have had to scroll for.
func (h replayActor) checked(attempt lowlevel.Attempt, move lowlevel.Move, err error) (lowlevel.Move, error) {
	r := h.replay
	if err != nil || move.Action == nil || !r.issued {
		return move, err
	}
	st := r.sop.Steps[r.next]
	aimed := move.Target.Role != "" && len(attempt.Tried) == count(attempt.Tried, searches)
	if why := r.whyWrongTarget(st, move.Target); aimed && why != "" {
		return lowlevel.Move{}, lowlevel.Failure(why)
	}
	if st.Empty && r.sop.overwrites(*move.Action, attempt.Screen) {
		r.obstacle = fmt.Sprintf("%s holds text, where it was empty when this was learned", fold.Excerpt(cmp.Or(st.parsed(r.values).Target, "the field"), 60))
		return lowlevel.Move{}, lowlevel.Failure(r.obstacle)
	}
	otherControl := move.ByModel || aimed && (!st.sameControl(move.Target, r.values) || st.leavesRows(move.Target, attempt.Screen))
	if attempt.Subgoal.Origin.Reviewed && otherControl {
		r.otherControl = true
		return lowlevel.Move{}, errOtherControl
	}
	return move, nil
}

// overwrites reports whether an action would type over other text.
func (s SOP) overwrites(a lowlevel.Action, screen perception.Screen) bool {
	return a.Verb == lowlevel.Type && !a.Append && slices.ContainsFunc(screen.Elements, func(e perception.Element) bool {
		isTarget := a.At.In(e.Bounds) || a.At == image.Point{} && e.Focused
		return isTarget && s.holdsInput(e) && !e.Password && textbox.Contents(e) != a.Text
	})
}

// whyWrongTarget catches a value that is found in the wrong place, as Bob is in Alice's
// conversation when her last message mentions him, or on a button that has his name.
func (r *Replayer) whyWrongTarget(st Step, target perception.Selector) string {
	if len(paramsOf(st.Find.Label)) == 0 || target.Label == "" {
		return ""
	}
	want := fill(strings.TrimSuffix(st.Find.Label, andMore), r.values)
	final := slices.ContainsFunc(r.sop.Steps, func(st Step) bool { return irreversible(st.Kinds) })
	switch {
	case target.Role != st.Find.Role || otherID(target.ID, st.Find.ID):
		return fmt.Sprintf("%s is another kind of control than this step was learned on", fold.Excerpt(target.Label, 60))
	case !labelHas(target.Label, want) || final && amongOthers(target.Label, want):
		return fmt.Sprintf("%s is only mentioned in %s", fold.Excerpt(want, 60), fold.Excerpt(target.Label, 60))
	}
	return ""
}

// otherID reports whether two ids are known, and differ by more than a number.
func otherID(a, b string) bool {
	return a != "" && b != "" && numbers().ReplaceAllString(a, "") != numbers().ReplaceAllString(b, "")
}

// amongOthers reports whether a title is more than a name and the rest of that
// name: "Bob's mum", "Lunch with Bob", or the group "Ann, Bob".
func amongOthers(title, name string) bool {
	return wording.Contains(title, name) && !wording.Equal(title, name) && !Param{}.isName(title)
}

// searches reports whether an action only looked for a target.
func searches(t lowlevel.Try) bool {
	return t.Action.Verb == lowlevel.Swipe || t.Action.Verb == lowlevel.Wait || t.Action.Verb == lowlevel.Key
}
