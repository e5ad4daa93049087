package phone

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
)

const (
	actionMain       = "android.intent.action.MAIN"
	categoryLauncher = "android.intent.category.LAUNCHER"
	categoryTV       = "android.intent.category.LEANBACK_LAUNCHER"
	listIcons        = "cmd package query-activities --brief -a " + actionMain + " -c "
)

// launchable is an icon in the launcher.
type launchable struct {
	pkg, activity string
	user          int  // a work profile's number, or 0 for the profile in use
	copied        bool // another profile has the app too
}

func (app launchable) class() string {
	if strings.HasPrefix(app.activity, ".") {
		return app.pkg + app.activity
	}
	return app.activity
}

// ownership counts the leading parts that an icon's class shares with its package.
// An icon that a library adds, as debugging ones do, has the library's name.
func (app launchable) ownership() (n int) {
	pkg, class := strings.Split(app.pkg, "."), strings.Split(app.class(), ".")
	for n < min(len(pkg), len(class)) && pkg[n] == class[n] {
		n++
	}
	return n
}

// sibling is a package's second or later icon. Some makers ship Phone and Contacts as one package.
type sibling struct {
	launchable
	label string // empty until it is read
}

var (
	activityLine = regexp.MustCompile(`(?m)^\s*([A-Za-z][\w.]*)/([\pL\pN_.$]+)\s*$`)
	userLine     = regexp.MustCompile(`UserInfo\{(\d+):.*:([0-9a-f]+)\} running`)
)

// listApps finds the icons of a phone, of a television and of a work profile.
func (p *Phone) listApps(ctx context.Context) error {
	both := func(user string) string {
		return together(listIcons+categoryLauncher+user, listIcons+categoryTV+user)
	}
	out, err := p.query(ctx, together(both(""), "cmd package list users"))
	profiles := otherProfiles(string(out.Stdout))
	if err == nil && !activityLine.Match(out.Stdout) { // a work profile or Secure Folder can make it refuse
		out, err = p.query(ctx, both(" --user 0"))
	}
	if err != nil {
		return err
	}
	p.installed, p.siblings = nil, nil
	p.addIcons(string(out.Stdout), 0)
	if p.installed == nil {
		return problem.New(problem.Device, "%w: it said %s", errUnlisted, gist(strings.ReplaceAll(out.text(), divider, ""))).
			Try("If it has just started, unlock it once, then run this again.")
	}
	for _, other := range profiles {
		out, err := p.query(ctx, fmt.Sprint(listIcons, categoryLauncher, " --user ", other.user))
		if err != nil {
			return err
		}
		if p.markCopies(string(out.Stdout)); other.work {
			p.addIcons(string(out.Stdout), other.user)
		}
	}
	if p.isKiosk() && !p.labels.fresh[p.installed[0].pkg] {
		delete(p.labels.Of, p.installed[0].pkg)
	}
	return nil
}

// profile is a work profile, or one that holds clones or private apps.
type profile struct {
	user int
	work bool
}

func otherProfiles(list string) (profiles []profile) {
	const (
		managed    = 0x20
		anyProfile = 0x1000 // from Android 11
		firstClone = 95     // Samsung's number; other makers' are 128 and 999
	)
	for _, m := range userLine.FindAllStringSubmatch(list, -1) {
		flags, _ := strconv.ParseUint(m[2], 16, 32)
		if user := number(m[1]); flags&(managed|anyProfile) != 0 || user >= firstClone {
			profiles = append(profiles, profile{user, flags&managed != 0})
		}
	}
	return profiles
}

func (p *Phone) markCopies(list string) {
	for i, app := range p.installed {
		p.installed[i].copied = app.copied || strings.Contains(list, " "+app.pkg+"/")
	}
}

// addIcons takes each package's most own icon for the app. An app that is in two profiles is the first one's.
func (p *Phone) addIcons(list string, user int) {
	for _, m := range activityLine.FindAllStringSubmatch(list, -1) {
		icon := launchable{pkg: m[1], activity: m[2], user: user}
		i := slices.IndexFunc(p.installed, func(app launchable) bool { return app.pkg == icon.pkg })
		if i < 0 {
			p.installed = append(p.installed, icon)
			continue
		}
		app := &p.installed[i]
		if app.user != user || *app == icon || slices.Contains(p.siblings, sibling{launchable: icon}) {
			continue
		}
		if icon.ownership() > app.ownership() {
			*app, icon = icon, *app
		}
		p.siblings = append(p.siblings, sibling{launchable: icon})
	}
}

// learnIcons takes the helper's labels, which are by "package/class".
func (p *Phone) learnIcons(ctx context.Context, labels map[string]string) {
	found := map[string]string{}
	for _, app := range p.installed {
		if label, ok := labels[app.pkg+"/"+app.class()]; ok {
			found[app.pkg] = label
		}
	}
	for i, s := range p.siblings {
		p.siblings[i].label = fold.Clean(labels[s.pkg+"/"+s.class()])
	}
	p.learn(ctx, found)
}
