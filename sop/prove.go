package sop

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/perception"
)

// A draft is a procedure as its writer gives it, before it is proved.
type draft struct {
	Pattern string   `json:"pattern"`
	Types   []string `json:"types"`  // of the pattern's parameters, in order
	Reason  string   `json:"reason"` // why there are no steps, or why a doubted one is right
	Steps   []string `json:"steps"`

	own     bool // the steps are the run's own, and no model wrote them
	insists bool // its writer has heard what was doubted, and gives a reason to keep it
}

// A rejection is why a draft isn't proved.
type rejection struct {
	what   string   // in words that tell its writer what to mend
	detail string   // what came of playing it, which may quote values that it worked out
	inputs []string // the texts that those were worked out from
	brief  string   // for the user
	played int      // how many lines were played before it
}

func (r *rejection) Error() string { return strings.TrimSpace(r.what + " " + r.detail) }

// Briefly is the first line of an error of [Writer.Write] or [Learn], without any value from the run.
func Briefly(err error) string {
	if fault, ok := errors.AsType[*rejection](err); ok {
		return cmp.Or(fault.brief, "the steps that were written for it don't reproduce the run")
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

func reject(format string, args ...any) *rejection {
	return &rejection{what: fmt.Sprintf(format, args...)}
}

func (r *rejection) briefly(brief string) *rejection {
	r.brief = brief
	return r
}

// prove makes an SOP of a draft, if its pattern gives back the run's instruction and
// its steps, played against the run's own screens, make the actions that mattered.
// Each step is noted with what it assumed. The error says what to mend.
func prove(run Run, d draft) (SOP, error) {
	moves, err := run.moves()
	if err != nil {
		return SOP{}, err
	}
	if sensitiveStepFailed(run.Steps) {
		const why = "a sensitive step went wrong on the way"
		return SOP{}, reject(why).briefly(why)
	}
	s, fault := d.unproved()
	if fault != nil {
		return SOP{}, fault
	}
	all, _ := allBindings(s.Instruction, run.Instruction, func(binding) bool { return true })
	fault = reject("The pattern doesn't give back the instruction. Copy the instruction word for word, and put a {name} in place of each value; keep at least one word of its own.")
	fault.played = -2
	for _, reading := range all {
		proved, failed := s.proveWith(reading, run, moves, d)
		if failed == nil && holdsSecret(proved, run.Steps) {
			return SOP{}, errSecret
		} else if failed == nil {
			return proved, proved.Check()
		}
		if failed.played > fault.played {
			fault = failed
		}
	}
	return SOP{}, fault
}

// unproved is the draft as an SOP that knows no screen, if it is well formed.
func (d draft) unproved() (SOP, *rejection) {
	pattern := unquoted(strings.TrimSpace(d.Pattern))
	s, names := SOP{Format: 1, Name: nameFor(pattern), Instruction: pattern}, paramsOf(pattern)
	if len(d.Types) != len(names) {
		return s, reject(`"types" has %d entries, and needs one for each of the pattern's %d parameters, in order.`, len(d.Types), len(names))
	}
	if len(names) > 0 {
		s.Parameters = map[string]Param{}
	}
	var used []string
	for _, text := range d.Steps {
		s.Steps, used = append(s.Steps, Step{Do: strings.TrimSpace(text)}), append(used, step.Uses(text)...)
	}
	for i, name := range names {
		if !slices.Contains(used, name) {
			return s, reject("No step uses {%s}, so its value would be ignored. Use it, or leave its words in the pattern.", name)
		}
		// A choice gets its options from the run.
		s.Parameters[name] = Param{Type: strings.ToLower(d.Types[i]), OneOf: []string{""}}
	}
	if fault, ok := errors.AsType[*problem.Error](s.Check()); ok {
		return s, reject("%v. %s", fault.Cause, fault.Remedy)
	}
	for i, st := range s.Steps {
		if why := whyUnfit(st.parsed(nil), names); why != "" {
			return s, reject("Step %d (%s): %s.", i+1, st.Do, why).briefly("a step depends on where things were on the screen")
		}
	}
	return s, nil
}

// whyUnfit says why a step has no place in a proved SOP.
func whyUnfit(did step.Step, params []string) string {
	switch {
	case did.Element != 0 || did.At != nil:
		return "numbers and points change from day to day, so name the target by its label"
	case did.NamesFile():
		return "only the user's own steps may name a file on the computer, so leave it out"
	case did.Verb == step.Run || did.Verb == step.Look:
		return "a procedure can't have this kind of step"
	case did.OpensApp() && len(step.Names(did.Text)) > 0 && did.Text != "{"+step.Names(did.Text)[0]+"}":
		return "the steps know only one app, so write its name"
	case slices.Contains(params, did.As):
		return "it overwrites a parameter, so choose another name"
	}
	return ""
}

// proveWith plays the SOP with the values of one reading of the instruction.
func (s SOP) proveWith(reading []binding, run Run, moves []move, d draft) (SOP, *rejection) {
	s.Parameters = maps.Clone(s.Parameters)
	for _, v := range reading {
		s.Parameters[v.name] = s.Parameters[v.name].narrowedBy(v.text, moves)
	}
	values, odd := s.accept(reading)
	if odd != nil {
		fault := reject("{%s} stands for %q in the instruction, which is no %s. Give it another type, or leave in the pattern what isn't part of the value.",
			odd.name, odd.text, s.Parameters[odd.name].Type)
		fault.played = -1
		return s, fault
	}
	p := newPlayer(s, run, moves, values)
	p.draft = d
	if fault := p.play(); fault != nil {
		return s, fault
	}
	if fault := cmp.Or(p.checkLiterals(reading), p.checkFinishes()); fault != nil {
		fault.played = p.lines + 1
		return s, fault
	}
	s.Steps, s.End = p.result()
	if _, fits := s.Match(run.Instruction); !fits {
		s.remember(reading, run)
	}
	return s, nil
}

// narrowedBy narrows a parameter by the value that a run gave it.
func (p Param) narrowedBy(value string, moves []move) Param {
	p.OneOf = nil
	switch {
	case p.Type == typeAmount && unitOf(value) == "":
		p.Type = typeNumber
	case p.Type == typeAmount:
		p.Unit = unitOf(value)
	case p.Type == typeChoice:
		p.OneOf = optionsBeside(value, moves)
	}
	return p
}

// remember lets the words that this run has shown to be values be taken again without quotes.
func (s SOP) remember(reading []binding, run Run) {
	for _, v := range reading {
		secret := slices.ContainsFunc(run.Steps, func(made highlevel.Step) bool { return slices.Contains(newMove(made).secretsTyped(), v.text) })
		if p := s.Parameters[v.name]; !s.certain(v) && !secret && p.takesAnyText() {
			p.OneOf = []string{v.text}
			s.Parameters[v.name] = p
		}
	}
}

// optionsBeside lists an option that a move picked, and the others of its group.
func optionsBeside(value string, moves []move) (options []string) {
	at := slices.IndexFunc(moves, func(m move) bool { return m.element.N > 0 && wording.Equal(m.element.Title(), value) })
	if at < 0 {
		return []string{value}
	}
	m := moves[at]
	if !m.picksOption() {
		return []string{m.element.Title()} // Its neighbours may be any buttons.
	}
	for _, e := range m.Before.Elements {
		between := func(o perception.Element) bool {
			return min(e.N, m.element.N) <= o.N && o.N <= max(e.N, m.element.N) && o.Role != m.element.Role
		}
		if e.Label != "" && !slices.ContainsFunc(m.Before.Elements, between) {
			options = append(options, e.Title())
		}
	}
	return options
}

// toDraft is the SOP's pattern and steps, to be proved by another run.
func (s SOP) toDraft() draft {
	d := draft{Pattern: s.Instruction}
	for _, name := range paramsOf(s.Instruction) {
		d.Types = append(d.Types, s.Parameters[name].Type)
	}
	for _, st := range s.required() {
		d.Steps = append(d.Steps, st.Do)
	}
	return d
}
