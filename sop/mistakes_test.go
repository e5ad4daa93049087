package sop_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/sop"
)

func typed(text, field string, on perception.Screen) highlevel.Step {
	return highlevel.Step{
		Subgoal: lowlevel.Subgoal{Text: fmt.Sprintf("type %q into %q", text, field)}, Target: perception.Selector{Label: field, Role: perception.Field},
		Actions: []lowlevel.Action{{Verb: lowlevel.Type, Text: text}}, Before: on, After: on,
	}
}

func calendar(t *testing.T) perception.Screen {
	var days []string
	for day := 15; day <= 28; day++ {
		days = append(days, strconv.Itoa(day))
	}
	return page(t, "When", days...)
}

func TestAnAmountThatWasTypedInAnotherFormIsNotReplayed(t *testing.T) {
	form := page(t, "Form", "Go")
	for _, c := range []struct {
		said, typed string
		replayed    bool
	}{{"125.50", "12550", false}, {"1.250,50", "1250.50", false}, {"125.50", "125.50", true}} {
		s := learn(t, "use "+c.said+" for rent", typed(c.typed, "Amount", form), tapped("Go", form, page(t, "Done")))
		if (s.GuideOnly == "") != c.replayed {
			t.Errorf("%s typed as %s gave\n%s", c.said, c.typed, s.YAML())
		}
	}
}

func TestAPasswordThatYAMLMustQuoteIsNotLearned(t *testing.T) {
	form := page(t, "Form", "Go")
	for text, kinds := range map[string][]lowlevel.Kind{"it's #1": {lowlevel.Secret}, "it's #2": nil} {
		entry := typed(text, "Word", form)
		entry.Kinds = kinds
		s, err := sop.Learn(sop.Run{Instruction: "sign in", Steps: []highlevel.Step{entry, tapped("Go", form, page(t, "Done"))}, Taught: true})
		if (err != nil) != (kinds != nil) {
			t.Errorf("got %v, and\n%s", err, s.YAML())
		}
	}
}

func TestADayThatWasWorkedOutIsNotReplayed(t *testing.T) {
	for _, c := range []struct {
		instruction, label string
		replayed           bool
	}{
		{"remind me in 3 days", "28", false},
		{"recuérdamelo el lunes", "28", false},
		{"remind me in a week", "28 December 2026", false},
		{"remind me on the 28th", "28", true},
	} {
		if s := learn(t, c.instruction, tapped(c.label, calendar(t), page(t, "Done"))); (s.GuideOnly == "") != c.replayed {
			t.Errorf("got\n%s", s.YAML())
		}
	}
}

func TestNothingIsSentToARowThatOnlyIncludesTheName(t *testing.T) {
	s := sop.SOP{Name: "wave", Instruction: "wave to {name}", Steps: []sop.Step{
		{Do: `tap "{name}"`, Find: perception.Selector{Label: "{name}…", Role: perception.Button}},
		{Do: `tap "Send"`, Kinds: []lowlevel.Kind{lowlevel.Send}},
	}}
	for row, want := range map[string]bool{"Bob": true, "Bob Marley": true, "Ann, Bob": false, "Bob & Ann": false, "Lunch with Bob": false, "Bob's mum": false} {
		r, chats := sop.Replay(s, sop.ReplayOptions{Values: values{"name": "Bob"}}), page(t, "Chats", row)
		plan, _ := r.Next(t.Context(), highlevel.State{Screen: chats})
		move, err := r.Actor(seer{}).Ground(t.Context(), lowlevel.Attempt{Subgoal: plan.Subgoals[0], Screen: chats})
		if (move.Action != nil) != want {
			t.Errorf("with only %q: got %+v, %v", row, move, err)
		}
	}
}

func TestAReplayDoesNotResumeTowardsASendThatTheRepairMade(t *testing.T) {
	s := sop.SOP{Name: "say", Instruction: "say hi", Steps: []sop.Step{
		{Do: `type "hi" into "Message"`},
		{Do: `tap "Send"`, Kinds: []lowlevel.Kind{lowlevel.Send}},
	}}
	chat, after := page(t, "Chat", "Message", "Send"), page(t, "Chat", "Message", "Send", "Hi!")
	fallback := sop.Replay(sop.SOP{GuideOnly: "it stands in for a planner"}, sop.ReplayOptions{})
	r, state := sop.Replay(s, sop.ReplayOptions{Fallback: fallback}), highlevel.State{Screen: chat}
	for _, made := range []highlevel.Step{{Failure: "found none", Before: chat, After: chat}, typed("Hi!", "Message", chat), tapped("Send", chat, after, lowlevel.Send)} {
		first(t, r, state)
		state.Steps, state.Screen = append(state.Steps, made), made.After
	}
	if got := first(t, r, state); got != "give_up" {
		t.Errorf("it took the run back, to %s", got)
	}
}
