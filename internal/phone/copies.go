package phone

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// A work profile, and the clones that makers offer, hold a second copy of an app
// under the same package, signed in to another account. Only Android's user number tells them apart.

// chooseOriginal answers the question of which copy to open, which vivo, Oppo and Huawei
// put even to a launch that names its user. They mark the copy's name, so the original
// is the one entry that has just the app's.
func (p *Phone) chooseOriginal(ctx context.Context, app launchable, chooser perception.Screen) error {
	name := p.nameOf(app.pkg)
	var entries []perception.Element
	remembers := false // a ticked "Always" would make this the user's own default, and a switch is no chooser's
	for _, e := range chooser.Elements {
		remembers = remembers || e.Role == perception.Switch || e.Checked && e.Role != perception.Radio
		if e.Control() && e.Role != perception.List && e.Label == name {
			entries = append(entries, e)
		}
	}
	if len(entries) != 1 || remembers || app.user != 0 {
		return errWhichCopy(name)
	}
	tap := lowlevel.Action{Verb: lowlevel.Tap, At: entries[0].Point}
	if _, err := p.aim(ctx, tap, chooser); err != nil {
		return err
	}
	return p.touch(ctx, tap)
}

func errWhichCopy(name string) error {
	return lowlevel.Failure(fmt.Sprintf("the phone asks which copy of %s to open, and they may be different accounts; "+
		"tap the right icon on the home screen instead, or give the app a default in the phone's settings for copies", name))
}

var currentUser = regexp.MustCompile(`(?m)^(\d+)\s*$`)

// checkCopy fails if another copy is in front than the one that was started. A phone can be set to prefer its clone.
func (p *Phone) checkCopy(ctx context.Context, app launchable) error {
	out, err := p.query(ctx, "am get-current-user; "+grep("dumpsys activity activities", `ActivityRecord\{`))
	if err != nil {
		return err
	}
	name, text := p.nameOf(app.pkg), string(out.Stdout)
	wanted := cmp.Or(app.user, number(group(currentUser, text)))
	records := taskMember.FindAllStringSubmatch(text, -1)
	top := slices.IndexFunc(records, func(m []string) bool { return m[2] == app.pkg }) // the list is from the top down
	switch {
	case top < 0 && strings.Contains(text, "ActivityRecord"):
		return nil // only another app's page is left in its task
	case top < 0:
		return lowlevel.Failure(fmt.Sprintf("%s has a copy, and the phone doesn't say which one opened", name))
	case number(records[top][1]) != wanted:
		return lowlevel.Failure(fmt.Sprintf("a copy of %s opened in place of the original, and may be another account; "+
			"tap the right icon on the home screen instead", name))
	}
	p.notify(fmt.Sprintf("%s has a copy in another profile; this is the original", name))
	return nil
}
