package sop

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/lowlevel"
)

// A name is safe as a file's name and as a command's argument.
var validName = lazy.Regexp(`^[\pL\pN][\pL\pN\pM_-]*$`)

var kinds = []lowlevel.Kind{lowlevel.Pay, lowlevel.Send, lowlevel.Delete, lowlevel.Grant, lowlevel.Secret, lowlevel.Leak, lowlevel.Blind}

// Check returns the first mistake in an SOP that was made in code. Parse,
// Writer and Learn return none that has one.
func (s SOP) Check() error {
	if _, err := s.fault(); err != nil {
		return err
	}
	return nil
}

// fault returns the first mistake, and its place for Parse to find its line.
func (s SOP) fault() (at place, err *problem.Error) {
	switch {
	case s.Format < 0 || s.Format > 1:
		return under("format"), mistake("this Tapir reads format 1, not %d", s.Format).Try("Upgrade Tapir.")
	case s.Name == "":
		return under("name"), mistake("the SOP has no name").Try("Add a line such as: name: add-contact")
	case !validName().MatchString(s.Name) || utf8.RuneCountInString(s.Name) > 80:
		return under("name"), mistake("%q can't be a name", s.Name).Try("Use up to 80 letters, digits, hyphens and underscores.")
	case strings.TrimSpace(s.Instruction) == "" || len(s.Instruction) > maxInstruction:
		return under("instruction"), mistake("the SOP needs an instruction, of at most %d bytes", maxInstruction).
			Try("Add a line such as: instruction: add {name} to my contacts")
	case len(s.Steps) == 0 || len(s.Steps) > maxSteps:
		return under("steps"), mistake("an SOP has 1 to %d steps, and this has %d", maxSteps, len(s.Steps)).Try(`List them under "steps:", such as: - open Contacts`)
	case len(s.Also) > maxWordings:
		return under("also"), mistake("an SOP has at most %d other wordings", maxWordings).Try("Remove some.")
	case !slices.ContainsFunc(s.Steps, func(st Step) bool { return !st.Optional }):
		return under("steps"), mistake("every step is optional, so the SOP could never fail").Try(`End it with a check, such as: - expect "Saved"`)
	}
	if at, err := s.parameterFault(); err != nil {
		return at, err
	}
	known := paramsOf(s.Instruction)
	for i, st := range s.Steps {
		if err := st.fault(known); err != nil {
			return place{step: i + 1}, err
		}
		known = append(known, st.parsed(nil).Defines()...)
	}
	_, unbalanced := s.cursor()
	if bad, ok := errors.AsType[*step.LineError](unbalanced); ok {
		return place{step: bad.Index + 1}, mistake("%w", bad).Try("See docs/reference/steps.md.")
	}
	return place{}, nil
}

func (s SOP) parameterFault() (at place, err *problem.Error) {
	names := slices.Sorted(slices.Values(paramsOf(s.Instruction)))
	for _, pattern := range s.Also {
		if !slices.Equal(names, slices.Sorted(slices.Values(paramsOf(pattern)))) || strings.TrimSpace(pattern) == "" {
			return under("also"), mistake("the wording %q has other parameters than the instruction", pattern).Try("Use the same {names} in each.")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Parameters)) {
		switch p := s.Parameters[name]; {
		case !slices.Contains(names, name):
			err = mistake("the instruction has no {%s}", name).Try("Put it in the instruction, or remove it here.")
		case p.Type != "" && !slices.Contains(types, p.Type):
			err = mistake("unknown type %q", p.Type).Try("The types are %s.", strings.Join(types, ", "))
		case p.Type == typeChoice && len(p.OneOf) == 0:
			err = mistake("{%s} is a choice of nothing", name).Try("List its values: one_of: [Small, Large]")
		case p.Default != nil:
			if _, ok := p.accept(*p.Default); !ok {
				err = mistake("the default %q doesn't suit {%s}", *p.Default, name).Try("It takes: %s.", p.describe())
			}
		}
		if err != nil {
			return under("parameters", name), err
		}
	}
	return place{}, nil
}

func (s Step) fault(known []string) *problem.Error {
	if strings.TrimSpace(s.Do) == "" {
		return mistake("the step is empty").Try(`Say what to do, such as: - do: tap "Save"`)
	}
	if !isStep(s.Do) && strings.Count(strings.ReplaceAll(s.Do, `\"`, ""), `"`)%2 == 1 {
		return mistake("a quote isn't closed in: %s", s.Do).Try(`If the step holds " #", which starts a YAML comment, put all of it in single quotes.`)
	}
	for _, name := range s.uses() {
		if !slices.Contains(known, name) {
			return mistake("{%s} is not in the instruction, and no earlier step reads it", name).
				Try(`Put {%s} in the instruction, or write \{ for a brace.`, name)
		}
	}
	if s.By != "" && s.By != ByModel {
		return mistake("unknown author %q", s.By).Try(`Write "by: model", or leave it out for a step of your own.`)
	}
	for _, kind := range s.Kinds {
		if !slices.Contains(kinds, kind) {
			return mistake("unknown kind %q", kind).Try("The kinds are %s.", strings.ReplaceAll(strings.Trim(fmt.Sprint(kinds), "[]"), " ", ", "))
		}
	}
	return nil
}
