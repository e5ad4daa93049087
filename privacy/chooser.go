package privacy

import (
	"slices"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// choosesBarred reports whether a control is a chooser's entry for an app that is
// off limits. Makers add to the name of a copy, so it is enough that the label has the app's.
func (g *Gate) choosesBarred(label string) bool {
	if !g.last.raw.Chooser() {
		return false
	}
	for pkg, name := range g.options.Apps {
		if name != "" && fold.Contains(label, name) && g.policy.Bars(g.app(pkg)) {
			return true
		}
	}
	return false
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
	for _, name := range g.options.Apps {
		entries := slices.DeleteFunc(slices.Clone(on.Elements), func(e perception.Element) bool {
			return name == "" || !e.Control() || e.Role == perception.List || !fold.Contains(e.Title(), name)
		})
		if len(entries) > 1 && slices.ContainsFunc(entries, func(e perception.Element) bool { return a.At.In(e.Bounds) }) {
			return true
		}
	}
	return false
}
