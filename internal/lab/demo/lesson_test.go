package demo

import (
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/step"
)

func TestLessonsShareNoInstructionOrValueWithCases(t *testing.T) {
	instructions, values := map[string]bool{}, map[string][]string{}
	eachCase(21, func(c Case) {
		for _, instruction := range c.Instructions {
			instructions[strings.ToLower(instruction)] = true
		}
		for key, value := range c.Values {
			if strings.Contains(c.Wordings[0], "{"+key+"}") {
				values[c.Name] = append(values[c.Name], value)
			}
		}
	})
	lessons := Lessons(60, 1)
	if len(lessons) < 40*60 {
		t.Fatalf("only %d lessons", len(lessons))
	}
	for _, l := range lessons {
		if instructions[strings.ToLower(l.Instruction)] || placeholder.MatchString(l.Instruction) {
			t.Errorf("%s: %s", l.Task, l.Instruction)
		}
		for _, text := range l.Steps {
			s, err := step.Parse(text, nil)
			isValue := func(part string) bool { return slices.Contains(values[l.Task], part) }
			if err != nil || isValue(s.Target) || isValue(s.Text) {
				t.Errorf("%s: %s: %v", l.Task, text, err)
			}
		}
	}
}

func TestALessonEndsOnEvidenceThatItsInstructionGives(t *testing.T) {
	for _, l := range Lessons(1, 1) {
		last, all := l.Steps[len(l.Steps)-1], strings.Join(l.Steps, "\n")
		if !strings.HasPrefix(last, "expect ") && l.Message == "" || len(l.Apps) == 0 {
			t.Errorf("%+v", l)
		}
		for _, mark := range placeholder.FindAllString(all, -1) {
			if !strings.Contains(all, " as "+mark) {
				t.Errorf("%s never reads %s", l.Task, mark)
			}
		}
	}
}
