package hazard

import (
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/gate/lexicon"
	"github.com/tapir/tapir/internal/gate/personal"
	"github.com/tapir/tapir/internal/text/money"
	"github.com/tapir/tapir/lowlevel"
)

func (s *scene) focused() *node {
	var found *node
	for _, n := range s.nodes {
		if n.Focused && (found == nil || !isField(found)) {
			found = n
		}
	}
	return found
}

// name is what a field is called. An empty field reports its hint as its text.
func (s *scene) name(field *node) string {
	for _, text := range []string{field.Hint, field.Description, s.caption(field)} {
		if text != "" {
			return text
		}
	}
	if s.says(lexicon.SecretField|lexicon.LoginField|lexicon.MessageField, field.Text) && s.read(field.Text).Words() <= 3 {
		return field.Text
	}
	return field.ID
}

func (s *scene) fieldSays(c lexicon.Class, field *node) bool {
	short := func(text string) bool { return s.read(text).Words() <= 6 && s.says(c, text) }
	return s.says(c, field.Hint, field.Description) || field.Hint == "" && short(field.Text) || lexicon.ReadID(field.ID).Has(c) ||
		field.Hint == "" && c != lexicon.SearchField && short(s.caption(field))
}

func (s *scene) secretField(field *node) bool {
	return field.Password || isField(field) && s.fieldSays(lexicon.SecretField, field)
}

func (s *scene) amountField(field *node) bool { return s.fieldSays(lexicon.AmountField, field) }

// searchField doesn't go by the field's text where that would let a message pass as a search.
func (s *scene) searchField(field *node) bool {
	return s.says(lexicon.SearchField, field.Hint, field.Description) || lexicon.ReadID(field.ID).Has(lexicon.SearchField) ||
		field.Bounds.Max.Y*4 < s.Height && s.says(lexicon.SearchField, field.Text)
}

// composer reports whether what is in a field is bound for other people.
func (s *scene) composer(field *node) bool {
	if field.Password || s.searchField(field) {
		return false
	}
	if s.fieldSays(lexicon.MessageField, field) {
		return true
	}
	// Once it holds text its hint may be gone, but it still is the screen's last line.
	var beside, under bool
	for _, n := range s.nodes {
		switch {
		case n.App != field.App || field.Within(n):
		case n.Clickable && level(n.Bounds, field.Bounds) && !isField(n):
			if s.sends(n) {
				return true
			}
			beside = true
		case (n.Clickable || own(n) != "") && n.Bounds.Min.Y >= field.Bounds.Max.Y:
			under = true
		}
	}
	return beside && !under && len(s.fields) == 1 && field.Bounds.Min.Y*5 > s.Height*2
}

func (s *scene) sends(n *node) bool {
	return lexicon.ReadID(n.ID).Mentions()&lexicon.Send != 0 ||
		slices.ContainsFunc(labels(n), func(l string) bool { return s.read(l).Commands()&lexicon.Send != 0 })
}

// typing judges text that goes to the field at a point, or to whatever has the focus.
func (s *scene) typing(a lowlevel.Action) (f Finding) {
	field := s.focused()
	if a.At != (image.Point{}) {
		f = s.touch(a.At) // the phone taps there first, whatever is there
		if aimed := above(s.at(a.At), isControl); aimed != nil {
			if inner := below(aimed, isField); inner != nil {
				field = inner
			}
		} else if hit := s.at(a.At); hit != nil && isField(hit) {
			field = hit
		}
		if strings.ContainsAny(a.Text, "\r\n") && s.readable && (field == nil || !isField(field) || !a.At.In(field.Bounds)) {
			f.hold(lexicon.Send, "the tap may open a message field, where a line break sends")
		}
	}
	if field == nil && len(s.fields) == 1 {
		field = s.fields[0]
	}
	typed := Finding{Secret: len(a.Secrets) > 0 || personal.HasCard(a.Text)}
	switch {
	case !s.readable || field == nil && Opaque(s.Screen):
		typed.blind("the screen has no field that the gate can read")
	case field == nil:
		typed.Secret = typed.Secret || slices.ContainsFunc(s.fields, s.secretField)
	case !isField(field):
		f.merge(s.press(above(field, isControl), field)) // a space presses the focused button
	default:
		typed.node, typed.Label, typed.Bounds = field, s.name(field), field.Bounds
		typed.Secret = typed.Secret || a.Text != "" && s.secretField(field)
		typed.Credential = s.secretField(field) || s.fieldSays(lexicon.LoginField, field)
		typed.Outbound = !s.secretField(field) && (s.composer(field) || s.searchField(field))
		if typed.Secret && s.anyText(lexicon.PayCode) {
			typed.hold(lexicon.Pay, "the last digit of a payment code makes the payment")
		}
	}
	if typed.Secret && typed.Why == "" {
		typed.Why = "it enters a password, code or card number"
	}
	typed.merge(f)
	// Stock typing turns these into key presses.
	if strings.ContainsAny(a.Text, "\r\n") {
		typed.merge(s.enterIn(field))
	}
	if strings.Contains(a.Text, "\t") {
		typed.merge(s.anyButton(lexicon.Acts, isControl))
	}
	return typed
}

func (s *scene) key(name string) (f Finding) {
	switch strings.ToLower(name) {
	case "back", "home", "recents", "tab":
	case "enter":
		return s.enter()
	case "delete":
		if n := s.focused(); !s.readable {
			f.blind("the screen has no text that the gate can read")
		} else if n != nil && !isField(n) {
			f.node, f.Label = n, own(n)
			f.hold(lexicon.Delete, "the key acts on the item that has the focus")
		}
	default:
		f = s.enter()
		f.blind("the gate doesn't know what this key does")
	}
	return f
}

func (s *scene) enter() Finding { return s.enterIn(s.focused()) }

// enterIn judges the Enter key, with the focus on n if that is known.
func (s *scene) enterIn(n *node) (f Finding) {
	switch {
	case !s.readable || (n == nil || !isField(n)) && Opaque(s.Screen):
		f.blind("the screen has no text that the gate can read")
		return f
	case n != nil && !isField(n) && isControl(n) && !s.backdrop(n):
		return s.press(n, n)
	case n == nil || !isField(n):
		f = s.anyButton(lexicon.Acts, isControl)
		for _, field := range s.fields {
			f.merge(s.enterIn(field))
		}
		return f
	case s.searchField(n):
		return f
	}
	f = Finding{node: n, Label: s.name(n), Bounds: n.Bounds}
	if s.composer(n) {
		f.hold(lexicon.Send, "Enter sends what is in a message field")
	}
	if s.secretField(n) {
		f.hold(lexicon.Grant, "Enter submits a sign-in")
	}
	if _, bare := money.Parse(n.Text); bare && lexicon.ReadID(n.ID).Has(lexicon.Acts) || strings.Contains(s.App, "dialer") {
		f.hold(lexicon.Send, "Enter dials the number")
	}
	// Enter in a form does what the form's button does. A toolbar's icons aren't that.
	f.merge(s.anyButton(lexicon.Pay|lexicon.Send|lexicon.Grant, func(button *node) bool {
		return button.Bounds.Max.Y > n.Bounds.Min.Y && below(button, func(d *node) bool { return d.Text != "" }) != nil
	}))
	return f
}

// anyButton is the judgement of every fitting control that does one of the
// acts, or that confirms any.
func (s *scene) anyButton(acts lexicon.Class, fits func(*node) bool) (f Finding) {
	const most = 60
	judged := 0
	for _, n := range s.nodes {
		if !n.Clickable || isField(n) || isToggle(n) || !fits(n) || !isButton(n) && n.Parent != nil && above(n.Parent, isList) != nil {
			continue
		}
		if judged++; judged > most {
			f.blind("the screen has too many controls to tell which takes the key")
			break
		}
		if other := s.press(n, n); other.Acts&acts != 0 || other.Confirms {
			other.Blind = false
			f.merge(other)
		}
	}
	return f
}
