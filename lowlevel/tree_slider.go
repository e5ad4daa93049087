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

	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/money"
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
	if toMax, isEnd := map[string]bool{"min": false, "minimum": false, "max": true, "maximum": true}[fold.Text(g.Text)]; isEnd {
		return g.slideToEnd(e, toMax, mirror(left) != left)
	}
	if !hasDigit(g.Text) {
		return Move{}, unresolvedf("%s is a slider, which takes a number, min or max", describe(e))
	}
	want, err := g.wantedNumber(readouts(g.screen, e))
	if err != nil {
		return Move{}, err
	}
	now, ok := g.reading(g.screen, e.Bounds)
	switch {
	case !ok:
		return Move{}, unresolvedf("the slider %s doesn't show its value, so only min and max can be set without a model", g.name())
	case now == want:
		return Move{Last: true, Target: g.screen.Select(e)}, nil
	}
	if least, most, known := g.limits(e, now); known && (want < least || want > most) {
		return Move{}, failf("the slider %s goes from %g to %g, so it can't be set to %s", g.name(), least, most, quoted(g.Text))
	}
	// On newer Androids a tap on the thumb leaves it where it is, and so says nothing about the track.
	var probes []probe
	onThumb := false
	for i, t := range g.tried {
		value, ok := g.reading(g.after(i), e.Bounds)
		before, _ := g.reading(t.Screen, e.Bounds)
		switch {
		case !ok || t.isSearchScroll() || !t.Action.At.In(e.Bounds):
		case t.Action.Verb == Swipe:
			probes = append(probes, probe{mirror(t.Action.To.X), value})
		case value == before:
			onThumb = true
		default:
			probes = append(probes, probe{mirror(t.Action.At.X), value})
		}
	}
	low, high := probe{left - 1, 0}, probe{right + 1, max(100, 2*want)}
	if r := rangeOf(e); r != nil && !isPercent(g.Text) {
		low.value, high.value = r.Min, r.Max
	}
	x, ok := nextProbe(low, high, probes, want)
	if !ok {
		return Move{}, failf("the slider %s doesn't stop at %s; it is at %g", g.name(), quoted(g.Text), now)
	}
	at := func(x int) image.Point { return image.Pt(mirror(min(max(x, left), right)), rect.Middle(e.Bounds).Y) }
	if !onThumb {
		return g.aim(e, Action{Verb: Tap, At: at(x)}, false)
	}
	// A drag that begins clear of the thumb takes it along. From below, a volume is never louder on the way.
	margin := e.Bounds.Dx() / 6
	from := x - margin
	if from < left {
		from = x + margin
	}
	return g.aim(e, Action{Verb: Swipe, At: at(from), To: at(x), Duration: 300 * time.Millisecond}, false)
}

// limits are the least and the most that a slider can read, where that is known.
func (g grounding) limits(e perception.Element, now float64) (least, most float64, known bool) {
	r := rangeOf(e)
	switch inPercent := isPercent(g.Text) || r == nil && slices.ContainsFunc(readouts(g.screen, e), isPercent); {
	case r != nil && (!inPercent || r.Value == now && r.Min > 1):
		return r.Min, r.Max, true
	case inPercent && 0 <= now && now <= 100:
		return 0, 100, true
	}
	return 0, 0, false
}

// slideToEnd drags a slider's thumb out past the end of its track. A tap can
// only land inside the track, which on a fine scale is a step or two short.
func (g grounding) slideToEnd(e perception.Element, toMax, mirrored bool) (Move, error) {
	r, dragged := rangeOf(e), slices.ContainsFunc(g.triesOf(Swipe), func(t Try) bool { return !t.isSearchScroll() })
	atMax, atMin := r != nil && r.Value == r.Max, r != nil && r.Value == r.Min
	switch atEnd := toMax && atMax || !toMax && atMin; {
	case atEnd, dragged && r == nil:
		return Move{Last: true, Target: g.screen.Select(e)}, nil
	case dragged:
		return Move{}, failf("the slider %s went no further than %s", g.name(), e.Value)
	}
	// at is the point at a share of the track, from its minimum.
	at := func(share float64) image.Point {
		p := rect.Middle(e.Bounds)
		switch {
		case e.Bounds.Dy() > e.Bounds.Dx():
			p.Y = e.Bounds.Max.Y - int(share*float64(e.Bounds.Dy()))
		case mirrored:
			p.X = e.Bounds.Max.X - int(share*float64(e.Bounds.Dx()))
		default:
			p.X = e.Bounds.Min.X + int(share*float64(e.Bounds.Dx()))
		}
		return onScreen(p, g.screen)
	}
	from, to := 0.15, -0.3 // starting near that end, a volume is never louder on the way
	if toMax {
		from, to = 0.85, 1.3
	}
	return g.aim(e, Action{Verb: Swipe, At: at(from), To: at(to), Duration: 400 * time.Millisecond}, false)
}

var oneNumber = regexp.MustCompile(`^[-+]?\p{Sc}? ?\d+(?:[.,']\d+)* ?(\p{Sc}|%|°?\pL*)$`)

// wantedNumber reads the step's value as one number. A word after it must be a unit that
// the control shows, since "20 lower" is not 20, nor "2 hours" 2 on a wheel of minutes.
func (g grounding) wantedNumber(shown []string) (float64, error) {
	m := oneNumber.FindStringSubmatch(money.Plain(fold.Text(g.Text)))
	if m == nil {
		return 0, failf("%s is not one number, which is what %s takes", quoted(g.Text), g.name())
	}
	words := strings.FieldsFunc(fold.Text(strings.Join(shown, " ")), func(r rune) bool { return !unicode.IsLetter(r) })
	unit := strings.TrimPrefix(m[1], "°")
	isShown := slices.ContainsFunc(words, func(word string) bool { return sameUnit("1"+word, "1"+unit) })
	if strings.ContainsFunc(unit, unicode.IsLetter) && !isPercent(unit) && !isShown {
		return 0, failf("%s doesn't show the unit of %s; give just the number that it should show", g.name(), quoted(g.Text))
	}
	want, _ := numberIn(g.Text)
	return want, nil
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
	e, ok := firstOf(keep(withRole(s.Elements, perception.Slider), func(e perception.Element) bool { return rect.Middle(at).In(e.Bounds) }))
	if !ok {
		return 0, false
	}
	r, texts := rangeOf(e), readouts(s, e)
	// What the user sees comes first: a brightness of 50% is not half of its range.
	if i := slices.IndexFunc(texts, isPercent); i >= 0 && (isPercent(g.Text) || r == nil && texts[0] == "") {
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

// readouts are the texts that may show a slider's value, its own first.
func readouts(s perception.Screen, e perception.Element) []string {
	own := e.Node.Text
	if rangeOf(e) == nil {
		own = e.Value
	}
	texts := append([]string{own}, e.Parts...)
	for _, o := range s.Elements {
		sibling := o.Node.Parent == e.Node.Parent || e.Node.Within(o.Node)
		above := o.N < e.N && e.Bounds.Min.Y-o.Bounds.Max.Y < e.Bounds.Dy()
		near := above || sameLine(o.Bounds, e.Bounds) || sibling && o.N == e.N+1
		if near && (o.Role == perception.Text || o.Role == perception.Button) {
			texts = append(texts, o.Parts...)
		}
	}
	return texts
}

// rangeOf is a slider's range, which Material gives on its thumb.
func rangeOf(e perception.Element) *perception.Range {
	if n := e.Node; n.Range == nil && len(n.Children) == 1 {
		return n.Children[0].Range
	}
	return e.Node.Range
}
