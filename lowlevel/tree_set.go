package lowlevel

import (
	"slices"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/when"
	"github.com/tapir/tapir/perception"
)

const maxAdjustments = 60

// An editor makes the next move towards a value, or a last move with no action once it is right.
type editor func() (Move, error)

// set works the control that the target names. If that is a row, it opens the
// row, works what appears, and confirms it; a dialog that was already open is left open.
func (g grounding) set() (Move, error) {
	if len(g.tried) > maxAdjustments+2*maxPages {
		return Move{}, failf("%s didn't reach %s", g.name(), quoted(g.Text))
	}
	if i := g.opener(); i >= 0 {
		opening := g.tried[i]
		g.tried = g.tried[i+1:]
		move, err := g.setOpened(opening)
		move.Target = opening.Screen.Select(hit(opening))
		return move, err
	}
	if edit := g.picker(); edit != nil {
		return edit()
	}
	if typed := g.triesOf(Type); len(typed) > 0 {
		return Move{Last: true, Target: typed[0].Screen.Select(hit(typed[0]))}, nil
	}
	return g.withTarget(grounding.settable, func(e perception.Element) (Move, error) {
		if edit := g.editorOf(e); edit != nil {
			return edit()
		}
		if showsValue(e, g.Text) {
			return Move{Last: true, Target: g.screen.Select(e)}, nil
		}
		if e.Checkable {
			return Move{}, failf("%s is a switch: turn it on or off", describe(e))
		}
		return g.aim(e, Action{Verb: Tap}, false)
	})
}

func (g grounding) settable(exact bool) []perception.Element {
	found := g.control(exact, perception.Slider, perception.Picker, perception.Dropdown)
	if len(found) == 0 {
		found = g.control(exact, perception.Field)
	}
	if len(found) == 0 {
		found = g.named(exact)
	}
	// A control that is known by its value has lost its name by being set.
	if len(found) == 0 {
		for _, t := range slices.Backward(g.tried) {
			if moved := keep(withRole(g.screen.Elements, perception.Slider, perception.Picker), func(e perception.Element) bool {
				return !t.isSearchScroll() && t.Action.At.In(e.Bounds)
			}); len(moved) > 0 {
				return moved
			}
		}
	}
	return found
}

// opener is the index of the tap that opened the target's row or drop-down, or -1.
func (g grounding) opener() int {
	i := slices.IndexFunc(g.tried, func(t Try) bool { return t.Action.Verb == Tap })
	if i < 0 {
		return -1
	}
	then := g
	then.screen, then.tried = g.tried[i].Screen, nil
	onControl := slices.ContainsFunc(withRole(then.screen.Elements, perception.Slider, perception.Picker), func(e perception.Element) bool {
		return g.tried[i].Action.At.In(e.Bounds)
	})
	if onControl || then.picker() != nil {
		return -1
	}
	return i
}

func (g grounding) editorOf(e perception.Element) editor {
	switch {
	case e.Role == perception.Slider:
		return func() (Move, error) { return g.slide(e) }
	case isWheel(e):
		return func() (Move, error) { return g.setWheel(e) }
	case e.Role == perception.Field:
		return func() (Move, error) {
			if e.Value == g.Text && len(g.Secrets) == 0 || len(g.triesOf(Type)) > 0 {
				return Move{Last: true, Target: g.screen.Select(e)}, nil // the phone reads typing back
			}
			return g.aim(e, Action{Verb: Type, Text: g.Text, Secrets: g.Secrets}, false)
		}
	}
	return nil
}

func (g grounding) setOpened(opening Try) (Move, error) {
	if len(g.tried) == 0 && perception.Compare(opening.Screen, g.screen).None() {
		return Move{}, unresolvedf("tapping %s opened nothing to set", g.name())
	}
	edit := g.picker()
	if edit == nil {
		edit = g.soleEditor(opening.Screen)
	}
	if edit == nil {
		return g.choose(opening)
	}
	move, err := edit()
	if err != nil || !move.Last {
		return move, err
	}
	return g.confirm()
}

// soleEditor is for a dialog that holds one slider, wheel or field, and no choices.
func (g grounding) soleEditor(before perception.Screen) editor {
	if len(g.options()) > 0 && len(g.tried) == 0 || slices.ContainsFunc(g.triesOf(Tap), g.chose) {
		return nil
	}
	for _, role := range []perception.Role{perception.Slider, perception.Picker, perception.Field} {
		fresh := keep(withRole(g.screen.Elements, role), func(e perception.Element) bool {
			return !slices.ContainsFunc(before.Elements, func(o perception.Element) bool { return o.Role == role && o.Bounds == e.Bounds })
		})
		_, asks := confirmButton(g.screen)
		plainDialog := asks && len(withRole(g.screen.Elements, perception.List)) == 0
		if len(fresh) == 1 && (role != perception.Field || plainDialog) {
			return g.editorOf(fresh[0])
		}
	}
	return nil
}

// options lists the choices that are the wanted value.
func (g grounding) options() []perception.Element {
	return keep(g.screen.Find(perception.Selector{Label: g.Text, Exact: true}), g.isOption)
}

func (g grounding) isOption(e perception.Element) bool {
	inWheel := e.Node != nil && e.Node.Parent != nil && isWheelNode(e.Node.Parent)
	takesInput := e.Role == perception.Field || e.Role == perception.Slider || e.Role == perception.Picker
	mayBeReadout := !e.Control() && len(withRole(g.screen.Elements, perception.Slider)) > 0
	return !takesInput && !inWheel && !mayBeReadout && showsValue(e, g.Text)
}

func (g grounding) chose(t Try) bool {
	g.screen = t.Screen
	return g.isOption(hit(t))
}

func (g grounding) choose(opening Try) (Move, error) {
	options := g.options()
	if len(g.triesOf(Tap)) > 0 {
		return g.chosen(opening, options)
	}
	switch {
	case len(options) == 0:
		return g.search(failf("%s offers no %s; %s", g.name(), quoted(g.Text), g.screenSummary()))
	case len(options) > 1:
		return Move{}, g.ambiguous(g.Text, options)
	case options[0].Checked && options[0].Role == perception.Checkbox:
		if _, asks := confirmButton(g.screen); asks {
			return g.confirm() // a tap would clear it
		}
	}
	return g.aim(options[0], Action{Verb: Tap}, false)
}

// chosen reads the value back after a choice was tapped.
func (g grounding) chosen(opening Try, options []perception.Element) (Move, error) {
	if len(options) == 1 && (options[0].Checked || options[0].Selected) {
		return g.confirm()
	}
	row := hit(opening)
	for _, e := range g.screen.Elements {
		same := e.Role == row.Role && e.ID == row.ID && (e.Title() == row.Title() || e.Bounds.Min == row.Bounds.Min)
		silent := len(row.Parts) < 2 && row.Value == "" && e.Label == row.Label // it never shows its value
		if same && (showsValue(e, g.Text) || silent) {
			return Move{Last: true}, nil
		}
	}
	return Move{}, failf("%s was chosen, but %s doesn't show it; %s", quoted(g.Text), g.name(), g.screenSummary())
}

func (g grounding) confirm() (Move, error) {
	if ok, asks := confirmButton(g.screen); asks {
		return g.aim(ok, Action{Verb: Tap}, true)
	}
	return Move{Last: true}, nil
}

// confirmButton finds a dialog's OK, which has the same id in every language.
func confirmButton(s perception.Screen) (perception.Element, bool) {
	if e, ok := withID(s, platform.PositiveButton, "material_timepicker_ok_button", "confirm_button"); ok {
		return e, true
	}
	return firstOf(s.Find(perception.Selector{Label: "OK", Role: perception.Button, Exact: true}))
}

func showsValue(e perception.Element, value string) bool {
	wantTime, isTime := when.ParseTime(value)
	wantDate, isDate := when.ParseDate(value)
	half := slices.IndexFunc(e.Parts, isHalfOfDay) // clocks set it in a view of its own
	return slices.ContainsFunc(append([]string{e.Value, e.Label}, e.Parts...), func(text string) bool {
		if _, ok := when.ParseTime(text); ok && half >= 0 && isTime {
			text += " " + e.Parts[half]
		}
		if t, ok := when.ParseTime(text); ok && isTime {
			return t == wantTime
		}
		if d, ok := when.ParseDate(text); ok && isDate {
			return d == wantDate
		}
		return fold.Text(text) != "" && sameWords(text, value)
	})
}
