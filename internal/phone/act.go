package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Do makes an action that was chosen on a screen, and returns the screen after
// it. With a [lowlevel.Failure] or [lowlevel.ErrStale] it returns the current screen too.
func (p *Phone) Do(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (perception.Screen, error) {
	if err := p.take(ctx); err != nil {
		return perception.Screen{}, err
	}
	defer p.give()
	p.last = nil
	p.dropSpare()
	after, err := p.act(ctx, a, on, want)
	_, failed := errors.AsType[lowlevel.Failure](err)
	var unconfirmed error
	switch {
	case errors.Is(err, errUnconfirmed) && (a.Verb == lowlevel.Type || a.Verb == lowlevel.Open || a.Verb.System()):
		err = lowlevel.Failure("the link to the phone dropped part-way, so this may be incomplete")
	case errors.Is(err, errUnconfirmed):
		unconfirmed, err = err, nil
	case errors.Is(err, errInterrupted):
		err = lowlevel.ErrStale
	case err != nil && !failed && !errors.Is(err, lowlevel.ErrStale):
		return perception.Screen{}, err
	}
	if after == nil {
		screen, lookErr := p.settle(ctx, want)
		if lookErr != nil {
			return perception.Screen{}, lookErr
		}
		after = &screen
	}
	if unconfirmed != nil {
		after.Notes = append(after.Notes, unconfirmed.Error())
		if !tookEffect(a, on, *after) {
			err = ErrInDoubt
		}
	}
	p.last = after
	return *after, err
}

// ErrInDoubt is the failure of an action that was sent, and may or may not have arrived.
const ErrInDoubt lowlevel.Failure = "the link dropped during the action, and the screen doesn't show whether it arrived"

// tookEffect reports whether a screen has changed in a way that only an
// action explains. Clocks and countdowns tick, and pictures move, by themselves.
func tookEffect(a lowlevel.Action, before, after perception.Screen) bool {
	change := perception.Compare(withoutFields(before.Rewrite(withoutDigits)), withoutFields(after.Rewrite(withoutDigits)))
	change.Moved = change.Moved && (a.Verb == lowlevel.Swipe || a.Verb == lowlevel.Drag)
	return before.Rotation == after.Rotation && before.Readable() == after.Readable() && !after.Interrupted() && !change.None()
}

// withoutFields leaves out what the helper and a stock dump name differently, since
// the helper may have died between the two screens. Only it knows a field's hint.
func withoutFields(s perception.Screen) perception.Screen {
	s.Elements = slices.DeleteFunc(slices.Clone(s.Elements), func(e perception.Element) bool { return e.Role == perception.Field })
	return s
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

// act returns the screen after the action only if it had to read it anyway.
func (p *Phone) act(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (*perception.Screen, error) {
	switch a.Verb {
	case lowlevel.Open:
		return p.open(ctx, a, want)
	case lowlevel.Wait:
		return p.wait(ctx, cmp.Or(a.Duration, 2*time.Second), on, want)
	case lowlevel.Key:
		code, ok := keyCodes[strings.ToLower(strings.TrimSpace(a.Text))]
		if !ok {
			return nil, lowlevel.Failure("the keys are back, home, enter, tab, delete, recents, up, down, left, right and select")
		}
		if code != keyHome { // which means the same on every screen
			if _, err := p.confirm(ctx, on); err != nil {
				return nil, err
			}
		}
		return nil, p.press(ctx, code)
	case lowlevel.Type:
		return p.typeText(ctx, a, on, want)
	case lowlevel.Paste:
		return p.paste(ctx, a, on, want)
	case lowlevel.Select:
		return nil, p.selectWords(ctx, a, on, want)
	case lowlevel.Copy:
		return p.copy(ctx, a.Text, want)
	case lowlevel.OpenNotifications:
		return p.openShade(ctx, want)
	case lowlevel.ReadNotifications:
		return p.readNotifications(ctx, want)
	case lowlevel.StopApp, lowlevel.ClearApp, lowlevel.GrantPermission, lowlevel.RevokePermission:
		return nil, p.manage(ctx, a)
	case lowlevel.InstallApp:
		return nil, p.install(ctx, strings.Split(a.File, "\n"))
	case lowlevel.Push:
		return nil, p.push(ctx, a.File, a.Text)
	case lowlevel.Pull:
		return nil, p.pull(ctx, a.Text, a.File)
	case lowlevel.Tap, lowlevel.DoubleTap, lowlevel.LongPress, lowlevel.Swipe, lowlevel.Drag:
		w, err := p.aim(ctx, a, on)
		if err != nil {
			return nil, err
		}
		if err := p.touch(ctx, a); err != nil {
			return nil, err
		}
		if a.Verb == lowlevel.Tap && fieldAt(on, a.At) != nil {
			_, err = p.expectKeyboard(ctx, w)
		}
		return nil, err
	}
	return nil, lowlevel.Failure(fmt.Sprintf("a phone can't %q", a.Verb))
}

// confirm sees to it, without a dump, that the next input is made only if the phone
// still shows the screen on which an action was chosen. The zero screen stands for any.
func (p *Phone) confirm(ctx context.Context, on perception.Screen) (window, error) {
	if on.Width == 0 && on.App == "" {
		return p.window(ctx)
	}
	w, err := p.windowToActOn(ctx)
	if err != nil {
		return w, err
	}
	same := w.id == p.seen.id && w.app == p.seen.app && on.App == p.seenApp
	if p.seen == (window{}) { // another Phone observed it
		same = on.App == w.app
	}
	if on.Tree != nil || on.Image != nil {
		same = same && w.size == image.Pt(on.Width, on.Height) && w.rotation == on.Rotation && w.keyboard == on.Keyboard
	}
	if !same {
		return w, lowlevel.ErrStale
	}
	return w, nil
}

// aim checks that a gesture would land on what it was meant for.
func (p *Phone) aim(ctx context.Context, a lowlevel.Action, on perception.Screen) (window, error) {
	w, err := p.confirm(ctx, on)
	if err != nil {
		return w, err
	}
	points := []image.Point{a.At}
	if a.Verb == lowlevel.Swipe || a.Verb == lowlevel.Drag {
		points = append(points, a.To)
	}
	for _, at := range points {
		if at == (image.Point{}) {
			return w, lowlevel.Failure(fmt.Sprintf("the %s lacks a point", a.Verb))
		}
		if !at.In(image.Rectangle{Max: w.size.Add(image.Pt(1, 1))}) {
			return w, lowlevel.Failure(fmt.Sprintf("%v is off the %dx%d screen", at, w.size.X, w.size.Y))
		}
	}
	if w.keyboard && a.At.In(cmp.Or(w.keyboardArea, on.KeyboardArea)) && meantForApp(a, on) {
		// The layout may move as the keyboard goes, so the target must be found again.
		if err := p.hideKeyboard(ctx); err != nil && !errors.Is(err, errUnconfirmed) { // Back may be in doubt, but the gesture wasn't made
			return w, err
		}
		return w, lowlevel.ErrStale
	}
	return w, nil
}

// meantForApp tells a gesture at something beneath the keyboard from a tap on one of its keys.
func meantForApp(a lowlevel.Action, on perception.Screen) bool {
	return a.Verb != lowlevel.Tap || slices.ContainsFunc(on.Elements, func(e perception.Element) bool {
		takesTap := e.Role != perception.List && (e.Clickable || e.Checkable)
		return e.Point == a.At || takesTap && a.At.In(e.Bounds)
	})
}

func (p *Phone) wait(ctx context.Context, bound time.Duration, on perception.Screen, want perception.Want) (*perception.Screen, error) {
	var screen perception.Screen
	_, err := until(ctx, bound, 3*p.limits.poll, func() (changed bool, err error) {
		screen, err = p.observe(ctx, want)
		screen.Busy = screen.Busy || spinner(screen) != ""
		return err == nil && !perception.Compare(on, screen).None(), err
	})
	return &screen, err
}
