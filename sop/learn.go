package sop

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/wording"
)

// Run is an instruction that was carried out, and is known to have worked.
type Run struct {
	Instruction string
	Earlier     []string          // what was said before it in a conversation
	Steps       []highlevel.Step  // all of them, with the failures and detours
	Answer      string            // what the user was told, if anything
	Apps        map[string]string // the phone's labels, by package

	// Taught says that the user made the steps, and will read the SOP before it is kept.
	Taught bool
}

// Learn makes an SOP of a run's own steps, with no model. It fits only the run's
// very instruction; in a taught one, what was typed or picked from that instruction is a
// parameter. If code finds that the steps suited only that day, GuideOnly says why.
// The error says why a run teaches nothing at all.
func Learn(run Run) (SOP, error) {
	moves, err := run.moves()
	if err != nil {
		return SOP{}, err
	}
	kept := slices.DeleteFunc(slices.Clone(moves), func(m move) bool { return m.redundant && !m.dismisses() })
	if run.Taught {
		if s, err := prove(run, run.ownDraft(kept, run.entered(kept))); err == nil {
			return s, nil
		}
	}
	draft := run.ownDraft(kept, nil)
	s, err := prove(run, draft)
	if err == nil {
		return s, nil
	}
	s = SOP{Format: 1, Name: nameFor(draft.Pattern), Instruction: draft.Pattern, GuideOnly: "its steps may have suited only that day"}
	if fault, ok := errors.AsType[*rejection](err); ok && fault.brief != "" {
		s.GuideOnly = fault.brief
	}
	notes := annotator{moves: moves}
	for i, m := range kept {
		s.Steps = append(s.Steps, notes.step(draft.Steps[i], m, nil))
	}
	s.Steps, s.End = append(opening(kept[0]), s.Steps...), notes.end(kept[len(kept)-1], nil)
	if holdsSecret(s, run.Steps) {
		return SOP{}, errSecret
	}
	return s, s.Check()
}

// moves restates the run, if it can teach anything.
func (run Run) moves() ([]move, error) {
	moves := movesOf(run.Steps)
	switch {
	case !slices.ContainsFunc(moves, func(m move) bool { return !m.redundant }):
		return nil, errors.New("the run did nothing")
	case slices.ContainsFunc(run.Steps, endsInterruption):
		return nil, errors.New("a crash or a call got in the way, and the way round it is no part of the task")
	}
	return moves, nil
}

func endsInterruption(s highlevel.Step) bool {
	return s.Before.Interrupted() && !s.After.Interrupted()
}

// sensitiveStepFailed reports whether a sensitive step went wrong, and so may or may not be part of the task.
func sensitiveStepFailed(steps []highlevel.Step) bool {
	return slices.ContainsFunc(steps, func(s highlevel.Step) bool {
		return s.Failure != "" && len(s.Kinds) > 0 && !switchWasHidden(newMove(s).did, s)
	})
}

// ownDraft writes moves as they were made, with names in place of some values.
func (run Run) ownDraft(moves []move, values map[string]string) draft {
	d := draft{Pattern: template(strings.TrimSpace(run.Instruction), values, literal), own: true}
	for _, name := range paramsOf(d.Pattern) {
		d.Types = append(d.Types, cmp.Or(formOf(values[name]), either(Param{}.isName(values[name]), typeName, typeText)))
	}
	known := map[string]string{}
	maps.Copy(known, values)
	for _, m := range moves {
		d.Steps = append(d.Steps, m.text(known))
		if m.did.As != "" && len(m.Value) > 2 {
			known[m.did.As] = m.Value
		}
	}
	return d
}

// entered names what the moves typed, or picked from the user's data, that stands whole in the instruction.
func (run Run) entered(moves []move) map[string]string {
	values := map[string]string{}
	for _, m := range moves {
		value, name := m.did.Text, slug(wording.Split(m.did.Target), "_", 16)
		switch {
		case m.did.Verb == step.Type || m.did.Verb == step.Set:
		case m.onRow() && !m.did.Observes() && Param{}.isName(m.did.Target):
			value, name = m.did.Target, "name"
		default:
			continue
		}
		rest := template(run.Instruction, values, literal)
		if len(m.did.Secrets) > 0 || wording.SplitPattern(rest).Index(wording.Split(value)) < 0 {
			continue
		}
		if len(step.Names("{"+name+"}")) == 0 || digits(name) != "" {
			name = "value"
		}
		for n, base := 2, name; values[name] != ""; n++ {
			name = fmt.Sprint(base, n)
		}
		values[name] = value
	}
	return values
}

// template writes text with a name in place of each value, and the rest passed through escape.
func template(text string, values map[string]string, escape func(string) string) string {
	var b strings.Builder
	tokens, last := wording.Split(text), 0
	for at := 0; at < len(tokens); at++ {
		best, length := "", 0
		for name, value := range values {
			part := wording.Split(value)
			better := len(part) > length || len(part) == length && name < best
			if better && at+len(part) <= len(tokens) && tokens[at:at+len(part)].Equal(part) {
				best, length = name, len(part)
			}
		}
		if length > 0 {
			b.WriteString(escape(text[last:tokens[at].Start]) + "{" + best + "}")
			at += length - 1
			last = tokens[at].End
		}
	}
	return b.String() + escape(text[last:])
}

func nameFor(pattern string) string {
	return cmp.Or(slug(wording.SplitPattern(pattern).Bare(), "-", 48), "sop")
}
