package phone

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// bringToFront opens an app, and fails unless it is then in front. Android reports
// success for one that crashes as it starts, or that something else covers.
func (p *Phone) bringToFront(ctx context.Context, app launchable, want perception.Want) (*perception.Screen, error) {
	from := p.seenApp
	if err := p.launch(ctx, app); err != nil {
		return nil, err
	}
	asks := func(s perception.Screen) bool { return s.App != app.pkg && s.Chooser() }
	screen, arrived, err := p.awaitFront(ctx, app, want, asks)
	if err == nil && asks(screen) && screen.App != from { // one that was there already asks about something else
		if err := p.chooseOriginal(ctx, app, screen); err != nil {
			return nil, err
		}
		app.copied = true
		screen, arrived, err = p.awaitFront(ctx, app, want, perception.Screen.Interrupted)
	}
	switch name := p.nameOf(app.pkg); {
	case err != nil:
		return nil, err
	case screen.App != app.pkg && screen.Interrupted():
		return &screen, lowlevel.Failure(fmt.Sprintf("%s was started, but a call or a dialog about a crash is in front", name))
	case asks(screen):
		return &screen, errWhichCopy(name)
	case !arrived:
		return &screen, lowlevel.Failure(fmt.Sprintf("%s was started, but %s is in front", name, cmp.Or(p.nameOf(screen.App), "nothing")))
	case app.copied:
		return &screen, p.checkCopy(ctx, app)
	}
	return &screen, nil
}

// awaitFront waits for an app to be in front, or for a screen that is past waiting for.
func (p *Phone) awaitFront(ctx context.Context, app launchable, want perception.Want, stop func(perception.Screen) bool) (screen perception.Screen, arrived bool, err error) {
	_, err = until(ctx, p.limits.leaving, p.limits.poll, func() (_ bool, err error) {
		if screen, err = p.settle(ctx, want); err != nil {
			return false, err
		}
		if arrived = screen.App == app.pkg; arrived || screen.Interrupted() || stop(screen) {
			return true, nil
		}
		if !screen.Chooser() { // which may well stand in the app's task
			arrived, err = p.inTaskOf(ctx, app.pkg, screen.App)
		}
		return arrived, err
	})
	return screen, arrived, err
}

func (p *Phone) nameOf(pkg string) string { return cmp.Or(p.labels.Of[pkg], pkg) }

var (
	taskMember = regexp.MustCompile(`ActivityRecord\{\w+ u(\d+) ([\w.]+)/[^ }]+\}? t(\d+)`)
	taskOwner  = regexp.MustCompile(`Task(?:Record)?\{\w+ #(\d+) .*?\b[AI]=(?:\d+:)?([\w.]+)`)
)

// inTaskOf reports whether the app in front shows a page on another's behalf, as
// a request for a permission, a sign-in or a browser's tab does.
func (p *Phone) inTaskOf(ctx context.Context, pkg, front string) (bool, error) {
	out, err := p.query(ctx, grep("dumpsys activity activities", `ActivityRecord\{|Task(Record)?\{`))
	members := taskMember.FindAllStringSubmatch(string(out.Stdout), -1)
	top := slices.IndexFunc(members, func(m []string) bool { return m[2] == front }) // the list is from the top down
	if top < 0 {
		return false, err
	}
	task := members[top][3]
	owns := func(m []string) bool { return m[1] == task && m[2] == pkg }
	beneath := func(m []string) bool { return m[3] == task && m[2] == pkg }
	return slices.ContainsFunc(members, beneath) || slices.ContainsFunc(taskOwner.FindAllStringSubmatch(string(out.Stdout), -1), owns), nil
}
