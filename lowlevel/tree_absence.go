package lowlevel

import (
	"cmp"
	"slices"

	"github.com/tapir/tapir/internal/phone/textbox"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

// provesAbsence reports whether not finding the target would be an answer, so that all of the page must be seen.
func (g grounding) provesAbsence() bool {
	asksIfShown := g.isCondition && g.State == ""
	return g.Verb == step.Expect && g.Op == "" && (g.State == step.Gone || asksIfShown)
}

// doubtOfAbsence says why a target that a search didn't find may still exist, or "" if it is shown not to.
func (g grounding) doubtOfAbsence() string {
	seen := g.sightings()
	// Nothing says where the target would be. The user's own steps are trusted to be on the right page, and a model's aren't.
	unplaced := len(seen) == 0 && !g.isCondition && g.Page == ""
	wasInDialog := len(seen) > 0 && seen[len(seen)-1].screen.Dialog()
	switch unseen := g.whyNotAllSeen(); {
	case g.screen.Dialog() && !wasInDialog:
		return "a dialog covers the page"
	case g.isCovered():
		return "something covers a part of the page"
	case unseen != "":
		return unseen
	case g.isLoading():
		return "the list is still loading"
	case g.State != step.Gone:
		return g.hidingSearch(seen) // a condition asks only whether this page has it
	case unplaced && g.modelScreen != nil && !g.searchedFor():
		const unnamed = `it wasn't seen earlier, so this may be the wrong page; name its heading or a field, as in: gone from "Inbox"`
		return cmp.Or(g.hidingSearch(seen), unnamed)
	case unplaced && !hasList(g.screen):
		return "it wasn't seen earlier, and this page has no list for it to be missing from (wait for … gone checks only the view)"
	case len(seen) == 0 || g.Page != "":
		return cmp.Or(g.hidingSearch(seen), g.hidingFilter(g.earlier))
	}
	return g.whyNotSamePlace(seen)
}

// A sighting is the target as an earlier step saw it.
type sighting struct {
	screen perception.Screen
	e      perception.Element
}

// sightings are the earlier screens that showed the target, oldest first.
func (g grounding) sightings() (seen []sighting) {
	look := func(s perception.Screen) {
		then := g.on(s)
		if e, ok := firstOf(then.showing(false)); ok {
			seen = append(seen, sighting{then.screen, e})
		}
	}
	for _, s := range g.earlier {
		look(s)
	}
	if len(seen) > 0 {
		return seen
	}
	// A row that had to be scrolled to is on no screen that a step began on.
	for _, t := range g.runActions {
		look(t.Screen)
	}
	return seen
}

// onPage reports whether the step's page is the one showing, or was before a heading scrolled away.
// A row, a link or a tab that isn't selected may have that name on any page.
func (g grounding) onPage() bool {
	return slices.ContainsFunc(g.views(), func(s perception.Screen) bool {
		heads := func(e perception.Element) bool {
			isHeading := (e.Role == perception.Text || e.Role == perception.Field) && rowOf(e.Node) == nil
			return (isHeading || e.Selected) && sameWords(e.Title(), g.Page)
		}
		return len(s.Identified(g.Page)) > 0 || slices.ContainsFunc(s.Elements, heads)
	})
}

// justTyped reports whether a field holds what the run has typed, with no touch since that could have moved on from it.
func (g grounding) justTyped(field perception.Element) bool {
	for _, t := range slices.Backward(g.runActions) {
		switch t.Action.Verb {
		case Type:
			return fold.Text(t.Action.Text) == fold.Text(field.Value)
		case Key, Wait, Swipe:
		default:
			return false
		}
	}
	return false
}

// searchedFor reports whether the run has just searched this page for the target.
func (g grounding) searchedFor() bool {
	return slices.ContainsFunc(g.screen.Elements, func(box perception.Element) bool {
		return textbox.Filters(box) && g.justTyped(box) && fold.Contains(g.Target, box.Value)
	})
}

// views are the screens that this step has looked at.
func (g grounding) views() []perception.Screen {
	all := []perception.Screen{g.screen}
	for _, t := range g.tried {
		all = append(all, t.Screen)
	}
	return all
}

// isCovered reports whether the target, or a list that might have it, lay under something.
func (g grounding) isCovered() bool {
	return slices.ContainsFunc(g.views(), func(s perception.Screen) bool {
		return slices.ContainsFunc(s.Covered(), func(n *perception.Node) bool {
			return n.Scrollable || g.Near == "" && (g.foundIn(n.Text) || g.foundIn(n.Description))
		})
	})
}

// isLoading reports whether more may be coming: here, or at the end from which the search turned back.
func (g grounding) isLoading() bool {
	return awaitsRows(g.screen) || slices.ContainsFunc(g.tried, func(t Try) bool {
		return t.isSearchScroll() && !t.forward() && t.Action.scroll.fromEnd && awaitsRows(t.Screen)
	})
}

func awaitsRows(s perception.Screen) bool {
	list, scrolls := mainList(s)
	if !scrolls {
		spinning, _ := loading(s, nil)
		return spinning
	}
	_, inList := loading(s, rowParent(list.Node))
	return inList
}

// hasList reports whether a screen has a list of rows, even an empty one.
func hasList(s perception.Screen) bool {
	if slices.ContainsFunc(s.Elements, func(e perception.Element) bool { return rowOf(e.Node) != nil }) {
		return true
	}
	if s.Tree != nil {
		for n := range below(s.Tree) {
			if n.Recycles() {
				return true
			}
		}
	}
	return false
}

// whyNotSamePlace says why this is not the place where the target used to be, or "" if it is.
func (g grounding) whyNotSamePlace(seen []sighting) string {
	last := seen[len(seen)-1].screen
	listed := slices.DeleteFunc(slices.Clone(seen), func(s sighting) bool {
		return rowOf(s.e.Node) == nil || s.screen.Dialog() && !g.screen.Dialog() // a menu that has closed
	})
	switch {
	case len(listed) == 0 && last.App != g.screen.App && !last.Dialog():
		return "it was in another app"
	case len(listed) == 0:
		return ""
	case !slices.ContainsFunc(listed, g.sameList):
		return "this is not the list that it was in"
	}
	return g.hidingFilter([]perception.Screen{listed[len(listed)-1].screen})
}

// sameList reports whether the step has searched the list of a sighting. Tabs and
// folders are built alike, so it goes by the other rows; and by the page around
// the list only where there are none to go by.
func (g grounding) sameList(then sighting) bool {
	own := rowOf(then.e.Node)
	others := rowTitles(then.screen, func(row *perception.Node) bool { return row != own && row.Parent == own.Parent })
	var now []string
	for _, s := range g.views() {
		now = append(now, rowTitles(s, func(*perception.Node) bool { return true })...)
	}
	switch {
	case then.screen.App != g.screen.App:
		return false
	case len(others) > 0 && len(now) > 1: // one row may only say that there are none
		return slices.ContainsFunc(others, func(title string) bool { return slices.Contains(now, title) })
	}
	frame := keep(then.screen.Elements, func(e perception.Element) bool { return e.Label != "" && rowOf(e.Node) == nil })
	kept := keep(frame, func(was perception.Element) bool {
		return slices.ContainsFunc(g.screen.Elements, func(e perception.Element) bool { return e.Role == was.Role && e.Label == was.Label })
	})
	return len(kept)*2 > len(frame) || len(frame) == 0 && hasList(g.screen)
}

// rowTitles lists the first words of each of a screen's rows that is wanted.
func rowTitles(s perception.Screen, wanted func(row *perception.Node) bool) (titles []string) {
	var last *perception.Node
	for _, e := range s.Elements {
		if row := rowOf(e.Node); row != nil && row != last && e.Label != "" && wanted(row) {
			titles, last = append(titles, e.Title()), row
		}
	}
	return titles
}

// hidingSearch says which search may be hiding the target's row, or "". A search can't be
// hiding a target that contains its query, that was seen while it was active, or that is in
// no list. A condition that follows the run's own search asks about its results.
func (g grounding) hidingSearch(seen []sighting) string {
	for _, view := range g.views() {
		for _, box := range keep(view.Elements, textbox.Filters) {
			spares := func(s sighting) bool {
				same := func(e perception.Element) bool { return e.Role == perception.Field && e.Value == box.Value }
				return s.screen.App == view.App && (rowOf(s.e.Node) == nil || slices.ContainsFunc(s.screen.Elements, same))
			}
			aboutResults := g.isCondition && g.justTyped(box)
			if !aboutResults && !fold.Contains(g.Target, box.Value) && !slices.ContainsFunc(seen, spares) {
				return filteredBy(box)
			}
		}
	}
	return ""
}

func filteredBy(field perception.Element) string {
	return "the list may be filtered by " + quoted(field.Value)
}

// hidingFilter says what may be hiding the target's row: words that have been entered
// beside the list since some earlier screens, and that don't ask for the target.
func (g grounding) hidingFilter(since []perception.Screen) string {
	for _, field := range withRole(g.screen.Elements, perception.Field) {
		empty := field.Value == "" || g.showsHint(field)
		hidesNothing := empty || rowOf(field.Node) != nil || fold.Contains(g.Target, field.Value)
		if hidesNothing || len(since) == 0 || g.isCondition && g.justTyped(field) {
			continue
		}
		// A field that has always shown the same may be showing its hint.
		same := func(e perception.Element) bool { return e.Role == perception.Field && e.Value == field.Value }
		first := slices.IndexFunc(since, func(s perception.Screen) bool { return len(since) == 1 || s.App == g.screen.App && hasList(s) })
		if first >= 0 && !slices.ContainsFunc(since[first].Elements, same) {
			return filteredBy(field)
		}
	}
	return ""
}
