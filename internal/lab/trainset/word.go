package trainset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// longestName is in bytes. A prompt shortens longer labels, so no model could copy them.
const longestName = 60

// word finds a subgoal for a recorded action: a step with which the tree actor
// makes it, without searching if that can be, or else plain words for a model.
func word(ctx context.Context, act Act, after perception.Screen) string {
	searching := ""
	for _, subgoal := range steps(act) {
		c := &course{acts: []Act{act}, here: act.Screen, end: after}
		_, reached, _ := c.follow(ctx, lowlevel.NewActor(lowlevel.ActorOptions{}), lowlevel.Subgoal{Text: subgoal})
		switch {
		case !reached || c.made == 0:
		case c.idle == 0:
			return subgoal
		case searching == "":
			searching = subgoal
		}
	}
	if searching != "" {
		return searching
	}
	return describe(act)
}

// steps lists the ways to put an action in the step language, the plainest first.
func steps(act Act) (all []string) {
	a := act.Action
	switch a.Verb {
	case lowlevel.Key:
		return []string{"press " + a.Text}
	case lowlevel.Swipe:
		return []string{"scroll " + revealed(a)}
	}
	targets := act.targets()
	if a.Verb == lowlevel.Type && act.Bounds.Empty() {
		targets = nil
	}
	for _, e := range targets {
		for _, name := range names(e, act.Screen) {
			switch {
			case a.Verb == lowlevel.Type:
				all = append(all, "type "+step.Quote(a.Text)+" into "+name)
			case e.Role == perception.Switch || e.Role == perception.Checkbox:
				all = append(all, "turn "+onOff(!e.Checked)+" "+name, "tap "+name)
			default:
				all = append(all, "tap "+name)
			}
		}
	}
	if a.Verb == lowlevel.Type {
		all = append(all, "type "+step.Quote(a.Text))
	}
	return all
}

// names lists what a planner might call an element, quoted.
func names(e perception.Element, on perception.Screen) (all []string) {
	var own []string
	for _, name := range slices.Concat([]string{e.Title(), e.Label}, e.Parts, []string{e.ID, opening(e.Title())}) {
		if name != "" && len(name) <= longestName && !slices.Contains(own, name) {
			own, all = append(own, name), append(all, step.Quote(name))
		}
	}
	anchors := on.Select(e).Near
	for _, n := range []int{e.N - 2, e.N} { // the lines above and below it
		if n >= 0 && n < len(on.Elements) {
			anchors = append(anchors, on.Elements[n].Title())
		}
	}
	for _, anchor := range anchors {
		for _, name := range own {
			if anchor != "" {
				all = append(all, step.Quote(name)+" near "+step.Quote(opening(anchor)))
			}
		}
	}
	return all
}

// opening is as many of a text's first words as make a name.
func opening(text string) string {
	if len(text) <= longestName {
		return text
	}
	return text[:max(0, strings.LastIndexByte(text[:longestName], ' '))]
}

// describe is for a target that no label singles out. Its words are those of the prompt's list.
func describe(act Act) string {
	a := act.Action
	what := fmt.Sprintf("the point %d%% across and %d%% down", 100*a.At.X/act.Screen.Width, 100*a.At.Y/act.Screen.Height)
	if e, ok := aimedAt(a.At, act.Screen); ok {
		what = "the " + rank(e, act.Screen) + "unlabelled " + string(e.Role)
		if name := strings.Join(fold.Words(opening(e.Title())), " "); name != "" {
			what = "the " + rank(e, act.Screen) + string(e.Role) + " called " + name
		}
	}
	switch a.Verb {
	case lowlevel.Tap:
		return "tap " + what
	case lowlevel.Type:
		return "type " + step.Quote(a.Text) + " into " + what
	case lowlevel.Swipe:
		return "swipe from " + what + " to scroll " + revealed(a)
	}
	return ""
}

// rank tells an element from its twins, if it has any.
func rank(e perception.Element, on perception.Screen) string {
	twins := slices.DeleteFunc(slices.Clone(on.Elements), func(o perception.Element) bool { return o.Role != e.Role || o.Title() != e.Title() })
	n := 1 + slices.IndexFunc(twins, func(o perception.Element) bool { return o.N == e.N })
	switch {
	case len(twins) == 1:
		return ""
	case n%10 >= 1 && n%10 <= 3 && n%100/10 != 1:
		return fmt.Sprint(n, []string{"st ", "nd ", "rd "}[n%10-1])
	}
	return fmt.Sprint(n, "th ")
}

// revealed is the direction of the scroll that a swipe makes.
func revealed(a lowlevel.Action) string {
	return map[string]string{"up": "down", "down": "up", "left": "right", "right": "left"}[finger(a)]
}

func onOff(on bool) string {
	if on {
		return string(step.On)
	}
	return string(step.Off)
}

// conclude finds a done that the loop accepts. It is the zero reply if there is none.
func conclude(ctx context.Context, s highlevel.State, message string) Reply {
	for _, shown := range signs(s, message) {
		reply := Reply{Status: highlevel.Done, Evidence: shown, Message: message}
		if plan, _, err := askPlanner(ctx, saying(reply.text()), models.Traits{}, s); err == nil && objection(plan, s) == "" {
			return reply
		}
	}
	return Reply{}
}

func objection(plan highlevel.Plan, s highlevel.State) string {
	plan.Message = evidence.Fill(plan.Message, s.Values)
	return evidence.Check(plan, s).Why
}

// signs lists what might show success, the most telling first: the answer, a
// switch that was set, then texts by how new they are and how much of the instruction they repeat.
func signs(s highlevel.State, message string) (all []string) {
	// The loop asks no evidence of an answer that was read, but a whole plan's expect must find it.
	if message != "" && len(message) <= longestName && len(s.Screen.Find(perception.Selector{Label: message})) > 0 {
		all = append(all, message)
	}
	var last highlevel.Step
	if len(s.Steps) > 0 {
		last = s.Steps[len(s.Steps)-1]
	}
	did := last.Subgoal.Step()
	if did.Verb == step.Turn {
		all = append(all, step.Quote(did.Target)+" "+string(did.State))
	} else if last.Target.Role == perception.Radio {
		all = append(all, step.Quote(did.Target)+" on")
	}
	shown, earlier, asked := texts(s.Screen), texts(last.Before), fold.Words(s.Instruction)
	worth := map[string]int{}
	for _, text := range shown {
		words := fold.Words(text)
		for _, w := range words {
			if slices.Contains(asked, w) && (len(w) > 3 || len(words) == 1) {
				worth[text] += 100 / len(words)
			}
		}
		if !slices.Contains(earlier, text) {
			worth[text] += 40
		}
	}
	slices.SortStableFunc(shown, func(a, b string) int { return worth[b] - worth[a] })
	telling := len(slices.DeleteFunc(slices.Clone(shown), func(text string) bool { return worth[text] == 0 }))
	all = append(all, shown[:telling]...)
	if did.Target != "" && !did.Loose {
		all = append(all, step.Quote(did.Target)+" gone")
	}
	return append(all, shown[telling:]...)
}

func texts(on perception.Screen) (all []string) {
	for _, e := range on.Elements {
		for _, part := range e.Parts {
			if part = opening(part); len(fold.Words(part)) > 0 && !slices.Contains(all, part) {
				all = append(all, part)
			}
		}
	}
	return all
}
