package trainset

import (
	"maps"
	"slices"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// longestDetour is in pages.
const longestDetour = 2

// stumble puts wrong steps into a task. People's recordings have none, so they
// can't show how to go on after one. A wrong step is itself no example.
func (v *varier) stumble(t *Trajectory, wrong func(before Turn) []Turn) {
	for _, at := range v.Perm(len(t.Turns) - 1) {
		if turns := wrong(t.Turns[at]); turns != nil {
			t.Turns = slices.Insert(t.Turns, at, turns...)
			return
		}
	}
}

// idleTap is a tap on another button, which changes nothing. It is one that a model
// might take: a way about, or one with a word of the instruction.
func (v *varier) idleTap(before Turn) []Turn {
	asked := fold.Words(before.State.Instruction)
	others := slices.DeleteFunc(slices.Clone(before.State.Screen.Elements), func(e perception.Element) bool {
		named := slices.ContainsFunc(fold.Words(e.Title()), func(word string) bool { return slices.Contains(asked, word) })
		tempting := named || len(v.tappedIn[e.Title()]) >= sharedByApps
		return e.Role != perception.Button || e.Label == "" || e.Title() == before.target().Title() || !tempting
	})
	if len(others) == 0 || before.planted {
		return nil
	}
	e := oneOf(v.Rand, others)
	return []Turn{{State: before.State, planted: true, Step: highlevel.Step{
		Subgoal: lowlevel.Subgoal{Text: "tap " + step.Quote(opening(e.Title()))},
		Actions: []lowlevel.Action{{Verb: lowlevel.Tap, At: e.Point}},
	}}}
}

// detour is the pages that another task opened from the same screen, and Back from each.
func (v *varier) detour(before Turn) []Turn {
	ways := map[string][][]Turn{} // by their first step, so that the commonest is no likelier
	for _, t := range v.originals {
		for i, turn := range t.Turns {
			first := turn.target().Title()
			if first == before.target().Title() || !perception.Compare(before.State.Screen, turn.State.Screen).None() {
				continue
			}
			for end := i; end < min(i+longestDetour, len(t.Turns)-1) && t.Turns[end].opensPage(); end++ {
				ways[first] = append(ways[first], t.Turns[i:end+2])
			}
		}
	}
	if len(ways) == 0 {
		return nil
	}
	return thereAndBack(before.State, oneOf(v.Rand, ways[oneOf(v.Rand, slices.Sorted(maps.Keys(ways)))]))
}

func (t Turn) opensPage() bool {
	e := t.target()
	return e.Role == perception.Button && !wording.Confirmers.Is(e.Label) && !t.Step.Change.None()
}

// thereAndBack makes the steps of a way as far as its last screen, and retraces them.
func thereAndBack(s highlevel.State, way []Turn) (turns []Turn) {
	for _, turn := range way[:len(way)-1] {
		s.Screen = turn.State.Screen
		turns = append(turns, Turn{State: s, Step: turn.Step, planted: true})
	}
	key := lowlevel.Action{Verb: lowlevel.Key, Text: "back"}
	for i := len(way) - 1; i > 0; i-- {
		s.Screen = way[i].State.Screen
		back := Turn{State: s, Reply: Reply{Status: highlevel.Act, Subgoal: "press back"}, Acts: []Act{{Screen: s.Screen, Action: key}}}
		back.Step = highlevel.Step{
			Subgoal: lowlevel.Subgoal{Text: back.Reply.Subgoal}, Actions: []lowlevel.Action{key},
			Change: perception.Compare(s.Screen, way[i-1].State.Screen),
		}
		turns = append(turns, back)
	}
	return turns
}
