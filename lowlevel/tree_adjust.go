package lowlevel

import (
	"image"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/money"
	"github.com/tapir/tapir/internal/text/when"
	"github.com/tapir/tapir/perception"
)

var firstNumber = regexp.MustCompile(`(-?)(\d+(?:[.,']\d+)*)`)

// numberIn reads a text's first number, with a decimal point or comma. One
// point marks thousands only in a price: 1.250 is a speed, and 1.250 € is not.
func numberIn(text string) (float64, bool) {
	m := firstNumber.FindStringSubmatch(money.Plain(fold.Text(text)))
	if m == nil {
		return 0, false
	}
	n, err := strconv.ParseFloat(m[2], 64)
	if prices := money.Find(text); len(prices) > 0 && strings.Contains(prices[0].Text, m[2]) {
		n = prices[0].Value
	} else if err != nil {
		written, _ := money.Parse(m[2])
		n = written.Value
	}
	if m[1] != "" {
		n = -n
	}
	return n, true
}

func isPercent(text string) bool {
	return strings.Contains(text, "%") || strings.Contains(text, "percent")
}

// A probe is where a slider was tapped, and what it then read.
type probe struct {
	x     int
	value float64
}

// slide taps a slider's track and reads it back, closing in on the value. A
// stock dump gives neither the slider's range nor the padding of its track.
func (g grounding) slide(e perception.Element) (Move, error) {
	left, right := e.Bounds.Min.X+1, e.Bounds.Max.X-2
	mirror := func(x int) int {
		if rightToLeft(e.Label) || rightToLeft(g.Target) {
			return left + right - x
		}
		return x
	}
	tapAt := func(x int, last bool) (Move, error) {
		return g.aim(e, Action{Verb: Tap, At: image.Pt(mirror(min(max(x, left), right)), middle(e.Bounds).Y)}, last)
	}
	if x, isEnd := map[string]int{"min": left, "minimum": left, "max": right, "maximum": right}[fold.Text(g.Text)]; isEnd {
		return tapAt(x, true)
	}
	want, ok := numberIn(g.Text)
	if !ok {
		return Move{}, unsettledf("%s is a slider, which takes a number, min or max", describe(e))
	}
	now, ok := g.reading(g.screen, e.Bounds)
	switch {
	case !ok:
		return Move{}, unsettledf("the slider %s doesn't show its value, so only min and max can be set without a model", quoted(g.Target))
	case now == want:
		return Move{Last: true, Target: g.screen.Select(e)}, nil
	}
	var probes []probe
	for i, t := range g.tried {
		if value, ok := g.reading(g.after(i), e.Bounds); ok && t.Action.Verb == Tap && t.Action.At.In(e.Bounds) {
			probes = append(probes, probe{mirror(t.Action.At.X), value})
		}
	}
	low, high := probe{left - 1, 0}, probe{right + 1, max(100, 2*want)}
	if r := rangeOf(e); r != nil && !isPercent(g.Text) {
		low.value, high.value = r.Min, r.Max
	}
	x, ok := nextProbe(low, high, probes, want)
	if !ok {
		return Move{}, failf("the slider %s doesn't stop at %s; it is at %g", quoted(g.Target), quoted(g.Text), now)
	}
	return tapAt(x, false)
}

// nextProbe interpolates between the nearest readings on each side, and halves
// the gap every third time so that an uneven scale can't stall it.
func nextProbe(low, high probe, probes []probe, want float64) (x int, ok bool) {
	const most = 16
	measured := 0
	for _, p := range probes {
		if p.value < want && p.x > low.x {
			low, measured = p, measured|1
		} else if p.value > want && p.x < high.x {
			high, measured = p, measured|2
		}
	}
	if high.x-low.x < 2 || len(probes) >= most {
		return 0, false
	}
	share := (want - low.value) / (high.value - low.value)
	if n := len(probes); n >= 2 && measured != 3 && probes[0].value != probes[n-1].value {
		// The range was a guess, and two readings on one side give the true slope.
		a, b := probes[0], probes[n-1]
		share = (float64(b.x-low.x) + (want-b.value)*float64(b.x-a.x)/(b.value-a.value)) / float64(high.x-low.x)
	} else if n%3 == 2 || n == 1 && math.Abs(probes[0].value-want) > math.Abs(want)/4 || math.IsNaN(share) {
		share = 0.5
	}
	return min(max(low.x+int(min(max(share, 0), 1)*float64(high.x-low.x)), low.x+1), high.x-1), true
}

// reading is the value of the slider at a place: its own, or that written next to it.
func (g grounding) reading(s perception.Screen, at image.Rectangle) (float64, bool) {
	e, ok := firstOf(keep(withRole(s.Elements, perception.Slider), func(e perception.Element) bool { return middle(at).In(e.Bounds) }))
	if !ok {
		return 0, false
	}
	r, own := rangeOf(e), e.Node.Text
	if r == nil {
		own = e.Value
	}
	texts := append([]string{own}, e.Parts...)
	for _, o := range s.Elements {
		sibling := o.Node.Parent == e.Node.Parent || e.Node.Within(o.Node)
		above := o.N < e.N && e.Bounds.Min.Y-o.Bounds.Max.Y < e.Bounds.Dy()
		if (o.Role == perception.Text || o.Role == perception.Button) && (above || sameLine(o.Bounds, e.Bounds) || sibling && o.N == e.N+1) {
			texts = append(texts, o.Parts...)
		}
	}
	// What the user sees comes first: a brightness of 50% is not half of its range.
	if i := slices.IndexFunc(texts, isPercent); i >= 0 && (isPercent(g.Text) || r == nil && own == "") {
		return numberIn(texts[i])
	}
	if r != nil && isPercent(g.Text) {
		return math.Round(100 * (r.Value - r.Min) / (r.Max - r.Min)), true
	} else if r != nil {
		return r.Value, true
	}
	for _, text := range texts {
		if n, ok := numberIn(strings.Replace(fold.Text(text), fold.Text(g.Target), "", 1)); ok {
			return n, true
		}
	}
	return 0, false
}

// rangeOf is a slider's range, which Material gives on its thumb.
func rangeOf(e perception.Element) *perception.Range {
	if n := e.Node; n.Range == nil && len(n.Children) == 1 {
		return n.Children[0].Range
	}
	return e.Node.Range
}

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
	if steps > 0 && past.stuckForward || steps < 0 && past.stuckBack || past.revisits > 2 && ranked || past.revisits > 0 && !ranked && !past.stuckForward {
		return Move{}, failf("the wheel doesn't stop at %s; it is at %s", quoted(want), quoted(e.Value))
	}
	row, at := e.Bounds.Dy()/3, middle(e.Bounds)
	if max(steps, -steps) <= 3 || past.overshot {
		return g.aim(e, Action{Verb: Tap, At: at.Add(image.Pt(0, row*min(max(steps, -1), 1)))}, false)
	}
	// A drag may go on beyond the wheel. It stops short, since letting go adds a fling.
	end := min(max(at.Y-row*steps*2/3, g.screen.Height/10), g.screen.Height*9/10)
	return g.aim(e, Action{Verb: Swipe, At: at, To: image.Pt(at.X, end), Duration: 1200 * time.Millisecond}, false)
}

// wheelTurns is what turning a wheel has shown so far.
type wheelTurns struct {
	stuckForward, stuckBack bool
	overshot                bool // swiping it does nothing, or goes to and fro
	revisits                int
}

func (g grounding) turnsOf(wheel perception.Element) (past wheelTurns) {
	valueOn := func(s perception.Screen) string {
		e, _ := firstOf(keep(s.Elements, func(e perception.Element) bool { return isWheel(e) && middle(wheel.Bounds).In(e.Bounds) }))
		return e.Value
	}
	var seen []string
	var swiped []bool
	for i, t := range g.tried {
		if !t.Action.At.In(wheel.Bounds) || t.searches() {
			continue
		}
		before, after := valueOn(t.Screen), valueOn(g.after(i))
		switch seen = append(seen, before); {
		case t.Action.Verb == Swipe:
			past.overshot = past.overshot || before == after || slices.Contains(swiped, !t.forward())
			swiped, seen = append(swiped, t.forward()), nil
		case before == after && t.Action.At.Y > middle(wheel.Bounds).Y:
			past.stuckForward = true
		case before == after:
			past.stuckBack = true
		case slices.Contains(seen, after):
			past.revisits++
		}
	}
	return past
}
