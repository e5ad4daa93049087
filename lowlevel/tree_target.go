package lowlevel

import (
	"image"
	"slices"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

// A finder lists the elements that a step's target may mean: by their whole
// names if exact, and otherwise by some of their words too.
type finder func(g grounding, exact bool) []perception.Element

// withTarget calls act with the step's one target, scrolling for it if need be.
func (g grounding) withTarget(find finder, act func(perception.Element) (Move, error)) (Move, error) {
	switch {
	case g.Element != 0:
		return g.withNumbered(find, act)
	case g.Nth != 0:
		return g.withCounted(find, act)
	}
	found := find(g, true)
	// A target that was a whole label last time isn't part of a longer one now.
	if len(found) == 0 && (g.hint.Label == "" || fold.Text(g.hint.Label) != fold.Text(g.Target)) {
		found = find(g, false)
		if move, ok := g.lookAhead(found); ok {
			return move, nil
		}
		if len(found) == 1 {
			found = g.withPassed(find, found[0])
		}
	}
	switch len(found) {
	case 0:
		return g.search(g.missing(g.Target))
	case 1:
		return act(found[0])
	}
	if tab, ok := currentTab(found); ok && g.Verb == step.Tap {
		return act(tab)
	}
	return Move{}, g.ambiguous(g.Target, found)
}

// withAny is withTarget for a step that any of several targets will satisfy.
func (g grounding) withAny(find finder, act func(perception.Element) (Move, error)) (Move, error) {
	if g.Element != 0 || g.Nth != 0 {
		return g.withTarget(find, act)
	}
	if e, ok := firstOf(find(g, false)); ok {
		return act(e)
	}
	return g.search(g.missing(g.Target))
}

// withPassed adds to a partial fit the others that were scrolled past.
func (g grounding) withPassed(find finder, e perception.Element) []perception.Element {
	all := []perception.Element{e}
	for _, t := range slices.Backward(g.tried) {
		if !t.isSearchScroll() {
			break
		}
		g.screen = t.Screen
		for _, passed := range find(g, false) {
			// At a page's edge a row may have only some of its parts.
			sameRow := func(e perception.Element) bool {
				return isSubset(e.Parts, passed.Parts) || isSubset(passed.Parts, e.Parts)
			}
			if !slices.ContainsFunc(all, sameRow) {
				all = append(all, passed)
			}
		}
	}
	return all
}

// currentTab picks the tab that is already open from its own caption and the page's
// title. Android makes such a tab unclickable, so all of them are plain text.
func currentTab(found []perception.Element) (perception.Element, bool) {
	selected := keep(found, func(e perception.Element) bool { return e.Selected })
	tab, ok := firstOf(selected)
	apart := slices.ContainsFunc(selected, func(e perception.Element) bool { return !e.Bounds.In(tab.Bounds) })
	return tab, ok && !apart && !slices.ContainsFunc(found, perception.Element.Control)
}

func (g grounding) hinted() bool { return g.hint.ID != "" || g.hint.Role != "" }

func (g grounding) anchors() []string {
	if g.Near != "" {
		return []string{g.Near}
	}
	return g.hint.Near
}

// named finds the target among all elements.
func (g grounding) named(exact bool) []perception.Element {
	found := g.find(exact, "")
	if g.hint.Role != "" {
		// The learned role breaks a tie among whole matches. It never prefers a partial match to a better one.
		if same := g.find(exact, g.hint.Role); len(same) > 0 && (g.Target == "" || exact) {
			return same
		}
	}
	if g.Target == "" && g.hint.Role != "" {
		return nil
	}
	return found
}

func (g grounding) find(exact bool, role perception.Role) []perception.Element {
	if g.Element != 0 {
		return keep(g.numbered(), func(e perception.Element) bool { return role == "" || e.Role == role })
	}
	sel := perception.Selector{Label: g.Target, ID: g.hint.ID, Role: role, Near: g.anchors(), Exact: exact, Every: g.Nth != 0}
	if g.Target == "" {
		if !g.hinted() && g.Near == "" {
			return nil
		}
		sel.Unlabelled = role != perception.Field
	}
	found := g.screen.Find(sel)
	if len(found) > 1 && g.hint.Label != "" && g.Nth == 0 {
		if same := keep(found, func(e perception.Element) bool { return fold.Text(e.Title()) == fold.Text(g.hint.Label) }); len(same) > 0 {
			return same
		}
	}
	return found
}

// control finds a control with one of the roles, by its own name or by the caption beside it.
func (g grounding) control(exact bool, roles ...perception.Role) []perception.Element {
	var found []perception.Element
	for _, role := range roles {
		found = append(found, g.find(exact, role)...)
	}
	if len(found) > 0 || g.Target == "" && g.Element == 0 {
		return found
	}
	for _, caption := range g.find(exact, "") {
		// A heading such as "New note" stands above a field, but doesn't name it Note.
		title := fold.Text(caption.Title())
		at, wantsField := fold.Index(title, fold.Text(g.Target)), slices.Equal(roles, []perception.Role{perception.Field})
		if wantsField && at > 0 && narrowsName(title[:at]) {
			continue
		}
		for _, e := range g.captioned(caption, roles) {
			if !slices.ContainsFunc(found, func(f perception.Element) bool { return f.N == e.N }) {
				found = append(found, e)
			}
		}
	}
	return found
}

// captioned returns the controls inside a caption's row, on its line, or straight below it.
func (g grounding) captioned(caption perception.Element, roles []perception.Role) []perception.Element {
	controls := withRole(g.screen.Elements, roles...)
	if caption.Role == perception.List || caption.Control() && caption.Role != perception.Button {
		return nil
	}
	inside := keep(controls, func(e perception.Element) bool { return e.Node.Within(caption.Node) })
	if len(inside) > 0 || caption.Control() {
		return inside
	}
	if level := keep(controls, func(e perception.Element) bool { return sameLine(e.Bounds, caption.Bounds) }); len(level) > 0 {
		// A switch with a label of its own is not also its neighbour's.
		return keep(level, func(e perception.Element) bool { return !e.Checkable || e.Node.Text == "" })
	}
	return keep(controls, func(e perception.Element) bool {
		adjacent := !slices.ContainsFunc(g.screen.Elements, func(o perception.Element) bool {
			return caption.N < o.N && o.N < e.N && !sameLine(o.Bounds, caption.Bounds)
		})
		ownName := e.Node.Hint != "" || e.Checkable
		return e.N > caption.N && adjacent && !ownName && e.Bounds.Min.Y-caption.Bounds.Max.Y < e.Bounds.Dy()
	})
}

func keep(elements []perception.Element, wanted func(perception.Element) bool) []perception.Element {
	return slices.DeleteFunc(slices.Clone(elements), func(e perception.Element) bool { return !wanted(e) })
}

func withRole(elements []perception.Element, roles ...perception.Role) []perception.Element {
	return keep(elements, func(e perception.Element) bool { return slices.Contains(roles, e.Role) })
}

func withID(s perception.Screen, ids ...string) (perception.Element, bool) {
	return firstOf(keep(s.Elements, func(e perception.Element) bool { return slices.Contains(ids, e.ID) }))
}

func firstOf(elements []perception.Element) (perception.Element, bool) {
	if len(elements) == 0 {
		return perception.Element{}, false
	}
	return elements[0], true
}

func sameLine(a, b image.Rectangle) bool {
	return (min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y))*3 > min(a.Dy(), b.Dy())
}
