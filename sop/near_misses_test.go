package sop_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/sop"
)

// typedRun learns from a run that filled in a form, given as "Field: value".
func typedRun(t *testing.T, instruction string, fields []string) sop.SOP {
	t.Helper()
	form, steps := page(t, "Form", "Submit"), []highlevel.Step{}
	for _, f := range fields {
		field, value, _ := strings.Cut(f, ": ")
		steps = append(steps, highlevel.Step{
			Subgoal: lowlevel.Subgoal{Text: fmt.Sprintf("type %q into %q", value, field)}, Target: perception.Selector{Label: field, Role: perception.Field},
			Actions: []lowlevel.Action{{Verb: lowlevel.Type, Text: value}}, Before: form, After: form,
		})
	}
	var kinds []lowlevel.Kind
	if len(fields) > 1 || strings.HasPrefix(fields[0], "收件人") { // It reaches somebody.
		kinds = append(kinds, lowlevel.Send)
	}
	return learn(t, instruction, append(steps, tapped("Submit", form, page(t, "Result"), kinds...))...)
}

// byHand is the SOP that somebody would write to type each value of a pattern.
func byHand(t *testing.T, pattern string) sop.SOP {
	t.Helper()
	file := fmt.Sprintf("format: 1\nname: by-hand\ninstruction: %q\nsteps:\n", pattern)
	for _, m := range regexp.MustCompile(`\{(\w+)\}`).FindAllStringSubmatch(pattern, -1) {
		file += fmt.Sprintf("  - type %q into %q\n", m[0], m[1])
	}
	s, err := sop.Parse("by-hand.yaml", []byte(file+"  - tap \"Submit\"\n"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestANearMissFitsOnlyIfItLooksLikeAName(t *testing.T) {
	text, err := os.ReadFile("testdata/near_misses.txt")
	if err != nil {
		t.Fatal(err)
	}
	var s sop.SOP
	misses := 0
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		parts := strings.Split(strings.TrimLeft(line, "=@~ "), " | ")
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '@':
			s = byHand(t, parts[0])
		case line[0] == '=':
			if s = typedRun(t, parts[0], parts[1:]); len(s.Parameters) == 0 {
				t.Errorf("%s has no parameter, so nothing could fit it", line)
			}
		default:
			misses++
			if values, ok := s.Match(parts[0]); ok != (line[0] == '~') {
				t.Errorf("%s against %s gives %v", line, s.Instruction, values)
			}
		}
	}
	t.Logf("%d near misses", misses)
}
