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
	if g.screen.Busy && len(g.triesOf(Wait)) < 2 && len(g.triesOf(Swipe)) == 0 {
		return pause(), nil
	}
	if g.provesAbsence() && awaitsRows(g.screen) && g.waited() < maxLoadingWaits {
		return pause(), nil
	}
	most := maxPages
	if g.Verb == step.ScrollTo || g.provesAbsence() {
		most = maxWholePages
	}
	lists := g.searchable()
	if move, ok := g.sweep(keep(lists, g.isSuggestionList), most); ok {
		return move, nil // before Back closes it with the keyboard
	}
	// Android leaves what is wholly under the keyboard out of the tree.
	if g.screen.Keyboard && len(g.triesOf(Key)) == 0 && (len(lists) > 0 || !g.provesAbsence()) {
		return g.hideKeyboard()
	}
	if move, ok := g.sweep(lists, most); ok {
		return move, nil
	}
	if why := g.whyNotAllSeen(); why != "" && is[notFound](missing) {
		return Move{}, fmt.Errorf("%w; %s", missing, why)
	}
	return Move{}, missing
}

// searchable is the lists in the order to search them. One inside another comes
// before it, or it would be scrolled away unsearched. A strip that goes sideways
// seldom holds a target, so it comes first only when absence is being proved.
func (g grounding) searchable() []perception.Element {
	lists := scrollable(g.screen)
	urgent := func(e perception.Element) bool {
		_, nested := listOf(g.screen, e)
		return nested && (!sideways(e) || g.provesAbsence())
	}
	return append(keep(lists, urgent), keep(lists, func(e perception.Element) bool { return !urgent(e) })...)
}

// isSuggestionList reports whether a list is in a window above the field that is being typed in, as suggestions are.
func (g grounding) isSuggestionList(list perception.Element) bool {
	field, typing := firstOf(keep(withRole(g.screen.Elements, perception.Field), focused))
	return typing && list.Node.Layer() > field.Node.Layer()
}

// sweep takes each list in turn to its end, then back to its start.
func (g grounding) sweep(lists []perception.Element, most int) (Move, bool) {
	for _, list := range lists {
		switch ahead, back := g.progress(list); {
		case back.pages == 0 && !ahead.reached && ahead.pages < most:
			return g.scrollPage(list, true, searchStride()), true
		case !back.reached && back.pages < ahead.pages+most:
			return g.scrollPage(list, false, searchStride()), true
		}
	}
	return Move{}, false
}

// whyNotAllSeen says why some part of the screen's lists may not have been in view, or "" if all of it has.
func (g grounding) whyNotAllSeen() string {
	for _, list := range scrollable(g.screen) {
		switch ahead, back := g.progress(list); {
		case ahead.stuck || back.stuck:
			return "the list can't be scrolled to its end"
		case ahead.reached && back.reached:
		case max(ahead.pages, back.pages) >= maxPages:
			return fmt.Sprintf("the list goes on after %d scrolls", ahead.pages+back.pages)
		default:
			return "the list has more than was in view"
		}
	}
	for i, t := range g.tried {
		if t.isSearchScroll() && jumped(t, g.after(i)) {
			return "the list jumped while it was being searched"
		}
	}
	return ""
}

// jumped reports whether a list moved by more than a page, so that rows were never in view.
// After any normal scroll, the rows that were at its leading edge are still showing.
func jumped(t Try, after perception.Screen) bool {
	list, ok := listWithKey(t.Screen, t.Action.scroll.list)
	if !ok || sideways(list) {
		return false
	}
	edge := list.Bounds
	if t.Action.scroll.forward {
		edge.Min.Y = edge.Max.Y - edge.Dy()/8
	} else {
		edge.Max.Y = edge.Min.Y + edge.Dy()/8
	}
	atEdge := keep(t.Screen.Elements, func(e perception.Element) bool {
		return e.Label != "" && contains(list, e) && e.Bounds.Overlaps(edge)
	})
	return len(atEdge) > 0 && !slices.ContainsFunc(after.Elements, func(now perception.Element) bool {
		return slices.ContainsFunc(atEdge, func(was perception.Element) bool { return isSubset(was.Parts, now.Parts) })
	})
}

// lookAhead scrolls on a little from rows that only partly fit, since the row
// that fits wholly may be just below: "Ann Lee" shows before "Lee" does.
func (g grounding) lookAhead(partial []perception.Element) (Move, bool) {
	plainlyMeant := len(partial) == 1 && len(g.triesOf(Swipe)) == 0 && g.abbreviates(partial[0])
	if g.optional || g.hint.Label != "" || plainlyMeant {
		return Move{}, false
	}
	for _, e := range partial {
		list, ok := listOf(g.screen, e)
		if !ok || sideways(list) || e.Role == perception.Field {
			continue
		}
		if ahead, back := g.progress(list); back.pages == 0 && !ahead.ended && ahead.pages < lookAheadPages {
			return g.scrollPage(list, true, searchStride()), true
		}
	}
	return Move{}, false
}

// abbreviates reports whether the target is plainly short for e's title: its author
// was looking at e, or it is the title up to a mark, as "Sound" is of "Sound & vibration".
func (g grounding) abbreviates(e perception.Element) bool {
	begins := fold.Index(fold.Text(e.Title()), fold.Text(g.Target)) == 0
	return begins && g.seenByAuthor() || sameWords(firstPhrase(e.Title()), g.Target)
}

var phraseEnd = lazy.Regexp(` [&(|·•–—-]|[,:] `)

func firstPhrase(title string) string { return phraseEnd().Split(title, 2)[0] }

func (g grounding) scrollPage(list perception.Element, forward bool, by stride) Move {
	way, opposite := g.progress(list)
	if !forward {
		way, opposite = opposite, way
	}
	if way.unmoved > 0 {
		by.percent -= by.percent / 8 // the last one may have gone by a whole number of repeated rows
	}
	key := keyOf(g.screen, list)
	swipe, free := g.swipeIn(list, sideways(list), forward, by)
	swipe.scroll = &scrollNote{
		list: key, forward: forward, fromEnd: opposite.ended, claimedMore: scrollableWay(list.Node) != "",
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
