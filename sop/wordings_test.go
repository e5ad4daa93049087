package sop_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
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

func TestOnlyAnInstructionThatMeansTheSameFits(t *testing.T) {
	for _, file := range []string{"wordings.txt", "everyday.txt", "edges.txt"} {
		t.Run(file, func(t *testing.T) { checkWordings(t, "testdata/"+file) })
	}
}

func checkWordings(t *testing.T, file string) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var s sop.SOP
	var fits, others, known, unfound int
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		parts := strings.Split(strings.TrimLeft(line, "=@+~? "), " | ")
		if line[0] == '@' {
			s = byHand(t, parts[0])
			continue
		}
		if line[0] == '=' {
			if s = typedRun(t, parts[0], parts[1:]); s.GuideOnly != "" {
				t.Fatalf("%s only guides: %s", line, s.GuideOnly)
			}
			continue
		}
		values, ok := s.Match(parts[0])
		if line[0] == '~' {
			if known++; !ok {
				t.Errorf("%s no longer fits: take its ~ away", line)
			}
			continue
		}
		if line[0] == '?' {
			if unfound++; ok {
				t.Errorf("%s fits now, with %v: make its ? a +", line, values)
			}
			continue
		}
		if line[0] != '+' {
			if others++; ok {
				t.Errorf("wrong: %s fits %s with %v", line, s.Instruction, values)
			}
			continue
		}
		if fits++; !ok || !slices.Equal(slices.Sorted(maps.Values(values)), slices.Sorted(slices.Values(parts[1:]))) {
			t.Errorf("missed: %s gives %v for %s %v %s", line, values, s.Instruction, s.Parameters, s.GuideOnly)
		}
	}
	t.Logf("%d fits found, %d not; %d near misses refused, %d not", fits, unfound, others, known)
}

func TestWordsThatWereSentOnceMayBeSentAgain(t *testing.T) {
	s := typedRun(t, "send pizza ready to Bob", []string{"To: Bob", "Message: pizza ready"})
	if _, ok := s.Match("send pizza ready to Ann"); !ok {
		t.Errorf("its own message doesn't fit:\n%s", s.YAML())
	}
	if _, ok := s.Match("send pizza to Ann"); ok {
		t.Error("a pizza would be sent as a word")
	}
}
