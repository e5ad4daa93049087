package phone

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

const (
	actionMain       = "android.intent.action.MAIN"
	categoryLauncher = "android.intent.category.LAUNCHER"
)

// App is a launchable app.
type App struct {
	Label   string `json:"label"`
	Package string `json:"package"`
}

type launchable struct{ pkg, activity string }

// Apps lists the launchable apps. With explore, which belongs in a run, it opens
// apps from the launcher to learn their labels; without, it touches nothing,
// and unknown labels are empty.
func (p *Phone) Apps(ctx context.Context, explore bool) ([]App, error) {
	if err := p.take(ctx); err != nil {
		return nil, err
	}
	defer p.give()
	if err := p.listApps(ctx); err != nil {
		return nil, err
	}
	if len(p.unlabelled()) > 0 {
		p.askLabels(ctx)
	}
	if explore && len(p.unlabelled()) > 0 && p.hasLauncher() {
		if err := p.explore(ctx); err != nil {
			return nil, err
		}
	}
	apps := make([]App, len(p.installed))
	for i, app := range p.installed {
		apps[i] = App{Label: p.memory.Labels[app.pkg], Package: app.pkg}
	}
	slices.SortFunc(apps, func(a, b App) int {
		return cmp.Or(cmp.Compare(fold(cmp.Or(a.Label, a.Package)), fold(cmp.Or(b.Label, b.Package))), cmp.Compare(a.Package, b.Package))
	})
	return apps, ctx.Err()
}

var activityLine = regexp.MustCompile(`(?m)^\s*([A-Za-z][\w.]*)/([\pL\pN_.$]+)\s*$`)

func (p *Phone) listApps(ctx context.Context) error {
	const command = "cmd package query-activities --brief -a " + actionMain + " -c " + categoryLauncher
	out, err := p.query(ctx, command)
	if err == nil && !activityLine.Match(out.Stdout) { // a work profile or Secure Folder can make it refuse
		out, err = p.query(ctx, command+" --user 0")
	}
	if err != nil {
		return err
	}
	p.installed = nil
	for _, m := range activityLine.FindAllStringSubmatch(string(out.Stdout), -1) {
		if len(p.appsWhere(func(pkg string) bool { return pkg == m[1] })) == 0 {
			p.installed = append(p.installed, launchable{m[1], m[2]})
		}
	}
	if p.installed == nil {
		return problem.New(problem.Device, "the phone lists no apps: it said %s", gist(out.text())).
			Try("If it has just started, unlock it once, then run this again.")
	}
	return nil
}

func (p *Phone) appsWhere(fits func(pkg string) bool) []launchable {
	return slices.DeleteFunc(slices.Clone(p.installed), func(app launchable) bool { return !fits(app.pkg) })
}

func (p *Phone) unlabelled() []launchable {
	return p.appsWhere(func(pkg string) bool { return p.memory.Labels[pkg] == "" })
}

// hasLauncher is false for a kiosk, which has one app and nowhere to go Home to.
func (p *Phone) hasLauncher() bool { return len(p.installed) > 1 }

// askLabels learns every label from the helper, and reports whether there is one.
func (p *Phone) askLabels(ctx context.Context) bool {
	return p.viaHelper(ctx, func(ctx context.Context, helper resident) error {
		labels, err := helper.labels(ctx)
		if err == nil {
			maps.Copy(p.memory.Labels, labels)
			p.memory.save(ctx)
		}
		return err
	}) == nil
}

func (p *Phone) open(ctx context.Context, a lowlevel.Action, want perception.Want) (*perception.Screen, error) {
	name := strings.TrimSpace(a.Text)
	switch {
	case a.Intent != nil:
		return nil, p.request(ctx, *a.Intent)
	case fold(name) == "":
		return nil, lowlevel.Failure("no app or link was named")
	case linkScheme.MatchString(name) && !slices.Contains(slices.Collect(maps.Values(p.memory.Labels)), name):
		return nil, p.request(ctx, lowlevel.Intent{Action: "android.intent.action.VIEW", Data: name})
	}
	return p.openApp(ctx, name, want)
}

// openApp tries the cheap and certain ways to tell an app's package first.
func (p *Phone) openApp(ctx context.Context, name string, want perception.Want) (*perception.Screen, error) {
	if len(p.named(name)) == 0 { // it may have been installed during this run
		if err := p.listApps(ctx); err != nil {
			return nil, err
		}
	}
	found := p.named(name)
	if len(found) == 0 && p.askLabels(ctx) {
		found = p.named(name)
	}
	if len(found) == 0 {
		found = only(p.appsWhere(func(pkg string) bool { return p.memory.Labels[pkg] == "" && spells(pkg, name) }))
	}
	if len(found) == 0 && len(p.unlabelled()) > 0 && p.hasLauncher() {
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
		return nil, p.launch(ctx, found[0])
	}
	var choices []string
	for _, app := range found[:min(len(found), 6)] {
		choices = append(choices, strings.TrimSpace(p.memory.Labels[app.pkg]+" ("+app.pkg+")"))
	}
	return nil, lowlevel.Failure(fmt.Sprintf("%q could be %s; open one by its package", name, strings.Join(choices, " or ")))
}

func (p *Phone) named(name string) []launchable {
	return p.appsWhere(func(pkg string) bool { return pkg == name || fold(p.memory.Labels[pkg]) == fold(name) })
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
	if strings.HasPrefix(pkg, "com.android.") || strings.HasPrefix(pkg, "com.google.android.") {
		return parts[len(parts)-1] == fold(name)
	}
	return len(parts) > 1 && parts[1] == fold(name)
}

// resembles is the last resort: name is some words of the label, or of the
// package of an app whose label can't be had.
func (p *Phone) resembles(pkg, name string) bool {
	if label := p.memory.Labels[pkg]; label != "" {
		return within(name, label)
	}
	parts := strings.Split(strings.ToLower(pkg), ".")[1:]
	if p.hasLauncher() {
		return p.drawer == nil && slices.Contains(parts, fold(name))
	}
	return slices.ContainsFunc(append(strings.Fields(name), name), func(word string) bool {
		return fold(word) != "" && strings.Contains(strings.Join(parts, ""), fold(word))
	})
}

// within reports whether every word of name is a word of label.
func within(name, label string) bool {
	words := strings.Fields(label)
	return !slices.ContainsFunc(strings.Fields(name), func(word string) bool {
		return !slices.ContainsFunc(words, func(w string) bool { return fold(w) == fold(word) })
	})
}

func (p *Phone) suggestion() string {
	labels := slices.Clone(p.drawer)
	for _, app := range p.installed {
		if label := p.memory.Labels[app.pkg]; label != "" {
			labels = append(labels, label)
		}
	}
	slices.Sort(labels)
	if labels = slices.Compact(labels); len(labels) == 0 || len(labels) > 40 {
		return ""
	}
	return "; it has " + strings.Join(labels, ", ")
}

// fold drops what doesn't tell two names apart: case, width, spaces and punctuation.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark, unicode.Symbol) {
			return r
		}
		return -1
	}, cases.Fold().String(norm.NFKC.String(name)))
}
