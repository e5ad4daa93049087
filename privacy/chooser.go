package privacy

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// appsNamed lists the packages that a chooser's entry may stand for. Makers add to the name of a copy,
// and apps add what they offer to do. A name that is only part of another there, as in "Chrome Beta", doesn't count.
func (g *Gate) appsNamed(label string) (apps []string) {
	found := maps.Clone(g.options.Apps)
	maps.DeleteFunc(found, func(_, name string) bool { return !fold.Contains(label, name) })
	for pkg, name := range found {
		rest := fold.Text(label)
		for _, longer := range found {
			if fold.Contains(longer, name) && !fold.Contains(name, longer) {
				rest = strings.ReplaceAll(rest, fold.Text(longer), " ")
			}
		}
		if fold.Contains(rest, name) {
			apps = append(apps, pkg)
		}
	}
	return apps
}

// choosesBarred reports whether a control may be a chooser's entry for an app that is off limits.
func (g *Gate) choosesBarred(label string) bool {
	return g.last.raw.Chooser() && slices.ContainsFunc(g.appsNamed(label), func(pkg string) bool { return g.policy.Bars(g.app(pkg)) })
}

// picksCopy reports whether a model is choosing between an app and its clone. They are
// different accounts, and nothing on the screen says which the user means.
func (g *Gate) picksCopy(a lowlevel.Action) bool {
	on := g.last.raw
	if !a.Origin.Model || !dependsOnScreen(a) || a.Verb == lowlevel.Swipe || !on.Chooser() {
		return false
	}
	if platform.ChoosesCopy(on.App) {
		return true
	}
	entries := map[string]int{}
	var touched []string
	for _, e := range on.Elements {
		if !e.Control() || e.Role == perception.List {
			continue
		}
		for _, app := range g.appsNamed(e.Title()) {
			if entries[app]++; a.At.In(e.Bounds) {
				touched = append(touched, app)
			}
		}
	}
	return slices.ContainsFunc(touched, func(app string) bool { return entries[app] > 1 })
}
