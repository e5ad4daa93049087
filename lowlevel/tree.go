package lowlevel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

// ActorOptions set up [NewActor].
type ActorOptions struct {
	// Fallback gets what the tree can't settle: other wording, a target that is
	// ambiguous or missing, a screen with no tree. Without one, those fail.
	Fallback Actor

	// Always sends Fallback every subgoal that acts. Checks stay on the tree, and so do reads of a label.
	Always bool
}

// NewActor returns the actor that grounds the step language on a screen's
// elements, with no model. It never chooses between targets that fit equally.
func NewActor(o ActorOptions) Actor { return treeActor{o} }

type treeActor struct{ ActorOptions }

// unresolved is the error of a subgoal that the tree can't ground, and a model might.
type unresolved string

func (u unresolved) Error() string { return string(u) }

// An ambiguity is unresolved because several elements fit.
type ambiguity struct {
	error
	twins []perception.Element
}

func (a ambiguity) Unwrap() error { return a.error }

// A notFound is unresolved because the target isn't anywhere that was looked.
type notFound string

func (n notFound) Error() string { return string(n) }

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func isUnresolved(err error) bool { return is[unresolved](err) || is[notFound](err) }

func failf(format string, args ...any) error { return Failure(fmt.Sprintf(format, args...)) }

func unresolvedf(format string, args ...any) error { return unresolved(fmt.Sprintf(format, args...)) }

func (t treeActor) Ground(ctx context.Context, a Attempt) (Move, error) {
	if err := a.Subgoal.Err(); err != nil {
		return Move{}, err
	}
	g := newGrounding(a)
	if g.Verb == "" {
		return t.delegate(ctx, a, unresolvedf(`%s is not in the step language (tap "OK", type "Hi" into "Message", scroll down), and other wording needs a model`,
			fold.Excerpt(a.Subgoal.Text, 80)))
	}
	// Words that match no label may describe a picture, which only a model can see.
	if t.Fallback != nil && g.suitsAModel() {
		described := g.isDescription(a.Subgoal.Origin)
		toRead, toAct := g.Verb == step.Read && described, !g.Observes() && (t.Always || described)
		if toRead || toAct {
			return t.Fallback.Ground(ctx, a)
		}
	}
	move, err := g.move()
	if isUnresolved(err) && g.suitsAModel() {
		// A check that fails on a readable tree has failed. A model isn't asked to overrule it.
		if !g.Observes() && !g.optional || !a.Screen.Readable() {
			return t.delegate(ctx, a, err)
		}
	}
	if err != nil {
		return Move{}, Failure(err.Error())
	}
	if move.Action != nil {
		move.Action.Purpose = a.Subgoal.Text
	}
	return move, nil
}

// suitsAModel reports whether an action model could carry the step out. One that
// gives a number or a point leaves it nothing to choose, and action models have no way to say the other verbs.
func (g grounding) suitsAModel() bool {
	switch g.Verb {
	case step.Open, step.Tap, step.DoubleTap, step.LongPress, step.Type, step.Turn, step.Set, step.Drag,
		step.Scroll, step.ScrollTo, step.Expect, step.WaitFor, step.Read, step.Collect:
		return g.Element == 0 && g.At == nil
	case step.Press:
		return !slices.Contains([]string{"up", "down", "left", "right", "select"}, g.Text)
	}
	return false
}

func (t treeActor) delegate(ctx context.Context, a Attempt, why error) (Move, error) {
	if t.Fallback == nil {
		return Move{}, Failure(why.Error())
	}
	a.Tried = slices.DeleteFunc(slices.Clone(a.Tried), Try.isSearchScroll)
	tie, _ := errors.AsType[ambiguity](why)
	for _, twin := range tie.twins {
		a.Twins = append(a.Twins, twin.N)
	}
	return t.Fallback.Ground(ctx, a)
}

// A grounding is one call of the actor: a step, the screen as it is now, and what has
// been tried for the step so far. The actor keeps nothing between calls.
type grounding struct {
	step.Step
	hint        perception.Selector
	optional    bool
	screen      perception.Screen
	tried       []Try
	earlier     []perception.Screen
	runActions  []Try
	modelScreen *perception.Screen // what the model that wrote the step saw
	isCondition bool               // the check is a condition, so that false is an answer
}

func newGrounding(a Attempt) grounding {
	g := grounding{
		Step: a.Subgoal.Step(), hint: a.Subgoal.Hint, optional: a.Subgoal.Optional,
		screen: withNodes(a.Screen), earlier: a.Earlier, runActions: a.Made, modelScreen: a.Shown,
	}
	for _, try := range a.Tried {
		g.tried = append(g.tried, Try{try.Action, withNodes(try.Screen)})
	}
	if g.Nth != 0 || g.Element != 0 {
		g.hint.Near = nil // "the last reply" stands beside other texts each day
	}
	return g
}

// on is the same step, looking at another screen.
func (g grounding) on(s perception.Screen) grounding {
	g.screen = withNodes(s)
	return g
}

// seenByAuthor reports whether the step's author was looking at this very screen.
func (g grounding) seenByAuthor() bool {
	return g.modelScreen != nil && perception.Compare(*g.modelScreen, g.screen).None()
}

// withNodes gives a node and parts to the elements of a screen that was not
// parsed from a dump, so that the rest of the actor may rely on both.
func withNodes(s perception.Screen) perception.Screen {
	if !slices.ContainsFunc(s.Elements, func(e perception.Element) bool { return e.Node == nil || e.Label != "" && len(e.Parts) == 0 }) {
		return s
	}
	s.Elements = slices.Clone(s.Elements)
	root := &perception.Node{App: s.App}
	list := root
	for i := range s.Elements {
		e := &s.Elements[i]
		if e.Label != "" && len(e.Parts) == 0 {
			e.Parts = []string{e.Label}
		}
		if e.Node != nil {
			continue
		}
		e.Node = &perception.Node{App: s.App, Text: e.Value, Bounds: e.Bounds, State: e.State, Parent: root}
		if e.Bounds.In(list.Bounds) {
			e.Node.Parent = list
		}
		e.Node.Parent.Children = append(e.Node.Parent.Children, e.Node)
		if e.Role == perception.List {
			list = e.Node
		}
	}
	return s
}

// isDescription reports whether the target is a description ("the red one") that no
// label matches, so that scrolling for it would only lose the view. A model
// quotes the labels that it means, so all of its bare words are that.
func (g grounding) isDescription(by Origin) bool {
	first, _, _ := strings.Cut(fold.Text(g.Target), " ")
	byModel := (by.Model || g.modelScreen != nil) && !g.hinted()
	inWords := byModel || slices.Contains([]string{"the", "a", "an", "on", "first", "last"}, first)
	return g.Loose && g.Target != "" && inWords && len(g.named(false)) == 0
}

func (g grounding) move() (Move, error) {
	if g.At != nil {
		return g.gesture()
	}
	switch g.Verb {
	case step.Open:
		return g.open()
	case step.Press:
		return g.press()
	case step.Scroll:
		return g.scroll()
	case step.WaitFor:
		return g.waitFor()
	case step.Tap:
		return g.touch(Tap)
	case step.DoubleTap:
		return g.touch(DoubleTap)
	case step.LongPress:
		return g.touch(LongPress)
	case step.Turn:
		return g.turn()
	case step.Set:
		return g.set()
	case step.Drag:
		return g.drag()
	case step.ScrollTo:
		return g.scrollTo()
	case step.Swipe:
		return g.withTarget(grounding.named, g.swipeAway)
	case step.Type, step.Append, step.Paste, step.Select:
		return g.edit()
	case step.Expect:
		return g.check()
	case step.If, step.While:
		return g.condition()
	case step.Read:
		return g.read()
	case step.Collect:
		return g.collect()
	}
	return g.system()
}

func (g grounding) open() (Move, error) {
	intent, ok, err := step.Shortcut(g.Text)
	if err != nil {
		return Move{}, Failure(err.Error())
	}
	action := Action{Verb: Open, Text: g.Text}
	if ok {
		action.Intent = (*Intent)(&intent)
	}
	return Move{Action: &action, Last: true}, nil
}

func (g grounding) press() (Move, error) {
	typing := g.screen.Keyboard || slices.ContainsFunc(withRole(g.screen.Elements, perception.Field), focused)
	buttons := g.screen.Find(perception.Selector{Label: g.Text, Role: perception.Button, Exact: true})
	if g.Text == "delete" && !typing && len(buttons) > 0 {
		return Move{}, failf("the delete key only erases text, and no field has the focus; for the button, tap %s", describe(buttons[0]))
	}
	return Move{Action: &Action{Verb: Key, Text: g.Text}, Last: true}, nil
}

func focused(e perception.Element) bool { return e.Focused }

func (g grounding) drag() (Move, error) {
	return g.withTarget(grounding.named, func(e perception.Element) (Move, error) {
		places := g.screen.Find(perception.Selector{Label: g.Text})
		switch {
		case len(places) == 0:
			return Move{}, g.missing(g.Text)
		case len(places) > 1:
			return Move{}, g.ambiguous(g.Text, places)
		case g.covered(places[0]):
			return g.hideKeyboard()
		}
		return g.aim(e, Action{Verb: Drag, To: places[0].Point}, true)
	})
}

func (g grounding) scrollTo() (Move, error) {
	return g.withAny(grounding.named, func(e perception.Element) (Move, error) {
		if g.covered(e) {
			return g.hideKeyboard()
		}
		return Move{Last: true, Target: g.screen.Select(e)}, nil
	})
}

// triesOf returns the earlier actions with a verb.
func (g grounding) triesOf(verb Verb) []Try {
	return slices.DeleteFunc(slices.Clone(g.tried), func(t Try) bool { return t.Action.Verb != verb })
}

// hit is the element that an earlier action was aimed at, or the zero element.
func hit(t Try) (e perception.Element) {
	for _, candidate := range t.Screen.Elements {
		if candidate.Point == t.Action.At && (candidate.Control() || !e.Control()) {
			e = candidate
		}
	}
	return e
}
