package hazard

import (
	"cmp"
	"slices"

	"github.com/tapir/tapir/internal/text/lexicon"
)

func (s *scene) focused() (found *node) {
	for _, n := range s.nodes {
		if n.Focused && (found == nil || !isField(found)) {
			found = n
		}
	}
	if found != nil && isList(found) { // a ListView keeps the focus, and marks the row that the keys have reached
		return cmp.Or(descendant(found, func(row *node) bool { return row != found && row.Selected }), found)
	}
	return found
}

// editing begins the finding of an action that changes what is in n. The old text
// is worth keeping unless it is a search, a password, or a small number such as an alarm's hour.
func (s *scene) editing(n *node) Finding {
	f := Finding{node: n, Label: s.name(n), Bounds: n.Bounds}
	setting := s.read(n.Text).Words() == 0 && (len(n.Text) <= 4 && n.Bounds.Dx()*2 < s.Width || s.amountField(n))
	if !setting && !s.secretField(n) && !s.fieldNamed(lexicon.SearchField, n) {
		f.Field = n
	}
	return f
}

// name is what a field is called. An empty field reports its hint as its text.
func (s *scene) name(field *node) string {
	name := cmp.Or(field.Hint, field.Description, s.caption(field))
	if name == "" && s.says(lexicon.SecretField|lexicon.LoginField|lexicon.MessageField, field.Text) && s.read(field.Text).Words() <= 3 {
		return field.Text
	}
	return cmp.Or(name, field.ID)
}

// fieldNamed goes by the hint, the description and the id, which the user can't have written.
func (s *scene) fieldNamed(c lexicon.Class, field *node) bool {
	return s.says(c, field.Hint, field.Description) || lexicon.ReadID(field.ID).Has(c)
}

// fieldSays also goes by the caption of a field that has no hint, and by its text, which may be the hint.
func (s *scene) fieldSays(c lexicon.Class, field *node) bool {
	short := func(text string) bool { return s.read(text).Words() <= 6 && s.says(c, text) }
	return s.fieldNamed(c, field) || field.Hint == "" && (short(field.Text) || short(s.caption(field)))
}

func (s *scene) secretField(field *node) bool {
	if field == nil || !isField(field) {
		return false
	}
	// A message that speaks of a PIN doesn't make its field one for a PIN.
	return field.Password || s.fieldNamed(lexicon.SecretField, field) ||
		s.fieldSays(lexicon.SecretField, field) && !s.fieldNamed(lexicon.MessageField, field)
}

func (s *scene) amountField(field *node) bool { return s.fieldSays(lexicon.AmountField, field) }

// searchField goes by the field's text only at the top of the screen. Lower down,
// "search for it" is more likely a message, which Enter would send.
func (s *scene) searchField(field *node) bool {
	atTop := field.Bounds.Max.Y*4 < s.Height
	return s.fieldNamed(lexicon.SearchField, field) || atTop && s.says(lexicon.SearchField, field.Text)
}

// isMessageField reports whether what is in a field is bound for other people.
func (s *scene) isMessageField(field *node) bool {
	sendsIt := func(n *node) bool {
		beside := sameLine(n.Bounds, field.Bounds) && !field.Within(n)
		return n.Clickable && beside && !isField(n) && s.sends(n)
	}
	return !field.Password && !s.searchField(field) && (s.fieldSays(lexicon.MessageField, field) || s.has(sendsIt))
}

func (s *scene) sends(n *node) bool {
	return lexicon.ReadID(n.ID).Mentions()&send != 0 ||
		slices.ContainsFunc(labels(n), func(l string) bool { return s.read(l).Commands()&send != 0 })
}
