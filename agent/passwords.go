package agent

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// notePassword sees whether a subgoal types plain text into a password field,
// before the subgoal is shown or stored.
func (r *run) notePassword(subgoal lowlevel.Subgoal) {
	s, err := step.Parse(subgoal.Text, subgoal.Values)
	if err != nil || s.Verb != step.Type || len(s.Secrets) > 0 {
		return
	}
	found := s.Target == "" && isPasswordField(r.state.Screen, image.Point{})
	if s.Target != "" {
		fields := r.state.Screen.Find(perception.Selector{Label: s.Target, Role: perception.Field})
		found = slices.ContainsFunc(fields, func(e perception.Element) bool { return e.Password })
	}
	if found {
		r.addPassword(s.Text)
	}
}

// isPasswordField looks at the field under a point, or at the focused one.
func isPasswordField(on perception.Screen, at image.Point) bool {
	return slices.ContainsFunc(on.Elements, func(e perception.Element) bool {
		return e.Password && (at.In(e.Bounds) || at == image.Point{} && e.Focused)
	})
}

// entersSecret reports whether plain text is a code or a card number. One digit
// of a code in boxes tells nothing, and erasing it everywhere would garble the journal.
func entersSecret(a lowlevel.Action, on perception.Screen) bool {
	return len(a.Text) > 2 && slices.Contains(privacy.Kinds(a, on), lowlevel.Secret)
}

func (r *run) addPassword(text string) {
	if text == "" {
		return
	}
	quoted := fmt.Sprintf("%q", text)
	for _, form := range []string{text, step.Escape(text), quoted[1 : len(quoted)-1]} {
		if !slices.Contains(r.record.passwords, form) {
			r.record.passwords = append(r.record.passwords, form)
		}
	}
}

// scrub takes secrets and typed passwords out of text.
func (r *run) scrub(text string) string {
	for _, password := range r.record.passwords {
		text = strings.ReplaceAll(text, password, "••••")
	}
	return r.gate.Scrub(text)
}

// erasePasswords goes back over the journal, since a password that the user wrote
// into the instruction was stored before anything showed what it was.
func (r *run) erasePasswords(ctx context.Context) {
	if len(r.record.passwords) == 0 {
		return
	}
	if err := r.store.Redact(ctx, r.result.Run, r.scrub); err != nil {
		r.emit(ctx, Event{Type: "notice", Message: fmt.Sprintf("A password may still be in the journal (%v). Erase it with: tapir runs rm %s", err, r.result.Run)})
	}
}
