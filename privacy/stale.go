package privacy

import (
	"context"
	"slices"
	"time"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// The phone may change between the look that an action was chosen on and the action.
// This file decides when to look again, and whether the action still fits.

const (
	freshFor  = 500 * time.Millisecond // a screen that a model has thought about may have moved on
	cheapLook = 150 * time.Millisecond // the helper's is; a stock dump takes two seconds
)

// needsFreshLook reports whether the last screen is old enough, and enough is at stake,
// to look again before acting.
func (g *Gate) needsFreshLook(a lowlevel.Action, j judgement) bool {
	if g.now().Sub(g.last.at) <= freshFor || !dependsOnScreen(a) || g.options.Unguarded {
		return false
	}
	on := g.last.raw
	if g.lookTook < cheapLook || on.Busy {
		return true
	}
	return j.Acts != 0 || j.Secret || hazard.HasPayControl(on)
}

// judgeCurrent judges an action on the gate's own latest screen. The caller's may be old, or masked.
func (g *Gate) judgeCurrent(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (judgement, error) {
	current := !g.last.at.IsZero() && on.Tree == g.last.shown.Tree && on.App == g.last.shown.App
	if !current {
		if err := g.lookAgain(ctx, a, on, want); err != nil {
			return judgement{}, err
		}
	}
	if err := g.checkSecrets(a); err != nil {
		return judgement{}, err
	}
	// The reviewer comes first, since the screen ages while it thinks.
	j, err := g.judge(ctx, a)
	if err != nil || !g.needsFreshLook(a, j) {
		return j, err
	}
	if err := g.lookAgain(ctx, a, on, want); err != nil {
		return judgement{}, err
	}
	return g.judge(ctx, a)
}

// lookAgain returns [lowlevel.ErrStale] if the action no longer fits the screen.
func (g *Gate) lookAgain(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) error {
	if _, err := g.Look(ctx, want); err != nil {
		return err
	}
	covered := g.last.ownUI != "" && (on.Tree != nil || on.Image != nil)
	if dependsOnScreen(a) && (covered || targetChanged(a, on, g.last.shown)) {
		return lowlevel.ErrStale
	}
	return nil
}

// dependsOnScreen reports whether what an action does depends on what is on the screen.
func dependsOnScreen(a lowlevel.Action) bool {
	leaves := a.Verb == lowlevel.Key && slices.Contains([]string{"back", "home", "recents"}, a.Text)
	return a.Verb != lowlevel.Wait && a.Verb != lowlevel.Open && !a.Verb.System() && !leaves
}

// targetChanged reports whether an action would now land on something else that matters.
func targetChanged(a lowlevel.Action, then, now perception.Screen) bool {
	if then.App != now.App || then.Rotation != now.Rotation || then.Width != now.Width || then.Keyboard != now.Keyboard {
		return true
	}
	was, is := hazard.Judge(a, then), hazard.Judge(a, now)
	return !slices.Equal(was.Kinds(), is.Kinds()) || was.Label != is.Label && (len(is.Kinds()) > 0 || was.Bounds != is.Bounds)
}
