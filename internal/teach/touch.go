package teach

import (
	"fmt"
	"image"
	"slices"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// elementAt is the control that a touch at p reaches, or else the text there.
func elementAt(s perception.Screen, p image.Point) (found perception.Element) {
	for n := s.At(p); n != nil; n = n.Parent {
		at := slices.IndexFunc(s.Elements, func(e perception.Element) bool { return e.Node == n && e.Role != perception.List })
		if at >= 0 && s.Elements[at].Control() {
			return s.Elements[at]
		} else if at >= 0 && found.N == 0 {
			found = s.Elements[at]
		}
	}
	if found.N > 0 && found.Label != "" {
		return found
	}
	// A row that isn't clickable gives its words to the switch in it, and the reverse.
	for _, e := range s.Elements {
		if e.Control() && p.In(e.Bounds) && sameLayer(s, p, e.Point) {
			found = e
		}
	}
	return found
}

// sameLayer reports whether what is on top at one point overlaps what is on top at another.
func sameLayer(s perception.Screen, p, q image.Point) bool {
	atP, atQ := s.At(p), s.At(q)
	return atP != nil && atQ != nil && atP.Bounds.Overlaps(atQ.Bounds)
}

// nameOf is what a step can call e; empty if nothing will find it again.
func nameOf(s perception.Screen, e perception.Element) string {
	if e.Title() != "" || e.ID == "" {
		return e.Title()
	}
	if slices.ContainsFunc(s.Find(perception.Selector{Label: e.ID}), func(found perception.Element) bool { return found.N == e.N }) {
		return e.ID
	}
	return ""
}

// touch records a tap, a double tap, a long press or a drag.
func (r *Recorder) touch(a act) {
	e := elementAt(a.before, a.At)
	name := nameOf(a.before, e)
	verb := map[lowlevel.Verb]step.Verb{lowlevel.Tap: step.Tap, lowlevel.DoubleTap: step.DoubleTap, lowlevel.LongPress: step.LongPress}[a.Verb]
	switch key := navigationKey(a, e); {
	case key != "":
		r.press(a, key)
	case a.Verb == lowlevel.Tap && r.launched(a, name) != "":
		r.open(a, r.launched(a, name))
	case isPINKey(a, e):
		r.pinKey(a, e)
	case r.adjust(a, e):
	case a.Verb == lowlevel.Drag:
		r.drag(a, e)
	case name != "" && verb != "":
		r.record(a, aimed(step.Step{Verb: verb, Target: name}, a, e).String(), e)
	case a.before.Readable() && perception.Compare(a.before, a.after).None(): // it hit nothing
	case e.N > 0 && verb != "":
		r.describe(a, fmt.Sprintf("%s the unlabelled %s %s", verb, e.Role, whereabouts(a.before, a.At)))
	case a.Verb == lowlevel.Tap && a.before.Readable() && a.before.Tree != nil && !a.At.In(a.before.Tree.Bounds):
		r.press(a, "back") // outside a dialog or a menu, which closes it
	default:
		r.miss("a touch was on something that has no name", "That touch was on nothing that the screen names, so it isn't recorded.")
	}
}

// aimed makes a tap on a switch say which way it went. Checkboxes, which may be
// one choice of several, are left for sop.Learn to judge.
func aimed(s step.Step, a act, e perception.Element) step.Step {
	if s.Verb != step.Tap || e.Role != perception.Switch {
		return s
	}
	if now := a.after.Find(a.before.Select(e)); len(now) == 1 && now[0].Checked != e.Checked {
		if s.Verb, s.State = step.Turn, step.Off; now[0].Checked {
			s.State = step.On
		}
	}
	return s
}

// describe records what the step language can't say.
func (r *Recorder) describe(a act, words string) {
	r.record(a, words, perception.Element{})
	r.steps[len(r.steps)-1].ByModel = true
	r.options.Warn("That step has no name on the screen, so replaying it will need a model.")
}

func whereabouts(s perception.Screen, p image.Point) string {
	third := func(n, of int) int { return min(max(3*n/max(of, 1), 0), 2) }
	return "at the " + []string{"top", "middle", "bottom"}[third(p.Y, s.Height)] + []string{" left", "", " right"}[third(p.X, s.Width)]
}

// navigationKey names the button of the navigation bar that a tap was on, if it was.
func navigationKey(a act, e perception.Element) string {
	if a.Verb != lowlevel.Tap || e.N > 0 {
		return ""
	}
	s := a.before
	along, inBar := float64(a.At.X)/float64(max(s.Width, 1)), a.At.Y > s.Height*93/100
	if s.Rotation%2 == 1 && !inBar {
		along, inBar = float64(a.At.Y)/float64(max(s.Height, 1)), a.At.X > s.Width*93/100 || a.At.X < s.Width*7/100
	}
	// Makers order the buttons differently, so the screen after says which it was.
	switch {
	case !inBar || perception.Compare(s, a.after).None() && s.Keyboard == a.after.Keyboard:
		return ""
	case platform.IsLauncher(a.after.App):
		return "home"
	case along < 0.4 || along > 0.6:
		return "back"
	}
	return ""
}

func (r *Recorder) press(a act, key string) {
	did, err := step.Parse("press "+key, nil)
	switch {
	case err != nil:
		r.options.Warn(fmt.Sprintf("The %s button isn't recorded.", key))
	case key == "back" && a.before.Keyboard:
		// It only closed the keyboard, which a replay does when it needs to.
	default:
		a.Action = lowlevel.Action{Verb: lowlevel.Key, Text: key}
		r.record(a, did.String(), perception.Element{})
	}
}

// launched is the app that a tap on the launcher opened. A widget or a short cut
// leads to some page of its app, and so stays a tap.
func (r *Recorder) launched(a act, name string) string {
	if !platform.IsLauncher(a.before.App) || platform.IsLauncher(a.after.App) || a.after.App == "" {
		return ""
	}
	label := r.options.Apps[a.after.App]
	switch {
	case label != "" && (name == "" || fold.Contains(name, label)):
		return label
	case label != "":
		return ""
	}
	for _, label := range r.options.Apps { // its first screen may be a permission's dialog
		if label != "" && fold.Text(label) == fold.Text(name) {
			return label
		}
	}
	return a.after.App
}

// open records a launch, in place of the search for its icon.
func (r *Recorder) open(a act, app string) {
	for len(r.steps) > 0 {
		last, did := r.last()
		searching := did.Verb == step.Scroll || did.Verb == step.Tap || did.Verb == step.Type || did.Verb == step.Press
		if !platform.IsLauncher(last.Before.App) || !searching || len(last.Kinds) > 0 {
			break
		}
		r.dropLast()
	}
	a.Action = lowlevel.Action{Verb: lowlevel.Open, Text: app}
	r.record(a, step.Step{Verb: step.Open, Text: app}.String(), perception.Element{})
}

// adjust records a slider or a wheel by the value that it ended on.
func (r *Recorder) adjust(a act, e perception.Element) bool {
	name := nameOf(a.before, e)
	if e.Role != perception.Slider && e.Role != perception.Picker || name == "" {
		return false
	}
	at := slices.IndexFunc(a.after.Elements, func(now perception.Element) bool { return now.Role == e.Role && now.Bounds == e.Bounds })
	if at < 0 || a.after.Elements[at].Value == "" || a.after.Elements[at].Value == e.Value {
		return false
	}
	if last, did := r.last(); did.Verb == step.Set && did.Target == name && last.Target.ID == e.ID {
		r.dropLast()
	}
	r.record(a, step.Step{Verb: step.Set, Target: name, Text: a.after.Elements[at].Value}.String(), e)
	return true
}

func (r *Recorder) drag(a act, e perception.Element) {
	from, to := nameOf(a.before, e), nameOf(a.before, elementAt(a.before, a.To))
	change := perception.Compare(a.before, a.after)
	switch {
	case twoNames(from, to) && !change.None() && stayed(a, to):
		r.record(a, step.Step{Verb: step.Drag, Target: from, Text: to}.String(), e)
	case from != "" && platform.IsLauncher(a.before.App):
		r.describe(a, fmt.Sprintf("move %s to the place %s", step.Quote(from), whereabouts(a.before, a.To)))
	default:
		a.Verb = lowlevel.Swipe // a finger that rested before it scrolled
		r.swipe(a)
	}
}

func twoNames(a, b string) bool { return a != "" && b != "" && a != b }

// stayed reports whether the list around a drop didn't scroll away with the finger.
func stayed(a act, name string) bool {
	now := a.after.Find(perception.Selector{Label: name})
	was := elementAt(a.before, a.To)
	return len(now) == 1 && now[0].Bounds.Overlaps(was.Bounds.Inset(-was.Bounds.Dy()/2)) || platform.IsLauncher(a.before.App)
}

// fromEdge reports whether a swipe is the system's Back gesture.
func fromEdge(a act) bool {
	d, edge := a.To.Sub(a.At), min(a.before.Width, a.before.Height)/20
	inwards := a.At.X < edge && d.X > 0 || a.At.X > a.before.Width-edge && d.X < 0
	return a.Verb == lowlevel.Swipe && abs(d.X) > abs(d.Y) && inwards
}

func (r *Recorder) swipe(a act) {
	d, e := a.To.Sub(a.At), elementAt(a.before, a.At)
	sideways := abs(d.X) > abs(d.Y)
	change := perception.Compare(a.before, a.after)
	switch {
	case fromEdge(a) && (!change.None() || a.before.Keyboard):
		r.press(a, "back")
	case !sideways && d.Y < 0 && goesHome(a):
		r.press(a, "home")
	case change.None() && a.before.Readable():
	case !sideways && d.Y > 0 && (a.At.Y < a.before.Height/20 || change.App == platform.SystemUI):
		r.describe(a, "swipe down from the top edge of the screen")
	case r.adjust(a, e):
	case sideways && e.Role == perception.Switch && nameOf(a.before, e) != "" && len(change.Altered) > 0:
		r.record(a, aimed(step.Step{Verb: step.Tap, Target: nameOf(a.before, e)}, a, e).String(), e)
	case sideways && dismissed(a, e, change):
		r.describe(a, fmt.Sprintf("swipe %s to the %s", step.Quote(e.Title()), either(d.X < 0, "left", "right")))
	case sideways && e.Role == perception.Slider:
		r.describe(a, fmt.Sprintf("slide the slider %s to %d%% of its length", whereabouts(a.before, a.At), 100*(a.To.X-e.Bounds.Min.X)/max(e.Bounds.Dx(), 1)))
	case sideways:
		r.record(a, "scroll "+either(d.X < 0, "right", "left"), perception.Element{})
	default:
		r.record(a, "scroll "+either(d.Y < 0, "down", "up"), perception.Element{})
	}
}

// goesHome reports whether a swipe from the bottom edge left an app for the launcher.
func goesHome(a act) bool {
	return a.At.Y > a.before.Height*95/100 && platform.IsLauncher(a.after.App) && !platform.IsLauncher(a.before.App)
}

// dismissed reports whether a swipe took one wide row away, and not a whole page.
func dismissed(a act, e perception.Element, change perception.Change) bool {
	isRow := e.Title() != "" && e.Bounds.Dx()*4 > a.before.Width*3 && e.Bounds.Dy()*4 < a.before.Height
	return isRow && len(change.Removed) <= 2 && len(a.after.Find(perception.Selector{Label: e.Title()})) == 0
}

func abs(n int) int { return max(n, -n) }

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}
