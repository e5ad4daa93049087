// Package evidence is code's check of a claim of success. It refuses what the
// run disproves. Whether the whole instruction was met is for a reviewer to say.
package evidence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Doubt is what code has against a claim. The zero value is nothing.
type Doubt struct {
	Why string

	// Disproved says that the run shows otherwise, whatever a reviewer thinks.
	// Any other claim only lacks proof.
	Disproved bool
}

func disproved(format string, args ...any) Doubt { return Doubt{fmt.Sprintf(format, args...), true} }

func unproved(format string, args ...any) Doubt { return Doubt{Why: fmt.Sprintf(format, args...)} }

// Check holds a claim against the run so far, and returns the gravest doubt.
func Check(plan highlevel.Plan, run highlevel.State) (doubt Doubt) {
	if name := unfilled(plan.Message, run); name != "" {
		return disproved("the message has %s, and there is no such value", name)
	}
	if len(plan.Evidence) == 0 && !answersFromValues(plan.Message, run) {
		doubt = unproved("done came with no evidence")
	}
	for _, evidence := range plan.Evidence {
		evidence = evidence.Bind(run.Values)
		switch next := (claim{evidence, evidence.Step(), plan.Message, run}).doubt(); {
		case next.Disproved:
			return next
		case doubt.Why == "":
			doubt = next
		}
	}
	if given, seen := misquote(plan, run); given != "" {
		return disproved("the answer says %s, where the screen showed %s; copy a figure exactly, and have code work out any other", given, seen)
	}
	return doubt
}

// NeedsImage reports whether a claim's effect may be only in the pixels.
func NeedsImage(plan highlevel.Plan, run highlevel.State) bool {
	wordless := func(s highlevel.Step) bool {
		change := s.Change
		return touched(s) && len(change.Added)+len(change.Removed)+len(change.Altered) == 0
	}
	return !run.Screen.Readable() || len(plan.Evidence) == 0 || slices.ContainsFunc(run.Steps, wordless)
}

// claim is one piece of evidence, beside the run that it speaks of.
type claim struct {
	evidence lowlevel.Subgoal
	want     step.Step
	answer   string
	highlevel.State
}

func (c claim) holds(on perception.Screen) bool {
	return on.Readable() && lowlevel.Check(c.evidence, on) == nil
}

func (c claim) doubt() Doubt {
	if c.want.Verb != step.Expect || strings.TrimSpace(c.want.Target) == "" {
		return disproved("%q is not evidence that can be checked", c.evidence.Text)
	}
	switch c.want.State {
	case step.Gone:
		return c.absence()
	case step.On, step.Off:
		return c.switchState()
	}
	return c.text()
}

// text checks that some words are shown, or were.
func (c claim) text() Doubt {
	switch err := lowlevel.Check(c.evidence, c.Screen); {
	case c.supportsAnswer():
		return Doubt{}
	case err != nil && (c.wasSeen() || !c.Screen.Readable()):
		return unproved("the evidence is not on the screen: %v", err)
	case err != nil:
		return disproved("the evidence is not on the screen: %v", err)
	case len(c.Steps) == 0 && c.answer == "":
		return unproved("no step was made, so %q shows nothing", c.want.Target)
	case c.predatesFailedStep():
		return unproved("%q was already so before a step that failed or changed nothing", c.want.Target)
	}
	return Doubt{}
}

func (c claim) wasSeen() bool {
	return slices.ContainsFunc(c.Steps, func(s highlevel.Step) bool {
		return c.holds(s.Before) || read(s) != "" && fold.Contains(s.Value, c.want.Target)
	})
}

// predatesFailedStep reports whether the step that was to do the work came to
// nothing. If an earlier step brought the evidence about, a later failure doesn't count against it.
func (c claim) predatesFailedStep() bool {
	since := len(c.Steps) // the first step that began with the evidence in view, as it has been ever since
	for since > 0 && c.holds(c.Steps[since-1].Before) {
		since--
	}
	worked := func(s highlevel.Step) bool { return s.Failure == "" && changesData(s) }
	if since > 0 && Futile(c.Steps[since-1]) {
		return true
	}
	return slices.ContainsFunc(c.Steps[since:], Futile) && !slices.ContainsFunc(c.Steps[:since], worked)
}

// switchState goes by where the switch was last seen, since its dialog may have closed.
func (c claim) switchState() Doubt {
	opposite := c.want
	if opposite.State = step.On; c.want.State == step.On {
		opposite.State = step.Off
	}
	contrary := claim{evidence: lowlevel.Subgoal{Text: opposite.String()}.Bind(nil)}
	err := lowlevel.Check(c.evidence, c.Screen)
	switch {
	case err == nil:
		return Doubt{}
	case contrary.holds(c.Screen):
		return disproved("the evidence is not on the screen: %v", err)
	}
	for _, s := range slices.Backward(c.Steps) {
		wasRight := c.holds(s.Before)
		switch {
		case !wasRight && !contrary.holds(s.Before):
			continue
		case wasRight && cancels(s):
			return unproved("%q was %s in a dialog that was then cancelled", c.want.Target, c.want.State)
		case wasRight != c.flips(s):
			return Doubt{}
		}
		return disproved("%q was %s when it was last seen", c.want.Target, opposite.State)
	}
	if !c.Screen.Readable() {
		return unproved("the evidence is not on the screen: %v", err)
	}
	return disproved("the evidence is not on the screen: %v", err)
}

// flips reports whether a step pressed the switch itself, as on a choice that closes its dialog.
func (c claim) flips(s highlevel.Step) bool {
	toggles := slices.Contains([]perception.Role{perception.Switch, perception.Checkbox, perception.Radio}, s.Target.Role)
	return s.Failure == "" && touched(s) && toggles && fold.Contains(s.Target.Label, c.want.Target)
}

// cancels reports whether a step left a dialog by Back, or by Android's negative button.
func cancels(s highlevel.Step) bool {
	did := s.Subgoal.Step()
	return isDialog(s.Before) && (did.Verb == step.Press && did.Text == "back" || s.Target.ID == platform.NegativeButton)
}

// isDialog reports whether the window in front leaves much of the display uncovered.
func isDialog(s perception.Screen) bool {
	return s.Tree != nil && s.Tree.Bounds.Min.Y*10 > s.Height
}
