package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/fold"
	"github.com/tapir/tapir/internal/policy"
	"github.com/tapir/tapir/internal/present"
)

// liveView prints a run's events as they happen.
type liveView struct {
	*app
	subgoal   string // in progress; an action that only repeats it isn't shown
	stopClock func()
}

func (v *liveView) show(e agent.Event) {
	v.rest()
	if v.json {
		_ = v.printJSON(e) // a reader that has left doesn't stop the run
		if e.Result != nil {
			v.explain(*e.Result)
		}
		return
	}
	detail := func(t tone, text string) { fmt.Fprintln(v.out, "    "+paint(v.out, t, fold.Clean(text))) }
	switch e.Type {
	case "notice":
		fmt.Fprintln(v.errOut, paint(v.errOut, faint, fold.Clean(e.Message)))
	case "thinking":
		v.startClock("waiting for the " + e.Role)
	case "plan":
		if e.Thought != "" {
			fmt.Fprintln(v.out, paint(v.out, faint, fold.Clean(e.Thought)))
		}
	case "subgoal":
		v.subgoal = e.Subgoal
		fmt.Fprintf(v.out, "%2d. %s\n", e.Step, paint(v.out, strong, fold.Clean(e.Subgoal)))
	case "action":
		action := e.Action
		if len(e.At) == 2 {
			action = strings.TrimSuffix(action, fmt.Sprintf(" at (%d,%d)", e.At[0], e.At[1]))
		}
		if fold.Text(strings.ReplaceAll(action, `"`, "")) != fold.Text(strings.ReplaceAll(v.subgoal, `"`, "")) {
			detail(faint, e.Action)
		}
	case "gate":
		verdict := present.Verdict(*e.Gate)
		if len(e.Gate.Kinds) > 0 {
			verdict = policy.Join(e.Gate.Kinds) + ": " + verdict
		}
		detail(warning, fmt.Sprintf("%s (%s)", verdict, e.Gate.By))
	case "step":
		switch {
		case e.Skipped:
			detail(faint, "skipped: it is optional, and not there")
		case e.Failure != "":
			detail(bad, e.Failure)
		case e.Value != "":
			detail(good, "= "+fold.Clip(strings.ReplaceAll(e.Value, "\n", " | "), 200))
		}
	case "result":
		v.conclude(*e.Result)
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
		verb := "repaired at "
		if r.Outcome != agent.Done {
			verb = "stopped fitting at "
		}
		figures = append(figures, verb+fold.Clean(strings.Join(r.Repaired, "; ")))
	}
	verdict := paint(v.out, good, "✓ done")
	if r.Outcome != agent.Done {
		verdict = paint(v.out, bad, "✗ "+strings.ReplaceAll(string(r.Outcome), "_", " "))
	}
	fmt.Fprintln(v.out, verdict, paint(v.out, faint, "("+strings.Join(figures, ", ")+")"))
	if r.Answer != "" {
		fmt.Fprintln(v.out, cleanLines(r.Answer))
	}
	v.explain(r)
}

func (v *liveView) explain(r agent.Result) {
	if r.Reason != "" && r.Outcome != agent.Cancelled {
		fmt.Fprintln(v.errOut, "tapir:", cleanLines(r.Reason))
	}
}

// startClock shows the seconds of a wait on a terminal, until rest. A model that
// is still loading can take a minute.
func (v *liveView) startClock(what string) {
	if !colourful(v.errOut) {
		return
	}
	const wipe = "\r\x1b[K"
	stop, stopped := make(chan struct{}), make(chan struct{})
	v.stopClock = func() { close(stop); <-stopped }
	go func() {
		defer close(stopped)
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for seconds := 1; ; seconds++ {
			select {
			case <-tick.C:
				fmt.Fprint(v.errOut, wipe+paint(v.errOut, faint, fmt.Sprintf("%s… %d s", what, seconds)))
			case <-stop:
				fmt.Fprint(v.errOut, wipe)
				return
			}
		}
	}()
}

func (v *liveView) rest() {
	if v.stopClock != nil {
		v.stopClock()
		v.stopClock = nil
	}
}
