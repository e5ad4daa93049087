package lowlevel

import (
	"image"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

// gesture grounds a step that gives its own points.
func (g grounding) gesture() (Move, error) {
	if g.screen.Width < 2 || g.screen.Height < 2 {
		return Move{}, failf("the screen's size isn't known, so a point can't be placed on it")
	}
	place := func(p step.Point) image.Point {
		return onScreen(image.Pt(p.X*g.screen.Width/step.Grid, p.Y*g.screen.Height/step.Grid), g.screen)
	}
	verbs := map[step.Verb]Verb{step.Tap: Tap, step.DoubleTap: DoubleTap, step.LongPress: LongPress, step.Swipe: Swipe, step.Drag: Drag}
	action := Action{Verb: verbs[g.Verb], At: place(*g.At)}
	if g.To != nil {
		if action.To = place(*g.To); action.To == action.At {
			return Move{}, failf("the %s ends where it starts, and would be a touch", g.Verb)
		}
	}
	return Move{Action: &action, Last: true}, nil
}

// onScreen is the nearest pixel to p. It is never the zero point, which means none.
func onScreen(p image.Point, s perception.Screen) image.Point {
	return image.Pt(min(max(p.X, 1), s.Width-1), min(max(p.Y, 1), s.Height-1))
}

func (g grounding) touch(verb Verb) (Move, error) {
	if taps := g.triesOf(Tap); verb == Tap && len(taps) > 0 && taps[len(taps)-1].Action.atWords {
		if perception.Compare(taps[len(taps)-1].Screen, g.screen).None() {
			return Move{}, failf("%s is part of a sentence, and a tap where those words should be did nothing", g.name())
		}
		return Move{Last: true}, nil
	}
	return g.withTarget(grounding.named, func(e perception.Element) (Move, error) {
		if verb == Tap && g.inSentence(e) {
			return g.tapWords(e)
		}
		return g.aim(e, Action{Verb: verb}, true)
	})
}

// inSentence reports whether the target is a few words of a text that stands by
// itself. They may be a link, and the tree doesn't say where in the text they are drawn.
func (g grounding) inSentence(e perception.Element) bool {
	text, words := fold.Text(e.Node.Text), fold.Text(g.Target)
	plain := strings.HasSuffix(e.Node.Class, "TextView") && !e.Checkable && e.Role != perception.Field
	inRow := e.Node.Parent != nil && e.Node.Parent.Recycles()
	long := len(strings.Fields(text)) >= 5 || strings.ContainsFunc(text, fold.Unspaced) && utf8.RuneCountInString(text) >= 10
	isSentence := plain && !inRow && long
	isSmallPart := len(words)*2 < len(text) && fold.Index(text, words) >= 0
	return isSentence && isSmallPart && len(g.named(true)) == 0
}

// tapWords aims by counting letters, which can be done only where one line fills its view.
func (g grounding) tapWords(e perception.Element) (Move, error) {
	text, words := fold.Text(e.Node.Text), fold.Text(g.Target)
	start := fold.Index(text, words)
	// A Latin letter is about 0.37 of its line's height wide, and an ideograph twice that.
	width := func(s string) (letters int) {
		for _, r := range s {
			if letters++; fold.Unspaced(r) {
				letters++
			}
		}
		return letters
	}
	aspect := float64(e.Bounds.Dx()) / float64(width(text)*e.Bounds.Dy())
	tap := Action{Verb: Tap, atWords: true}
	switch fills := 0.28 < aspect && aspect < 0.45; {
	case fills:
		along := e.Bounds.Dx() * (2*width(text[:start]) + width(words)) / (2 * width(text))
		if rightToLeft(text) {
			along = e.Bounds.Dx() - along
		}
		tap.At = image.Pt(e.Bounds.Min.X+along, e.Point.Y)
	case start > 0: // a text's first words are more likely short for all of it
		return Move{}, unresolvedf("%s is part of %s, and there is no telling where those words are drawn; tap at their point, or name the whole text", g.name(), describe(e))
	}
	return g.aim(e, tap, false)
}

// swipeAway swipes across the target, or across its row if it is in a list.
func (g grounding) swipeAway(e perception.Element) (Move, error) {
	box, size := e.Bounds, image.Pt(g.screen.Width, g.screen.Height)
	across := g.Text == "left" || g.Text == "right"
	if row := rowOf(e.Node); row != nil && across {
		box = row.Bounds
	}
	// The very edge is the system's, and a switch or a slider in the row would keep the swipe.
	inner := image.Rectangle{Min: size.Div(12), Max: size.Sub(size.Div(12))}
	interceptors := keep(g.screen.Elements, func(o perception.Element) bool {
		return o.Role == perception.Switch || o.Role == perception.Slider && o.N != e.N
	})
	for _, share := range []int{15, 30, 45, 60} {
		if g.Text == "left" || g.Text == "up" {
			share = 100 - share
		}
		from := image.Pt(min(max(box.Min.X+box.Dx()*share/100, inner.Min.X), inner.Max.X), e.Point.Y)
		if !across {
			from = image.Pt(e.Point.X, box.Min.Y+box.Dy()*share/100)
		}
		reach := map[string]image.Point{"left": {-size.X, 0}, "right": {size.X, 0}, "up": {0, -size.Y / 2}, "down": {0, size.Y / 2}}[g.Text]
		to := onScreen(from.Add(reach), g.screen)
		path := image.Rectangle{Min: from, Max: to}.Canon()
		long := (path.Dx()+path.Dy())*10 > min(size.X, size.Y) // a shorter one would be a tap
		if long && from.In(box) && !slices.ContainsFunc(interceptors, func(o perception.Element) bool { return from.In(o.Bounds) }) {
			return g.aim(e, Action{Verb: Swipe, At: from, To: to, Duration: 300 * time.Millisecond}, true)
		}
	}
	return Move{}, failf("there is no room to swipe %s %s", describe(e), g.Text)
}
