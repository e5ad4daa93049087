package evidence

import (
	"strconv"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/tally"
)

// ValuesOf returns what a step read, by name. A list also gives its count and
// its sums. A value that the step didn't name is under "".
func ValuesOf(s highlevel.Step) map[string]string {
	did, _ := step.Parse(s.Subgoal.Text, nil)
	if s.Failure != "" || s.Value == "" && did.Verb != step.Read && did.Verb != step.Collect {
		return nil
	}
	values := map[string]string{did.As: s.Value}
	if did.Verb != step.Collect {
		return values
	}
	name := did.As
	if name == "" {
		name = "rows"
	}
	rows := strings.FieldsFunc(s.Value, func(r rune) bool { return r == '\n' })
	values[name+"_count"] = strconv.Itoa(len(rows))
	totals, ok := tally.Add(rows)
	switch nonzero := func(sum string) bool { return strings.Trim(sum, "0.") != "" }; {
	case !ok:
	case nonzero(totals.Plus) && nonzero(totals.Minus):
		values[name+"_sum"], values[name+"_plus"], values[name+"_minus"] = totals.Sum, totals.Plus, totals.Minus
	default: // a statement that lists only spending is asked how much, not how little
		values[name+"_sum"] = strings.TrimPrefix(totals.Sum, "-")
	}
	return values
}

// Fill puts values into a planner's message.
func Fill(message string, values map[string]string) string {
	pairs := make([]string, 0, 2*len(values))
	for name, value := range values {
		pairs = append(pairs, "{"+name+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
