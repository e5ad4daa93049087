package lowlevel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/dialect"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

const (
	choicePrompt = "Choose the element of an Android screen that the goal means. Each is listed with its number after it. If none fits, the action is none."

	// choiceElements bounds the list, and choiceLabel each label in it, in characters.
	choiceElements, choiceLabel = 120, 60
)

// choiceVerbs are the steps that one action on one element carries out, with that action.
var choiceVerbs = map[step.Verb]Verb{step.Tap: Tap, step.Turn: Tap, step.DoubleTap: DoubleTap, step.LongPress: LongPress, step.Type: Type}

// chooses reports whether a model need only pick an element. Any other goal,
// and a model with a prompt of its own, gets the whole language of actions.
func (m *ModelActor) chooses(q modelQuestion, a Attempt) bool {
	standard := q.profile.Name == dialect.Standard && m.options.Prompt == "" && !m.options.Whole
	return m.options.Traits.Constrained && standard && q.listed && len(candidates(a)) > 0
}

// candidates are the elements that the subgoal's action could be made on.
func candidates(a Attempt) []perception.Element {
	verb, ok := choiceVerbs[a.Subgoal.Step().Verb]
	found := keep(a.Screen.Elements, func(e perception.Element) bool {
		switch {
		case len(a.Twins) > 0 && !slices.Contains(a.Twins, e.N):
			return false
		case verb == Type:
			return e.Role == perception.Field
		}
		return ok && e.Role != perception.List
	})
	return found[:min(len(found), choiceElements)]
}

// narrowed asks for one of the candidates, with a schema that allows no other.
func (q modelQuestion) narrowed(a Attempt) modelQuestion {
	goal, offered := a.Subgoal.Step(), candidates(a)
	act := reply.Form{"action": {choiceVerbs[goal.Verb]}}
	if goal.Verb == step.Type {
		act["text"] = []any{goal.Text}
	}
	for _, e := range offered {
		act["element"] = append(act["element"], e.N)
	}
	q.request.Schema = reply.Narrow(dialect.Schema, act, reply.Form{"action": {"none"}})
	q.request.System = choicePrompt
	q.request.Prompt = "Screen: " + numberedAfter(offered) + q.choice(a) + q.history(a.Tried) + "\nGoal: " + a.Subgoal.String()
	named := a.Screen.Find(perception.Selector{Label: goal.Target})
	if named = keep(named, func(e perception.Element) bool { return slices.Contains(act["element"], any(e.N)) }); len(named) > 0 {
		q.request.Prompt += "\nMatches: " + numberedAfter(named)
	}
	return q
}

// numberedAfter puts each number after its label. A small model can copy what
// follows the words that it has matched, but not what went before them.
func numberedAfter(elements []perception.Element) string {
	items := make([]string, len(elements))
	for i, e := range elements {
		items[i] = fmt.Sprint(fold.Quote(cmp.Or(e.Label, e.ID), choiceLabel), " ", e.N)
		if e.Role != perception.Button {
			items[i] = string(e.Role) + " " + items[i]
		}
	}
	return strings.Join(items, ", ")
}
