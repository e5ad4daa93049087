package lowlevel

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/radio"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/goal"
	"github.com/tapir/tapir/perception"
)

// switches finds the target among whatever is on or off. Short of its whole name,
// a switch must be called little else, or stand in the row that has that name.
func (g grounding) switches(exact bool) []perception.Element {
	roles := []perception.Role{perception.Switch, perception.Checkbox, perception.Radio}
	if found := g.control(true, roles...); len(found) > 0 {
		return found
	}
	if found := g.namedByPlace(); exact || len(found) > 0 {
		return found
	}
	rows := withRole(g.named(true), perception.Button)
	return keep(g.control(false, roles...), func(e perception.Element) bool {
		if len(rows) > 0 {
			return slices.ContainsFunc(rows, func(row perception.Element) bool { return sameLine(row.Bounds, e.Bounds) })
		}
		return e.Label == "" || fold.Contains(e.Title(), g.Target) && goal.Abridges(g.Target, e.Title())
	})
}

// namedByPlace finds the controls that have the target's name only together with what
// stands by them: one option of a group, or the bar at a page's top that says just On or Off.
func (g grounding) namedByPlace() (found []perception.Element) {
	if g.Target == "" || g.Near != "" || g.Element != 0 || slices.ContainsFunc(g.named(true), perception.Element.Control) {
		return nil
	}
	for _, group := range radio.Groups(g.screen) {
		found = append(found, group.Named(g.Target)...)
		if sameWords(group.Heading, g.Target) {
			found = append(found, keep(group.Options, func(e perception.Element) bool { return titled(e, step.On) })...)
		}
	}
	for _, title := range withRole(g.named(true), perception.Text) {
		under, ok := firstOf(keep(g.screen.Elements, func(e perception.Element) bool {
			barsCaption := e.Role == perception.Text && titledOnOrOff(e)
			return e.Bounds.Min.Y >= title.Bounds.Max.Y && e.Role != perception.List && !barsCaption
		}))
		if ok && under.Role == perception.Switch && titledOnOrOff(under) {
			found = append(found, under)
		}
	}
	return found
}

func titled(e perception.Element, state step.State) bool {
	return fold.Text(e.Title()) == string(state)
}

func titledOnOrOff(e perception.Element) bool { return titled(e, step.On) || titled(e, step.Off) }

// undecided is the error of taking an option that isn't chosen to mean that the setting
// is off, when there are several others. "System default" may well be dark.
func (g grounding) undecided(e perception.Element) error {
	group, inGroup := radio.Of(g.screen, e)
	if _, paired := group.Opposite(e); !inGroup || paired || e.Checked || sameWords(e.Title(), g.Target) {
		return nil
	}
	if slices.ContainsFunc(group.Options, func(o perception.Element) bool { return o.Checked && titled(o, step.Off) }) {
		return nil
	}
	return g.notASwitch(group)
}

func (g grounding) notASwitch(group radio.Group) error {
	return unresolvedf("%s is not on or off here, but a choice among %s; turn on or expect one of those", g.name(), g.describeAll(group.Options))
}

func (g grounding) turn() (Move, error) {
	want := g.State == step.On
	for _, tap := range g.triesOf(Tap) {
		switch was := hit(tap); {
		case was.Role == perception.Radio:
			return g.optionChosen(tap)
		case was.Checkable:
			return g.turned(tap, want)
		}
	}
	if len(g.switches(false)) == 0 && slices.ContainsFunc(g.named(true), perception.Element.Control) {
		return Move{}, unresolvedf("%s is not a switch here; tapping it may lead to one", g.name())
	}
	return g.withTarget(grounding.switches, func(e perception.Element) (Move, error) {
		switch {
		case e.Checked == want && g.undecided(e) == nil:
			return Move{Last: true, Target: g.screen.Select(e)}, nil
		case e.Role == perception.Radio && !want:
			return g.chooseOther(e)
		}
		return g.aim(e, Action{Verb: Tap}, false)
	})
}

// chooseOther turns an option off, which a tap on it never does.
func (g grounding) chooseOther(option perception.Element) (Move, error) {
	group, inGroup := radio.Of(g.screen, option)
	if !inGroup {
		return Move{}, failf("%s is an option, which goes off only when another is turned on", describe(option))
	}
	other, ok := group.Opposite(option)
	if !ok && titled(option, step.On) {
		other, ok = firstOf(keep(group.Options, func(e perception.Element) bool { return titled(e, step.Off) }))
	}
	if !ok {
		return Move{}, g.notASwitch(group)
	}
	return g.aim(other, Action{Verb: Tap}, false)
}

// optionChosen checks an option after its tap.
func (g grounding) optionChosen(tap Try) (Move, error) {
	was := hit(tap)
	now := keep(withRole(g.screen.Elements, perception.Radio), func(e perception.Element) bool { return e.Title() == was.Title() })
	if len(now) > 1 {
		now = keep(now, func(e perception.Element) bool { return tap.Action.At.In(e.Bounds) })
	}
	closedItsList := len(now) == 0 && !g.screen.Dialog() && g.screen.Readable() && !g.screen.Interrupted()
	if closedItsList {
		return Move{Last: true, Target: tap.Screen.Select(was)}, nil
	}
	return g.standsAfter(tap, now, true)
}

// turned checks a switch after its tap.
func (g grounding) turned(tap Try, want bool) (Move, error) {
	was := hit(tap)
	now := keep(g.screen.Elements, func(e perception.Element) bool {
		// Its label may follow its state, or be cut to another length.
		extends := strings.HasPrefix(e.Title(), was.Title()) || strings.HasPrefix(was.Title(), e.Title())
		reworded := was.Label == "" || e.Label != "" && extends
		sameName := e.Title() == was.Title() || e.Bounds == was.Bounds && reworded
		return e.Checkable && e.ID == was.ID && tap.Action.At.In(e.Bounds) && sameName
	})
	if len(now) != 1 {
		now = g.namedByPlace()
	}
	if len(now) != 1 {
		now = g.control(false, perception.Switch, perception.Checkbox, perception.Radio)
	}
	return g.standsAfter(tap, now, want)
}

// standsAfter waits for a tapped control to be as wanted. It is never tapped twice: the first tap may only be slow.
func (g grounding) standsAfter(tap Try, now []perception.Element, want bool) (Move, error) {
	switch {
	case len(now) == 1 && now[0].Checked == want:
		return Move{Last: true, Target: tap.Screen.Select(hit(tap))}, nil
	case len(now) != 1:
		return Move{}, failf("%s was tapped, but now its state can't be seen; %s", g.name(), g.screenSummary())
	case len(g.triesOf(Wait)) < 3: // Wi-Fi takes seconds to start
		return pause(), nil
	}
	return Move{}, failf("%s was tapped, but it is still %s", g.name(), onOff(g.State != step.On))
}

func onOff(on bool) string {
	if on {
		return string(step.On)
	}
	return string(step.Off)
}
