package lowlevel

import (
	"image"

	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/perception"
)

// aim makes an action on e, once e can be touched.
func (g grounding) aim(e perception.Element, action Action, last bool) (Move, error) {
	if e.Disabled && e.Control() {
		return Move{}, failf("%s is disabled", describe(e))
	}
	if e.Point == (image.Point{}) {
		return Move{}, failf("%s is a passing message, which can't be touched", describe(e))
	}
	if g.covered(e) {
		return g.hideKeyboard()
	}
	if action.At == (image.Point{}) {
		action.At = e.Point
	}
	if list, bar, ok := g.barOver(e, action.At); ok {
		return g.uncover(e, list, bar)
	}
	return Move{Action: &action, Last: last, Target: g.screen.Select(e)}, nil
}

// barOver finds a control that stands still over e's list, and would take a touch that is meant for e.
func (g grounding) barOver(e perception.Element, at image.Point) (list, bar perception.Element, ok bool) {
	if list, ok = listOf(g.screen, e); !ok || sideways(list) {
		return list, bar, false
	}
	top := g.screen.At(at)
	bar, ok = firstOf(keep(g.screen.Elements, func(o perception.Element) bool {
		apart := !o.Node.Within(list.Node) && !list.Node.Within(o.Node)
		isBar := apart && o.Control() && o.Bounds.Dy() < list.Bounds.Dy()/3
		return isBar && top != nil && top.Within(o.Node)
	}))
	return list, bar, ok
}

// uncover scrolls e towards the middle of its list.
func (g grounding) uncover(e, list, bar perception.Element) (Move, error) {
	forward := e.Point.Y > rect.Middle(list.Bounds).Y
	way, back := g.progress(list)
	if !forward {
		way = back
	}
	if way.ended || way.pages > 2*maxPages {
		return Move{}, failf("%s lies under %s, and the list goes no further", describe(e), describe(bar))
	}
	return g.scrollPage(list, forward, carefulStride()), nil
}

func (g grounding) covered(e perception.Element) bool { return e.Point.In(keyboardArea(g.screen)) }

// keyboardArea is what the keyboard covers, or may cover if the phone didn't say.
func keyboardArea(s perception.Screen) image.Rectangle {
	switch {
	case !s.Keyboard:
		return image.Rectangle{}
	case !s.KeyboardArea.Empty():
		return s.KeyboardArea
	case s.Tree != nil && s.Tree.Bounds.Min.Y == 0 && s.Tree.Bounds.Max.Y*5 < s.Height*4:
		return image.Rect(0, s.Tree.Bounds.Max.Y, s.Width, s.Height) // the window has made room for it
	case s.Width > s.Height:
		return image.Rect(0, s.Height/3, s.Width, s.Height)
	}
	return image.Rect(0, s.Height/2, s.Width, s.Height)
}

// hideKeyboard presses Back only once: a second might leave the page.
func (g grounding) hideKeyboard() (Move, error) {
	switch {
	case len(g.triesOf(Key)) == 0:
		return Move{Action: &Action{Verb: Key, Text: "back"}}, nil
	case len(g.triesOf(Wait)) == 0:
		return pause(), nil
	}
	return Move{}, failf("the keyboard covers %s, and Back didn't close it", g.name())
}
