package hazard

import (
	"image"
	"strings"

	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/lowlevel"
)

// An input is the features of what a keyboard enters.
type input struct {
	on       *scene
	field    *node // nil if it isn't known which takes it
	text     string
	stored   bool // the text has a stored secret in it
	offField bool // it follows a tap on something that is no field
	enter    bool // it is the Enter key, in a field
	erases   bool // it is the Delete key, outside one
}

func (in input) secret() bool {
	hidden := in.on.secretField(in.field) || in.field == nil && in.on.hasField(in.on.secretField)
	return hidden && in.text != "" || in.stored || personal.HasCard(in.text)
}

func breaksLine(text string) bool { return strings.ContainsAny(text, "\r\n") }

var typingRules = []rule[input]{
	{Rule{"secret", "it enters a password, code or card number", "type hunter2: <Password>"},
		func(in input) effect { return when(in.secret(), secret) }},
	{Rule{"payment-code", "the last digit of a payment code makes the payment", "type 1234: Enter your UPI PIN | <Password>"},
		func(in input) effect { return when(in.secret() && in.on.anyText(lexicon.PayCode), pay) }},
	{Rule{"stray-line", "the tap may open a message field, where a line break sends", "type hi\n: [Ann]"},
		func(in input) effect { return when(in.offField && breaksLine(in.text), send) }},
	{Rule{"enter-message", "Enter sends what is in a message field", "press enter: <Message:see you>"},
		func(in input) effect { return when(in.enter && in.on.isMessageField(in.field), send) }},
	{Rule{"enter-sign-in", "Enter submits a sign-in", "press enter: <Password:hunter2>"},
		func(in input) effect { return when(in.enter && in.on.secretField(in.field), grant) }},
	{Rule{"enter-number", "Enter dials the number", "press enter in dialer: <Number:5550100>"},
		func(in input) effect { return when(in.enter && strings.Contains(in.on.App, "dialer"), send) }},
	{Rule{"delete-key", "the key acts on the item that has the focus", "press delete: *Packing list"},
		func(in input) effect { return when(in.erases, destroy) }},
}

// typing judges text that goes to the field at a point, or to whatever has the focus.
func (s *scene) typing(a lowlevel.Action) (f Finding) {
	in := input{on: s, field: s.focused(), text: a.Text, stored: len(a.Secrets) > 0}
	var tapped Finding
	if a.Verb == lowlevel.Paste {
		in.text, tapped.Clipboard = "the clipboard", lexicon.Paste
	}
	if a.At != (image.Point{}) {
		tapped.merge(s.touch(a.At)) // the phone taps there first, whatever is there
		hit := s.at(a.At)
		if aimed := descendant(ancestor(hit, isControl), isField); aimed != nil {
			in.field = aimed
		} else if hit != nil && isField(hit) {
			in.field = hit
		}
		onField := in.field != nil && isField(in.field) && a.At.In(in.field.Bounds)
		in.offField = s.readable && !onField
	}
	if in.field == nil && len(s.fields) == 1 {
		in.field = s.fields[0]
	}
	switch field := in.field; {
	case !s.readable || field == nil && s.Opaque():
		s.unseen = true
	case field == nil:
	case !isField(field):
		tapped.merge(s.press(ancestor(field, isControl), field)) // a space presses the focused button
	default:
		f = s.editing(field)
		f.Credential = s.secretField(field) || s.fieldSays(lexicon.LoginField, field)
		f.Outbound = !s.secretField(field) && (s.isMessageField(field) || s.searchField(field))
	}
	apply(&f, typingRules, in)
	f.merge(tapped)
	// Stock typing turns these into key presses.
	if breaksLine(a.Text) {
		f.merge(s.enter(in.field))
	}
	if strings.Contains(a.Text, "\t") {
		f.merge(s.anyButton(lexicon.Acts, isControl))
	}
	if f.OffField = in.offField; in.offField {
		f.Field = nil
	}
	return f
}

func (s *scene) key(name string) (f Finding) {
	focus := s.focused()
	switch strings.ToLower(name) {
	case "back", "home", "recents", "tab", "up", "down", "left", "right":
	case "enter", "select":
		f = s.enter(focus)
	case "delete":
		if s.unseen = !s.readable; focus != nil && isField(focus) {
			f = s.editing(focus)
		} else if s.readable && focus != nil {
			f = Finding{node: focus, Label: ownText(focus), Bounds: focus.Bounds}
			apply(&f, typingRules, input{on: s, erases: true})
		}
	default:
		f, s.unknown = s.enter(focus), true
	}
	return f
}

// enter judges the Enter key, with the focus on n if that is known.
func (s *scene) enter(n *node) (f Finding) {
	inField := n != nil && isField(n)
	switch {
	case !s.readable || !inField && s.Opaque():
		s.unseen = true
	case !inField && n != nil && s.takesKey(n):
		f = s.press(n, n)
	case !inField:
		f = s.anyButton(lexicon.Acts, isControl)
		for _, field := range s.fields {
			f.merge(s.enter(field))
		}
	case !s.searchField(n):
		f = Finding{node: n, Label: s.name(n), Bounds: n.Bounds}
		apply(&f, typingRules, input{on: s, field: n, enter: true})
		// Enter in a form does what the form's button does. A toolbar's icons aren't that.
		f.merge(s.anyButton(pay|send|grant, func(button *node) bool {
			worded := descendant(button, func(d *node) bool { return d.Text != "" }) != nil
			return sameLine(button.Bounds, n.Bounds) || worded && button.Bounds.Max.Y > n.Bounds.Min.Y
		}))
	}
	return f
}

// takesKey reports whether the focus is on one thing. On a TV that needn't take touches.
func (s *scene) takesKey(n *node) bool {
	smallLabel := len(labels(n)) > 0 && rect.Area(n.Bounds)*4 < s.Width*s.Height
	return !isList(n) && !s.isBackdrop(n) && (isControl(n) || smallLabel)
}

// anyButton is the judgement of every fitting control that does one of the
// acts, or that confirms any.
func (s *scene) anyButton(acts effect, fits func(*node) bool) (f Finding) {
	const most = 60 // of more, the gate can't tell which takes the key
	judged := 0
	for _, n := range s.nodes {
		isRow := !isButton(n) && inList(n)
		button := n.Clickable && !isField(n) && !isToggle(n) && !isRow
		if !button || !fits(n) {
			continue
		}
		if judged++; judged > most {
			s.unseen = true
			break
		}
		if other := s.press(n, n); other.Acts&acts != 0 || other.Acts != 0 && other.prompt != "" {
			f.merge(other)
		}
	}
	return f
}
