package highlevel

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/perception"
)

// history is a run's steps as a small model is told of them. With the wrong ones
// set apart, a run that has stumbled reads like one that hasn't.
type history struct {
	path     []Step // those that worked, and weren't undone
	deadEnds []Step // those that were taken on this very screen, and left it as it was or were undone
	advanced bool   // the latest step is on the path, so it may have been the task's last
}

func historyOf(s State) (h history) {
	here := func(screen perception.Screen) bool { return perception.Compare(screen, s.Screen).None() }
	for _, made := range s.Steps {
		if here(made.Before) && here(made.After) && !made.Repainted() && made.Subgoal.Step().Verb != step.Wait {
			h.deadEnds = append(h.deadEnds, made)
		}
		last := len(h.path) - 1
		switch h.advanced = false; {
		case futile(made):
		case last >= 0 && undoes(made, h.path[last]):
			if here(made.After) {
				h.deadEnds = append(h.deadEnds, h.path[last])
			}
			h.path = h.path[:last]
		default:
			h.path, h.advanced = append(h.path, made), true
		}
	}
	return h
}

// futile reports whether a step failed, or acted to no effect.
func futile(s Step) bool {
	return s.Failure != "" || len(s.Actions) > 0 && s.Change.None() && !s.Subgoal.Step().Silent()
}

// undoes reports whether a step went back from the page that a tap had opened.
func undoes(back, tap Step) bool {
	did := back.Subgoal.Step()
	toggled := slices.Contains([]perception.Role{perception.Switch, perception.Checkbox, perception.Radio}, tap.Target.Role)
	opened := tap.Subgoal.Step().Verb == step.Tap && !toggled
	return opened && did.Verb == step.Press && did.Text == "back" && perception.Compare(tap.Before, back.After).None()
}

// barred are the steps that would repeat a dead end, as a model at temperature 0
// would. A tap and a turn of one switch are the same touch.
func (h history) barred() map[string]bool {
	barred := map[string]bool{}
	touches := []string{"tap ", "turn on ", "turn off "}
	for _, dead := range h.deadEnds {
		barred[dead.Subgoal.Text] = true
		for _, verb := range touches {
			if name, touched := strings.CutPrefix(dead.Subgoal.Text, verb); touched && len(dead.Actions) > 0 {
				for _, other := range touches {
					barred[other+name] = true
				}
			}
		}
	}
	return barred
}

// spent reports whether a step has already aimed at a target, on the way here or in vain.
func (h history) spent(t target) bool {
	return t.label != "" && slices.ContainsFunc(slices.Concat(h.path, h.deadEnds), func(made Step) bool {
		return made.Subgoal.Step().Target == t.label
	})
}

// typed reports whether a step on the path typed a text.
func (h history) typed(text string) bool {
	return slices.ContainsFunc(h.path, func(made Step) bool {
		did := made.Subgoal.Step()
		return did.Verb == step.Type && did.Text == text
	})
}

// used is all that the path's steps named or typed.
func (h history) used() string {
	var texts []string
	for _, made := range h.path {
		did := made.Subgoal.Step()
		texts = append(texts, did.Target, did.Text)
	}
	return strings.Join(texts, " ")
}

// lastEffect says in a word what came of the path's last step.
func (h history) lastEffect() []string {
	if len(h.path) == 0 {
		return nil
	}
	last := h.path[len(h.path)-1]
	switch verb := last.Subgoal.Step().Verb; {
	case verb == step.Type:
		return []string{"typed"}
	case verb == step.Turn, samePage(last.Before, last.After) && len(last.Change.Altered) > 0:
		return []string{"switched"}
	case samePage(last.Before, last.After):
		return []string{"stayed"}
	case slices.ContainsFunc(h.path, func(earlier Step) bool { return samePage(earlier.Before, last.After) }):
		return []string{"returned"}
	}
	return []string{"opened"}
}

// samePage reports whether most of what two screens show is on both.
func samePage(a, b perception.Screen) bool {
	change := perception.Compare(a, b)
	return 2*(len(change.Added)+len(change.Removed)) < len(a.Elements)+len(b.Elements)
}

func latest(steps []Step) (told []string) {
	for _, s := range steps[max(0, len(steps)-chooserSteps):] {
		told = append(told, clip(oneLine(s.Subgoal.Text), lineBytes))
	}
	return told
}
