package highlevel

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wording"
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
	h, targets := historyOf(s), targetsOn(s.Screen)
	request := models.Request{System: chooserPrompt, Prompt: shortPrompt(s, h, targets), Schema: reply.Narrow(schema, forms(s, h, targets)...)}
	return reply.Ask(ctx, model, request, readPlan)
}

// shortPrompt ends with what code can tell of where the task stands. A small model
// attends to what it has just read, and can't work these out from the screen.
func shortPrompt(s State, h history, targets []target) string {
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
	line("Steps so far", "; ", latest(h.path))
	line("No use here", "; ", latest(h.deadEnds))
	line("Values", "; ", values(s, chooserSection))
	if s.Objection != "" {
		line("Take note", "", []string{clip(oneLine(s.Objection), chooserSection)})
	}
	if len(h.path) > 0 {
		line("Left", "", []string{cmp.Or(clip(wordsLeft(s, h.used()), chooserSection), "nothing")})
	}
	whole, partly := matches(s, h, targets)
	line("Matches in part", ", ", shown(partly))
	line("Matches", ", ", shown(whole))
	line("To fill", ", ", shown(unfilled(h, targets)))
	line("To confirm", ", ", shown(slices.DeleteFunc(slices.Clone(targets), func(t target) bool {
		return t.Role != perception.Button || !wording.Confirmers.Is(t.Label)
	})))
	line("Last step", "", h.lastEffect())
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

// matches returns the controls whose words the instruction has, wholly or in part,
// the best first. Each has a word that no step has yet aimed at or typed.
func matches(s State, h history, targets []target) (whole, partly []target) {
	asked := wordsOf(s)
	left := asked.without(h.used())
	for _, t := range asked.rank(targets) {
		found, all := asked.overlap(t.Title())
		unused, _ := left.overlap(t.Title())
		switch {
		case unused == 0, !t.Control(), h.spent(t), len(whole)+len(partly) == chooserMatches:
		case 3*found >= 2*all:
			whole = append(whole, t)
		case 3*found >= all, found > fullWeight:
			partly = append(partly, t)
		}
	}
	return whole, partly
}

// unfilled returns the first few fields that no step has typed into.
func unfilled(h history, targets []target) (fields []target) {
	for _, t := range targets {
		if t.Role == perception.Field && !t.Disabled && !h.typed(t.Value) && len(fields) < chooserMatches {
			fields = append(fields, t)
		}
	}
	return fields
}
