package highlevel

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/radio"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/goal"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

const (
	maxSearchSteps = 30
	settingsApp    = "Settings"
	needsModel     = "That needs a model: start Ollama and run `tapir doctor`, or name one with --model. " +
		"Or spell out the steps, as in: open Settings, tap Display."
)

// A search takes an instruction that names one setting or one page, in English,
// and looks for it by label and by Android's conventions, changing nothing on the way.
type search struct {
	goal  goal.Goal
	judge lowlevel.Judge
	State

	// then is what to do once the last subgoal has been tried.
	then func(Step) Plan

	trail      []*page // the way from where the search began to the screen
	inSettings bool    // the Settings app has been opened, or was in front
	opened     bool    // the search opened the app itself, so Back loses none of the user's work
}

func (b *search) Next(_ context.Context, s State) (Plan, error) {
	b.State = s
	if b.then == nil {
		return b.begin(), nil
	}
	var last Step
	if len(s.Steps) > 0 {
		last = s.Steps[len(s.Steps)-1]
	}
	return b.then(last), nil
}

func (b *search) begin() Plan {
	var ok bool
	if b.goal, ok = goal.Parse(b.Instruction, b.Phone.Apps); !ok {
		return giveUp("with no model, Tapir can only change one setting or open one page")
	}
	b.inSettings = platform.IsSettings(b.Screen.App)
	notHere := b.goal.System() || b.atHome() || !b.Screen.Readable()
	switch {
	case b.goal.App != "":
		return b.openApp(b.goal.App)
	case notHere && !b.inSettings && b.hasSettings():
		return b.openApp(settingsApp)
	}
	return b.look()
}

func (b *search) hasSettings() bool {
	// Labels may be unknown until the phone is first asked for an app.
	return slices.Contains(b.Phone.Apps, settingsApp) || !slices.ContainsFunc(b.Phone.Apps, func(label string) bool { return label != "" })
}

func (b *search) atHome() bool {
	return slices.ContainsFunc(b.Screen.Elements, func(e perception.Element) bool {
		for n := e.Node; n != nil; n = n.Parent {
			if platform.MarksHome(n.ID) {
				return true
			}
		}
		return false
	})
}

func (b *search) openApp(label string) Plan {
	b.trail, b.opened, b.inSettings = nil, true, label == settingsApp
	return b.must(lowlevel.Subgoal{Text: step.Step{Verb: step.Open, Text: label}.String()}, func() Plan {
		if b.goal.Name == "" {
			return b.done("%s is open", label)
		}
		return b.look()
	})
}

// look acts on the goal if it is on this screen, and otherwise moves on.
func (b *search) look() Plan {
	if !b.Screen.Readable() {
		return giveUp("this screen has no text to go by")
	}
	if len(b.trail) == 0 {
		b.trail = []*page{{}}
	}
	b.here().note(b.Screen)
	found, on := b.matches()
	switch {
	case len(found) > 1:
		return giveUp("%d things here are called %s, and the instruction doesn't say which", len(found), fold.Excerpt(found[0].Title(), 60))
	case len(found) == 0 || b.tabFirst():
		return b.wander()
	}
	switch e := found[0]; {
	case e.Disabled:
		return b.fail("%s is disabled", fold.Excerpt(e.Title(), 60))
	case e.Checkable && on != "":
		return b.turn(e, on)
	case b.goal.Choice:
		return b.change(e)
	default:
		return b.visit(e)
	}
}

// matches returns the elements that the goal names best, and for a switch, how it should stand.
// A doubtful match waits until the whole list has been seen.
func (b *search) matches() (found []perception.Element, state step.State) {
	found, state, best := b.bestNamed()
	if best < goal.Sure && b.scrolls() {
		return nil, ""
	}
	if len(found) > 1 && !slices.ContainsFunc(found, func(e perception.Element) bool { return e.Title() != found[0].Title() }) {
		if one := b.Screen.Find(perception.Selector{Label: found[0].Title(), Role: found[0].Role}); len(one) == 1 {
			return one, state
		}
	}
	return found, state
}

func (b *search) bestNamed() (found []perception.Element, state step.State, best int) {
	heading := ""
	for _, e := range b.Screen.Elements {
		if e.Role == perception.Text {
			heading = e.Title()
		}
		score, on := b.score(e, b.context(heading))
		if score > best {
			best, found, state = score, nil, on
		}
		if score == best && score > 0 {
			found = append(found, e)
		}
	}
	return found, state, best
}

func (b *search) score(e perception.Element, context goal.Terms) (int, step.State) {
	if !e.Control() || e.Label == "" || b.here().tried[e.Title()] && !e.Checkable {
		return 0, ""
	}
	if group, ok := b.groupOf(e); ok {
		if b.picksFrom(group, e) {
			return goal.Sure, step.On
		}
		context = slices.Concat(context, group.Topic())
	}
	if e.Checkable {
		// A switch beats the row of the same name that holds it.
		if score, on := b.goal.Switches(e.Title(), context); score > 0 && on {
			return score + 1, step.On
		} else if score > 0 {
			return score + 1, step.Off
		}
		// Bringing a switch into view is not what "show X" asks, if X can be switched.
		if b.goal.Page && !b.goal.Switch && b.amongSettings() {
			return b.goal.Names(e.Title(), context), ""
		}
		return 0, ""
	}
	if e.Role == perception.Field || !b.goal.Choice && !b.goal.Page {
		return 0, ""
	}
	// "Snooze time, 10 minutes" begins like a deed, but a setting shows its value.
	valued := b.goal.Choice && (e.Role != perception.Button || len(e.Parts) > 1 && b.amongSettings())
	if score := b.goal.Names(e.Title(), context); score > 0 && (b.harmless(e) || valued && !b.sensitive(e)) {
		return score, ""
	}
	return 0, ""
}

func (b *search) groupOf(e perception.Element) (radio.Group, bool) {
	if e.Role != perception.Radio {
		return radio.Group{}, false
	}
	return radio.Of(b.Screen, e)
}

// picksFrom reports whether the goal is to set a group's topic to one of its options.
func (b *search) picksFrom(group radio.Group, option perception.Element) bool {
	name := goal.TermsOf(b.goal.Name)
	return b.goal.Choice && len(name.Without(group.Topic())) == 0 && b.goal.Picks([]string{option.Title()}) != nil
}

// context is the words that say where an element is: the app, the way to it, and the heading over it.
func (b *search) context(heading string) goal.Terms {
	words := []string{heading, b.goal.App, b.Screen.App[strings.LastIndexByte(b.Screen.App, '.')+1:]}
	for _, p := range b.trail {
		words = append(words, p.door, p.heading)
	}
	return goal.TermsOf(strings.Join(words, " "))
}

func (b *search) turn(e perception.Element, state step.State) Plan {
	before := b.Screen
	if group, ok := b.groupOf(e); ok && state == step.Off && !e.Checked {
		if _, sure := group.Opposite(e); !sure { // the chosen one may be "System default"
			return b.fail("%s is one of several options, and none of them need mean off; name the one to choose", fold.Excerpt(e.Title(), 60))
		}
	}
	return b.must(b.aimed(step.Step{Verb: step.Turn, State: state}, e), func() Plan {
		return b.commit(before, func() Plan { return b.done("%s is %s", e.Title(), state) })
	})
}

// visit opens a page, and believes it once its name heads the screen or its tab is selected.
func (b *search) visit(e perception.Element) Plan {
	if e.Selected || e.Checkable || e.Role == perception.Slider {
		return b.done("%s is showing", e.Title())
	}
	return b.enter(e, func() Plan {
		if slices.ContainsFunc(b.Screen.Elements, func(o perception.Element) bool {
			isHeading := (o.Role == perception.Text || o.Selected) && o.Label != ""
			return isHeading && (o.Title() == e.Title() || b.goal.Names(o.Title(), b.context("")) >= goal.Sure)
		}) {
			return b.done("%s is open", e.Title())
		}
		if found, _ := b.matches(); len(found) > 0 {
			return b.look()
		}
		return b.unverified()
	})
}

// aimed is a step on an element of this screen.
func (b *search) aimed(s step.Step, e perception.Element) lowlevel.Subgoal {
	s.Target = e.Title()
	return lowlevel.Subgoal{Text: s.String(), Hint: b.Screen.Select(e)}
}

func (b *search) try(subgoal lowlevel.Subgoal, then func(Step) Plan) Plan {
	b.then = then
	return Plan{Status: Act, Subgoals: []lowlevel.Subgoal{subgoal}}
}

// must is try for a subgoal whose failure ends the run.
func (b *search) must(subgoal lowlevel.Subgoal, then func() Plan) Plan {
	return b.try(subgoal, func(s Step) Plan {
		if s.Failure != "" {
			return b.fail("%s", s.Failure)
		}
		return then()
	})
}

// end makes a plan the answer to every later call too.
func (b *search) end(plan Plan) Plan {
	b.then = func(Step) Plan { return plan }
	return plan
}

func (b *search) done(format string, args ...any) Plan {
	return b.end(Plan{Status: Done, Verified: true, Thought: fmt.Sprintf(format, args...)})
}

// unverified is for when the last tap was right, and the screen doesn't show that it worked.
func (b *search) unverified() Plan { return b.end(Plan{Status: Done}) }

// fail is for what a model wouldn't do better.
func (b *search) fail(format string, args ...any) Plan {
	return b.end(Plan{Status: GiveUp, Message: fmt.Sprintf(format, args...)})
}

func giveUp(format string, args ...any) Plan {
	return Plan{Status: GiveUp, Message: fmt.Sprintf(format, args...) + "\n  " + needsModel}
}
