package highlevel

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

//go:embed chooser.txt
var chooserPrompt string

// A small model reads slowly, and loses its way in a long prompt.
const (
	chooserSteps   = 6    // the latest that it is told of
	chooserSection = 400  // bytes
	chooserScreen  = 2500 // bytes
	chooserMatches = 3
)

// choose asks for one of the steps that are possible on the screen. The schema
// lists them, so a server that enforces it lets the model say nothing else.
func choose(ctx context.Context, model models.Model, s State) (Plan, error) {
	targets := targetsOn(s.Screen)
	request := models.Request{System: chooserPrompt, Prompt: shortPrompt(s, targets), Schema: reply.Narrow(schema, forms(s, targets)...)}
	return reply.Ask(ctx, model, request, readPlan)
}

// shortPrompt ends with the task and the labels that match it, since a small
// model copies best from what it has just read.
func shortPrompt(s State, targets []target) string {
	var b strings.Builder
	line := func(title, separator string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&b, "%s: %s\n", title, strings.Join(items, separator))
		}
	}
	if len(s.Steps) == 0 && len(s.Phone.Apps) > 1 {
		line("Apps", ", ", fit(namedFirst(s.Phone.Apps, s.Instruction), chooserSection))
	}
	line("Screen", ", ", fit(shown(targets), chooserScreen))
	line("Tips", "; ", fit(s.Tips, chooserSection))
	line("A procedure that may help", "; ", fit(s.Guide, chooserSection))
	line("Said so far", "; ", fitLast(s.Earlier, chooserSection))
	line("Task", "", []string{s.Instruction})
	line("Steps so far", "; ", latest(s.Steps))
	line("Values", "; ", values(s, chooserSection))
	if s.Objection != "" {
		line("Take note", "", []string{clip(oneLine(s.Objection), chooserSection)})
	}
	whole, partly := matches(s, targets)
	line("Matches in part", ", ", shown(partly))
	line("Matches", ", ", shown(whole))
	return b.String()
}

// shown words each target as a step names it, with what it is and how it stands.
func shown(targets []target) (all []string) {
	for _, t := range targets {
		var words []string
		add := func(holds bool, word string) {
			if holds {
				words = append(words, word)
			}
		}
		rest := strings.TrimLeft(strings.TrimPrefix(t.Label, t.label), ", ")
		add(t.Role != perception.Button && !t.Checkable, string(t.Role))
		add(true, t.name)
		add(rest != "", fold.Quote(rest, longestName))
		add(t.Value != "" && fold.Clean(t.Value) != t.Label, "= "+fold.Quote(t.Value, longestName))
		add(t.Checkable, string(t.state()))
		add(t.Selected, "selected")
		add(t.Disabled, "disabled")
		all = append(all, strings.Join(words, " "))
	}
	return all
}

func latest(steps []Step) (told []string) {
	for _, s := range steps[max(0, len(steps)-chooserSteps):] {
		text := clip(oneLine(s.Subgoal.Text), lineBytes)
		if futile(s) {
			text += " (no use)"
		}
		told = append(told, text)
	}
	return told
}

// matches returns the targets whose words the instruction has, wholly or in part,
// the best first. Those that a step has already aimed at, or filled, are left out.
func matches(s State, targets []target) (whole, partly []target) {
	asked := wordsOf(s.Instruction)
	for _, t := range asked.rank(targets) {
		used := slices.ContainsFunc(s.Steps, func(made Step) bool {
			did := made.Subgoal.Step()
			return t.label != "" && (did.Target == t.label || t.Role == perception.Field && did.Text == t.label)
		})
		found, all := asked.overlap(t.Title())
		switch {
		case used || !t.Control() || found == 0 || len(whole)+len(partly) == chooserMatches:
		case 3*found >= 2*all:
			whole = append(whole, t)
		default:
			partly = append(partly, t)
		}
	}
	return whole, partly
}
