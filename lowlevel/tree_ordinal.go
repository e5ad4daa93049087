package lowlevel

import (
	"slices"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/perception"
)

// withCounted calls act with the step's first, nth or last target. They are counted
// in reading order from the top of the view, and on down their list if need be.
func (g grounding) withCounted(find finder, act func(perception.Element) (Move, error)) (Move, error) {
	began := g
	began.tried = nil
	for _, t := range slices.Backward(g.tried) {
		if len(g.on(t.Screen).inOrder(find, false)) > 0 {
			began = began.on(t.Screen)
		}
	}
	exact := len(began.inOrder(find, true)) > 0 // a page without the whole name doesn't change what is counted
	first, found := began.inOrder(find, exact), g.inOrder(find, exact)
	if len(first) == 0 {
		return g.search(g.missing(g.Target))
	}
	list, scrolls := listOf(began.screen, first[len(first)-1])
	if scrolls {
		list, scrolls = listWithKey(g.screen, keyOf(began.screen, list))
	}
	scrolls = scrolls && !g.optional && !sideways(list)
	if g.Nth == step.Last {
		if scrolls && !began.seenByAuthor() {
			return g.lastIn(list, found, act)
		}
		if len(found) == 0 {
			return Move{}, g.missing(g.Target)
		}
		return act(found[len(found)-1])
	}
	passed := 0
	if scrolls {
		var err error
		if passed, err = g.countScrolledPast(keyOf(g.screen, list), find, exact); err != nil {
			return Move{}, err
		}
	}
	switch n := g.Nth - passed; {
	case n < 1:
		return Move{}, failf("%s was scrolled out of view", g.name())
	case n <= len(found):
		return act(found[n-1])
	case scrolls:
		if ahead, _ := g.progress(list); !ahead.ended && ahead.pages < maxWholePages {
			return g.scrollPage(list, true, pageOf(g.screen, keyOf(g.screen, list)).countingStride()), nil
		}
	}
	return Move{}, notFound("found no " + g.name() + ", only " + g.describeAll(found))
}

func (g grounding) inOrder(find finder, exact bool) []perception.Element {
	return slices.SortedFunc(slices.Values(find(g, exact)), func(a, b perception.Element) int { return a.N - b.N })
}

// lastIn goes to a list's end, and back until a target is in view.
func (g grounding) lastIn(list perception.Element, found []perception.Element, act func(perception.Element) (Move, error)) (Move, error) {
	inList := len(found) > 0 && contains(list, found[len(found)-1])
	switch ahead, back := g.progress(list); {
	case ahead.stuck, !ahead.reached && ahead.pages >= maxWholePages:
		return Move{}, failf("the list can't be scrolled to its end, so there is no telling which is the %s", g.name())
	case !ahead.reached:
		return g.scrollPage(list, true, searchStride()), nil
	case inList:
		return act(found[len(found)-1])
	case !back.ended && back.pages < ahead.pages+maxPages:
		return g.scrollPage(list, false, searchStride()), nil
	}
	return Move{}, g.missing(g.Target)
}

// countScrolledPast counts the targets that the step has scrolled off the top of a list since it first saw one.
func (g grounding) countScrolledPast(key listKey, find finder, exact bool) (n int, err error) {
	counting := false
	for i, t := range g.tried {
		before := g.on(t.Screen).inOrder(find, exact)
		if counting = counting || len(before) > 0; !counting || !t.isSearchScroll() || t.Action.scroll.list != key {
			continue
		}
		list, _ := listWithKey(t.Screen, key)
		overlap, err := join(pageOf(t.Screen, key), pageOf(g.after(i), key), t.travel())
		if err != nil {
			return 0, err
		}
		after := g.on(g.after(i)).inOrder(find, exact)
		for _, was := range before {
			stays := func(e perception.Element) bool {
				moved := was.Bounds
				moved.Min.Y, moved.Max.Y = moved.Min.Y-overlap.shift, moved.Max.Y-overlap.shift
				return e.Bounds.Overlaps(moved)
			}
			if contains(list, was) && !slices.ContainsFunc(after, stays) {
				n++
			}
		}
	}
	return n, nil
}
