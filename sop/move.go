package sop

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/phone/textbox"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// move is a step of a run, restated by what it did.
type move struct {
	highlevel.Step
	n        int                // its place in the run, from 1
	did      step.Step          // with its values in; no verb if only a model can ground it
	element  perception.Element // its target, if that was on the screen that it began on
	byImage  bool               // only a model could ground it
	settings bool               // it is on a page of preferences
	failed   bool               // though it touched the phone
	popUp    bool               // it only cleared away something that may not come again

	redundant  bool // the run would have had the same result without it
	detourWith int  // the other move of a detour, by its place in the run
	skippable  bool // the moves after it don't need it to reach their page
}

func newMove(s highlevel.Step) move {
	m := move{Step: s, did: s.Subgoal.Step()}
	found := s.Before.Find(s.Target)
	if len(found) > 1 && len(s.Actions) == 1 {
		found = slices.DeleteFunc(found, func(e perception.Element) bool { return !s.Actions[0].At.In(e.Bounds) })
	}
	if len(found) == 1 {
		m.element = found[0]
	}
	if byPlace := m.did.Element != 0 || m.did.At != nil; m.did.Verb == "" || s.ByModel || byPlace {
		m.byImage = !m.nameTarget()
	}
	return m
}

// nameTarget names in the step language what a model hit, where the tree has a name for it.
func (m *move) nameTarget() bool {
	name := m.Target.Label
	if name == "" && m.element.N > 0 && len(m.Before.Find(perception.Selector{Label: m.Target.ID})) == 1 {
		name = m.Target.ID
	}
	did := step.Step{Target: name}
	if len(m.Target.Near) > 0 {
		did.Near = m.Target.Near[0]
	}
	if m.did.Element != 0 && name != "" {
		m.did.Element, m.did.Target, m.did.Near = 0, did.Target, did.Near
		return true
	}
	acts := slices.DeleteFunc(slices.Clone(m.Actions), func(a lowlevel.Action) bool { return a.Verb == lowlevel.Wait })
	for len(acts) > 1 && acts[0].Verb == lowlevel.Swipe {
		acts = acts[1:]
	}
	if len(acts) != 1 {
		return false
	}
	touches := map[lowlevel.Verb]step.Verb{lowlevel.Tap: step.Tap, lowlevel.DoubleTap: step.DoubleTap, lowlevel.LongPress: step.LongPress}
	switch a := acts[0]; {
	case a.Verb == lowlevel.Key:
		did = step.Step{Verb: step.Press, Text: a.Text}
	case a.Verb == lowlevel.Open && a.Intent == nil:
		did = step.Step{Verb: step.Open, Text: a.Text}
	case a.Verb == lowlevel.Type && (name != "" || a.At == image.Point{} || count(m.Before.Elements, isField) == 1):
		did.Verb, did.Text, did.Secrets = step.Type, a.Text, a.Secrets
	case name != "" && touches[a.Verb] != "":
		did.Verb = touches[a.Verb]
	default:
		return false
	}
	m.did = did
	return true
}

// text writes the move as a line, with names in place of some values.
func (m move) text(values map[string]string) string {
	if m.did.Verb == "" {
		return template(m.Subgoal.String(), values, literal)
	}
	if m.did.OpensApp() {
		return m.did.String()
	}
	// An app's own control stays as it is, though a note be called Save.
	return m.did.Format(func(operand string) string {
		if operand == m.did.Target && operand != m.did.Text && !m.onUserData() && !m.did.Observes() {
			return step.Escape(operand)
		}
		return template(operand, values, step.Escape)
	})
}

func (m move) String() string { return fmt.Sprintf("step %d (%s)", m.n, m.text(nil)) }

func isField(e perception.Element) bool { return e.Role == perception.Field }

// asTurn makes a tap on a switch say which way it went, so that a replay leaves
// one that is already right.
func (m *move) asTurn() {
	if m.did.Verb != step.Tap || m.picksOption() || m.Target.Role != perception.Switch && m.Target.Role != perception.Checkbox {
		return
	}
	after := m.After.Find(m.Target)
	switch {
	case len(after) == 1 && (m.element.N == 0 || after[0].Checked != m.element.Checked):
		m.did.Verb, m.did.State = step.Turn, stateOf(after[0].Checked)
	case len(after) == 0 && m.element.N > 0: // in a menu, or under a dialog that asks first
		m.did.Verb, m.did.State = step.Turn, stateOf(!m.element.Checked)
	}
}

// picksOption reports whether the target is one of a set of which only one can be on.
func (m move) picksOption() bool {
	if m.Target.Role != perception.Checkbox || m.element.N == 0 || !strings.HasSuffix(m.element.Node.Class, "CheckedTextView") {
		return m.Target.Role == perception.Radio
	}
	// Android's lists use one class for single and multiple choice.
	on := func(e perception.Element) bool { return e.Checked && e.ID == m.element.ID }
	return len(m.After.Find(m.Target)) == 0 || count(m.Before.Elements, on) == 1 && count(m.After.Elements, on) == 1
}

// switchWasHidden reports whether a switch was tapped, and then hidden by a dialog or
// by its menu closing. The actor then can't read it back, so the next step's screen decides.
func switchWasHidden(did step.Step, s highlevel.Step) bool {
	isSwitch := func(e perception.Element) bool { return e.Checkable }
	return did.Verb == step.Turn && touched(s) && !slices.ContainsFunc(s.After.Find(s.Target), isSwitch)
}

func stateOf(checked bool) step.State {
	if checked {
		return step.On
	}
	return step.Off
}

// changesData reports whether the move surely did more than look or go somewhere.
func (m move) changesData() bool {
	switch m.did.Verb {
	case step.Type:
		return !textbox.IsSearch(m.element) && !m.entersSecret()
	case step.Open:
		return scheme().MatchString(m.did.Text)
	}
	return irreversible(m.Kinds) || slices.Contains([]step.Verb{step.Turn, step.Set, step.Append, step.Drag}, m.did.Verb) && touched(m.Step)
}

// onlyLeaves reports whether nothing is lost if a procedure ends before the move.
func (m move) onlyLeaves() bool {
	return m.did.OpensApp() || m.did.Verb == step.Scroll || m.presses("home")
}

func (m move) dismisses() bool { return m.did.Verb == step.Tap && m.popUp }

func (m move) presses(key string) bool { return m.did.Verb == step.Press && m.did.Text == key }

func (m move) goesBack() bool {
	tapsBack := m.did.Verb == step.Tap && len(m.Kinds) == 0 && wording.Retreats.Is(m.did.Target)
	return tapsBack || m.presses("back") || m.presses("home")
}

// navigates reports whether the move only went somewhere.
func (m move) navigates() bool { return navigates(m.did, m.Target.Role, m.Kinds) }

func navigates(did step.Step, role perception.Role, kinds []lowlevel.Kind) bool {
	switch {
	case len(kinds) > 0:
		return false
	case did.Verb == step.Tap:
		settings := []perception.Role{perception.Switch, perception.Checkbox, perception.Radio, perception.Slider, perception.Picker}
		return !slices.Contains(settings, role) && !commands(did.Target) && !wording.Confirmers.Is(did.Target)
	case did.Verb == step.Press:
		return did.Text == "back" || did.Text == "home"
	}
	return did.OpensApp() || did.Verb == step.Scroll || did.Verb == step.ScrollTo || did.Verb == step.WaitFor
}

func commands(label string) bool { return wording.Commands.Starts(wording.Split(label)) > 0 }

// nameTarget returns the moves of a run. It leaves out failures that touched nothing, the
// planner's own sums, and the way out of the page that an app had been left on.
func movesOf(steps []highlevel.Step) (moves []move) {
	inSettings := false
	for i, s := range steps {
		m := newMove(s)
		m.n, m.failed = i+1, s.Failure != "" && !switchWasHidden(m.did, s)
		if m.failed && !touched(s) || m.did.Computes() || m.did.Verb == step.Look {
			continue
		}
		m.asTurn()
		inSettings = inSettings && s.Change.App == ""
		m.settings = inSettings || isSettings(s.Before)
		inSettings = inSettings || m.did.Verb == step.Tap && wording.Settings.Is(m.did.Target)

		last := len(moves) - 1
		opened := last >= 0 && moves[last].did.OpensApp()
		if m.goesBack() && !m.presses("home") && opened && m.After.App == moves[last].After.App {
			moves[last].After = m.After // A replay finds its own way out.
			continue
		}
		m.popUp = i < len(steps)-1 && m.closesPopUp(opened || last >= 0 && moves[last].popUp)
		moves = append(moves, m)
	}
	markRedundant(moves)
	return moves
}

// closesPopUp reports whether the move answered a pop-up. JustOpened says that its app had only just opened.
func (m move) closesPopUp(justOpened bool) bool {
	label := m.did.Target
	if m.did.Verb != step.Tap || irreversible(m.Kinds) {
		return false
	}
	closes := wording.Confirmers.Is(label) || wording.Retreats.Is(label) || strings.EqualFold(label, "skip")
	closesGreeting := justOpened && closes && isDialog(m.Before) && !slices.ContainsFunc(m.Before.Elements, isField)
	return closesGreeting || wording.Dismissals.Is(label) || platform.AsksPermission(m.Before.App)
}

func isSettings(screen perception.Screen) bool {
	if strings.Contains(strings.ToLower(screen.App+screen.Activity), "setting") {
		return true
	}
	return slices.ContainsFunc(screen.Elements, func(e perception.Element) bool {
		return !e.Control() && isFixedLabel(e) && wording.Settings.Is(e.Label)
	})
}

// onUserData reports whether the target may be one of the user's things, and isn't
// one of the app's controls.
func (m move) onUserData() bool {
	label := m.Target.Label
	onAppsPage := m.settings || platform.IsLauncher(m.Before.App)
	ofAppsRole := m.Target.Role == perception.Tab || m.Target.Role == perception.Field
	inAppsWords := commands(label) || wording.Confirmers.Is(label) || wording.Retreats.Is(label) || wording.Settings.Is(label)
	return label != "" && !onAppsPage && !ofAppsRole && !inAppsWords
}

// onRow reports whether the target is a row of the user's data. A list with no
// page around it is a menu. A target that had to be scrolled for is in a list.
func (m move) onRow() bool {
	outsideList := func(e perception.Element) bool { return e.Role != perception.List && listOf(e) == nil }
	inList := m.element.N == 0 || listOf(m.element) != nil
	return m.onUserData() && inList && slices.ContainsFunc(content(m.Before), outsideList)
}

// choosesTab reports whether a move's target is a tab, or the link in one that web pages have.
func (m move) choosesTab() bool {
	holdsTarget := func(e perception.Element) bool {
		return e.Role == perception.Tab && m.element.N != 0 && m.element.Point.In(e.Bounds)
	}
	return m.Target.Role == perception.Tab || slices.ContainsFunc(m.Before.Elements, holdsTarget)
}
