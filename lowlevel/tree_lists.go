package lowlevel

import (
	"cmp"
	"image"
	"iter"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/perception"
)

// scrollable returns the lists to search, the likeliest first: those of the top
// window, up and down before sideways, and the larger before the smaller. Not a
// pager, where a swipe goes to another tab or the next video.
func scrollable(s perception.Screen) []perception.Element {
	keys := keyboardArea(s)
	all := keep(withRole(s.Elements, perception.List), func(e perception.Element) bool {
		return !pager(e.Node) && !e.Bounds.Min.In(keys)
	})
	lists := withoutWrappers(all)
	layer := func(e perception.Element) int {
		if e.Node.App != s.App {
			return -1
		}
		return e.Node.Layer()
	}
	across := func(e perception.Element) int {
		if sideways(e) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(lists, func(a, b perception.Element) int {
		return cmp.Or(layer(b)-layer(a), across(a)-across(b), rect.Area(b.Bounds)-rect.Area(a.Bounds))
	})
	return lists
}

func mainList(s perception.Screen) (perception.Element, bool) { return firstOf(scrollable(s)) }

// withoutWrappers passes over a list that is mostly another, which is then the one with the rows.
func withoutWrappers(lists []perception.Element) []perception.Element {
	return keep(lists, func(outer perception.Element) bool {
		return !slices.ContainsFunc(lists, func(inner perception.Element) bool {
			return contains(outer, inner) && sideways(inner) == sideways(outer) && rect.Area(inner.Bounds)*2 > rect.Area(outer.Bounds)
		})
	})
}

func contains(outer, inner perception.Element) bool {
	return inner.Node != outer.Node && inner.Node.Within(outer.Node)
}

// listOf is the innermost list that scrolls e.
func listOf(s perception.Screen, e perception.Element) (list perception.Element, ok bool) {
	for _, candidate := range scrollable(s) {
		if contains(candidate, e) && (!ok || contains(list, candidate)) {
			list, ok = candidate, true
		}
	}
	return list, ok
}

// rowOf is the row of a list that n is in, or nil.
func rowOf(n *perception.Node) *perception.Node {
	var alike *perception.Node
	for ; n.Parent != nil; n = n.Parent {
		if n.Parent.Recycles() {
			return n
		}
		if similarSiblings(n) > 0 {
			alike = n
		}
		if n.Parent.Scrollable && !pager(n.Parent) {
			return alike
		}
	}
	return nil
}

func pager(n *perception.Node) bool {
	inPager := n.Parent != nil && strings.Contains(n.Parent.Class, "ViewPager") && len(n.Children) == 1
	return inPager || strings.Contains(n.Class, "ViewPager")
}

func sideways(list perception.Element) bool {
	n := list.Node
	if n == nil {
		return false
	}
	if strings.Contains(n.Class, "Horizontal") || pager(n) || n.ID == "workspace" {
		return true
	}
	if len(n.Children) < 2 {
		return false
	}
	first, last := n.Children[0].Bounds, n.Children[len(n.Children)-1].Bounds
	return sameLine(first, last) && (last.Min.X >= first.Max.X || last.Max.X <= first.Min.X)
}

// A listKey is what stays the same about a list while it scrolls. Its top may not: a header collapses.
type listKey struct {
	class, id   string
	left, right int
	twins       int // how many like it come before it
}

func keyOf(s perception.Screen, list perception.Element) listKey {
	look := func(e perception.Element) listKey {
		return listKey{class: e.Node.Class, id: e.ID, left: e.Bounds.Min.X, right: e.Bounds.Max.X}
	}
	key := look(list)
	key.twins = len(keep(withRole(s.Elements, perception.List), func(e perception.Element) bool { return e.N < list.N && look(e) == key }))
	return key
}

func listWithKey(s perception.Screen, key listKey) (perception.Element, bool) {
	return firstOf(keep(withRole(s.Elements, perception.List), func(e perception.Element) bool { return keyOf(s, e) == key }))
}

// swipeIn scrolls a list by a stride. The finger starts where the list will get
// it, and free is false if there is no such place.
func (g grounding) swipeIn(list perception.Element, across, forward bool, by stride) (swipe *Action, free bool) {
	box := list.Bounds
	if keys := keyboardArea(g.screen); keys.Min.Y > box.Min.Y {
		box.Max.Y = min(box.Max.Y, keys.Min.Y)
	}
	// at is a point by its hundredths of the box: along the finger's way, and to the side of it.
	at := func(along, aside int) image.Point {
		if forward {
			along = 100 - along
		}
		if across {
			along, aside = aside, along
		}
		return box.Min.Add(image.Pt(box.Dx()*aside/100, box.Dy()*along/100))
	}
	from := func(along, aside int) *Action {
		return &Action{Verb: Swipe, At: at(along, aside), To: at(min(along+by.percent, 98), aside), Duration: by.time}
	}
	usual, interceptors := 50-by.percent/2, g.swipeInterceptors(list, across)
	for _, along := range []int{usual, 10, 30, 40, 50, 56, 62, 70, 78, 4} {
		for _, aside := range []int{50, 25, 75, 12, 88} { // the very edge is the system's, for Back
			if !slices.ContainsFunc(interceptors, at(along, aside).In) {
				return from(along, aside), true
			}
		}
	}
	return from(usual, 50), false
}

// swipeInterceptors are the places in a list where something else would take a swipe:
// a map, a wheel, an inner list that goes the same way, or a control that floats over it.
func (g grounding) swipeInterceptors(list perception.Element, across bool) (places []image.Rectangle) {
	if list.Node == nil {
		return nil
	}
	for _, e := range g.screen.Elements {
		parallelList := e.Role == perception.List && sideways(e) == across
		longField := e.Role == perception.Field && e.Scrollable
		slides := e.Role == perception.Picker || e.Role == perception.Slider && across
		apart := !e.Node.Within(list.Node) && !list.Node.Within(e.Node)
		floats := apart && e.Control() && !list.Bounds.In(e.Bounds)
		takesSwipes := parallelList || longField || slides
		if floats || takesSwipes && contains(list, e) {
			places = append(places, e.Bounds)
		}
	}
	for n := range below(list.Node) {
		if strings.HasSuffix(n.Class, "SurfaceView") || strings.HasSuffix(n.Class, "TextureView") || strings.HasSuffix(n.Class, "MapView") {
			places = append(places, n.Bounds)
		}
	}
	return places
}

// below yields every node under n.
func below(n *perception.Node) iter.Seq[*perception.Node] {
	return func(yield func(*perception.Node) bool) {
		for next := slices.Clone(n.Children); len(next) > 0 && yield(next[0]); {
			next = append(next[1:], next[0].Children...)
		}
	}
}
