package lowlevel

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/perception"
)

// Check returns nil if an expect step holds on the screen as it is, and
// otherwise a [Failure]. Text in an input field doesn't count as shown, and
// nothing holds on a screen that can't be read.
func Check(subgoal Subgoal, screen perception.Screen) error {
	g := newGrounding(Attempt{Subgoal: subgoal, Screen: screen})
	if g.Verb != step.Expect && g.Verb != step.WaitFor {
		return failf("%s is not an expect step", quoted(subgoal.Text))
	}
	if g.State == "" && g.Op == "" && len(screen.Identified(g.Target)) > 0 {
		return failf("%s is an id, which is no evidence of what the screen says", g.name())
	}
	if _, err := g.checkInView(); err != nil {
		return Failure(err.Error())
	}
	return nil
}

// checkFailed is the error of a check that was seen to be false. Any other error means that it couldn't be told.
type checkFailed string

func (u checkFailed) Error() string { return string(u) }

// checkInView checks the step against what is in view, with no scrolling.
func (g grounding) checkInView() (Move, error) {
	g.Verb, g.optional, g.tried = step.WaitFor, true, nil
	return g.check()
}

// condition answers an if or a while.
func (g grounding) condition() (Move, error) {
	g.Step, g.isCondition, g.optional = *g.Condition, true, false
	move, err := g.check()
	switch {
	case is[checkFailed](err):
		return Move{Last: true, Value: strconv.FormatBool(false)}, nil
	case err != nil:
		return Move{}, failf("can't tell whether the condition holds: %v", err)
	case move.Last:
		move.Value = strconv.FormatBool(true)
	}
	return move, nil
}

// check makes the next move in checking the step's claim.
func (g grounding) check() (Move, error) {
	g.hint = perception.Selector{} // a learned id could find an element that no longer has the words
	switch {
	case fold.Text(g.Target) == "" && g.Element == 0:
		return Move{}, failf("there is no text to look for")
	case !g.screen.Readable():
		return g.search(g.missing(g.Target))
	case g.Op != "":
		move, err := g.read()
		if err != nil || !move.Last {
			return move, err
		}
		return Move{Last: true, Target: move.Target}, g.compare(move.Value)
	case g.State == step.On || g.State == step.Off:
		return g.withTarget(grounding.onOrOff, func(e perception.Element) (Move, error) {
			if err := g.undecided(e); err != nil {
				return Move{}, err
			}
			return g.checkState(e, onOff(e.Checked))
		})
	case g.State == step.Enabled || g.State == step.Disabled:
		return g.withTarget(grounding.controls, func(e perception.Element) (Move, error) {
			if e.Disabled {
				return g.checkState(e, string(step.Disabled))
			}
			return g.checkState(e, string(step.Enabled))
		})
	}
	return g.presence()
}

func (g grounding) compare(value string) error {
	switch holds, err := g.Holds(value); {
	case err != nil:
		return Failure(err.Error())
	case !holds:
		return checkFailed(g.name() + " is " + quoted(value))
	}
	return nil
}

func (g grounding) checkState(e perception.Element, state string) (Move, error) {
	if state != string(g.State) {
		return Move{}, checkFailed(quoted(e.Title()) + " is " + state)
	}
	return Move{Last: true, Target: g.screen.Select(e)}, nil
}

// presence checks that the target is shown, or that it is gone.
func (g grounding) presence() (Move, error) {
	move, err := g.withAny(grounding.showing, func(e perception.Element) (Move, error) {
		if g.State == step.Gone {
			return Move{}, checkFailed(describe(e) + " is still there")
		}
		return Move{Last: true, Target: g.screen.Select(e)}, nil
	})
	if !is[notFound](err) || g.State != step.Gone && !g.isCondition {
		return move, err
	}
	why := ""
	switch {
	case g.screen.Interrupted():
		why = "Android has put something over the app"
	case g.screen.EmptyWebPage():
		why = "a web page has yet to say what it shows"
	case g.Page != "" && !g.onPage():
		why = "this is not the page " + quoted(g.Page)
	case g.provesAbsence():
		why = g.doubtOfAbsence()
	}
	switch {
	case why != "":
		return Move{}, failf("%s isn't in view, but that doesn't show it to be gone: %s; %s", g.name(), why, g.screenSummary())
	case g.State == step.Gone:
		return Move{Last: true}, nil
	}
	return Move{}, checkFailed(err.Error())
}

// controls finds the target among controls. Plain text can't be said to be enabled.
func (g grounding) controls(exact bool) []perception.Element {
	// A control that is disabled often stops being marked as one.
	found := keep(g.named(exact), func(e perception.Element) bool { return e.Control() || e.Disabled })
	if len(found) == 0 {
		return g.control(exact, perception.Field, perception.Switch, perception.Checkbox, perception.Radio, perception.Slider, perception.Dropdown)
	}
	return found
}

// onOrOff finds the target among whatever is on or off.
func (g grounding) onOrOff(exact bool) []perception.Element {
	found := g.switches(true)
	if len(found) > 0 {
		return found
	}
	// A row that leads to a switch often sums it up.
	for _, row := range g.named(true) {
		if i := slices.IndexFunc(row.Parts, func(p string) bool { return fold.Text(p) == "on" || fold.Text(p) == "off" }); i > 0 {
			row.Checked = fold.Text(row.Parts[i]) == "on"
			found = append(found, row)
		}
	}
	if len(found) == 0 && !exact {
		return g.switches(false)
	}
	return found
}

// showing lists the elements that display the target. It is stricter than
// finding a control: an id counts only with its #, and "Cart (1)" is not "Cart (2)".
func (g grounding) showing(exact bool) []perception.Element {
	if g.Element != 0 {
		return g.numbered()
	}
	if len(g.screen.Identified(g.Target)) > 0 {
		return g.find(exact, "")
	}
	says := func(e perception.Element) bool {
		texts := append([]string{e.Label}, e.Parts...)
		if e.Role != perception.Field {
			texts = append(texts, e.Value)
		} else if e.Label == fold.Clean(e.Value) || fold.Contains(e.Value, g.Target) {
			return false
		}
		return slices.ContainsFunc(texts, g.foundIn)
	}
	if g.Near == "" {
		g.screen.Elements = keep(g.screen.Elements, says)
	}
	return keep(g.find(exact, ""), says)
}

// A dash that touches a number is its sign, unless it joins it to a word or another number.
var endsInMinus = lazy.Regexp(`(?:^|[^\pL\pN])-(?:[a-z]{0,3}\p{Sc} ?)?$`)

// foundIn reports whether a text has the target in it. $25 is not part of -$25.
func (g grounding) foundIn(text string) bool {
	if sameWords(text, g.Target) {
		return true
	}
	text, target := fold.Text(text), fold.Text(g.Target)
	for at := fold.Index(text, target); at >= 0; at = fold.Index(text, target) {
		if !hasDigit(target) || !endsInMinus().MatchString(text[:at]) {
			return true
		}
		text = text[at+len(target):]
	}
	return false
}

// sameWords ignores spaces and punctuation, except where there are digits for them to change.
func sameWords(a, b string) bool {
	if strings.ContainsAny(a, "0123456789") {
		return strings.ReplaceAll(fold.Text(a), " ", "") == strings.ReplaceAll(fold.Text(b), " ", "")
	}
	joined := strings.Join(fold.Words(a), "")
	return joined != "" && joined == strings.Join(fold.Words(b), "")
}
