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
	if err := p.launch(ctx, app); err != nil {
		return nil, err
	}
	var screen perception.Screen
	arrived, err := until(ctx, p.limits.leaving, p.limits.poll, func() (_ bool, err error) {
		if screen, err = p.settle(ctx, want); err != nil || screen.App == app.pkg || screen.Interrupted() {
			return true, err
		}
		return p.inTaskOf(ctx, app.pkg, screen.App)
	})
	switch name := cmp.Or(p.labels.Of[app.pkg], app.pkg); {
	case err != nil:
		return nil, err
	case arrived && screen.App != app.pkg && screen.Interrupted():
		return &screen, lowlevel.Failure(fmt.Sprintf("%s was started, but a call or a dialog about a crash is in front", name))
	case !arrived:
		front := cmp.Or(p.labels.Of[screen.App], screen.App, "nothing")
		return &screen, lowlevel.Failure(fmt.Sprintf("%s was started, but %s is in front", name, front))
	}
	return &screen, nil
}

var (
	taskMember = regexp.MustCompile(`ActivityRecord\{\w+ u\d+ ([\w.]+)/[^ }]+\}? t(\d+)`)
	taskOwner  = regexp.MustCompile(`Task(?:Record)?\{\w+ #(\d+) .*?\b[AI]=(?:\d+:)?([\w.]+)`)
)

// inTaskOf reports whether the app in front shows a page on another's behalf, as
// a request for a permission, a sign-in or a browser's tab does.
func (p *Phone) inTaskOf(ctx context.Context, pkg, front string) (bool, error) {
	out, err := p.query(ctx, grep("dumpsys activity activities", `ActivityRecord\{|Task(Record)?\{`))
	members := taskMember.FindAllStringSubmatch(string(out.Stdout), -1)
	top := slices.IndexFunc(members, func(m []string) bool { return m[1] == front }) // the list is from the top down
	if top < 0 {
		return false, err
	}
	task := members[top][2]
	owns := func(m []string) bool { return m[1] == task && m[2] == pkg }
	beneath := func(m []string) bool { return m[2] == task && m[1] == pkg }
	return slices.ContainsFunc(members, beneath) || slices.ContainsFunc(taskOwner.FindAllStringSubmatch(string(out.Stdout), -1), owns), nil
}
