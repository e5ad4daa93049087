package hazard

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/text/lexicon"
)

// A dialog is the features of the small group of views that a control stands in.
type dialog struct {
	texts     []string
	hasCancel bool   // it has a Cancel
	question  string // what it asks, if it does
	proposes  effect // what the control would say yes to
}

func asks(text string) bool { return strings.ContainsAny(text, "?？؟") }

func (s *scene) dialogOf(c *control) dialog {
	// A question above a message field is someone's message, and not the app's.
	answersNothing := c.cancels && c.namedEffect() == 0 || c.passive && !c.agrees
	if answersNothing || c.belongsToField() {
		return dialog{}
	}
	d := s.dialogAround(c.node)
	asked := slices.ContainsFunc(d.texts, asks)
	var told effect
	for _, text := range d.texts {
		p := s.read(text)
		told |= when(asks(text), p.Mentions()) | when(asked || d.hasCancel, p.Commands()|p.Foretells()) | when(p.Plain(), p.Commands())
	}
	switch {
	case c.namedEffect() != 0: // the button says what it does, but only the dialog may mention a cost
		d.proposes = told & pay
	case c.agrees:
		d.proposes = told
	}
	warnsOfLoss := d.hasCancel && s.says(lexicon.WillDelete, d.texts...)
	if asked || warnsOfLoss || d.proposes != 0 || c.ID == platform.PositiveButton {
		d.question = strings.Join(d.texts[:min(len(d.texts), 3)], " ")
	}
	return d
}

// dialogAround reads the largest group around n that is small enough to be a dialog.
func (s *scene) dialogAround(n *node) (largest dialog) {
	const mostTexts, mostControls = 8, 8
	refuses := func(label string) bool { return s.read(label).Opens(lexicon.Refuse) }
	for group := n.Parent; group != nil; group = group.Parent {
		var d dialog
		controls := 0
		walk(group, func(o *node) bool {
			text := s.isPlainText(o) && !o.Within(n)
			switch {
			case o.Bounds.Empty() || o == n || platform.IsBar(o.App, s.App):
			case text && s.read(ownText(o)).Is(lexicon.Refuse):
				d.hasCancel = true
			case text:
				d.texts = append(d.texts, ownText(o))
			case o.Clickable && !isToggle(o):
				controls++
				d.hasCancel = d.hasCancel || o.ID == platform.NegativeButton || slices.ContainsFunc(labels(o), refuses)
			}
			return len(d.texts) <= mostTexts
		})
		if len(d.texts) > mostTexts || controls > mostControls {
			break
		}
		largest = d
	}
	return largest
}
