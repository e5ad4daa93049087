package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// App is a launchable app.
type App struct {
	Label   string `json:"label"`
	Package string `json:"package"`
}

var errUnlisted = errors.New("the phone lists no apps")

// Apps lists the launchable apps, and touches nothing. With explore it takes as
// long as reading their labels needs; without, a second, and a phone that won't
// list them has none. Unknown labels are empty.
func (p *Phone) Apps(ctx context.Context, explore bool) ([]App, error) {
	if err := p.take(ctx); err != nil {
		return nil, err
	}
	defer p.give()
	if err := p.listApps(ctx); errors.Is(err, errUnlisted) && !explore {
		return nil, nil // they can still be opened from the launcher
	} else if err != nil {
		return nil, err
	}
	if len(p.unlabelled()) > 0 {
		p.askLabels(ctx)
	}
	p.skimLabels(ctx, p.untried())
	if rest := p.unlabelled(); explore && len(rest) > 0 {
		p.notify(fmt.Sprintf("reading the labels of %d apps, which are then remembered", len(rest)))
		p.readLabels(ctx, rest)
	}
	apps := make([]App, len(p.installed))
	for i, app := range p.installed {
		apps[i] = App{Label: p.labels.Of[app.pkg], Package: app.pkg}
	}
	slices.SortFunc(apps, func(a, b App) int {
		return cmp.Or(cmp.Compare(bare(cmp.Or(a.Label, a.Package)), bare(cmp.Or(b.Label, b.Package))), cmp.Compare(a.Package, b.Package))
	})
	return apps, ctx.Err()
}

func (p *Phone) appsWhere(fits func(pkg string) bool) []launchable {
	return slices.DeleteFunc(slices.Clone(p.installed), func(app launchable) bool { return !fits(app.pkg) })
}

// hasLauncher is false for a kiosk, which has one app and nowhere to go Home to.
func (p *Phone) hasLauncher() bool { return len(p.installed) > 1 }

// isKiosk says that the one label is read in each run, and not remembered. That is
// quick, and recordings of different apps take turns under one serial.
func (p *Phone) isKiosk() bool { return len(p.installed) == 1 }

func (p *Phone) open(ctx context.Context, a lowlevel.Action, want perception.Want) (*perception.Screen, error) {
	name := strings.TrimSpace(a.Text)
	switch {
	case a.Intent != nil:
		return nil, p.request(ctx, *a.Intent)
	case bare(name) == "":
		return nil, lowlevel.Failure("no app or link was named")
	case linkScheme.MatchString(name) && !slices.Contains(slices.Collect(maps.Values(p.labels.Of)), name):
		return nil, p.request(ctx, lowlevel.Intent{Action: "android.intent.action.VIEW", Data: name})
	}
	return p.openApp(ctx, name, want)
}

// openApp tries the cheap and certain ways to tell an app's package first.
func (p *Phone) openApp(ctx context.Context, name string, want perception.Want) (*perception.Screen, error) {
	found, err := p.lookUp(ctx, name)
	unlisted := errors.Is(err, errUnlisted)
	if err != nil && !unlisted {
		return nil, err
	}
	if len(found) == 0 {
		found = only(p.appsWhere(func(pkg string) bool { return p.labels.Of[pkg] == "" && spells(pkg, name) }))
	}
	unread := len(p.unconfirmed()) > 0 || slices.ContainsFunc(p.siblings, func(s sibling) bool { return s.label == "" })
	if len(found) == 0 && (unlisted || unread && p.hasLauncher()) {
		if screen, err := p.openFromLauncher(ctx, name, want); screen != nil || err != nil {
			return screen, err
		}
	}
	if len(found) == 0 {
		found = p.appsWhere(func(pkg string) bool { return p.resembles(pkg, name) })
	}
	switch len(found) {
	case 0:
		return nil, lowlevel.Failure(fmt.Sprintf("no app called %q is on the phone%s", name, p.suggestion()))
	case 1:
		return p.bringToFront(ctx, found[0], want)
	}
	return nil, p.ambiguous(name, found)
}

func (p *Phone) ambiguous(name string, found []launchable) error {
	var choices []string
	for _, app := range found[:min(len(found), 6)] {
		choices = append(choices, strings.TrimSpace(p.labels.Of[app.pkg]+" ("+app.pkg+")"))
	}
	return lowlevel.Failure(fmt.Sprintf("%q could be %s; name one by its package", name, strings.Join(choices, " or ")))
}

// lookUp finds the apps with a label or package, without touching the phone.
func (p *Phone) lookUp(ctx context.Context, name string) ([]launchable, error) {
	if found := p.named(name); len(found) > 0 {
		return found, nil
	}
	if err := p.listApps(ctx); err != nil { // it may have been installed during this run
		return nil, err
	}
	likely := func(ctx context.Context) {
		p.readLabels(ctx, p.appsWhere(func(pkg string) bool {
			return p.labels.Of[pkg] == "" && len(bare(name)) > 3 && strings.Contains(strings.ToLower(pkg[strings.Index(pkg, ".")+1:]), bare(name))
		}))
	}
	rest := func(ctx context.Context) { p.skimLabels(ctx, p.unconfirmed()) }
	for _, learn := range []func(context.Context){p.askLabels, likely, rest, p.readSiblings} {
		if len(p.named(name)) == 0 {
			learn(ctx)
		}
	}
	return p.named(name), ctx.Err()
}

func (p *Phone) named(name string) []launchable {
	found := p.appsWhere(func(pkg string) bool { return pkg == name || bare(p.labels.Of[pkg]) == bare(name) })
	for _, s := range p.siblings {
		if bare(s.label) == bare(name) && bare(p.labels.Of[s.pkg]) != bare(name) {
			found = append(found, s.launchable)
		}
	}
	return found
}

func only[T any](list []T) []T {
	if len(list) != 1 {
		return nil
	}
	return list
}

// spells reports whether a package all but says that it is the named app: by
// its maker (org.telegram.messenger is Telegram, and not Messenger), or as one of Android's own.
func spells(pkg, name string) bool {
	parts := strings.Split(strings.ToLower(pkg), ".")
	if platform.IsStock(pkg) {
		return parts[len(parts)-1] == bare(name)
	}
	return len(parts) > 1 && parts[1] == bare(name)
}

// resembles is the last resort: name is some words of the label, the label after
// its maker, or some words of the package of an app whose label can't be had.
func (p *Phone) resembles(pkg, name string) bool {
	if label := p.labels.Of[pkg]; label != "" {
		return within(name, label) || branded(pkg, label, name)
	}
	parts := strings.Split(strings.ToLower(pkg), ".")[1:]
	if p.hasLauncher() {
		return p.drawer == nil && slices.Contains(parts, bare(name))
	}
	return slices.ContainsFunc(append(strings.Fields(name), name), func(word string) bool {
		return bare(word) != "" && strings.Contains(strings.Join(parts, ""), bare(word))
	})
}

// branded reports whether name is the label after the maker that its package
// names: Google Maps is labelled Maps. Google keeps Chrome under com.android.
func branded(pkg, label, name string) bool {
	maker, rest, _ := strings.Cut(name, " ")
	return bare(rest) == bare(label) && (slices.Contains(strings.Split(pkg, "."), bare(maker)) || bare(maker) == "google" && platform.IsAOSP(pkg))
}

// within reports whether every word of name is a word of label.
func within(name, label string) bool {
	words := strings.Fields(label)
	return !slices.ContainsFunc(strings.Fields(name), func(word string) bool {
		return !slices.ContainsFunc(words, func(w string) bool { return bare(w) == bare(word) })
	})
}

func (p *Phone) suggestion() string {
	labels := slices.Clone(p.drawer)
	for _, app := range p.installed {
		if label := p.labels.Of[app.pkg]; label != "" {
			labels = append(labels, label)
		}
	}
	slices.Sort(labels)
	if labels = slices.Compact(labels); len(labels) == 0 || len(labels) > 40 {
		return ""
	}
	return "; it has " + strings.Join(labels, ", ")
}

// bare drops what doesn't tell two names apart: case, accents, spaces and punctuation.
func bare(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark, unicode.Symbol) {
			return r
		}
		return -1
	}, fold.Text(name))
}
