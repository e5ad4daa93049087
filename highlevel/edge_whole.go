package highlevel

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/goal"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
)

// The prompt explains nothing, since only a model that was tuned on it gets it.
//
//go:embed edge.txt
var wholePlanPrompt string

// llama.cpp matches a pattern against a string as JSON spells it, so a quotation mark is \" in these.
const (
	anyWords   = `([^"\\]|\\["\\])+`
	anyValue   = `\\"\{[a-z_0-9]+\}\\"`
	otherSteps = `^(tap|long-press|turn|set|drag|swipe|scroll|press|wait|read|collect|expect) ` + anyWords + `$`
)

// askForWholePlan shows the model no screen. The schema lets it open only what is installed, and type only what it was given.
func askForWholePlan(ctx context.Context, model models.Model, s State) (Plan, error) {
	texts := typable(s)
	for _, name := range s.Phone.Secrets {
		texts = append(texts, `"`+secret.Reference(name)+`"`)
	}
	typing := `^type (` + anyValue + `|` + oneOf(texts) + `) into ` + anyWords + `$`
	request := models.Request{
		System: wholePlanPrompt, Prompt: unseenPrompt(s),
		Schema: stepsSchema(maxPlanned, "^open "+oneOf(openable(s))+"$", typing, otherSteps),
	}
	return reply.Ask(ctx, model, request, func(text string) (Plan, error) { return readWholePlan(text, s) })
}

func unseenPrompt(s State) string {
	lines := []string{"Instruction: " + oneLine(s.Instruction)}
	add := func(title string, items []string) {
		if len(items) > 0 {
			lines = append(lines, title+": "+strings.Join(items, "; "))
		}
	}
	add("Secrets", fit(s.Phone.Secrets, lineBytes))
	add("Said so far", fitLast(s.Earlier, chooserSection))
	add("Tips", fit(s.Tips, chooserSection))
	return strings.Join(lines, "\n")
}

// openable lists the phone's apps and the instruction's links, as an open step names them.
func openable(s State) (names []string) {
	for _, app := range s.Phone.Apps {
		names = append(names, strings.TrimPrefix(step.Opening(app), "open "))
	}
	for word := range strings.FieldsSeq(s.Instruction) {
		if strings.Contains(word, "://") {
			names = append(names, word)
		}
	}
	return names
}

// oneOf is the pattern of any of some texts.
func oneOf(texts []string) string {
	patterns := make([]string, len(texts))
	for i, text := range texts {
		spelled := reply.Compact(text)
		patterns[i] = regexp.QuoteMeta(spelled[1 : len(spelled)-1])
	}
	return "(" + strings.Join(patterns, "|") + ")"
}

// stepsSchema is that of a reply with up to so many steps, each in one of the patterns.
func stepsSchema(most int, patterns ...string) json.RawMessage {
	forms := make([]map[string]string, len(patterns))
	for i, pattern := range patterns {
		forms[i] = map[string]string{"type": "string", "pattern": pattern}
	}
	const object = `{"type":"object","properties":{"subgoals":{"type":"array","items":{"anyOf":%s},"maxItems":%d},` +
		`"message":{"type":"string"}},"required":["subgoals"],"additionalProperties":false}`
	return fmt.Appendf(nil, object, reply.Compact(forms), most)
}

func readSteps(text string) (plan Plan, _ error) {
	var said struct{ Subgoals, Message texts }
	if err := reply.Object(text, "subgoals", &said); err != nil {
		return Plan{}, err
	}
	if len(said.Subgoals) > maxPlanned {
		return Plan{}, fmt.Errorf("it has more than %d steps", maxPlanned)
	}
	for _, text := range said.Subgoals {
		plan.Subgoals = append(plan.Subgoals, lowlevel.Subgoal{Text: strings.TrimSpace(text)})
	}
	plan.Message = said.Message.String()
	return plan, nil
}

// readWholePlan gives the status Done to a plan that ends on its own proof.
func readWholePlan(text string, s State) (Plan, error) {
	plan, err := readSteps(text)
	if err != nil || len(plan.Subgoals) == 0 {
		return Plan{}, err
	}
	if slices.ContainsFunc(plan.Subgoals, func(subgoal lowlevel.Subgoal) bool { return typesItsOwn(subgoal, s) }) {
		return Plan{}, errors.New("a text that it types is not the instruction's")
	}
	// Anything but a value that is read was written before the screens were seen, and so is a guess.
	names := step.Names(plan.Message)
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !reads(plan, name) }) {
		plan.Message = ""
	}
	last := plan.Subgoals[len(plan.Subgoals)-1].Step()
	if last.Verb == step.Expect || last.As != "" && strings.Contains(plan.Message, "{"+last.As) {
		plan.Status = Done
	}
	return plan, nil
}

// typesItsOwn does for a server that enforces no schema what the schema would.
func typesItsOwn(subgoal lowlevel.Subgoal, s State) bool {
	did := subgoal.Step()
	given := len(step.Names(subgoal.Text)) > 0 || len(did.Secrets) > 0 || strings.Contains(s.Instruction, did.Text)
	return did.Verb == step.Type && !given
}

func reads(plan Plan, name string) bool {
	return slices.ContainsFunc(plan.Subgoals, func(subgoal lowlevel.Subgoal) bool {
		return slices.Contains(subgoal.Step().Defines(), name)
	})
}

// overlookedApp finds an app that the instruction names and no step does. A tuned model
// takes what it doesn't understand to an app that it knows, and would change things there.
func overlookedApp(plan Plan, s State) (string, bool) {
	for _, name := range goal.Values(s.Instruction) {
		names := func(subgoal lowlevel.Subgoal) bool { return fold.Contains(subgoal.Text, name) }
		if slices.Contains(s.Phone.Apps, name) && !slices.ContainsFunc(plan.Subgoals, names) {
			return name, true
		}
	}
	return "", false
}

// knownPart cuts a plan off where it opens an app whose labels the model could only
// guess. Of a plan that can't show its success, the last app is left to the screen too.
func knownPart(plan Plan, knows []string) Plan {
	end := 0 // after the latest open
	for i, subgoal := range plan.Subgoals {
		did := subgoal.Step()
		if did.Verb != step.Open {
			if end == 0 && !did.Computes() {
				return Plan{} // it was written for no page in particular
			}
			continue
		}
		end = i + 1
		if !slices.ContainsFunc(knows, func(app string) bool { return fold.Text(app) == fold.Text(did.Text) }) {
			return Plan{Subgoals: plan.Subgoals[:end]}
		}
	}
	if plan.Status != Done {
		return Plan{Subgoals: plan.Subgoals[:end]}
	}
	return plan
}
