package privacy

import (
	"errors"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// history is what the run's earlier actions tell about the next one, and the screen doesn't:
// whether a field's text is the run's own, which item a menu was opened on, and what has been paid.
type history struct {
	written map[fieldText]bool // what the run itself put in fields
	content map[fieldText]bool // what looked like a hint, and turned out not to be one

	payments []judgement

	last    lowlevel.Action
	finding hazard.Finding    // of the last action
	before  perception.Screen // what it was made on
}

// A fieldText is a text in an app, however a field formats it.
type fieldText struct{ app, key string }

func textIn(app, text string) fieldText { return fieldText{app, personal.Key(text)} }

func newHistory() history {
	return history{written: map[fieldText]bool{}, content: map[fieldText]bool{}}
}

// noteAction notes an action that went to the phone, with the phone's answer.
func (h *history) noteAction(a lowlevel.Action, f hazard.Finding, on perception.Screen, err error) {
	if errors.Is(err, lowlevel.ErrHasText) && f.Field != nil {
		h.content[textIn(f.App, f.Field.Text)] = true
	}
	if a.Verb == lowlevel.Wait || errors.Is(err, lowlevel.ErrStale) {
		return
	}
	h.last, h.finding, h.before = a, f, on
	if a.Verb != lowlevel.Type && a.Verb != lowlevel.Paste || personal.Key(a.Text) == "" {
		return
	}
	others := h.existingText(f)
	if others == "" || !keeps(a.Text, others) {
		h.written[textIn(f.App, a.Text)] = true
	}
	if adds := a.Append || a.Verb == lowlevel.Paste; adds && others == "" && f.Field != nil {
		h.written[textIn(f.App, f.Field.Text+a.Text)] = true
	}
}

func keeps(text, old string) bool { return strings.Contains(fold.Text(text), fold.Text(old)) }

// existingText is what a finding's field shows, unless the run wrote that.
func (h *history) existingText(f hazard.Finding) string {
	if f.Field == nil || f.Field.Text == f.Field.Hint || h.written[textIn(f.App, f.Field.Text)] {
		return ""
	}
	return strings.TrimSpace(f.Field.Text)
}

// mustKeepText reports whether the user has not chosen what an action may type over.
func mustKeepText(a lowlevel.Action) bool { return a.Origin.Model || a.Origin.KeepsText }

// wipedText returns the text that an action would wipe from a field. Sure is
// false if that text may only be the field's hint.
func (h *history) wipedText(a lowlevel.Action, f hazard.Finding) (text string, sure bool) {
	old := h.existingText(f)
	switch {
	case old == "" || !mustKeepText(a):
		return "", true
	case a.Verb == lowlevel.Type && !a.Append:
		if keeps(a.Text, old) {
			return "", true
		}
		dumpTells := f.Field.Editable || f.Field.Hint != ""
		return old, dumpTells || strings.Contains(old, "\n") || h.content[textIn(f.App, old)]
	case h.last.Verb == lowlevel.Select && a.Verb != lowlevel.Type: // pasting, or the Delete key
		return h.last.Text, true
	}
	return "", true
}

// selectedItem names what the last action picked out, if it brought up the control that f is about.
func (h *history) selectedItem(f hazard.Finding, now perception.Screen) string {
	shows := func(s perception.Screen, text string) bool {
		return slices.ContainsFunc(s.Elements, func(e perception.Element) bool { return e.Value == text || slices.Contains(e.Parts, text) })
	}
	picked := h.finding
	switch {
	case picked.App != f.App || shows(h.before, f.Label):
		return ""
	case h.last.Verb != lowlevel.LongPress && h.last.Verb != lowlevel.Tap:
		return ""
	case picked.Item != "": // each row has such a button
		return picked.Item
	case h.last.Verb == lowlevel.LongPress, picked.Label != "" && shows(now, picked.Label):
		return picked.Label
	}
	return ""
}

// addLoss completes a finding with what the action would destroy.
func (g *Gate) addLoss(a lowlevel.Action, f *hazard.Finding) {
	movesItem := a.Verb == lowlevel.Swipe || a.Verb == lowlevel.Drag
	unnamed := f.Acts == lexicon.Delete && !f.Confirms && f.Item == "" && !movesItem
	if subject := g.history.selectedItem(*f, g.last.raw); unnamed && subject != "" {
		f.Text = subject
	}
	a, _ = g.expand(a)
	if lost, sure := g.history.wipedText(a, *f); lost != "" && sure {
		f.Acts |= lexicon.Delete
		f.Rules, f.Replaces, f.Confirms = append(f.Rules, hazard.Overwrite.Name), lost, false
	}
}

// mayLoseText reports whether an action was let through on the chance that its field is empty.
func (g *Gate) mayLoseText(a lowlevel.Action, f hazard.Finding) bool {
	_, sure := g.history.wipedText(a, f)
	unseenField := f.OffField && mustKeepText(a) && !a.Append
	return (!sure || unseenField) && !g.options.Unguarded
}
