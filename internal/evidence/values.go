package evidence

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/tally"
)

// ValuesOf returns what a step read, by name. A list also gives its count and
// its sums. A value that the step didn't name is under "".
func ValuesOf(s highlevel.Step) map[string]string {
	did := s.Subgoal.Step()
	givesValue := s.Value != "" || did.As != "" || did.Verb == step.Read || did.Verb == step.Collect
	if s.Failure != "" || did.Steers() || !givesValue {
		return nil
	}
	values := map[string]string{did.As: s.Value}
	if did.Verb != step.Collect {
		return values
	}
	name := listName(did)
	rows := strings.FieldsFunc(s.Value, func(r rune) bool { return r == '\n' })
	values[name+"_count"] = strconv.Itoa(len(rows))
	totals, ok := tally.Add(rows)
	switch nonzero := func(sum string) bool { return strings.Trim(sum, "0.") != "" }; {
	case len(rows) == 0:
		values[name+"_sum"] = "0"
	case !ok:
	case nonzero(totals.Plus) && nonzero(totals.Minus):
		values[name+"_sum"], values[name+"_plus"], values[name+"_minus"] = totals.Sum, totals.Plus, totals.Minus
	default: // a statement that lists only spending is asked how much, not how little
		values[name+"_sum"] = strings.TrimPrefix(totals.Sum, "-")
	}
	return values
}

func listName(collect step.Step) string { return cmp.Or(collect.As, "rows") }

// Keep adds what a step read to a run's values. It returns the one that has no name, if there is one.
func Keep(values map[string]string, s highlevel.Step) (answer string, ok bool) {
	given := ValuesOf(s)
	if did := s.Subgoal.Step(); did.Verb == step.Collect && given != nil {
		for _, sum := range []string{"_sum", "_plus", "_minus"} { // of an earlier list by that name
			delete(values, listName(did)+sum)
		}
	}
	answer, ok = given[""]
	delete(given, "")
	maps.Copy(values, given)
	return answer, ok
}

// unfilled returns a {name} that is left in a message, unless it is the user's or an app's own text.
func unfilled(message string, s highlevel.State) string {
	for _, name := range step.Names(message) {
		name = "{" + name + "}"
		texts := slices.AppendSeq([]string{s.Instruction, s.Screen.Render(0)}, maps.Values(s.Values))
		if !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, name) }) {
			return name
		}
	}
	return ""
}

// Fill puts values into a planner's message.
func Fill(message string, values map[string]string) string {
	pairs := make([]string, 0, 2*len(values))
	for name, value := range values {
		pairs = append(pairs, "{"+name+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
