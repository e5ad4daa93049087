package phone

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Where neither the helper nor an APK gives an app's label, the launcher shows
// it, and opening the icon tells its package.

const maxPages = 25

type icon struct {
	label  string
	at     image.Point
	onHome bool // where a shortcut that calls someone looks just like an app
}

// icons lists what may be apps on a launcher's page. A widget's buttons are
// left out, since a tap on one could do anything.
func icons(screen perception.Screen) []icon {
	var found []icon
	for _, e := range screen.Elements {
		isButton := e.Clickable && e.Node != nil && e.Role != perception.Field
		if !isButton || e.Bounds.Dx() > screen.Width/2 || inWidget(e.Node) {
			continue
		}
		label := e.Node.Text // the description adds such things as a count of notifications
		if label == "" && len(e.Parts) > 0 {
			label = e.Parts[0]
		}
		if label = strings.Join(strings.Fields(cmp.Or(label, e.Label)), " "); bare(label) != "" {
			found = append(found, icon{label: label, at: e.Point})
		}
	}
	return found
}

func inWidget(n *perception.Node) bool {
	return n != nil && (strings.Contains(n.Class, "WidgetHostView") || inWidget(n.Parent))
}

// walk pages through the launcher until wanted accepts an icon, which is then
// on the screen. It returns nil, and notes every label, if none is accepted.
func (p *Phone) walk(ctx context.Context, wanted func(label string) bool) (*icon, error) {
	if err := p.press(ctx, keyHome); err != nil {
		return nil, err
	}
	home, err := p.observe(ctx, perception.Want{})
	if err != nil || !home.Readable() {
		return nil, err
	}
	if !platform.IsLauncher(home.App) && (p.installed == nil || len(p.appsWhere(func(pkg string) bool { return pkg == home.App })) > 0) {
		return nil, nil // a pinned app ignores Home, and its controls are no icons to swipe and tap unjudged
	}
	at := func(x, y int) image.Point { return image.Pt(home.Width*x/10, home.Height*y/10) }
	up := lowlevel.Action{Verb: lowlevel.Swipe, At: at(5, 7), To: at(5, 3)}
	left := lowlevel.Action{Verb: lowlevel.Swipe, At: at(8, 5), To: at(2, 5)}

	// Up opens the drawer, which holds every app and nothing else, and scrolls
	// it. Left turns Samsung's drawer, or the home pages where there is no drawer.
	page, labels, inDrawer := home, []string{}, false
	for _, swipe := range []lowlevel.Action{up, left} {
		for range maxPages {
			if err := p.touch(ctx, swipe); err != nil {
				return nil, err
			}
			if page, err = p.observe(ctx, perception.Want{}); err != nil || page.App != home.App {
				return nil, err
			}
			inDrawer = inDrawer || swipe.To == up.To && !slices.Equal(icons(page), icons(home))
			known := len(labels)
			for _, i := range icons(page) {
				if i.onHome = !inDrawer; wanted(i.label) {
					return &i, nil
				}
				if !slices.Contains(labels, i.label) {
					labels = append(labels, i.label)
				}
			}
			if len(labels) == known {
				break
			}
		}
	}
	p.drawer = labels
	return nil, nil
}

// tapIcon opens an icon and remembers which app it was.
func (p *Phone) tapIcon(ctx context.Context, i icon, want perception.Want) (*perception.Screen, error) {
	if i.onHome {
		return nil, lowlevel.Failure(fmt.Sprintf("%q is on the home screen, but may be a shortcut that calls or sends; if it is the app, tap it", i.label))
	}
	shown := p.seen
	if w, err := p.window(ctx); err != nil || w.id != shown.id {
		return nil, cmp.Or(err, lowlevel.ErrStale)
	}
	if err := p.touch(ctx, lowlevel.Action{Verb: lowlevel.Tap, At: i.at}); err != nil {
		return nil, err
	}
	if _, err := until(ctx, p.limits.unlock, p.limits.poll, func() (bool, error) {
		w, err := p.window(ctx)
		return w.app != shown.app, err
	}); err != nil {
		return nil, err
	}
	screen, err := p.settle(ctx, want)
	if err != nil {
		return nil, err
	}
	if screen.App == shown.app {
		return &screen, lowlevel.Failure("the launcher's " + i.label + " opened no app")
	}
	if slices.ContainsFunc(p.unconfirmed(), func(app launchable) bool { return app.pkg == screen.App }) {
		p.learn(ctx, map[string]string{screen.App: i.label})
	}
	return &screen, nil
}

// openFromLauncher returns nil, back in the app where it began, if no icon has the name.
func (p *Phone) openFromLauncher(ctx context.Context, name string, want perception.Want) (*perception.Screen, error) {
	from, moved := p.seenApp, false
	exact := func(label string) bool { return bare(label) == bare(name) }
	if p.drawer == nil || slices.ContainsFunc(p.drawer, exact) {
		moved = true
		if i, err := p.walk(ctx, exact); err != nil {
			return nil, err
		} else if i != nil {
			return p.tapIcon(ctx, *i, want)
		}
	}
	if near := only(slices.DeleteFunc(slices.Clone(p.drawer), func(label string) bool { return !within(name, label) })); near != nil {
		moved = true
		if i, err := p.walk(ctx, func(label string) bool { return label == near[0] }); err != nil {
			return nil, err
		} else if i != nil {
			return p.tapIcon(ctx, *i, want)
		}
	}
	if !moved {
		return nil, nil
	}
	return nil, p.returnTo(ctx, from)
}

func (p *Phone) returnTo(ctx context.Context, app string) error {
	if found := p.appsWhere(func(pkg string) bool { return pkg == app }); len(found) > 0 {
		return p.launch(ctx, found[0])
	}
	return p.press(ctx, keyHome)
}
