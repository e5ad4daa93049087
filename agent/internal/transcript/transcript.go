// Package transcript keeps the subgoals that a guest has carried out, and makes an SOP of them.
package transcript

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/sop"
)

// keptScripts is how many of a guest's tasks it may still save. An SOP has no more steps than this.
const keptScripts = 200

// Transcript is a guest's latest tasks. The zero value is empty.
type Transcript struct {
	current *script  // of the task in progress, if that is subgoals
	done    []script // of the latest such tasks
	saved   int      // how many of those came before the last save, or the last task of another sort
}

// A script is the subgoals of one of a guest's tasks, in the guest's own words and with its placeholders.
type script struct {
	run    string
	lines  []scriptLine
	passed int // the lines before this one have worked
}

type scriptLine struct {
	text  string
	step  step.Step
	tried bool
	app   string          // what was in front when it was made
	kinds []lowlevel.Kind // the irreversible ones that it was held for
}

func newLine(text string) scriptLine { return scriptLine{}.reworded(text) }

// reworded returns the line with another text. One that is no step has no verb.
func (l scriptLine) reworded(text string) scriptLine {
	l.text = text
	l.step, _ = step.Parse(text, nil)
	return l
}

// Begin starts a task, which has no subgoals if it is an instruction or an SOP.
func (t *Transcript) Begin(subgoals []string) {
	if t.current = nil; len(subgoals) == 0 {
		return
	}
	t.current = &script{}
	for _, text := range subgoals {
		t.current.lines = append(t.current.lines, newLine(text))
	}
}

// InSubgoals reports whether a task of subgoals is in progress.
func (t *Transcript) InSubgoals() bool { return t.current != nil }

// Add enters one of the task's own steps. Hide masks a text as the guest sees it.
func (t *Transcript) Add(s highlevel.Step, hide func(string) string) {
	if t.current == nil {
		return
	}
	line := &t.current.lines[s.Line]
	if t.current.passed = s.Line; s.Failure != "" {
		return
	}
	if line.step.Verb != step.Finish { // a finish is a claim, which may yet be refused
		t.current.passed++
	}
	line.tried, line.app = true, s.Before.App
	for _, kind := range s.Kinds {
		if kind.Irreversible() && !slices.Contains(line.kinds, kind) {
			line.kinds = append(line.kinds, kind)
		}
	}
	if did := line.step; did.Element != 0 && !did.Observes() {
		*line = line.withoutNumber(targetOf(s, hide))
	}
}

// targetOf names what a step hit, as the guest would have to. It is empty if nothing does.
func targetOf(s highlevel.Step, hide func(string) string) string {
	name := cmp.Or(s.Target.Label, s.Target.ID)
	switch {
	case name != "" && len(s.Target.Near) > 0:
		return step.Quote(hide(name)) + " near " + step.Quote(hide(s.Target.Near[0]))
	case name != "":
		return step.Quote(hide(name))
	case len(s.Actions) == 1 && s.Before.Width > 0 && s.Before.Height > 0:
		at := s.Actions[0].At
		return fmt.Sprintf("at %d,%d", at.X*step.Grid/s.Before.Width, at.Y*step.Grid/s.Before.Height)
	}
	return ""
}

var elementNumber = lazy.Regexp(`(?i)element\s+\d+`)

// withoutNumber puts a target in place of "element 7", which is another element
// on another day. It leaves a line as it is if the target doesn't suit its verb.
func (l scriptLine) withoutNumber(target string) scriptLine {
	for _, at := range elementNumber().FindAllStringIndex(l.text, -1) { // typed text may have the same words
		text := l.text[:at[0]] + target + l.text[at[1]:]
		after, err := step.Parse(text, nil)
		isAimed := after.Aimed() && !after.Loose || after.At != nil
		if err == nil && after.Verb == l.step.Verb && after.Element == 0 && isAimed {
			l.text, l.step = text, after
			break
		}
	}
	return l
}

// End keeps as much of the task as worked. Acted says that its run touched the phone.
func (t *Transcript) End(run string, done, acted bool) {
	s := t.current
	if t.current = nil; s == nil {
		if acted { // What came before doesn't lead to what comes next.
			t.saved = len(t.done)
		}
		return
	}
	if s.run = run; !done {
		s.lines = wholeBlocks(s.lines[:s.passed])
	}
	if len(s.lines) == 0 {
		return
	}
	if t.done = append(t.done, *s); len(t.done) > keptScripts {
		t.done, t.saved = t.done[1:], max(t.saved-1, 0)
	}
}

// wholeBlocks leaves off a block that was cut short.
func wholeBlocks(lines []scriptLine) []scriptLine {
	depth, whole := 0, 0
	for i, line := range lines {
		switch did := line.step; {
		case did.Verb == step.End:
			depth--
		case did.Steers() && did.Verb != step.Else:
			depth++
		}
		if depth == 0 {
			whole = i + 1
		}
	}
	return lines[:whole]
}

// asStep is the line as an SOP has it. It stays a model's, and carries no reviewer's verdict.
func (l scriptLine) asStep() sop.Step {
	did := l.step
	s := sop.Step{Do: l.text, By: sop.ByModel, Kinds: l.kinds}
	s.Untried = !l.tried && (!did.Observes() || did.Verb == step.Finish)
	if did.At != nil {
		s.Screen.App = l.app // in another app the point would be something else
	}
	return s
}
