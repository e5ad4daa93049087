package trainset

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/step"
)

// atHome tells a home screen from an app that has "launcher" in its package, and a label to open it by.
func atHome(pkg, label string) bool {
	return platform.IsLauncher(pkg) && (label == "" || strings.EqualFold(label, pkg))
}

// openFirst makes a plan begin from anywhere, as the edge planner is shown no
// screen. It reports false if nothing is known to open the first app by.
func (t Trajectory) openFirst(o *Outline) bool {
	app := o.State.Screen.App
	label := t.Labels[app]
	if app == "" || atHome(app, label) {
		return true
	}
	if len(o.Subgoals) > 0 {
		if first, _ := step.Parse(o.Subgoals[0], nil); first.Verb == step.Open {
			return true
		}
	}
	if label == "" {
		return false
	}
	o.Subgoals = slices.Insert(o.Subgoals, 0, step.Opening(label))
	return true
}

// unfill turns the values that a run read back into their {name}s, since the journal
// has them filled in. It reports false if the plan would still rest on having seen the answer.
func (t Trajectory) unfill(o *Outline) bool {
	end := len(t.Turns) - 1
	asked, certain := o.State.Instruction, true
	var read, used []string
	for i, subgoal := range o.Subgoals {
		s, err := step.Parse(subgoal, nil)
		if s.Verb == step.Read || s.Verb == step.Collect {
			read = append(read, s.As)
		}
		values := maps.Clone(t.Turns[min(i, end)].State.Values)
		maps.DeleteFunc(values, func(_, value string) bool { return wordAt(asked, value) >= 0 }) // the user's words stay
		name := func(text string) string {
			text, sure := withNames(text, values, step.Escape)
			certain = certain && sure
			return text
		}
		if err != nil || s.Loose {
			o.Subgoals[i], _ = withNames(subgoal, values, func(text string) string { return text })
		} else if named := s.Format(name); named != s.String() {
			o.Subgoals[i] = named
		}
		if !s.Observes() {
			used = append(used, step.Names(o.Subgoals[i])...)
		}
	}
	last := t.Turns[end].Reply
	if len(read) == 0 { // the answer, if there is one, was only seen
		return last.Message == "" || last.Evidence != last.Message || wordAt(asked, last.Message) >= 0
	}
	message, sure := withNames(o.Message, t.Turns[end].State.Values, func(text string) string { return text })
	answers := message != o.Message
	o.Message = message
	return certain && sure && !slices.Contains(read, "") && (answers || len(used) > 0)
}

// withNames puts {name} for each value in a text, and escapes the rest. It reports
// false if a value in it was read under two names, so that either might be meant.
func withNames(text string, values map[string]string, escape func(string) string) (_ string, sure bool) {
	names := slices.Sorted(maps.Keys(values))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(values[b]), len(values[a])) }) // one may be part of another
	for i, name := range names {
		value := values[name]
		if at := wordAt(text, value); at >= 0 {
			before, sureBefore := withNames(text[:at], values, escape)
			after, sureAfter := withNames(text[at+len(value):], values, escape)
			twin := slices.ContainsFunc(names[i+1:], func(other string) bool { return values[other] == value })
			return before + "{" + name + "}" + after, sureBefore && sureAfter && !twin
		}
	}
	return escape(text), true
}

// wordAt is where a value first stands in a text, other than inside a word or a number, or -1.
func wordAt(text, value string) int {
	first, _ := utf8.DecodeRuneInString(value)
	last, _ := utf8.DecodeLastRuneInString(value)
	joined := func(a, b rune) bool {
		return unicode.In(a, unicode.Letter, unicode.Digit) && unicode.In(b, unicode.Letter, unicode.Digit)
	}
	for at := range text {
		if value == "" || !strings.HasPrefix(text[at:], value) {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+len(value):])
		if !joined(before, first) && !joined(last, after) {
			return at
		}
	}
	return -1
}
