package privacy

import (
	"maps"
	"slices"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// entryApp is the package that a chooser's entry stands for, if any. Makers add to
// the name of a copy, so it is the app with the longest name that the label has.
func (g *Gate) entryApp(label string) (app string) {
	for _, pkg := range slices.Sorted(maps.Keys(g.options.Apps)) {
		if name := g.options.Apps[pkg]; len(name) > len(g.options.Apps[app]) && fold.Contains(label, name) {
			app = pkg
		}
	}
	return app
}

// choosesBarred reports whether a control is a chooser's entry for an app that is off limits.
func (g *Gate) choosesBarred(label string) bool {
	if !g.last.raw.Chooser() {
		return false
	}
	app := g.entryApp(label)
	return app != "" && g.policy.Bars(g.app(app))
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
	entries, touched := map[string]int{}, ""
	for _, e := range on.Elements {
		if app := g.entryApp(e.Title()); app != "" && e.Control() && e.Role != perception.List {
			if entries[app]++; a.At.In(e.Bounds) {
				touched = app
			}
		}
	}
	return entries[touched] > 1
}
