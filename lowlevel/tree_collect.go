package lowlevel

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

const maxLoadingWaits = 8 // in a row

// collect reads each list from its start to its end. A list that can't be read
// whole is a failure, since a count or a total of some of it would be wrong.
func (g grounding) collect() (Move, error) {
	switch {
	case !g.screen.Readable() || g.screen.Interrupted():
		return Move{}, failf("there is no list to read; %s", g.screenSummary())
	case g.Element != 0 || g.Nth != 0 || g.Near != "":
		return Move{}, failf(`collect takes only a word that each row has, or "" for all rows`)
	case g.screen.Keyboard:
		return g.hideKeyboard()
	}
	lists := keep(scrollable(g.screen), func(e perception.Element) bool { return !sideways(e) && g.inFront(e.Node) })
	for _, list := range lists {
		if move, err := g.traverse(list); err != nil || move.Action != nil {
			return move, err
		}
	}
	holders := g.rowParents(lists)
	for _, holder := range holders {
		if spinning, inList := loading(g.screen, holder); spinning && g.waited() < maxLoadingWaits {
			return pause(), nil
		} else if inList {
			return Move{}, failf("the list is still loading, so rows may be missing")
		}
	}
	var lines []string
	for i, holder := range holders {
		rows := rowsIn(g.screen, holder)
		if i < len(lists) {
			var err error
			if rows, err = g.stitched(keyOf(g.screen, lists[i])); err != nil {
				return Move{}, err
			}
		}
		found := g.wanted(rows)
		if len(found) > 0 && len(lines) > 0 {
			return Move{}, failf("two lists have such rows, as %s and %s; collect a word that only one of them has", quoted(lines[0]), quoted(found[0]))
		}
		lines = append(lines, found...)
	}
	if holders[0] == nil {
		if why := g.whyNoList(); why != "" {
			return Move{}, failf("%s; %s", why, g.screenSummary())
		}
	}
	return Move{Last: true, Value: strings.Join(lines, "\n")}, nil
}

func (g grounding) wanted(rows []listRow) (lines []string) {
	for _, row := range rows {
		if line := strings.Join(row.parts, ", "); g.Target == "" || fold.Contains(line, g.Target) {
			lines = append(lines, line)
		}
	}
	return lines
}

// inFront reports whether a node is not on a page behind a dialog.
func (g grounding) inFront(n *perception.Node) bool {
	return !g.screen.Dialog() || !slices.ContainsFunc(g.screen.Elements, func(e perception.Element) bool {
		return e.Node.App == g.screen.App && e.Node.Layer() > n.Layer()
	})
}

// traverse makes the next scroll in reading a list. It has no action once the list is read.
func (g grounding) traverse(list perception.Element) (Move, error) {
	_, nested := listOf(g.screen, list)
	switch ahead, back := g.progress(list); {
	case nested:
		return Move{}, failf("one list scrolls inside another here, so their rows can't be counted; open the list on a page of its own")
	case ahead.stuck || back.stuck:
		return Move{}, failf("the list can't be scrolled to its end, so rows may be missing")
	case back.reached && ahead.ended:
		return Move{}, nil
	case max(ahead.pages, back.pages) >= maxWholePages:
		return Move{}, failf("the list goes on for more than %d scrolls; narrow it with a search or a filter first", maxWholePages)
	case !back.reached:
		return g.scrollPage(list, false, searchStride()), nil
	}
	return g.scrollPage(list, true, pageOf(g.screen, keyOf(g.screen, list)).countingStride()), nil
}

// rowParents are the nodes whose children are rows: those of the lists that scroll, and
// then those that fit on the screen. With none, the one holder is nil: the screen itself.
func (g grounding) rowParents(lists []perception.Element) (all []*perception.Node) {
	for _, list := range lists {
		all = append(all, rowParent(list.Node))
	}
	for _, e := range g.screen.Elements {
		var outermost *perception.Node
		for n := e.Node.Parent; n != nil; n = n.Parent {
			if n.Recycles() && !sideways(perception.Element{Node: n}) {
				outermost = n
			}
		}
		related := func(h *perception.Node) bool { return h.Within(outermost) || outermost.Within(h) }
		if outermost != nil && !slices.ContainsFunc(all, related) && g.inFront(outermost) {
			all = append(all, outermost)
		}
	}
	if len(all) == 0 {
		return []*perception.Node{nil}
	}
	return all
}

// whyNoList says why the lines of a screen with no list can't stand for one, or "" if they can.
func (g grounding) whyNoList() string {
	behind := slices.ContainsFunc(g.screen.Covered(), func(n *perception.Node) bool { return n.Scrollable || rowOf(n) != nil })
	if behind || g.screen.Dialog() {
		return "something covers the page, and has no list of its own"
	}
	for _, strip := range scrollable(g.screen) {
		if len(g.wanted(rowsIn(g.screen, strip.Node))) > 0 || len(g.wanted(rowsIn(g.screen, nil))) == 0 {
			return "the only list goes sideways, and its rows can't be counted"
		}
	}
	return ""
}

// loading looks for a spinner where more rows would come: after the last of a
// list, or by itself on a page that has no list yet.
func loading(s perception.Screen, holder *perception.Node) (spinning, inList bool) {
	content := keep(s.Elements, func(e perception.Element) bool { return holder == nil || e.Node != holder && e.Node.Within(holder) })
	if len(content) == 0 {
		holder, content = nil, s.Elements
	}
	for _, e := range withRole(content, perception.Progress) {
		measures := e.Value != "" || slices.ContainsFunc(content, func(o perception.Element) bool {
			inItsRow := e.Node.Parent != holder && o.Node.Within(e.Node.Parent)
			otherText := o.N != e.N && o.Label != ""
			return holder != nil && otherText && (inItsRow || o.Bounds.Max.Y > e.Bounds.Min.Y)
		})
		if round := e.Bounds.Dx() < 2*e.Bounds.Dy(); !measures && (round || holder != nil && holder.Recycles()) {
			return true, holder != nil
		}
	}
	return false, false
}

// waited counts the waits since the last other action.
func (g grounding) waited() (n int) {
	for n < len(g.tried) && g.tried[len(g.tried)-1-n].Action.Verb == Wait {
		n++
	}
	return n
}

// stitched joins the pages of a list, from where it was first scrolled forward.
func (g grounding) stitched(key listKey) ([]listRow, error) {
	first := slices.IndexFunc(g.tried, func(t Try) bool { return t.isSearchScroll() && t.Action.scroll.list == key && t.forward() })
	if first < 0 {
		return pageOf(g.screen, key).rows, nil
	}
	page := pageOf(g.tried[first].Screen, key)
	all := slices.Clone(page.rows)
	for i := first; i < len(g.tried); i++ {
		travel := 0
		if t := g.tried[i]; t.isSearchScroll() && t.Action.scroll.list == key {
			travel = t.travel()
		}
		next := pageOf(g.after(i), key)
		overlap, err := join(page, next, travel)
		if err != nil {
			return nil, err
		}
		for j, row := range next.rows[:overlap.shared] {
			if seen := &all[len(all)-overlap.shared+j]; len(row.parts) > len(seen.parts) {
				*seen = row
			}
		}
		all, page = append(all, next.rows[overlap.shared:]...), next
	}
	return all, nil
}
