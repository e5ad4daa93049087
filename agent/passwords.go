package agent

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

// lockTask makes secrets of the passwords that came with the task, before anything else sees it.
func (r *run) lockTask() {
	t := &r.task
	steps := slices.Clone(t.Subgoals)
	if t.SOP != nil {
		steps = append(steps, linesOf(*t.SOP)...)
	}
	r.redactor.ExtractFromSteps(steps, t.Values)
	for _, procedure := range t.Procedures {
		r.redactor.ExtractFromSteps(linesOf(procedure), procedure.WithDefaults(nil))
	}
	t.Instruction, t.Subgoals = r.redactor.ExtractSecrets(t.Instruction), rewrite.Each(t.Subgoals, r.redactor.WithReferences)
	// An earlier turn's password is no secret of this run, which has no use for it.
	t.Earlier = rewrite.Each(t.Earlier, func(said string) string { return redact.New(redact.Options{}).ExtractSecrets(said) })
}

func linesOf(s sop.SOP) (lines []string) {
	for _, st := range s.Steps {
		lines = append(lines, st.Do)
	}
	return lines
}

// withReferences writes {{secret:NAME}} into a subgoal's text for each password of the task that it
// has, in its own words or through a {name}. Only a reference in the text is typed as the secret.
func (r *run) withReferences(subgoal lowlevel.Subgoal) lowlevel.Subgoal {
	if !r.redactor.HasInline() {
		return subgoal
	}
	subgoal.Text = r.redactor.WithReferences(subgoal.Text)
	for _, name := range step.Names(subgoal.Text) {
		wasRead := slices.ContainsFunc(r.state.Steps, func(s highlevel.Step) bool { return s.Subgoal.Step().As == name })
		value := r.redactor.WithReferences(subgoal.Values[name])
		if !wasRead && strings.HasPrefix(value, "{{") && r.redactor.IsInline(secret.Name(value)) {
			subgoal.Text = strings.ReplaceAll(subgoal.Text, "{"+name+"}", value)
		}
	}
	return subgoal.Bind(nil)
}

// notePassword sees whether a subgoal types plain text into a password field,
// before the subgoal is shown or stored. The field may not be in view, or may never come.
func (r *run) notePassword(ctx context.Context, subgoal lowlevel.Subgoal) {
	s := subgoal.Step()
	if s.Verb != step.Type && s.Verb != step.Set || len(s.Secrets) > 0 {
		return
	}
	found := s.Target == "" && isPasswordField(r.state.Screen, image.Point{})
	if s.Target != "" {
		fields := r.state.Screen.Find(perception.Selector{Label: s.Target, Role: perception.Field})
		named := s.Verb == step.Type && len(step.Names(s.Text)) == 0 && personal.FieldTakes(s.Target) != ""
		found = named || slices.ContainsFunc(fields, func(e perception.Element) bool { return e.Password })
	}
	if found {
		r.addPassword(ctx, s.Text)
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

// addPassword keeps out a password that only its field gave away. Nothing showed what it
// was in an earlier screen or in the instruction, so it is erased from those before it is typed.
func (r *run) addPassword(ctx context.Context, text string) {
	if !r.redactor.NoteTyped(text) || !r.journal.saved {
		return
	}
	if err := r.runs.Redact(context.WithoutCancel(ctx), r.result.Run, r.scrub); err != nil {
		r.emit(ctx, Event{Type: EventNotice, Message: fmt.Sprintf("A password may still be in the journal (%v). Erase it with: tapir runs rm %s", err, r.result.Run)})
	}
}

// scrub takes secrets and typed passwords out of text.
func (r *run) scrub(text string) string { return r.redactor.Scrub(text) }
