package phone

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/phone/resident"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// dragHold outlasts Android's usual long-press time-outs, of 400 and 500 ms.
const dragHold = 700 * time.Millisecond

// swipeRest outlasts the 100 ms over which Android measures a finger's speed.
const swipeRest = 120 * time.Millisecond

// helperInput is an input as the helper makes it.
type helperInput struct {
	act          *resident.Act
	expectChange bool // its effect may be slow to begin
	// fits reports whether an input chosen on one reading means the same on
	// another. It is nil for one that means the same everywhere.
	fits func(chosen, now reading) bool
}

func (p *Phone) gestureInput(a lowlevel.Action) helperInput {
	g := resident.Gesture{From: a.At, To: a.To, Twice: a.Verb == lowlevel.DoubleTap}
	switch a.Verb {
	case lowlevel.LongPress:
		g.Hold = a.Duration
	case lowlevel.Swipe:
		if g.Move = a.Duration; scrollsList(a, p.helper.sight.latest.screen) {
			g.Rest = swipeRest
		}
	case lowlevel.Drag:
		g.Hold, g.Move = dragHold, a.Duration
	}
	// A running timer never holds still for a tap, so a second try forgives digits.
	forgiveDigits := p.helper.sight.balked
	return helperInput{resident.Touch(g), g.Move == 0, func(chosen, now reading) bool {
		return chosen.window == now.window &&
			(a.Verb == lowlevel.Swipe || target(chosen.screen, a.At, forgiveDigits) == target(now.screen, a.At, forgiveDigits))
	}}
}

// scrollsList reports whether a swipe moves a list up or down, which should then
// stop with the finger. Pagers, launchers and flicks need the finger's speed.
func scrollsList(a lowlevel.Action, on perception.Screen) bool {
	const flick = 250 * time.Millisecond
	way := a.To.Sub(a.At)
	if way.X*way.X > way.Y*way.Y || a.Duration <= flick || platform.IsLauncher(on.App) {
		return false
	}
	for n := on.At(a.At); n != nil; n = n.Parent {
		if n.Scrollable {
			return !strings.Contains(n.Class, "Pager")
		}
	}
	return false
}

func keyInput(code int) helperInput {
	in := helperInput{act: resident.Key(code), expectChange: true}
	switch code {
	case keyHome:
	case keySelect, keyEnter: // these press whatever has the focus
		in.fits = func(chosen, now reading) bool {
			return chosen.window == now.window && focusedLabel(chosen.screen) == focusedLabel(now.screen)
		}
	default:
		in.fits = func(chosen, now reading) bool { return chosen.window == now.window }
	}
	return in
}

func focusedLabel(screen perception.Screen) (label string) {
	for _, e := range screen.Elements {
		if e.Focused {
			label = e.ID + " " + e.Label
		}
	}
	return label
}

// inField is an input to the focused field. It lets the keyboard open, and move the field, in the
// meantime. A web page takes a text, and tells of the change, some time after it was given.
func inField(act *resident.Act, changesText bool) helperInput {
	return helperInput{act: act, expectChange: changesText, fits: func(chosen, now reading) bool {
		was, is := focusedField(chosen.screen), focusedField(now.screen)
		if was == nil || is == nil {
			return was == nil && chosen.window.id == now.window.id
		}
		unchanged := was.ID == is.ID && was.Password == is.Password && was.Node.Hint == is.Node.Hint
		return unchanged && chosen.window.id == now.window.id
	}}
}

// target describes what a touch would hit: the control under it, with all its
// words, and the row that it is in if others have its twin. Its height on the screen
// counts too: a row that is still under the finger, but has moved, may be gone when that lands.
func target(screen perception.Screen, at image.Point, forgiveDigits bool) string {
	if screen.Tree == nil {
		return ""
	}
	hit := screen.At(at)
	for n := hit; n != nil; n = n.Parent {
		if n.Clickable || n.LongClickable || n.Checkable {
			hit = n
			break
		}
	}
	var words strings.Builder
	var gather func(n *perception.Node)
	gather = func(n *perception.Node) {
		fmt.Fprintln(&words, n.Class, n.ID, n.Text, n.Description, n.Checked, n.Disabled)
		for _, child := range n.Children {
			gather(child)
		}
	}
	place := ""
	if hit != nil {
		gather(hit)
		place = fmt.Sprint(hit.Bounds.Min.Y, hit.Bounds.Max.Y)
	}
	if i := slices.IndexFunc(screen.Elements, func(e perception.Element) bool { return e.Node == hit }); i >= 0 {
		fmt.Fprintln(&words, screen.Select(screen.Elements[i]).Near)
	}
	if forgiveDigits {
		return withoutDigits(words.String()) + place
	}
	return words.String() + place
}

// inputByHelper makes an input, and keeps the settled screen that comes with
// its reply for the next look. After errNoHelper nothing was done, and a stock
// command may be sent instead.
func (p *Phone) inputByHelper(ctx context.Context, in helperInput) error {
	if p.helper.running == nil {
		return errNoHelper // one started now couldn't check the screen that the input was chosen on
	}
	if in.fits != nil {
		if err := p.keepClear(ctx); err != nil {
			return err
		}
	}
	fitted := true
	err := p.viaHelper(ctx, func(helper *resident.Helper) (err error) {
		fitted, err = p.stepByHelper(ctx, helper, in)
		return err
	})
	p.helper.sight.balked = !fitted
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !fitted, errors.Is(err, resident.ErrNotSent), errors.Is(err, errNoHelper):
		return lowlevel.ErrStale
	case refused(err):
		return errNoHelper
	case err != nil:
		return errHelperUnconfirmed
	}
	return nil
}

// stepByHelper asks twice only if the helper answers that it did nothing, because
// the screen has changed, and the change doesn't touch the input.
func (p *Phone) stepByHelper(ctx context.Context, helper *resident.Helper, in helperInput) (fitted bool, err error) {
	s := &p.helper.sight
	chosen, look := s.latest, p.settled(in.expectChange)
	step := resident.Step{Act: in.act, Look: &look}
	if in.fits != nil {
		step.On = chosen.version
	}
	for ; ; step.On = 0 {
		r, err := helper.Do(ctx, step)
		if err != nil {
			return true, err
		}
		now, err := s.see(r)
		if !r.Stale {
			s.unused = err == nil
			return true, err
		}
		if err != nil || step.On == 0 || !in.fits(chosen, now) {
			return false, err
		}
	}
}
