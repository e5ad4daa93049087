package lowlevel

import (
	"image"
	"slices"
	"strings"
	"time"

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

const (
	maxPages       = 15 // searched in each direction from where the search began
	lookAheadPages = 3
)

// searches reports whether the action was one of the tree actor's own scrolls.
func (t Try) searches() bool {
	return t.Action.Verb == Swipe && (t.Action.Duration == searchStride().time || t.Action.Duration == carefulStride().time)
}

func (t Try) forward() bool { return t.Action.To.X+t.Action.To.Y < t.Action.At.X+t.Action.At.Y }

// A leg is the scrolling so far in one direction.
type leg struct {
	pages int
	ended bool // the last of them moved nothing
}

// legs sums up the scrolls since the last tap, which may have opened another list.
func (g grounding) legs() (forth, back leg) {
	for i, t := range g.tried {
		switch {
		case t.Action.Verb == Tap:
			forth, back = leg{}, leg{}
		case t.Action.Verb == Wait && scrolled(t.Screen, g.after(i)):
			forth.ended = false // more rows have loaded
		case t.searches() && t.forward():
			forth = leg{forth.pages + 1, !scrolled(t.Screen, g.after(i))}
		case t.searches():
			back = leg{back.pages + 1, !scrolled(t.Screen, g.after(i))}
		}
	}
	return forth, back
}

// after is the screen that the i-th action led to.
func (g grounding) after(i int) perception.Screen {
	if i+1 < len(g.tried) {
		return g.tried[i+1].Screen
	}
	return g.screen
}

// search makes the next move in looking for something that isn't on the screen:
// to the end of the list, then back to its start. With nowhere left, it returns missing.
func (g grounding) search(missing error) (Move, error) {
	if g.optional || !g.screen.Readable() && !g.screen.Busy {
		return Move{}, missing
	}
	if g.screen.Busy && len(g.made(Wait)) < 2 && len(g.made(Swipe)) == 0 {
		return pause(), nil
	}
	// Android leaves what is wholly under the keyboard out of the tree.
	if g.screen.Keyboard && len(g.made(Key)) == 0 {
		return g.hideKeyboard()
	}
	list, ok := mainList(g.screen)
	switch forth, back := g.legs(); {
	case !ok:
	case back.pages == 0 && !forth.ended && forth.pages < maxPages:
		return g.page(list, true, searchStride()), nil
	case !back.ended && back.pages < forth.pages+maxPages:
		return g.page(list, false, searchStride()), nil
	}
	return Move{}, missing
}

// lookAhead scrolls on a little from rows that only partly fit, since the row
// that fits wholly may be just below: "Ann Lee" shows before "Lee" does.
func (g grounding) lookAhead(partial []perception.Element) (Move, bool) {
	list, ok := mainList(g.screen)
	if !ok || g.optional || g.hint.Label != "" || sideways(list) {
		return Move{}, false
	}
	forth, back := g.legs()
	inList := slices.ContainsFunc(partial, func(e perception.Element) bool { return e.Role != perception.Field && e.Node.Within(list.Node) })
	if inList && back.pages == 0 && !forth.ended && forth.pages < lookAheadPages {
		return g.page(list, true, searchStride()), true
	}
	return Move{}, false
}

func (g grounding) page(list perception.Element, forward bool, by stride) Move {
	return Move{Action: g.swipe(list.Bounds, sideways(list), forward, by)}
}

func (g grounding) swipe(area image.Rectangle, sideways, forward bool, by stride) *Action {
	if keys := keyboardArea(g.screen); keys.Min.Y > area.Min.Y {
		area.Max.Y = min(area.Max.Y, keys.Min.Y)
	}
	half := image.Pt(0, area.Dy()*by.percent/200)
	if sideways {
		half = image.Pt(area.Dx()*by.percent/200, 0)
	}
	if !forward {
		half = half.Mul(-1)
	}
	return &Action{Verb: Swipe, At: middle(area).Add(half), To: middle(area).Sub(half), Duration: by.time}
}

func (g grounding) scroll() (Move, error) {
	across := g.Text == "left" || g.Text == "right"
	area := image.Rect(0, 0, g.screen.Width, g.screen.Height)
	lists := keep(withRole(g.screen.Elements, perception.List), func(e perception.Element) bool { return sideways(e) == across })
	if list, ok := largest(lists); ok {
		area = list.Bounds
	}
	if keys := keyboardArea(g.screen); !keys.Empty() && keys.Min.Y <= area.Min.Y {
		return g.hideKeyboard()
	}
	return Move{Action: g.swipe(area, across, g.Text == "down" || g.Text == "right", searchStride()), Last: true}, nil
}

// mainList is the list to search: the largest that scrolls up and down, or else
// sideways. Not a pager, where a swipe goes to another tab or the next video.
func mainList(s perception.Screen) (perception.Element, bool) {
	keys := keyboardArea(s)
	lists := keep(withRole(s.Elements, perception.List), func(e perception.Element) bool {
		return !pager(e.Node) && !e.Bounds.Min.In(keys)
	})
	if list, ok := largest(keep(lists, func(e perception.Element) bool { return !sideways(e) })); ok {
		return list, true
	}
	return largest(lists)
}

// largest passes over a list that is mostly another, which is then the one with the rows.
func largest(lists []perception.Element) (best perception.Element, ok bool) {
	size := func(e perception.Element) int { return e.Bounds.Dx() * e.Bounds.Dy() }
	for _, e := range lists {
		if !ok || size(e) > size(best) || size(e)*2 > size(best) && e.Node.Within(best.Node) {
			best, ok = e, true
		}
	}
	return best, ok
}

func pager(n *perception.Node) bool {
	return strings.Contains(n.Class, "ViewPager") || n.Parent != nil && strings.Contains(n.Parent.Class, "ViewPager") && len(n.Children) == 1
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

func pause() Move { return Move{Action: &Action{Verb: Wait, Duration: time.Second}} }
