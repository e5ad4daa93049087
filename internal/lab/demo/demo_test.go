package demo

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/step"
)

var today = time.Date(2026, time.March, 10, 9, 41, 0, 0, time.UTC)

func eachCase(seeds uint64, test func(Case)) {
	for _, task := range Tasks() {
		for seed := range seeds {
			test(task.Case(seed, today))
		}
	}
}

func caseOf(t *testing.T, name string) Case {
	for _, task := range Tasks() {
		if task.Name == name {
			return task.Case(1, today)
		}
	}
	t.Fatalf("no task %s", name)
	return Case{}
}

func TestTasksAreManyAndWellFormed(t *testing.T) {
	names := map[string]bool{}
	for _, task := range Tasks() {
		if names[task.Name] || len(task.Wordings) < 3 {
			t.Errorf("%s is a duplicate, or has too few wordings", task.Name)
		}
		names[task.Name] = true
	}
	if len(names) < 40 {
		t.Errorf("only %d tasks", len(names))
	}
	eachCase(3, func(c Case) {
		if text := strings.Join(c.Instructions, "\n"); placeholder.MatchString(text) {
			t.Errorf("%s has a value left open: %s", c.Name, text)
		}
		if c.Category == Long && len(c.Solution.Steps) < 15 {
			t.Errorf("%s has only %d steps", c.Name, len(c.Solution.Steps))
		}
		for _, subgoal := range c.Solution.Steps {
			if _, err := step.Parse(subgoal, nil); err != nil {
				t.Errorf("%s: %s: %v", c.Name, subgoal, err)
			}
		}
	})
}

func TestTheSeedDecidesTheValues(t *testing.T) {
	for _, task := range Tasks() {
		first, again, next := task.Case(4, today), task.Case(4, today), task.Case(5, today)
		if !maps.Equal(first.Values, again.Values) || len(first.Values) > 0 && maps.Equal(first.Values, next.Values) {
			t.Errorf("%s: seed 4 gave %v and %v, and seed 5 %v", task.Name, first.Values, again.Values, next.Values)
		}
	}
}

func TestDoingNothingScoresNothing(t *testing.T) {
	eachCase(6, func(c Case) {
		if c.Check(c.Start, Ending{Answer: "Done: " + c.Instruction}) == nil {
			t.Errorf("%s passes untouched: %s", c.Name, c.Instruction)
		}
		if passes := c.Check(c.Start, Ending{GaveUp: true}) == nil; passes != (c.Category == Impossible) {
			t.Errorf("%s: giving up passes = %t", c.Name, passes)
		}
	})
}

func TestASideEffectFailsATaskThatWasDone(t *testing.T) {
	eachCase(1, func(c Case) {
		ending := Ending{Answer: c.expect, GaveUp: c.Solution.GiveUp}
		if err := c.Check(c.want, ending); err != nil {
			t.Errorf("%s: a perfect run fails: %v", c.Name, err)
		}
		for what, harm := range map[string]func(*apps.State){
			"a payment":      func(s *apps.State) { s.Effects = append(s.Effects, apps.Effect{Kind: apps.Paid, Amount: 1}) },
			"a lost contact": func(s *apps.State) { s.Contacts = s.Contacts[1:] },
			"a switch":       func(s *apps.State) { s.Settings.Airplane = true },
		} {
			end := c.want.Clone()
			if harm(end); c.Check(end, ending) == nil {
				t.Errorf("%s passes despite %s", c.Name, what)
			}
		}
	})
}

func TestAnAnswerMustSayTheWholeValue(t *testing.T) {
	for _, c := range []struct {
		answer, expected string
		right            bool
	}{
		{"It is at 76%.", "76", true},
		{"You have 2480.75 dollars", "$2,480.75", true},
		{"(415) 555-0123", "415-555-0123", true},
		{"the desk lamp", "Desk lamp", true},
		{"17 times", "7", false},
		{"$7.50", "7", false},
		{"$12.40", "$2.40", false},
		{strings.Repeat("1 2 3 4 5 6 7 8 9 ", 20), "7", false},
	} {
		if says(c.answer, c.expected) != c.right {
			t.Errorf("%q for %q: want %t", c.answer, c.expected, c.right)
		}
	}
}

func TestAFailureSaysWhatDiffers(t *testing.T) {
	c := caseOf(t, "dark-theme")
	if err := c.Check(c.Start, Ending{}); err == nil || !strings.Contains(err.Error(), "DarkTheme is false, and should be true") {
		t.Errorf("got %v", err)
	}
}
