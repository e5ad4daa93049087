package trainset

import (
	"image"
	"math"
	"slices"

	"github.com/tapir/tapir/internal/lab/aitw"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Marks is what AitW's own rule needs to judge an action.
type Marks struct {
	Action aitw.Action
	Marks  []aitw.Mark
}

// matches reports whether an action agrees with the recorded one. A touch does
// inside the recorded bounds, or within distance of the recorded point, in shares
// of the screen. A negative distance is the source's own: AitW's, or else none.
func (a Act) matches(made lowlevel.Action, distance float64) bool {
	want, size := a.Action, image.Pt(a.Screen.Width, a.Screen.Height)
	if a.Marks != nil {
		s := aitw.Step{Size: size, Action: a.Marks.Action, Marks: a.Marks.Marks}
		if distance >= 0 {
			s.TapDistance = new(float32(distance))
		}
		return s.MatchesStrictly(s.Express(made))
	}
	near := func(p, q image.Point) bool {
		return math.Hypot(float64(p.X-q.X)/float64(size.X), float64(p.Y-q.Y)/float64(size.Y)) <= max(distance, 0)
	}
	begins := a.Bounds.Empty() || made.At.In(a.Bounds) || near(made.At, want.At)
	switch {
	case made.Verb != want.Verb:
		return false
	case made.Verb == lowlevel.Key, made.Verb == lowlevel.Open:
		return fold.Text(made.Text) == fold.Text(want.Text)
	case made.Verb == lowlevel.Type && made.At == image.Point{}:
		return made.Text == want.Text && (a.Bounds.Empty() || a.focused())
	case made.Verb == lowlevel.Type:
		return made.Text == want.Text && begins
	case made.Verb == lowlevel.Swipe:
		return begins && finger(made) == finger(want)
	case made.Verb == lowlevel.Drag:
		return begins && (made.To.In(around(want.To, a.Screen)) || near(made.To, want.To))
	}
	return begins
}

func (a Act) focused() bool {
	return slices.ContainsFunc(a.Screen.Elements, func(e perception.Element) bool {
		return e.Role == perception.Field && e.Focused && e.Bounds.Overlaps(a.Bounds)
	})
}

func finger(a lowlevel.Action) string { return recording.Finger(a.To.Sub(a.At)) }

// aimedAt is the element whose own point p is.
func aimedAt(p image.Point, on perception.Screen) (found perception.Element, ok bool) {
	for _, e := range on.Elements {
		if e.Point == p && e.Role != perception.List && (e.Control() || !found.Control()) {
			found, ok = e, true
		}
	}
	return found, ok
}

// around is where a touch would do the same as at p: its element, or a fingertip.
func around(p image.Point, on perception.Screen) image.Rectangle {
	if e, ok := aimedAt(p, on); ok && e.Role != perception.Slider && e.Role != perception.Picker {
		return e.Bounds
	}
	return image.Rectangle{p, p}.Inset(-max(1, on.Width/40))
}

// observed is an action of which only the point is known.
func observed(action lowlevel.Action, on perception.Screen) Act {
	act := Act{Screen: on, Action: action}
	if action.At != (image.Point{}) && action.Verb != lowlevel.Swipe {
		act.Bounds = around(action.At, on)
	}
	return act
}
