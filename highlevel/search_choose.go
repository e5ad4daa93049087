package highlevel

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/goal"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

var sliderValue = regexp.MustCompile(`(?i)^(\d+(\.\d+)? ?(%|percent)?|min|max|minimum|maximum)$`)

// change gives the goal's value to a setting that has been found.
func (b *search) change(row perception.Element) Plan {
	before := b.Screen
	switch {
	case b.showsValue(row):
		return b.done("%s is already %s", row.Title(), b.goal.Value)
	case row.Role == perception.Button || row.Role == perception.Tab:
		return b.enter(row, func() Plan { return b.choose(row, before, true) })
	}
	return b.set(row, before)
}

// set leaves a slider, a wheel, a drop-down or a field to the actor, which reads it back.
func (b *search) set(control perception.Element, before perception.Screen) Plan {
	if control.Role == perception.Slider && !sliderValue.MatchString(b.goal.Value) {
		return giveUp("%s is not a value for a slider", fold.Excerpt(b.goal.Value, 60))
	}
	return b.must(b.aimed(step.Step{Verb: step.Set, Text: b.goal.Value}, control), func() Plan {
		return b.commit(before, func() Plan { return b.done("%s is %s", b.goal.Name, b.goal.Value) })
	})
}

func (b *search) showsValue(row perception.Element) bool {
	shown := append([]string{row.Value}, row.Parts[min(1, len(row.Parts)):]...)
	return b.goal.Picks(shown) != nil
}

// choose works whatever a setting's row has opened.
func (b *search) choose(row perception.Element, before perception.Screen, first bool) Plan {
	b.here().note(b.Screen)
	controls := b.controls(func(perception.Element) bool { return true })
	if first && len(controls) == 1 && goal.Is("confirm", controls[0].Label) {
		// A notice with nothing to decide stands before the choices.
		return b.must(b.aimed(step.Step{Verb: step.Tap}, controls[0]), func() Plan { return b.choose(row, before, false) })
	}
	if picks := b.picks(); picks != nil {
		return b.pick(picks, row, before)
	}
	_, dialog := b.button("confirm")
	editors := b.controls(func(e perception.Element) bool {
		if e.Role == perception.Slider {
			return len(controls) <= 3
		}
		return dialog && (e.Role == perception.Field || e.Role == perception.Picker)
	})
	choices := b.controls(func(e perception.Element) bool { return e.Checkable })
	valued := b.controls(func(e perception.Element) bool {
		return e.Role == perception.Button && len(e.Parts) == 2 && b.harmless(e)
	})
	found, _ := b.matches()
	pageIsSetting := len(choices) == 0 && len(row.Parts) == 1 && b.amongSettings()
	switch {
	case len(found) > 0 && !dialog:
		return b.look() // a page of the same name, with the setting on it
	case len(editors) == 1 && len(choices) == 0:
		return b.set(editors[0], before)
	case pageIsSetting && len(valued) == 1 && !b.here().tried[valued[0].Title()]:
		return b.change(valued[0])
	case len(choices) > 1 && b.scrolls():
		return b.scroll(func() Plan { return b.choose(row, before, false) })
	case len(choices) > 1 && len(choices) >= len(controls)-2:
		var titles []string
		for _, e := range choices[:min(len(choices), 8)] {
			titles = append(titles, fold.Excerpt(e.Title(), 30))
		}
		return b.must(lowlevel.Subgoal{Text: "press back"}, func() Plan {
			return b.fail("%s offers %s, but not %s", fold.Excerpt(row.Title(), 60), strings.Join(titles, ", "), fold.Excerpt(b.goal.Value, 60))
		})
	}
	return b.look()
}

// picks returns the options on the screen that are the goal's value.
func (b *search) picks() (picks []perception.Element) {
	options := b.controls(func(e perception.Element) bool {
		isOption := e.Checkable && e.Role != perception.Switch
		isMenuItem := e.Role == perception.Button && len(e.Parts) == 1 && !goal.Deed(e.Label)
		return isOption || isMenuItem
	})
	titles := make([]string, len(options))
	for i, e := range options {
		titles[i] = e.Title()
	}
	for _, i := range b.goal.Picks(titles) {
		picks = append(picks, options[i])
	}
	return picks
}

// pick taps the options that aren't yet chosen, and then looks for the effect.
func (b *search) pick(picks []perception.Element, row perception.Element, before perception.Screen) Plan {
	chosen := func(e perception.Element) bool { return e.Checked || e.Selected }
	done := func() Plan {
		return b.commit(before, func() Plan { return b.done("%s is %s", row.Title(), b.goal.Value) })
	}
	i := slices.IndexFunc(picks, func(e perception.Element) bool { return !chosen(e) })
	if i < 0 {
		return done()
	}
	return b.must(b.aimed(step.Step{Verb: step.Tap}, picks[i]), func() Plan {
		rows := b.controls(func(e perception.Element) bool { return e.Title() == row.Title() })
		now := b.picks()
		switch {
		case slices.ContainsFunc(rows, b.showsValue):
			return done()
		case len(now) == len(picks) && chosen(now[i]):
			return b.pick(now, row, before)
		case now != nil || i < len(picks)-1 || slices.ContainsFunc(rows, func(e perception.Element) bool { return len(e.Parts) > 1 }):
			return b.fail("%s was tapped, but didn't take effect", fold.Excerpt(picks[i].Title(), 60))
		case picks[i].Checkable && b.Screen.App == before.App && b.returned():
			// A single-choice dialog closes by itself only when it has taken a choice.
			return done()
		}
		return b.unverified()
	})
}

// returned reports whether the screen is one that the search passed on its way.
func (b *search) returned() bool {
	return slices.ContainsFunc(b.Steps[:len(b.Steps)-1], func(s Step) bool {
		was := page{}
		was.note(s.Before)
		return was.shows(b.Screen)
	})
}

// commit presses the OK of a dialog that the search opened, and a Save that the change brought up.
func (b *search) commit(before perception.Screen, then func() Plan) Plan {
	press := func(e perception.Element, then func() Plan) Plan {
		return b.must(b.aimed(step.Step{Verb: step.Tap}, e), func() Plan {
			if b.Steps[len(b.Steps)-1].Change.None() {
				return b.fail("%s did nothing", fold.Excerpt(e.Label, 30))
			}
			return then()
		})
	}
	save := func() Plan {
		e, ok := b.button("save")
		switch {
		case !ok:
			return then()
		case len(b.trail) > 1 || len(before.Find(perception.Selector{Label: e.Label, Exact: true})) == 0:
			return press(e, then)
		}
		return b.fail("the change is made but not saved: %s would also save what was on this page before", fold.Excerpt(e.Label, 30))
	}
	if ok, dialog := b.button("confirm"); dialog && len(b.trail) > 1 {
		return press(ok, save)
	}
	return save()
}

func (b *search) button(kind string) (perception.Element, bool) {
	found := b.controls(func(e perception.Element) bool { return e.Role == perception.Button && goal.Is(kind, e.Label) })
	if len(found) != 1 {
		return perception.Element{}, false
	}
	return found[0], true
}

func (b *search) controls(wanted func(perception.Element) bool) []perception.Element {
	return slices.DeleteFunc(slices.Clone(b.Screen.Elements), func(e perception.Element) bool { return !e.Control() || e.Disabled || !wanted(e) })
}
