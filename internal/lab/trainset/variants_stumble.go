package trainset

import (
	"slices"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// stumble puts a wrong step into some tasks. People's recordings have none, so
// they can't show how to go on after one. The wrong step is itself no example.
func (v *varier) stumble(t *Trajectory) {
	at := v.IntN(len(t.Turns))
	var wrong []Turn
	switch turn := t.Turns[at]; v.IntN(5) {
	case 0:
		wrong = v.idleTap(turn)
	case 1, 2:
		wrong = v.detour(turn)
	}
	t.Turns = slices.Insert(t.Turns, at, wrong...)
}

// idleTap is a tap on another button, which changes nothing.
func (v *varier) idleTap(before Turn) []Turn {
	others := slices.DeleteFunc(slices.Clone(before.State.Screen.Elements), func(e perception.Element) bool {
		return e.Role != perception.Button || e.Label == "" || e.Title() == before.target().Title()
	})
	if len(others) == 0 {
		return nil
	}
	e := oneOf(v.Rand, others)
	return []Turn{{State: before.State, planted: true, Step: highlevel.Step{
		Subgoal: lowlevel.Subgoal{Text: "tap " + step.Quote(opening(e.Title()))},
		Actions: []lowlevel.Action{{Verb: lowlevel.Tap, At: e.Point}},
	}}}
}

// detour is a tap that another task made on the same screen, and Back from the page that it opened.
func (v *varier) detour(before Turn) []Turn {
	var detours [][]Turn
	here := before.State.Screen
	for _, t := range v.originals {
		for i, turn := range t.Turns[:len(t.Turns)-1] {
			e, there := turn.target(), t.Turns[i+1].State.Screen
			elsewhere := e.Role == perception.Button && e.Title() != before.target().Title() && !v.leadsAbout(turn)
			if !elsewhere || !perception.Compare(here, turn.State.Screen).None() || turn.Step.Change.None() {
				continue
			}
			key := lowlevel.Action{Verb: lowlevel.Key, Text: "back"}
			back := Turn{State: before.State, Reply: Reply{Status: highlevel.Act, Subgoal: "press back"}, Acts: []Act{{Screen: there, Action: key}}}
			back.State.Screen = there
			back.Step = highlevel.Step{Subgoal: lowlevel.Subgoal{Text: back.Reply.Subgoal}, Actions: []lowlevel.Action{key}, Change: perception.Compare(there, here)}
			detours = append(detours, []Turn{{State: before.State, Step: turn.Step, planted: true}, back})
		}
	}
	if len(detours) == 0 || before.Reply.Status != highlevel.Act {
		return nil
	}
	return oneOf(v.Rand, detours)
}
