package highlevel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

// A server's grammar slows with every alternative, so each kind has a bound.
const (
	longestName = 60 // characters
	mostTargets = 120
	mostTyping  = 400 // steps, over all of a screen's fields
)

// target is an element, with the words by which a step singles it out.
type target struct {
	perception.Element
	label string // the part of its label that name quotes, if any
	name  string // "Edit", "Edit" near "Alice", or element 7
}

func (t target) state() step.State {
	if t.Checked {
		return step.On
	}
	return step.Off
}

func targetsOn(screen perception.Screen) (all []target) {
	for _, e := range screen.Elements {
		if e.Role != perception.List && (e.Control() || e.Label != "") && len(all) < mostTargets {
			all = append(all, targetOf(e, screen))
		}
	}
	return all
}

func targetOf(e perception.Element, screen perception.Screen) target {
	finds := func(label string, near ...string) bool {
		found := screen.Find(perception.Selector{Label: label, Near: near})
		return len(found) == 1 && found[0].N == e.N
	}
	title := opening(cmp.Or(e.Title(), e.ID))
	for _, label := range []string{title, opening(e.Label)} {
		if finds(label) {
			return target{e, label, quote(label)}
		}
	}
	for _, anchor := range screen.Select(e).Near {
		if anchor = opening(anchor); title != "" && finds(title, anchor) {
			return target{e, title, quote(title) + " near " + quote(anchor)}
		}
	}
	return target{e, "", fmt.Sprint("element ", e.N)}
}

// opening is as many of a text's first words as make a name.
func opening(text string) string {
	letters := []rune(text)
	if len(letters) <= longestName {
		return text
	}
	start := string(letters[:longestName])
	if space := strings.LastIndexByte(start, ' '); space > 0 {
		return start[:space]
	}
	return start
}

// quote keeps an app's words from passing for a value, a secret or a chat template's token.
func quote(label string) string { return strings.ReplaceAll(fold.Quote(label, 0), "{", `\{`) }

// forms are the replies that make sense in a state.
func forms(s State, h history, targets []target) []reply.Form {
	var steps, answers []any
	tried := h.barred()
	for _, text := range slices.Concat(touches(s, targets), typing(s, targets), moves(s)) {
		if !tried[text] {
			steps, tried[text] = append(steps, text), true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Values)) {
		answers = append(answers, "{"+name+"}")
	}
	var all []reply.Form
	if len(steps) > 0 {
		all = append(all, reply.Form{"status": {Act}, "subgoals": steps})
	}
	mayBeDone := h.advanced && metQuotations(s, h)
	if signs := signs(s, targets); mayBeDone && len(signs) > 0 {
		all = append(all, reply.Form{"status": {Done}, "evidence": signs[:1]})
	}
	if mayBeDone && len(answers) > 0 { // a value that code read needs no evidence
		all = append(all, reply.Form{"status": {Done}, "message": answers})
	}
	return append(all, reply.Form{"status": {GiveUp}})
}

func touches(s State, targets []target) (steps []string) {
	unused := "value"
	for n := 2; s.Values[unused] != ""; n++ {
		unused = fmt.Sprint("value", n)
	}
	for _, t := range targets {
		add := func(possible bool, text string) {
			if possible {
				steps = append(steps, text)
			}
		}
		add(!t.Disabled, "tap "+t.name)
		add(!t.Disabled && t.LongClickable, "long-press "+t.name)
		// Both ways, or a switch that stands as it should could only be turned wrong.
		add(!t.Disabled && t.Checkable, "turn on "+t.name)
		add(!t.Disabled && t.Checkable && t.Role != perception.Radio, "turn off "+t.name)
		add(t.Label != "" && !t.Password, "read "+t.name+" as {"+unused+"}")
	}
	return steps
}

// typing pairs each field with the texts that the run has been given. No other can be typed.
func typing(s State, targets []target) (steps []string) {
	fields := slices.DeleteFunc(slices.Clone(targets), func(t target) bool {
		return t.Disabled || !slices.Contains([]perception.Role{perception.Field, perception.Slider, perception.Picker}, t.Role)
	})
	for _, t := range fields {
		for _, name := range s.Phone.Secrets {
			if t.Password {
				steps = append(steps, `type "`+secret.Reference(name)+`" into `+t.name)
			}
		}
	}
	for _, text := range typable(s) {
		for _, t := range fields {
			if t.Role == perception.Field {
				steps = append(steps, "type "+text+" into "+t.name)
			} else {
				steps = append(steps, "set "+t.name+" to "+text)
			}
		}
	}
	return steps[:min(len(steps), mostTyping)]
}

// moves are the steps that need no target.
func moves(s State) []string {
	steps := []string{"press back"}
	has := func(role perception.Role) bool {
		return slices.ContainsFunc(s.Screen.Elements, func(e perception.Element) bool { return e.Role == role })
	}
	if has(perception.Field) {
		steps = append(steps, "press enter")
	}
	if has(perception.List) {
		steps = append(steps, "scroll down", "scroll up", "scroll left", "scroll right")
	}
	if has(perception.Progress) || s.Screen.Busy {
		steps = append(steps, "wait 3s")
	}
	apps := namedFirst(s.Phone.Apps, s.Instruction)
	for _, app := range apps[:min(len(apps), mostTargets)] {
		steps = append(steps, "open "+quote(app))
	}
	return steps
}

// signs lists the evidence for a done, the most telling first: what the last step that
// worked has brought about, if the screen still shows it. Before any such step there is none.
func signs(s State, targets []target) (evidence []any) {
	worked := slices.DeleteFunc(slices.Clone(s.Steps), futile)
	if len(worked) == 0 {
		return nil
	}
	last := worked[len(worked)-1]
	did := last.Subgoal.Step()
	typed := did.Verb == step.Type
	for _, t := range wordsOf(s).rank(targets) {
		wasThere := slices.ContainsFunc(last.Before.Elements, func(e perception.Element) bool {
			return e.Label == t.Label && e.Value == t.Value && e.Role == t.Role && e.Selected == t.Selected
		})
		switch {
		case t.label == "" || t.Password:
		case t.Checkable && t.label == did.Target:
			return []any{t.name + " " + string(t.state())}
		case t.Role == perception.Field: // its text is no label, so it must have a name to be checked by
			if typed && t.Value == did.Text && t.label != t.Value {
				evidence = append(evidence, t.name+" contains "+quote(opening(t.Value)))
			}
		case !wasThere, typed && fold.Contains(t.Label, did.Text):
			evidence = append(evidence, t.name)
		}
	}
	for _, label := range last.Change.Removed {
		evidence = append(evidence, quote(opening(label))+" gone")
	}
	return evidence
}
