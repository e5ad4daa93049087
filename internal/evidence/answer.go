package evidence

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/money"
	"github.com/tapir/tapir/perception"
)

// supportsAnswer reports whether the evidence backs an answer with something
// that the run read, or saw and has only moved away from.
func (c claim) supportsAnswer() bool {
	fromValues := answersFromValues(c.answer, c.State)
	if c.answer == "" || !fromValues && !fold.Contains(c.answer, c.want.Target) {
		return false
	}
	for _, s := range slices.Backward(c.Steps) {
		switch {
		case changesData(s), Futile(s) && !fromValues:
			return false
		case read(s) != "" && fold.Contains(s.Value, c.want.Target), !Futile(s) && c.holds(s.Before):
			return true
		}
	}
	return fromValues && answersFromValues(c.want.Target, c.State)
}

// answersFromValues reports whether an answer gives a value that code read or
// added up, with nothing altered since.
func answersFromValues(answer string, state highlevel.State) bool {
	for _, s := range slices.Backward(state.Steps) {
		if changesData(s) {
			return false
		}
		if read(s) != s.Value {
			continue
		}
		for _, value := range ValuesOf(s) {
			if value != "" && fold.Contains(answer, strings.TrimPrefix(value, "-")) {
				return true
			}
		}
	}
	return false
}

// A figure is a number as it was written.
type figure struct {
	text   string
	digits string // the same however it is grouped or padded: 2,480.50 and 2480,5
	form   string // its unit, or else how many digits it has
}

var (
	figurePattern = lazy.Regexp(`(\p{Sc} ?)?(\d+(?:[.,:']\d+)*)( ?[%\p{Sc}])?`)
	idleZeros     = lazy.Regexp(`[.,]00?$|([.,]\d)0$`)
)

func figuresIn(texts ...string) (all []figure) {
	for _, match := range figurePattern().FindAllStringSubmatch(money.Plain(strings.Join(texts, "\n")), -1) {
		unit, number := strings.TrimSpace(match[1]+match[3]), match[2]
		digits := strings.Map(keepDigit, idleZeros().ReplaceAllString(number, "$1"))
		// A time may be told on another clock, and a small number may be a count.
		if unit == "" && len(digits) > 2 && !strings.Contains(number, ":") {
			unit = strings.Repeat("0", len(digits))
		}
		all = append(all, figure{match[0], strings.TrimLeft(digits, "0"), unit})
	}
	return all
}

func keepDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return r
	}
	return -1
}

// misquote finds a figure of the answer that the run never saw, and that stands
// in place of one of the same form in the answer's own evidence.
func misquote(plan highlevel.Plan, run highlevel.State) (given, seen string) {
	answer := figuresIn(plan.Message)
	if len(answer) == 0 || !run.Screen.Readable() {
		return "", ""
	}
	among := func(all []figure) func(figure) bool {
		return func(f figure) bool {
			return slices.ContainsFunc(all, func(other figure) bool { return other.digits == f.digits })
		}
	}
	known, cited := figuresIn(everythingSeen(run)...), figuresIn(citedTexts(plan, run)...)
	for _, f := range answer {
		rivals := slices.DeleteFunc(slices.Clone(cited), func(other figure) bool { return other.form != f.form })
		if f.form != "" && len(rivals) > 0 && !among(known)(f) && !slices.ContainsFunc(rivals, among(answer)) {
			return f.text, rivals[0].text
		}
	}
	return "", ""
}

// citedTexts are what a claim rests on: what the run read, and each element that
// shows its evidence, with the next, since a caption comes before its value.
func citedTexts(plan highlevel.Plan, run highlevel.State) (texts []string) {
	for _, evidence := range plan.Evidence {
		target := evidence.Bind(run.Values).Step().Target
		texts = append(texts, target)
		for _, e := range run.Screen.Find(perception.Selector{Label: target}) {
			texts = append(texts, e.Label, e.Value)
			if len(figuresIn(e.Label, e.Value)) == 0 && e.N < len(run.Screen.Elements) {
				texts = append(texts, run.Screen.Elements[e.N].Label)
			}
		}
	}
	for _, s := range run.Steps {
		texts = append(texts, s.Value)
	}
	return texts
}

func everythingSeen(run highlevel.State) []string {
	texts := slices.Concat([]string{run.Instruction, run.Phone.Now.Format("2006")}, run.Earlier, slices.Collect(maps.Values(run.Values)))
	screens := []perception.Screen{run.Screen}
	for _, s := range run.Steps {
		texts, screens = append(texts, s.Value), append(screens, s.Before)
	}
	for _, screen := range screens {
		for _, e := range screen.Elements {
			texts = append(texts, e.Label, e.Value)
		}
	}
	return texts
}
