package highlevel

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/goal"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
)

const sopPrompt = "Write the step that runs the procedure for the instruction, with its values filled in, as JSON."

// An offer is an SOP that the planner may run.
type offer struct {
	line  string
	run   step.Step
	does  string     // its instruction
	words goal.Terms // of that, without the parameters
}

// fittingOffers returns the SOPs all of whose words the instruction has.
func fittingOffers(s State) (fitting []offer) {
	for _, line := range s.SOPs {
		call, does, _ := strings.Cut(line, " does: ")
		own := does
		for _, name := range step.Names(does) {
			own = strings.ReplaceAll(own, "{"+name+"}", " ")
		}
		o := offer{line, lowlevel.Subgoal{Text: call}.Step(), does, goal.TermsOf(own)}
		if len(o.words) > 0 && len(o.words.Without(goal.TermsOf(s.Instruction))) == 0 {
			fitting = append(fitting, o)
		}
	}
	return fitting
}

// askForSOP gives a plan of one run step, or of none. A small model would run any SOP
// that it was shown, so it only marks the values, and code says whether the SOP fits.
func askForSOP(ctx context.Context, model models.Model, s State) (Plan, error) {
	offers := fittingOffers(s)
	if len(offers) == 0 {
		return Plan{}, nil
	}
	var lines, patterns []string
	for _, o := range offers {
		pattern := "^run " + oneOf([]string{step.Quote(o.run.Text)})
		for _, name := range slices.Sorted(maps.Keys(o.run.Args)) {
			pattern += " " + name + "=" + oneOf(typable(s))
		}
		lines, patterns = append(lines, o.line), append(patterns, pattern+"$")
	}
	prompt := "Procedures:\n" + strings.Join(fit(lines, sectionBytes), "\n") + "\n" + unseenPrompt(s)
	plan, err := reply.Ask(ctx, model, models.Request{System: sopPrompt, Prompt: prompt, Schema: stepsSchema(1, patterns...)}, readSteps)
	if err != nil || len(plan.Subgoals) != 1 {
		return Plan{}, err
	}
	if !slices.ContainsFunc(offers, func(o offer) bool { return o.covers(plan.Subgoals[0].Step(), s.Instruction) }) {
		return Plan{}, nil
	}
	return Plan{Status: Done, Subgoals: plan.Subgoals}, nil
}

// covers reports whether each word of the instruction is the SOP's own or in one of the step's values,
// and not both. The words may come in any order that keeps what is moved from where to where.
func (o offer) covers(run step.Step, instruction string) bool {
	said := slices.Clone(o.words)
	for _, value := range run.Args {
		said = append(said, goal.TermsOf(value)...)
	}
	asked := goal.TermsOf(instruction)
	slices.Sort(said)
	slices.Sort(asked)
	sameRequest := slices.Equal(said, asked) && !goal.Reverses(step.Fill(o.does, run.Args), instruction)
	return run.Verb == step.Run && run.Text == o.run.Text && sameRequest
}
