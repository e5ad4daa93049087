package lowlevel

import (
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/perception"
)

// A stride is how far a scroll goes, in hundredths of its list, and how slowly.
// With the fling that follows, each still leaves some rows of the last page in view.
type stride struct {
	percent int
	time    time.Duration
}

func searchStride() stride  { return stride{60, 650 * time.Millisecond} }
func carefulStride() stride { return stride{45, 850 * time.Millisecond} }

// Scrolls in each direction from where a step began.
const (
	maxPages       = 15 // for a target
	maxWholePages  = 60 // for a step that is about the whole list
	lookAheadPages = 3
)

// A paging is what the tree actor notes on a scroll of its own, to know later how far it has come.
type paging struct {
	list     listKey
	forward  bool
	fromEnd  bool // it began at the list's other end
	promised bool // the list said that it could go this way
	blocked  bool // the swipe had to start on something that may keep it
	repeats  bool // the page's rows repeat, so it may move and look the same
}

// searches reports whether the action was one of the tree actor's own scrolls.
func (t Try) searches() bool { return t.Action.paging != nil }

// travel is how far a swipe's finger went up or to the left.
func (t Try) travel() int { return t.Action.At.X + t.Action.At.Y - t.Action.To.X - t.Action.To.Y }

func (t Try) forward() bool { return t.travel() > 0 }

// A leg is the scrolling so far of one list in one direction.
type leg struct {
	pages   int
	still   int  // how many of the last scrolls moved nothing
	ended   bool // the list goes no further from here
	reached bool // that has been so at some time
	stuck   bool // it didn't move, and that may not have been its end
}

// legs sums up a list's scrolls. It starts afresh after a tap, which may have opened
// another list, and after a scroll of the page around it, which may have brought its twin.
func (g grounding) legs(list perception.Element) (forth, back leg) {
	key, last := keyOf(g.screen, list), -1
	outer, nested := listOf(g.screen, list)
	for i, t := range g.tried {
		p, moved := t.Action.paging, scrolled(t.Screen, g.after(i))
		switch {
		case t.Action.Verb == Tap, p != nil && moved && nested && p.list == keyOf(g.screen, outer):
			forth, back, last = leg{}, leg{}, -1
		case t.Action.Verb == Wait && moved: // more rows have loaded
			forth, last = leg{pages: forth.pages}, -1
		case p == nil || p.list != key:
		case p.forward:
			forth.add(*p, moved, &back)
			last = i
		default:
			back.add(*p, moved, &forth)
			last = i
		}
	}
	way := wayOf(list.Node)
	if way == "" && last >= 0 {
		way = g.wayAfter(last)
	}
	switch way {
	case perception.Forward:
		back.ended, back.reached = true, true
	case perception.Backward:
		forth.ended, forth.reached = true, true
	}
	return forth, back
}

func (l *leg) add(p paging, moved bool, opposite *leg) {
	l.pages, l.still = l.pages+1, l.still+1
	if moved {
		l.still, opposite.still, opposite.ended = 0, 0, false
	}
	l.ended = l.still > 1 || l.still == 1 && !p.repeats
	l.reached = l.reached || l.ended
	l.stuck = l.ended && (p.blocked || p.promised)
	opposite.reached = opposite.reached || p.fromEnd
}

// wayOf is where a list says that it can go. The page around it may still have more of it to show.
func wayOf(list *perception.Node) perception.Way {
	for n := list.Parent; n != nil; n = n.Parent {
		around := perception.Element{Node: n}
		if n.Scrollable && n.CanScroll != list.CanScroll && sideways(around) == sideways(perception.Element{Node: list}) {
			return ""
		}
	}
	return list.CanScroll
}

// wayAfter spares the swipe that would only find a list's end. The i-th action came to
// that end if the rows stopped well short of the finger, with the outermost one whole.
func (g grounding) wayAfter(i int) perception.Way {
	t := g.tried[i]
	before, after := pageOf(t.Screen, t.Action.paging.list), pageOf(g.after(i), t.Action.paging.list)
	travel, way := t.travel(), perception.Backward
	whole := after.endsWhole()
	if !t.forward() {
		travel, way, whole = -travel, perception.Forward, after.beginsWhole()
		before, after = after, before
	}
	joint, err := join(before, after, travel)
	if long := travel*4 > after.bounds.Dy(); err != nil || !long || !whole || joint.shift == 0 || joint.shift*10 > travel*7 {
		return ""
	}
	return way
}

// after is the screen that the i-th action led to.
func (g grounding) after(i int) perception.Screen {
	if i+1 < len(g.tried) {
		return g.tried[i+1].Screen
	}
	return g.screen
}

// search makes the next move in looking for something that isn't on the screen.
// With nowhere left, it returns missing.
func (g grounding) search(missing error) (Move, error) {
	if g.optional || !g.screen.Readable() && !g.screen.Busy {
		return Move{}, missing
	}
	if g.screen.Busy && len(g.made(Wait)) < 2 && len(g.made(Swipe)) == 0 {
		return pause(), nil
	}
	// Android leaves what is wholly under the keyboard out of the tree.
	if g.provesAbsence() && awaitsRows(g.screen) && g.waited() < maxLoadingWaits {
		return pause(), nil
	}
	most := maxPages
	if g.Verb == step.ScrollTo || g.provesAbsence() {
		most = maxWholePages
	}
	lists := g.searchable()
	if move, ok := g.sweep(keep(lists, g.popsUp), most); ok {
		return move, nil // before Back closes it with the keyboard
	}
	if g.screen.Keyboard && len(g.made(Key)) == 0 && (len(lists) > 0 || !g.provesAbsence()) {
		return g.hideKeyboard()
	}
	if move, ok := g.sweep(lists, most); ok {
		return move, nil
	}
	if why := g.unseen(); why != "" && is[notFound](missing) {
		return Move{}, fmt.Errorf("%w; %s", missing, why)
	}
	return Move{}, missing
}

// searchable is the lists in the order to search them. One inside another comes
// before it, or it would be scrolled away unsearched. A strip that goes sideways
// seldom holds a target, so it has that turn only where nothing may be missed.
func (g grounding) searchable() []perception.Element {
	lists := scrollable(g.screen)
	urgent := func(e perception.Element) bool {
		_, nested := listOf(g.screen, e)
		return nested && (!sideways(e) || g.provesAbsence())
	}
	return append(keep(lists, urgent), keep(lists, func(e perception.Element) bool { return !urgent(e) })...)
}

// popsUp reports whether a list is in a window above the field that is being typed in, as suggestions are.
func (g grounding) popsUp(list perception.Element) bool {
	field, typing := firstOf(keep(withRole(g.screen.Elements, perception.Field), focused))
	return typing && list.Node.Layer() > field.Node.Layer()
}

// sweep takes each list in turn to its end, then back to its start.
func (g grounding) sweep(lists []perception.Element, most int) (Move, bool) {
	for _, list := range lists {
		switch forth, back := g.legs(list); {
		case back.pages == 0 && !forth.reached && forth.pages < most:
			return g.page(list, true, searchStride()), true
		case !back.reached && back.pages < forth.pages+most:
			return g.page(list, false, searchStride()), true
		}
	}
	return Move{}, false
}

// unseen says why some part of the screen's lists may not have been in view, or "" if all of it has.
func (g grounding) unseen() string {
	for _, list := range scrollable(g.screen) {
		switch forth, back := g.legs(list); {
		case forth.stuck || back.stuck:
			return "the list can't be scrolled to its end"
		case forth.reached && back.reached:
		case max(forth.pages, back.pages) >= maxPages:
			return fmt.Sprintf("the list goes on after %d scrolls", forth.pages+back.pages)
		default:
			return "the list has more than was in view"
		}
	}
	for i, t := range g.tried {
		if t.searches() && jumped(t, g.after(i)) {
			return "the list jumped while it was being searched"
		}
	}
	return ""
}

// jumped reports whether a scroll lost the rows at the edge that it went towards, which no stride does.
func jumped(t Try, after perception.Screen) bool {
	list, ok := listWithKey(t.Screen, t.Action.paging.list)
	if !ok || sideways(list) {
		return false
	}
	edge := list.Bounds
	if t.Action.paging.forward {
		edge.Min.Y = edge.Max.Y - edge.Dy()/8
	} else {
		edge.Max.Y = edge.Min.Y + edge.Dy()/8
	}
	atEdge := keep(t.Screen.Elements, func(e perception.Element) bool { return e.Label != "" && holds(list, e) && e.Bounds.Overlaps(edge) })
	return len(atEdge) > 0 && !slices.ContainsFunc(after.Elements, func(now perception.Element) bool {
		return slices.ContainsFunc(atEdge, func(was perception.Element) bool { return within(was.Parts, now.Parts) })
	})
}

// lookAhead scrolls on a little from rows that only partly fit, since the row
// that fits wholly may be just below: "Ann Lee" shows before "Lee" does.
func (g grounding) lookAhead(partial []perception.Element) (Move, bool) {
	if g.optional || g.hint.Label != "" || len(partial) == 1 && len(g.made(Swipe)) == 0 && g.shortens(partial[0]) {
		return Move{}, false
	}
	for _, e := range partial {
		list, ok := listOf(g.screen, e)
		if !ok || sideways(list) || e.Role == perception.Field {
			continue
		}
		if forth, back := g.legs(list); back.pages == 0 && !forth.ended && forth.pages < lookAheadPages {
			return g.page(list, true, searchStride()), true
		}
	}
	return Move{}, false
}

// shortens reports whether the target is plainly short for e's title: its author
// was looking at e, or it is the title up to a mark, as "Sound" is of "Sound & vibration".
func (g grounding) shortens(e perception.Element) bool {
	begins := fold.Index(fold.Text(e.Title()), fold.Text(g.Target)) == 0
	return begins && g.inSight() || sameWords(firstPhrase(e.Title()), g.Target)
}

var phraseEnd = lazy.Regexp(` [&(|·•–—-]|[,:] `)

func firstPhrase(title string) string { return phraseEnd().Split(title, 2)[0] }

func (g grounding) page(list perception.Element, forward bool, by stride) Move {
	way, opposite := g.legs(list)
	if !forward {
		way, opposite = opposite, way
	}
	if way.still > 0 {
		by.percent -= by.percent / 8 // the last one may have gone by a whole number of repeated rows
	}
	key := keyOf(g.screen, list)
	swipe, free := g.swipeIn(list, sideways(list), forward, by)
	swipe.paging = &paging{
		list: key, forward: forward, fromEnd: opposite.ended, promised: wayOf(list.Node) != "",
		blocked: !free, repeats: pageOf(g.screen, key).repeats(),
	}
	return Move{Action: swipe}
}

func (g grounding) scroll() (Move, error) {
	across := g.Text == "left" || g.Text == "right"
	list := perception.Element{Bounds: image.Rect(0, 0, g.screen.Width, g.screen.Height)}
	if lists := withoutWrappers(keep(withRole(g.screen.Elements, perception.List), func(e perception.Element) bool { return sideways(e) == across })); len(lists) > 0 {
		list = slices.MaxFunc(lists, func(a, b perception.Element) int { return rect.Area(a.Bounds) - rect.Area(b.Bounds) })
	}
	if keys := keyboardArea(g.screen); !keys.Empty() && keys.Min.Y <= list.Bounds.Min.Y {
		return g.hideKeyboard()
	}
	swipe, _ := g.swipeIn(list, across, g.Text == "down" || g.Text == "right", searchStride())
	return Move{Action: swipe, Last: true}, nil
}

// scrolled reports whether a list moved. One label changing in place is a clock, not a scroll.
func scrolled(before, after perception.Screen) bool {
	if len(before.Elements) != len(after.Elements) {
		return true
	}
	relabelled := 0
	for i, was := range before.Elements {
		now := after.Elements[i]
		if was.Bounds.Min.Y != now.Bounds.Min.Y || was.Label == now.Label && was.Bounds != now.Bounds {
			return true
		}
		if was.Label != now.Label {
			relabelled++
		}
	}
	return relabelled > 1
}
