package redact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

// Name allows the label that a step names, unless that is the user's data: a
// step may also name a contact or a message. People are the contacts' names in it.
func (a *AllowList) Name(text string, people []string) {
	s, err := step.Parse(text, nil)
	if err != nil || s.Loose {
		a.Private(text)
	}
	if opensApp := s.Verb == step.Open && !strings.Contains(s.Text, ":"); opensApp && (!s.Loose || a.hasIcon(s.Text)) {
		a.allow(s.Text)
	} else {
		a.Private(s.Text)
	}
	a.allow(s.App)
	for _, label := range []string{s.Target, s.Near} {
		if a.isInterface(label, s, people) {
			a.allow(label)
		}
	}
}

// hasIcon reports whether some words are an app's name, and not a description.
func (a *AllowList) hasIcon(name string) bool {
	return len(strings.Fields(name)) == 1 || slices.ContainsFunc(a.screens, func(s perception.Screen) bool {
		return platform.IsLauncher(s.App) && len(s.Find(perception.Selector{Label: name, Exact: true})) > 0
	})
}

func (a *AllowList) allow(label string) {
	a.labels[personal.Key(label)] = true
	for _, key := range keysOf(strings.Fields(label)) {
		a.labelWords[key] = true
	}
}

// isInterface reports whether a label is the app's own wording wherever the run saw it.
func (a *AllowList) isInterface(label string, of step.Step, people []string) bool {
	const mostWords = 6
	words := strings.Fields(label)
	namesSomeone := slices.ContainsFunc(people, func(name string) bool { return strings.Contains(label, name) })
	if label == "" || namesSomeone || len(words) > mostWords || strings.ContainsFunc(label, unicode.IsDigit) {
		return false
	}
	key, onControl, inData := personal.Key(label), false, false
	for _, s := range a.screens {
		for _, e := range s.Elements {
			isData := !isAppWording(e, s.App) && !isCaption(e, label, of.Verb)
			if fold.Contains(e.Label, label) || slices.Contains(keysOf(e.Parts), key) {
				onControl, inData = onControl || !isData, inData || isData
			}
			// A button may say whom it is for, as "Pay Dana" does, and a step may misspell a name.
			if isData && len(words) > 1 && sharesName(words[1:], e) {
				return false
			}
		}
	}
	// A label that was never there is often why a run failed. A description may retell a screen.
	return onControl || !inData && !of.Loose
}

func sharesName(words []string, e perception.Element) bool {
	return slices.ContainsFunc(words, func(w string) bool {
		return !isLowercase(w) && slices.Contains(keysOf(strings.Fields(e.Label)), personal.Key(w))
	})
}

// isAppWording reports whether an element's label is the app's by its structure. The rows
// of a list and plain texts are where an app shows its user's data.
func isAppWording(e perception.Element, app string) bool {
	switch {
	case platform.IsLauncher(app) || platform.IsSettings(app) && e.Role != perception.Text:
		return true
	case e.Role == perception.Field:
		return e.Label != e.Value
	case e.Role == perception.Button:
		return e.Node != nil && (strings.HasSuffix(e.Node.Class, "Button") || len(e.Parts) <= 1 && !inList(e.Node))
	}
	return slices.Contains([]perception.Role{perception.Switch, perception.Tab, perception.Slider, perception.Picker, perception.Dropdown}, e.Role)
}

func inList(n *perception.Node) bool {
	for n = n.Parent; n != nil; n = n.Parent {
		if n.Scrollable || n.Recycles() {
			return true
		}
	}
	return false
}

// isCaption reports whether a label reads as the caption of a field or a value. A row that
// can be tapped is none: nothing tells a menu's entry from the title of a note.
func isCaption(e perception.Element, label string, verb step.Verb) bool {
	words := strings.Fields(label)
	if len(words) > 3 || len(words) > 1 && !slices.ContainsFunc(words, isLowercase) {
		return false
	}
	if verb == step.Type { // an older dump has a field's hint as its text
		return e.Role == perception.Field
	}
	return verb == step.Read && e.Role == perception.Text
}
