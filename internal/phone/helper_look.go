package phone

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"time"

	"github.com/tapir/tapir/internal/phone/resident"
	"github.com/tapir/tapir/perception"
)

const (
	// helperChange is how long a tap may take to show any effect. An app has
	// usually drawn its next page by then, and a tap on nothing costs this much.
	helperChange = 600 * time.Millisecond
	helperMotion = 2 * time.Second
	helperImage  = 1600 // pixels on the longer side
)

// reading is one screen as the helper gave it.
type reading struct {
	screen  perception.Screen // without a Tree if there was none
	window  window            // zero unless an app has the focus; the window manager knows more of the others
	version int
}

// sight is what the helper has seen lately.
type sight struct {
	latest reading
	shown  reading // that of the last observation
	unused bool    // latest came with an action's reply, settled, and nobody has taken it
	sent   bool    // a stock command has acted since latest
	balked bool    // the last action was dropped because its target had changed
}

func (s *sight) see(r resident.Result) (reading, error) {
	seen := reading{version: r.Version}
	if r.Tree != nil {
		screen, err := perception.Parse(r.Tree)
		if err != nil {
			return reading{}, fmt.Errorf("the helper's tree can't be read: %w", err)
		}
		screen.Busy = r.Busy
		if seen.screen = screen; r.Toast != "" {
			seen.screen = screen.WithToast(r.ToastApp, r.Toast)
		}
	}
	if r.Window != "" && seen.screen.App != "" {
		seen.window = window{
			id: r.Window, title: seen.screen.App, app: seen.screen.App,
			size: image.Pt(r.Width, r.Height), rotation: r.Rotation,
			keyboard: seen.screen.Keyboard, keyboardArea: seen.screen.KeyboardArea,
		}
	}
	s.latest, s.unused, s.sent = seen, false, false
	return seen, nil
}

func (p *Phone) settled(expectChange bool) resident.Look {
	look := resident.Look{Motion: helperMotion, Loading: p.limits.spinner}
	if expectChange {
		look.Change = helperChange
	}
	return look
}

// lookByHelper returns errNoHelper if stock commands must do it.
func (p *Phone) lookByHelper(ctx context.Context, look resident.Look) (seen reading, err error) {
	if s := &p.helper.sight; s.unused {
		s.unused = false
		return s.latest, nil
	}
	err = p.viaHelper(ctx, func(helper *resident.Helper) error {
		r, err := helper.Do(ctx, resident.Step{Look: &look})
		if err == nil {
			seen, err = p.helper.sight.see(r)
		}
		return err
	})
	if err != nil {
		return reading{}, cmp.Or(ctx.Err(), errNoHelper)
	}
	return seen, nil
}

// readByHelper returns the settled screen, or errNoHelper once it is safe to use uiautomator.
func (p *Phone) readByHelper(ctx context.Context) (perception.Screen, error) {
	seen, err := p.lookPastWebLag(ctx)
	switch {
	case err != nil:
		return perception.Screen{}, cmp.Or(p.endLostHelper(ctx), err)
	case seen.screen.Tree == nil:
		return perception.Screen{}, errNoRoot
	}
	return seen.screen, nil
}

// window says what is in front now.
func (p *Phone) window(ctx context.Context) (window, error) {
	if p.helper.running != nil {
		if seen, _ := p.lookByHelper(ctx, resident.Look{}); seen.window.id != "" {
			return seen.window, nil
		}
	}
	return p.askWindow(ctx)
}

// windowJustRead is that of the tree that was read a moment ago.
func (p *Phone) windowJustRead(ctx context.Context) (window, error) {
	s := &p.helper.sight
	if s.shown = s.latest; s.shown.window.id != "" {
		return s.shown.window, nil
	}
	if p.reported.withTree {
		return p.reported.window, nil
	}
	return p.askWindow(ctx)
}

// imageByHelper returns nil if screencap must be tried.
func (p *Phone) imageByHelper(ctx context.Context) (img image.Image) {
	if p.helper.running == nil {
		return nil // starting one now could take UiAutomation from a dump
	}
	_ = p.viaHelper(ctx, func(helper *resident.Helper) error {
		r, err := helper.Do(ctx, resident.Step{Image: helperImage})
		img = r.Image
		return err
	})
	return img
}
