// Package rewrite passes every text that a planner or an actor would see through one function.
package rewrite

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Func applies one function to every text in a value, and copies as it goes.
type Func func(string) string

// State rewrites a planner's state, and gives it another screen.
func (f Func) State(s highlevel.State, screen perception.Screen) highlevel.State {
	s.Screen, s.Steps, s.Values = screen, Each(s.Steps, f.Step), f.Values(s.Values)
	s.Instruction, s.Notes, s.Objection = f(s.Instruction), f(s.Notes), f(s.Objection)
	s.Earlier, s.Tips, s.Guide, s.Phone.Apps = Each(s.Earlier, f), Each(s.Tips, f), Each(s.Guide, f), Each(s.Phone.Apps, f)
	s.SOPs = Each(s.SOPs, f)
	return s
}

// Step rewrites a step of the ledger.
func (f Func) Step(s highlevel.Step) highlevel.Step {
	s.Before, s.After = f.Screen(s.Before), f.Screen(s.After)
	s.Subgoal, s.Actions, s.Target = f.Subgoal(s.Subgoal), Each(s.Actions, f.Action), f.Selector(s.Target)
	s.Dropped = Each(s.Dropped, f)
	s.Value, s.Failure, s.Change = f(s.Value), f(s.Failure), f.Change(s.Change)
	return s
}

// Change rewrites what a step changed.
func (f Func) Change(c perception.Change) perception.Change {
	c.Added, c.Removed, c.Altered = Each(c.Added, f), Each(c.Removed, f), Each(c.Altered, f)
	return c
}

// Screen rewrites a screen, and drops its image.
func (f Func) Screen(s perception.Screen) perception.Screen {
	s.Image = nil
	return s.Rewrite(f)
}

// Subgoal rewrites a subgoal.
func (f Func) Subgoal(s lowlevel.Subgoal) lowlevel.Subgoal {
	s.Text, s.Values, s.Hint = f(s.Text), f.Values(s.Values), f.Selector(s.Hint)
	return s.Bind(nil) // its old reading has the old texts
}

// Values rewrites values, though not their names.
func (f Func) Values(values map[string]string) map[string]string {
	values = maps.Clone(values)
	for _, name := range slices.Sorted(maps.Keys(values)) { // placeholders are numbered as they are met
		values[name] = f(values[name])
	}
	return values
}

// Selector rewrites a selector.
func (f Func) Selector(s perception.Selector) perception.Selector {
	s.Label, s.ID, s.Near = f(s.Label), f(s.ID), Each(s.Near, f)
	return s
}

// Action rewrites the text between an action's secrets, and moves their offsets to match.
func (f Func) Action(a lowlevel.Action) lowlevel.Action {
	var text strings.Builder
	var secrets [][2]int
	last := 0
	for _, at := range a.Secrets {
		if at[0] < last || at[1] < at[0] || at[1] > len(a.Text) {
			continue
		}
		text.WriteString(f(a.Text[last:at[0]]))
		secrets = append(secrets, [2]int{text.Len(), text.Len() + at[1] - at[0]})
		text.WriteString(a.Text[at[0]:at[1]])
		last = at[1]
	}
	a.Text, a.Secrets, a.Purpose = text.String()+f(a.Text[last:]), secrets, f(a.Purpose)
	if a.Intent != nil {
		intent := *a.Intent
		intent.Data, intent.Extras = f(intent.Data), maps.Clone(intent.Extras)
		for key, extra := range intent.Extras {
			if s, ok := extra.(string); ok {
				intent.Extras[key] = f(s)
			}
		}
		a.Intent = &intent
	}
	return a
}

// Error rewrites an error, and keeps its class.
func (f Func) Error(err error) error {
	text := f(err.Error())
	if text == err.Error() {
		return err
	}
	if _, ok := errors.AsType[lowlevel.Failure](err); ok {
		return lowlevel.Failure(text)
	}
	return problem.New(problem.ClassOf(err), "%s", text)
}

var jsonString = lazy.Regexp(`("(?:[^"\\]|\\.)*"\s*:\s*)?("(?:[^"\\]|\\.)*")(\s*:)?`)

// identifiers are the keys whose values Tapir made up or looks things up by. Some look random.
var identifiers = []string{"event", "run", "time", "device", "planner", "actor", "model", "role", "app", "outcome", "status"}

// JSON rewrites the strings in a document, decoded, so that no escape hides a text. Keys and identifiers stay.
func (f Func) JSON(data []byte) []byte {
	var out []byte
	done := 0
	for _, m := range jsonString().FindAllSubmatchIndex(data, -1) {
		var text string
		isKey := m[6] >= 0
		isIdentifier := m[2] >= 0 && slices.Contains(identifiers, strings.Trim(string(data[m[2]:m[3]]), `": `))
		if isKey || isIdentifier || json.Unmarshal(data[m[4]:m[5]], &text) != nil {
			continue
		}
		if after := f(text); after != text {
			quoted, _ := json.Marshal(after) // a string can't fail
			out, done = append(append(out, data[done:m[4]]...), quoted...), m[5]
		}
	}
	return append(out, data[done:]...)
}

// Each returns a copy of items, each passed through f.
func Each[T any](items []T, f func(T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = f(items[i])
	}
	return items
}
