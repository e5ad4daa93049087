package lowlevel

import (
	"image"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/when"
	"github.com/tapir/tapir/perception"
)

func isWheelNode(n *perception.Node) bool { return strings.HasSuffix(n.Class, "NumberPicker") }

func isWheel(e perception.Element) bool { return e.Node != nil && isWheelNode(e.Node) }

// rank orders a wheel's values, where they have an order.
func rank(value string) (float64, bool) {
	if month, ok := when.ParseMonth(value); ok {
		return float64(month), true
	}
	return numberIn(value)
}

// sameUnit reports whether two values can be compared by their numbers, as "5 min"
// and "5 minutes" can. A value without a unit has the other's.
func sameUnit(a, b string) bool {
	unit := func(value string) string {
		return strings.TrimSuffix(strings.Join(strings.FieldsFunc(fold.Text(value), func(r rune) bool { return !unicode.IsLetter(r) }), ""), "s")
	}
	return !hasDigit(a) || !hasDigit(b) || strings.HasPrefix(unit(a), unit(b)) || strings.HasPrefix(unit(b), unit(a))
}

// setWheel refuses what a wheel of numbers can't show, before it is turned.
func (g grounding) setWheel(e perception.Element) (Move, error) {
	if hasDigit(g.Text) && oneNumber.MatchString(fold.Text(e.Value)) {
		want, err := g.wantedNumber([]string{e.Value, e.Label, g.Target})
		if err != nil {
			return Move{}, err
		}
		hasFraction := func(n *perception.Node) bool { return strings.ContainsAny(n.Text, ".,") }
		fine := strings.ContainsAny(e.Value, ".,") || slices.ContainsFunc(e.Node.Children, hasFraction)
		if want != math.Trunc(want) && !fine {
			return Move{}, failf("the wheel %s has whole numbers, so it can't be set to %s", g.name(), quoted(g.Text))
		}
	}
	return g.spin(e, g.Text, 0)
}

// spin turns a wheel to a value. One that wraps round has a period, and is turned the shorter way.
func (g grounding) spin(e perception.Element, want string, period int) (Move, error) {
	from, ranked := rank(e.Value)
	to, alsoRanked := rank(want)
	ranked = ranked && alsoRanked && sameUnit(e.Value, want)
	if sameWords(e.Value, want) || ranked && from == to {
		return Move{Last: true, Target: g.screen.Select(e)}, nil
	}
	for _, neighbour := range g.screen.Elements {
		if neighbour.Node.Parent == e.Node && sameWords(neighbour.Label, want) {
			return g.aim(e, Action{Verb: Tap, At: neighbour.Point}, false)
		}
	}
	past := g.turnsOf(e)
	steps := int(math.Copysign(math.Ceil(min(math.Abs(to-from), math.MaxInt16)), to-from))
	if period > 0 {
		steps = ((steps+period/2)%period+period)%period - period/2
	}
	if !ranked || steps == 0 {
		steps = 1
		if past.stuckForward {
			steps = -1
		}
	}
	blocked := steps > 0 && past.stuckForward || steps < 0 && past.stuckBack
	wavers := ranked && past.revisits > 2
	wentRound := !ranked && past.revisits > 0 && !past.stuckForward
	if blocked || wavers || wentRound {
		return Move{}, failf("the wheel doesn't stop at %s; it is at %s", quoted(want), quoted(e.Value))
	}
	row, at := e.Bounds.Dy()/3, rect.Middle(e.Bounds)
	if max(steps, -steps) <= 3 || past.overshot {
		return g.aim(e, Action{Verb: Tap, At: at.Add(image.Pt(0, row*min(max(steps, -1), 1)))}, false)
	}
	// A drag may go on beyond the wheel. It stops short, since letting go adds a fling.
	at.Y += row * min(max(steps, -1), 1) // from the far row, for a wheel near the screen's edge
	end := min(max(at.Y-row*steps*2/3, g.screen.Height/10), g.screen.Height*9/10)
	// A wheel drops the fraction of each move, so a short drag must be no slower than a long one.
	took := time.Duration(max(end-at.Y, at.Y-end)) * 3 * time.Second / time.Duration(g.screen.Height)
	return g.aim(e, Action{Verb: Swipe, At: at, To: image.Pt(at.X, end), Duration: max(took, 300*time.Millisecond)}, false)
}

// wheelTurns is what turning a wheel has shown so far.
type wheelTurns struct {
	stuckForward, stuckBack bool
	overshot                bool // swiping it does nothing, or goes to and fro
	revisits                int
}

func (g grounding) turnsOf(wheel perception.Element) (past wheelTurns) {
	valueOn := func(s perception.Screen) string {
		e, _ := firstOf(keep(s.Elements, func(e perception.Element) bool { return isWheel(e) && rect.Middle(wheel.Bounds).In(e.Bounds) }))
		return e.Value
	}
	var seen []string
	var swiped []bool
	for i, t := range g.tried {
		if !t.Action.At.In(wheel.Bounds) || t.isSearchScroll() {
			continue
		}
		before, after := valueOn(t.Screen), valueOn(g.after(i))
		switch seen = append(seen, before); {
		case t.Action.Verb == Swipe:
			past.overshot = past.overshot || before == after || slices.Contains(swiped, !t.forward())
			swiped, seen = append(swiped, t.forward()), nil
		case before == after && t.Action.At.Y > rect.Middle(wheel.Bounds).Y:
			past.stuckForward = true
		case before == after:
			past.stuckBack = true
		case slices.Contains(seen, after):
			past.revisits++
		}
	}
	return past
}
