package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
)

// liveView prints a run's events as they happen.
type liveView struct {
	*app
	answer    string // if it has been shown
	subgoal   string // in progress; an action that only repeats it isn't shown
	failure   string // of the last step; held back, since the run's result may be about to say it
	stopClock func()
}

func (v *liveView) show(e agent.Event) {
	v.rest()
	if v.json {
		_ = v.printJSON(e) // Main stops a run whose reader has left
		if e.Result != nil {
			v.explain(*e.Result)
		}
		return
	}
	if e.Type == agent.EventPlan && e.Thought == "" {
		return
	}
	if r := e.Result; r != nil && (r.Outcome == agent.Cancelled || v.watched && strings.Contains(r.Reason, v.failure)) {
		v.failure = ""
	}
	v.showFailure()
	switch e.Type {
	case agent.EventNotice:
		fmt.Fprintln(v.errOut, paint(v.errOut, faint, fold.Clean(e.Message)))
	case agent.EventThinking:
		if v.watched {
			v.stopClock = startClock(v.errOut, "waiting for the "+e.Role)
		}
	case agent.EventPlan:
		fmt.Fprintln(v.out, paint(v.out, faint, fold.Clean(e.Thought)))
	case agent.EventSubgoal:
		v.subgoal = e.Subgoal
		fmt.Fprintf(v.out, "%2d. %s\n", e.Step, paint(v.out, strong, fold.Clean(e.Subgoal)))
	case agent.EventAction:
		v.showAction(e)
	case agent.EventGate:
		verdict := present.Ruling(*e.Gate)
		if len(e.Gate.Kinds) > 0 {
			verdict = policy.Join(e.Gate.Kinds) + ": " + verdict
		}
		v.detail(warning, verdict)
	case agent.EventStep:
		v.showEnd(e)
	case agent.EventAnswer:
		v.answer = e.Message
		fmt.Fprintln(v.out, cleanLines(e.Message))
	case agent.EventResult:
		v.conclude(*e.Result)
	}
}

func (v *liveView) detail(t tone, text string) {
	fmt.Fprintln(v.out, "    "+paint(v.out, t, fold.Clean(text)))
}

func (v *liveView) showAction(e agent.Event) {
	action := e.Action
	if len(e.At) == 2 {
		action = strings.TrimSuffix(action, fmt.Sprintf(" at (%d,%d)", e.At[0], e.At[1]))
	}
	if fold.Text(strings.ReplaceAll(action, `"`, "")) != fold.Text(strings.ReplaceAll(v.subgoal, `"`, "")) {
		v.detail(faint, e.Action)
	}
}

func (v *liveView) showEnd(step agent.Event) {
	if step.Failure != "" && slices.ContainsFunc(step.Made, lowlevel.Kind.Irreversible) {
		v.detail(warning, "this had gone to the phone by then: check there whether it went through")
	}
	switch {
	case step.Skipped:
		v.detail(faint, "skipped: it is optional, and not there")
	case step.Failure != "":
		v.failure = step.Failure
	case step.Value != "":
		v.detail(good, "= "+fold.Clip(strings.ReplaceAll(step.Value, "\n", " | "), 200))
		if step.ByModel {
			v.detail(faint, "as a model read it")
		}
	}
}

func (v *liveView) showFailure() {
	if v.failure != "" {
		v.detail(bad, v.failure)
		v.failure = ""
	}
}

func (v *liveView) conclude(r agent.Result) {
	figures := []string{present.Count(r.Steps, "step"), present.Count(r.ModelCalls, "model call")}
	if tokens := r.InputTokens + r.OutputTokens; tokens > 0 {
		figures = append(figures, present.Count(tokens, "token"))
	}
	if r.Cost > 0 {
		figures = append(figures, fmt.Sprintf("cost %.4f", r.Cost))
	}
	figures = append(figures, fmt.Sprintf("%.1f s", r.Seconds))
	if r.SOP != "" {
		figures = append(figures, "SOP "+fold.Clean(r.SOP))
	}
	if len(r.Repaired) > 0 {
		figures = append(figures, "repaired at "+fold.Clean(strings.Join(r.Repaired, "; ")))
	}
	verdict := paint(v.out, good, "✓ done")
	if r.Outcome != agent.Done {
		verdict = paint(v.out, bad, "✗ "+strings.ReplaceAll(string(r.Outcome), "_", " "))
	}
	fmt.Fprintln(v.out, verdict, paint(v.out, faint, "("+strings.Join(figures, ", ")+")"))
	if r.Answer != v.answer {
		fmt.Fprintln(v.out, cleanLines(r.Answer))
	}
	v.explain(r)
}

func (v *liveView) explain(r agent.Result) {
	if r.Reason != "" && r.Outcome != agent.Cancelled {
		v.notify(r.Reason)
	}
}

func (v *liveView) rest() {
	if v.stopClock != nil {
		v.stopClock()
		v.stopClock = nil
	}
}
