package agent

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

// A script is the subgoals of one of a guest's tasks, in the guest's own words and with its placeholders.
type script struct {
	run    string
	lines  []scriptLine
	passed int // the lines before this one have worked
}

type scriptLine struct {
	text  string
	tried bool
	app   string          // what was in front when it was made
	kinds []lowlevel.Kind // how it was final
}

func (l scriptLine) step() step.Step {
	did, _ := step.Parse(l.text, nil)
	return did
}

// newScript returns nil for a task that has no subgoals.
func newScript(subgoals []string) *script {
	if len(subgoals) == 0 {
		return nil
	}
	s := &script{}
	for _, text := range subgoals {
		s.lines = append(s.lines, scriptLine{text: text})
	}
	return s
}

// made enters one of the guest's own steps in its script.
func (g *Guest) made(s highlevel.Step) {
	if g == nil || g.script == nil {
		return
	}
	line := &g.script.lines[s.Line]
	if g.script.passed = s.Line; s.Failure != "" {
		return
	}
	if line.step().Verb != step.Finish { // a finish is a claim, which may yet be refused
		g.script.passed++
	}
	line.tried, line.app = true, s.Before.App
	for _, kind := range s.Kinds {
		if kind.Irreversible() && !slices.Contains(line.kinds, kind) {
			line.kinds = append(line.kinds, kind)
		}
	}
	if did := line.step(); did.Element != 0 && !did.Observes() {
		line.text = withoutNumber(line.text, g.targetOf(s))
	}
}

// targetOf names what a step hit, as the guest would have to. It is empty if nothing does.
func (g *Guest) targetOf(s highlevel.Step) string {
	name := cmp.Or(s.Target.Label, s.Target.ID)
	switch {
	case name != "" && len(s.Target.Near) > 0:
		return step.Quote(g.Hide(name)) + " near " + step.Quote(g.Hide(s.Target.Near[0]))
	case name != "":
		return step.Quote(g.Hide(name))
	case len(s.Actions) == 1 && s.Before.Width > 0 && s.Before.Height > 0:
		at := s.Actions[0].At
		return fmt.Sprintf("at %d,%d", at.X*step.Grid/s.Before.Width, at.Y*step.Grid/s.Before.Height)
	}
	return ""
}

var elementNumber = lazy.Regexp(`(?i)element\s+\d+`)

// withoutNumber puts a target in place of "element 7", which is another element
// on another day. It leaves a line as it is if the target doesn't suit its verb.
func withoutNumber(text, target string) string {
	before, _ := step.Parse(text, nil)
	for _, at := range elementNumber().FindAllStringIndex(text, -1) { // typed text may have the same words
		changed := text[:at[0]] + target + text[at[1]:]
		after, err := step.Parse(changed, nil)
		isAimed := after.Aimed() && !after.Loose || after.At != nil
		if err == nil && after.Verb == before.Verb && after.Element == 0 && isAimed {
			return changed
		}
	}
	return text
}

// endScript keeps as much of the task's script as worked.
func (g *Guest) endScript(result Result) {
	s := g.script
	if g.script = nil; s == nil {
		if result.Actions > 0 { // What came before doesn't lead to what comes next.
			g.saved = len(g.done)
		}
		return
	}
	if s.run = result.Run; result.Outcome != Done {
		s.lines = wholeBlocks(s.lines[:s.passed])
	}
	if len(s.lines) == 0 {
		return
	}
	if g.done = append(g.done, *s); len(g.done) > keptScripts {
		g.done, g.saved = g.done[1:], max(g.saved-1, 0)
	}
}

// wholeBlocks leaves off a block that was cut short.
func wholeBlocks(lines []scriptLine) []scriptLine {
	depth, whole := 0, 0
	for i, line := range lines {
		switch did := line.step(); {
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
	did := l.step()
	s := sop.Step{Do: l.text, By: sop.ByModel, Kinds: l.kinds}
	s.Untried = !l.tried && (!did.Observes() || did.Verb == step.Finish)
	if did.At != nil {
		s.Screen.App = l.app // in another app the point would be something else
	}
	return s
}
