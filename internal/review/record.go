package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
)

// describeRun writes a run for the reviewer, in about room bytes. Whatever an app or
// the planner wrote stands in quotes on one line, so it can't pose as a heading.
func describeRun(run highlevel.State, answer string, room int) string {
	var b strings.Builder
	if now := run.Phone.Now; !now.IsZero() {
		fmt.Fprintln(&b, "Now:", now.Format("Monday 2006-01-02 15:04"))
	}
	for _, said := range slices.Concat(run.Earlier, run.Tips) {
		fmt.Fprintln(&b, "Said before, by or to the owner:", fold.Quote(said, 500))
	}
	fmt.Fprintln(&b, "Instruction:", fold.Clean(run.Instruction))

	ending := "Last screen:\n" + run.Screen.Render(room/3)
	if answer == "" {
		ending += "The program gives no answer in words.\n"
	} else {
		ending += "The program's answer: " + fold.Quote(answer, 2000) + "\n"
	}
	for _, name := range slices.Sorted(maps.Keys(run.Values)) {
		if value := run.Values[name]; len(value) <= shortValue {
			ending = fmt.Sprintf("{%s} = %s\n", name, fold.Quote(value, 0)) + ending
		}
	}
	b.WriteString(listSteps(run.Steps, room-b.Len()-len(ending)))
	return b.String() + ending
}

// shortValue is the most bytes of a count, a sum or the like. A longer value
// stands with the step that read it.
const shortValue = 80

// listSteps tells every step, each with as much of what it changed as there is room for.
func listSteps(steps []highlevel.Step, room int) string {
	if len(steps) == 0 {
		return "Steps: none.\n"
	}
	var b strings.Builder
	for _, most := range []int{40, 16, 6, 2, 0} {
		b.Reset()
		b.WriteString("Steps:\n")
		for i, s := range steps {
			fmt.Fprintf(&b, "%d. %s\n", i+1, fold.Quote(s.Subgoal.String(), 400))
			for _, line := range describeStep(s, most) {
				fmt.Fprintf(&b, "   %s\n", line)
			}
		}
		if b.Len() <= room {
			break
		}
	}
	return b.String()
}

// describeStep is what code saw of a step, with the first most texts of each list.
func describeStep(s highlevel.Step, most int) (lines []string) {
	add := func(title string, texts []string, most int) {
		if len(texts) > 0 {
			lines = append(lines, title+": "+quoteSome(texts, most))
		}
	}
	switch {
	case s.Failure != "":
		lines = append(lines, "FAILED: "+fold.Quote(s.Failure, 200))
	case s.Subgoal.Step().Condition != nil:
		lines = append(lines, fmt.Sprint("code found it ", s.Held))
	case s.Subgoal.Step().Verb == step.Run:
		lines = append(lines, "it ran once, and succeeded: the steps just above were its own")
	case len(s.Actions) == 0:
		lines = append(lines, "it succeeded with no touch")
	case s.Target.Label != "":
		lines = append(lines, "it acted on "+fold.Quote(s.Target.Label, 80))
	}
	if s.Value != "" {
		add(source(s), strings.Split(s.Value, "\n"), 1+5*most)
	}
	if len(s.Actions) == 0 {
		return lines
	}
	change := s.Change
	if change.App != "" {
		lines = append(lines, "now in "+fold.Quote(change.App, 80))
	}
	add("changed", change.Altered, 1+most)
	add("new", change.Added, most)
	add("gone", change.Removed, most/3)
	if len(change.Altered)+len(change.Added)+len(change.Removed) == 0 {
		how := change.String()
		if s.Repainted() {
			how = "only the picture did"
		}
		lines = append(lines, "no text changed: "+how)
	}
	return lines
}

// source says where a step's value came from.
func source(s highlevel.Step) string {
	switch {
	case s.Unseen && s.ByModel:
		return "a model read it from the image as"
	case s.Unseen:
		return "the planner's own value, which was not read"
	case s.Subgoal.Step().Verb == step.Let:
		return "code worked out"
	}
	return "it read"
}

func quoteSome(texts []string, most int) string {
	var shown []string
	for _, text := range texts[:min(most, len(texts))] {
		shown = append(shown, fold.Quote(text, 200))
	}
	if rest := len(texts) - most; rest > 0 {
		shown = append(shown, fmt.Sprintf("(%d not shown)", rest))
	}
	return strings.Join(shown, ", ")
}
