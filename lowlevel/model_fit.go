package lowlevel

import (
	"embed"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"

	"github.com/tapir/tapir/internal/dialect"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wordlist"
	"github.com/tapir/tapir/perception"
)

// modelMostMoves is how many actions a model may spend on one subgoal.
const modelMostMoves = 10

const errNothingDone = Failure("it calls the goal reached, but the action for it has not been made")

//go:embed words/*.txt
var wordFiles embed.FS

var verbWords = sync.OnceValue(func() wordlist.Language { return slices.Concat(wordlist.Load(wordFiles)...) })

// modelGoal judges a model's answers against the subgoal that it was given.
// Its refusals are Failures, worded for the model and the planner alike.
type modelGoal struct {
	Attempt
	step  step.Step // in free wording only Verb, if that
	free  bool
	whole bool

	pictured bool // the model was shown the image
}

func newModelGoal(a Attempt, whole bool) modelGoal {
	if whole {
		return modelGoal{Attempt: a, free: true, whole: true}
	}
	parsed := a.Subgoal.Step()
	g := modelGoal{Attempt: a, step: parsed, free: parsed.Verb == ""}
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(a.Subgoal.Text)), " ")
	for _, verb := range verbWords() {
		if g.free && slices.Contains(verb.Phrases, first) {
			g.step.Verb = step.Verb(verb.Name)
		}
	}
	return g
}

// askable refuses what no answer could settle.
func (g modelGoal) askable(locator bool) error {
	pointed := []step.Verb{"", step.Tap, step.DoubleTap, step.LongPress, step.Type, step.Turn, step.Open}
	checks := g.step.Verb == step.Expect || g.step.Verb == step.WaitFor
	switch {
	case g.step.Verb == step.Collect:
		return Failure("a list can be collected only from the screen's elements")
	case checks && g.Screen.Readable():
		return Failure(fmt.Sprintf("the screen's elements don't show %q as expected, and a model's word can't overrule them", g.step.Target))
	case locator && (len(g.Tried) > 0 || !slices.Contains(pointed, g.step.Verb)):
		return Failure("the action model only points at things, and this takes more than one touch")
	case !g.whole && len(g.Tried) >= modelMostMoves:
		return Failure(fmt.Sprintf("not reached in %d actions", len(g.Tried)))
	}
	return nil
}

// locate gives a verb to the point of a model that answers with nothing else.
func (g modelGoal) locate(call dialect.Call) dialect.Call {
	switch {
	case g.step.Verb == step.DoubleTap:
		call.Verb = dialect.DoubleTap
	case g.step.Verb == step.LongPress:
		call.Verb = dialect.LongPress
	case g.step.Verb == step.Type && !g.free:
		call.Verb, call.Text = dialect.Type, g.step.Text
	}
	return call
}

// finish judges the claim that nothing is left to do.
func (g modelGoal) finish(answer string) (Move, error) {
	switch g.step.Verb {
	case step.Read:
		fromThePicture := !g.Screen.Readable() || g.pictured && g.step.Loose
		if answer == "" || !fromThePicture && !g.shows(answer) {
			return Move{}, Failure("the answer must be the value, as the screen has it")
		}
	case step.Expect, step.WaitFor:
		answer = ""
	case step.ScrollTo:
		if g.Screen.Readable() && !g.step.Loose && !g.shows(g.step.Target) {
			return Move{}, Failure(fmt.Sprintf("%q is not on the screen", g.step.Target))
		}
	case step.Turn: // a switch that the app draws itself has no state to read
		if !g.made(Tap) {
			return Move{}, errNothingDone
		}
	case step.Set:
		if !g.made(Tap, Swipe, Drag, Type) {
			return Move{}, errNothingDone
		}
	case "": // free wording ends with its first action, unless it asks for a value
		if !g.whole && (answer == "" || !g.shows(answer)) {
			return Move{}, errNothingDone
		}
	default: // these end with their own action
		return Move{}, errNothingDone
	}
	return Move{Last: true, Value: answer}, nil
}

func (g modelGoal) made(verbs ...Verb) bool {
	return slices.ContainsFunc(g.Tried, func(t Try) bool { return slices.Contains(verbs, t.Action.Verb) })
}

func (g modelGoal) shows(text string) bool {
	return slices.ContainsFunc(g.Screen.Elements, func(e perception.Element) bool {
		return fold.Contains(fold.Text(e.Label+" "+e.Value), fold.Text(text))
	})
}

// fit makes a move of an action that reaches the subgoal or leads towards it.
func (g modelGoal) fit(a Action, target perception.Element) (Move, error) {
	if g.step.Verb == step.Drag && a.Verb == Swipe {
		a.Verb = Drag // the standard schema has one word for both
	}
	last := g.reaches(a, target)
	if !last && !g.leads(a) {
		return Move{}, Failure(fmt.Sprintf("that %s is not what the goal asks for", a.Verb))
	}
	if err := g.checkText(&a, target); err != nil {
		return Move{}, err
	}
	if !g.whole { // a whole instruction's words would make every tap look sensitive
		a.Purpose = g.Subgoal.String()
	}
	move := Move{Action: &a, Last: last}
	if last && target.N != 0 && a.Verb != Swipe {
		move.Target = g.Screen.Select(target)
	}
	if last && g.step.Verb == step.Turn && target.Checkable && target.Checked == (g.step.State == step.On) {
		move.Action = nil
	}
	return move, nil
}

// reaches reports whether an action is the one that the subgoal asks for.
func (g modelGoal) reaches(a Action, target perception.Element) bool {
	switch g.step.Verb {
	case "":
		return !g.whole && a.Verb != Wait
	case step.Tap:
		likeTap := a.Verb == Key || a.Verb == LongPress || a.Verb == DoubleTap
		return a.Verb == Tap || g.free && likeTap
	case step.Turn:
		// Where there are elements, a tap on anything but a switch only leads to one.
		return a.Verb == Tap && (target.Checkable || !g.Screen.Readable())
	case step.DoubleTap:
		return a.Verb == DoubleTap
	case step.LongPress:
		return a.Verb == LongPress
	case step.Type:
		return a.Verb == Type
	case step.Drag:
		return a.Verb == Drag
	case step.Open:
		return a.Verb == Open || a.Verb == Tap
	case step.Press:
		return a.Verb == Key && a.Text == g.step.Text
	case step.Scroll:
		return a.Verb == Swipe && revealedBy(a.To.Sub(a.At)) == g.step.Text
	}
	return false
}

// leads reports whether an action is a fair step on the way.
func (g modelGoal) leads(a Action) bool {
	verb := g.step.Verb
	switch {
	case g.whole || a.Verb == Wait:
		return true
	case verb == step.Expect || verb == step.WaitFor || verb == step.Press || verb == step.Scroll:
		return false
	}
	switch a.Verb {
	case Swipe:
		return !g.Subgoal.Optional
	case Tap:
		return verb == step.Type || verb == step.Set || verb == step.Turn
	case Type, Drag:
		return verb == step.Set
	case Key:
		return a.Text == "back" && g.Screen.Keyboard || a.Text == "home" && verb == step.Open
	}
	return false
}

// revealedBy is the direction of the scroll that a finger's movement makes.
func revealedBy(move image.Point) string {
	upright := move.Y*move.Y > move.X*move.X
	switch {
	case upright && move.Y < 0:
		return "down"
	case upright:
		return "up"
	case move.X < 0:
		return "right"
	}
	return "left"
}

// checkText refuses text and links that the subgoal didn't give, and marks the
// secrets that it did.
func (g modelGoal) checkText(a *Action, target perception.Element) error {
	switch {
	case a.Verb == Open && strings.Contains(a.Text, ":") && !strings.Contains(g.Subgoal.String(), a.Text):
		return Failure("the goal doesn't give that link")
	case a.Verb != Type:
		return nil
	case target.N != 0 && target.Role != perception.Field && target.Role != perception.Picker:
		// Typing begins with a tap, which on a button would press it.
		return Failure(fmt.Sprintf("element %d is not a field", target.N))
	case g.step.Verb == step.Type && !g.free:
		if a.Text != g.step.Text {
			return Failure("the text must be exactly the goal's")
		}
		a.Secrets = g.step.Secrets
	default:
		a.Secrets = g.secretsIn(a.Text)
	}
	return nil
}

// secretsIn finds the secrets in a text that the subgoal's author wrote too. One
// that came from the screen, or from a value, stays mere text.
func (g modelGoal) secretsIn(text string) (spans [][2]int) {
	written := strings.ReplaceAll(g.Subgoal.Text, `\{`, "")
	for _, at := range secret.References(text) {
		if strings.Contains(written, text[at[0]:at[1]]) {
			spans = append(spans, at)
		}
	}
	return spans
}
