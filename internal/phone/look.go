package phone

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/perception"
)

// Look observes the phone.
func (p *Phone) Look(ctx context.Context, want perception.Want) (perception.Screen, error) {
	if err := p.take(ctx); err != nil {
		return perception.Screen{}, err
	}
	defer p.give()
	screen, reused, err := p.recall(ctx, want)
	if !reused && err == nil {
		screen, err = p.settle(ctx, want)
	}
	if p.last = nil; err == nil {
		p.last = &screen
	}
	return screen, err
}

// recall adds an image to the last observation, if that was asked for and the
// same window is still in front. It saves a dump.
func (p *Phone) recall(ctx context.Context, want perception.Want) (_ perception.Screen, ok bool, err error) {
	if !want.Again || p.last == nil || p.last.Tree == nil {
		return perception.Screen{}, false, nil
	}
	screen := *p.last
	screen.Notes = slices.DeleteFunc(slices.Clone(screen.Notes), func(note string) bool { return strings.HasPrefix(note, "no image") })
	if want.Image && want.Baseline {
		if img := p.takeSpare(ctx); img != nil {
			screen.Image = img
			return screen, true, nil
		}
	}
	if want.Image {
		if screen, err = addImage(screen, p.shootFor(ctx, want)); err != nil {
			return screen, false, err
		}
	}
	if p.host != nil { // the image may show a window that the tree didn't
		seen, err := p.survey(ctx)
		if screen.Host = &seen.Host; err != nil {
			return screen, false, err
		}
	}
	w, err := p.window(ctx)
	return screen, w == p.seen, err
}

// settle observes until no spinner shows. One that outlasts the wait is part
// of its screen, and is not waited for again.
func (p *Phone) settle(ctx context.Context, want perception.Want) (screen perception.Screen, err error) {
	var showing string
	_, err = until(ctx, p.limits.spinner, 2*p.limits.poll, func() (bool, error) {
		screen, err = p.observe(ctx, want)
		if p.helper.running != nil {
			showing = ""
			return true, err // the helper has waited, and knows a spinner from a dial that fills
		}
		if showing = spinner(screen); showing != "" {
			showing += p.seen.id
		}
		return showing == "" || showing == p.spinning, err
	})
	p.spinning = showing
	screen.Busy = screen.Busy || showing != ""
	return screen, err
}

// spinner identifies a round progress indicator on the screen, if there is one.
// A bar is left alone: it usually shows a quantity, such as storage in use.
func spinner(screen perception.Screen) string {
	n := findNode(screen.Tree, func(n *perception.Node) bool {
		w, h := n.Bounds.Dx(), n.Bounds.Dy()
		return w < 2*h && h < 2*w && (strings.HasSuffix(n.Class, "ProgressBar") || strings.HasSuffix(n.Class, "ProgressIndicator"))
	})
	if n == nil {
		return ""
	}
	return n.Bounds.String()
}

func findNode(n *perception.Node, fits func(*perception.Node) bool) *perception.Node {
	if n == nil || fits(n) {
		return n
	}
	for _, child := range n.Children {
		if found := findNode(child, fits); found != nil {
			return found
		}
	}
	return nil
}

// observeWindow reads the screen, and again if it changed while being read.
func (p *Phone) observeWindow(ctx context.Context, want perception.Want) (perception.Screen, error) {
	for try := 1; ; try++ {
		screen, readErr := p.read(ctx, want)
		if readErr != nil && !errors.Is(readErr, errBlind) {
			return perception.Screen{}, readErr
		}
		w, err := p.windowJustRead(ctx)
		if err != nil {
			return perception.Screen{}, err
		}
		torn := screen.Tree != nil && (screen.Rotation != w.rotation || w.id == "" || otherApp(screen, w))
		if w == p.seen && screen.App == p.seenApp && screen.Rotation == w.rotation {
			torn = false // they disagreed last time too, as in split screen, so another dump won't help
		}
		if platform.IsSystemWindow(w.title) || screen.Tree == nil && screen.Image == nil {
			woke, err := p.wake(ctx)
			if err != nil {
				return perception.Screen{}, err
			}
			torn = torn || woke
		}
		empty := hollow(screen)
		if empty && screen.App != p.hollowApp {
			torn, p.helper.sight.sent = true, true // so the helper waits for a change
		}
		if torn && try < 2 {
			continue
		}
		if p.hollowApp = ""; empty {
			p.hollowApp = screen.App
		}
		if readErr != nil {
			return perception.Screen{}, readErr
		}
		return p.frame(screen, w), nil
	}
}

// hollow reports whether a tree may be empty only because it was the first to be asked for.
// Web views and Flutter begin to describe themselves then.
func hollow(screen perception.Screen) bool {
	emptyPage := func(n *perception.Node) bool { return strings.HasSuffix(n.Class, "WebView") && len(n.Children) == 0 }
	return screen.Tree != nil && (!screen.Readable() || findNode(screen.Tree, emptyPage) != nil)
}

// otherApp reports whether the tree is of another app than the focused window.
func otherApp(screen perception.Screen, w window) bool {
	if platform.IsOverApp(w.title) {
		return screen.App != platform.Framework && screen.App != platform.SystemUI
	}
	return screen.App != "" && strings.Contains(w.title, "/") && screen.App != w.app
}

// frame completes a screen with what only the window manager knows.
func (p *Phone) frame(screen perception.Screen, w window) perception.Screen {
	if screen.App = cmp.Or(screen.App, w.app); screen.App == w.app {
		screen.Activity = w.activity
	}
	// The tree's own extent is only the app's area, or a dialog's.
	screen.Width, screen.Height, screen.Rotation = w.size.X, w.size.Y, w.rotation
	screen.Keyboard = w.keyboard
	if !w.keyboard || !w.keyboardArea.Empty() {
		screen.KeyboardArea = w.keyboardArea
	}
	p.seen, p.seenApp = w, screen.App
	p.keyless = p.keyless && !w.keyboard
	return screen
}

var errBlind = errors.New("the screen can't be read")

// read gets the tree and, if it is wanted or there is no usable tree, the image.
func (p *Phone) read(ctx context.Context, want perception.Want) (perception.Screen, error) {
	p.dropSpare()
	p.reported.withTree, p.checkDue, p.secure = false, false, nil
	screen, err := p.readByHelper(ctx)
	var shot *shot
	if errors.Is(err, errNoHelper) {
		screen, shot, err = p.readByStock(ctx, want)
	}
	if why, ok := errors.AsType[missing](err); ok {
		screen.Notes = append(screen.Notes, string(why))
	} else if err != nil {
		return screen, err
	}
	if !want.Image && screen.Readable() {
		return screen, nil
	}
	if shot == nil {
		shot = p.shoot(ctx)
	}
	return addImage(screen, shot)
}
