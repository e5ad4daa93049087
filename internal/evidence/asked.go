package evidence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/goal"
)

// Unasked says why a run's steps may not be what its instruction asked for, or "" if code
// finds no reason. A small model can misread a task, do another, and prove that one. So the
// steps must use each value that was given, and each request must share a word with them.
func Unasked(run highlevel.State) string {
	values := goal.Values(run.Instruction)
	var used, apps, controls goal.Terms
	for _, s := range run.Steps {
		did := s.Subgoal.Step()
		if s.Failure != "" || Futile(s) || did.Verb == step.Expect {
			continue
		}
		used = slices.Concat(used, goal.TermsOf(did.Target), goal.TermsOf(did.Near), goal.TermsOf(did.Text))
		switch did.Verb {
		case step.Run: // code has matched its words already
			return ""
		case step.Open:
			apps = append(apps, goal.TermsOf(did.Text)...)
		case step.Turn:
			if !goal.Directs(run.Instruction, did.Target, did.State == step.On) {
				return "the instruction doesn't say in so many words to " + s.Subgoal.Text
			}
			controls = append(controls, goal.TermsOf(did.Target)...)
		default: // a row that is tapped by its name says nothing of what is then done to it
			controls = append(controls, goal.TermsOf(did.Target).Without(goal.TermsOf(strings.Join(values, " ")))...)
		}
	}
	for _, value := range values {
		if len(goal.TermsOf(value).Without(used)) > 0 {
			return fmt.Sprintf("no step used %q", value)
		}
	}
	controls = controls.Without(apps)
	for _, request := range goal.Requests(run.Instruction) {
		asked := goal.TermsOf(request)
		g, _ := goal.Parse(request, run.Phone.Apps)
		onlyOpens := g.Page && g.Name == "" && len(goal.TermsOf(g.App).Without(apps)) == 0
		if len(asked.Without(controls)) == len(asked) && !onlyOpens {
			return fmt.Sprintf("no step is named like anything in %q", request)
		}
	}
	return ""
}
