package lowlevel

import "github.com/tapir/tapir/perception"

// A scrollNote is what the tree actor notes on a scroll of its own, to know later how far it has come.
type scrollNote struct {
	list        listKey
	forward     bool
	fromEnd     bool // it began at the list's other end
	claimedMore bool // the list said that it could go this way
	blocked     bool // the swipe had to start on a map or the like, which may take it instead
	repeats     bool // the page's rows repeat, so it may move and look the same
}

// isSearchScroll reports whether the action was one of the tree actor's own scrolls.
func (t Try) isSearchScroll() bool { return t.Action.scroll != nil }

// travel is how far a swipe's finger went up or to the left.
func (t Try) travel() int { return t.Action.At.X + t.Action.At.Y - t.Action.To.X - t.Action.To.Y }

func (t Try) forward() bool { return t.travel() > 0 }

// scrollProgress is the scrolling so far of one list in one direction.
type scrollProgress struct {
	pages   int
	unmoved int  // how many of the last scrolls moved nothing
	ended   bool // the list goes no further from here
	reached bool // that has been so at some time
	stuck   bool // it didn't move, and that may not have been its end
}

// progress sums up a list's scrolls. It starts again after a tap, or a scroll of the
// page around the list, since another list that looks the same may then be in its place.
func (g grounding) progress(list perception.Element) (ahead, back scrollProgress) {
	key, last := keyOf(g.screen, list), -1
	outer, nested := listOf(g.screen, list)
	for i, t := range g.tried {
		p, moved := t.Action.scroll, scrolled(t.Screen, g.after(i))
		switch {
		case t.Action.Verb == Tap, p != nil && moved && nested && p.list == keyOf(g.screen, outer):
			ahead, back, last = scrollProgress{}, scrollProgress{}, -1
		case t.Action.Verb == Wait && moved: // more rows have loaded
			ahead, last = scrollProgress{pages: ahead.pages}, -1
		case p == nil || p.list != key:
		case p.forward:
			ahead.add(*p, moved, &back)
			last = i
		default:
			back.add(*p, moved, &ahead)
			last = i
		}
	}
	way := scrollableWay(list.Node)
	if way == "" && last >= 0 {
		way = g.wayAfter(last)
	}
	switch way {
	case perception.Forward:
		back.ended, back.reached = true, true
	case perception.Backward:
		ahead.ended, ahead.reached = true, true
	}
	return ahead, back
}

func (l *scrollProgress) add(p scrollNote, moved bool, opposite *scrollProgress) {
	l.pages, l.unmoved = l.pages+1, l.unmoved+1
	if moved {
		l.unmoved, opposite.unmoved, opposite.ended = 0, 0, false
	}
	l.ended = l.unmoved > 1 || l.unmoved == 1 && !p.repeats
	l.reached = l.reached || l.ended
	l.stuck = l.ended && (p.blocked || p.claimedMore)
	opposite.reached = opposite.reached || p.fromEnd
}

// scrollableWay is where a list says that it can go. The page around it may still have more of it to show.
func scrollableWay(list *perception.Node) perception.Way {
	for n := list.Parent; n != nil; n = n.Parent {
		around := perception.Element{Node: n}
		if n.Scrollable && n.CanScroll != list.CanScroll && sideways(around) == sideways(perception.Element{Node: list}) {
			return ""
		}
	}
	return list.CanScroll
}

// wayAfter tells whether the i-th action reached the end of its list, which saves a swipe. It
// did if the rows moved much less than the finger, and the outermost row is wholly in view.
func (g grounding) wayAfter(i int) perception.Way {
	t := g.tried[i]
	before, after := pageOf(t.Screen, t.Action.scroll.list), pageOf(g.after(i), t.Action.scroll.list)
	travel, way := t.travel(), perception.Backward
	whole := after.endsWhole()
	if !t.forward() {
		travel, way, whole = -travel, perception.Forward, after.beginsWhole()
		before, after = after, before
	}
	overlap, err := join(before, after, travel)
	long := travel*4 > after.bounds.Dy()
	stoppedShort := overlap.shift != 0 && overlap.shift*10 <= travel*7
	if err != nil || !long || !whole || !stoppedShort {
		return ""
	}
	return way
}
