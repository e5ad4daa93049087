package evidence

import (
	"slices"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// absence checks that something is gone. That has been seen only if a page that
// showed it has since been seen without it, and not by scrolling or a search.
func (c claim) absence() Doubt {
	if !c.Screen.Readable() {
		return unproved("this screen has no tree to show that %q is gone", c.want.Target)
	}
	there := c.want
	there.State = ""
	shown := claim{evidence: lowlevel.Subgoal{Text: there.String()}.Bind(nil)}
	if shown.holds(c.Screen) {
		return disproved("%q is still there", c.want.Target)
	}
	var pages []perception.Screen
	last := -1 // the last step that began with it in view
	for i, s := range c.Steps {
		scrolledTo := s.Failure == "" && fold.Contains(s.Target.Label, c.want.Target)
		if scrolledTo || shown.holds(s.Before) {
			last = i
			pages = append(pages, s.Before)
		}
	}
	if last < 0 {
		return disproved("%q was never on the screen, so its absence shows nothing", c.want.Target)
	}
	if pages = slices.DeleteFunc(pages, isDialog); len(pages) == 0 {
		return Doubt{} // it was only ever in a dialog, and that has closed
	}
	return c.seenWithout(pages, c.Steps[last:])
}

// seenWithout looks for one of the pages among the screens that some steps led to.
func (c claim) seenWithout(pages []perception.Screen, steps []highlevel.Step) Doubt {
	doubt := disproved("this is not the page that showed %q, so its absence shows nothing", c.want.Target)
	deletes := func(s highlevel.Step) bool { return slices.Contains(s.Kinds, lowlevel.Delete) }
	if slices.ContainsFunc(steps, deletes) && !isDialog(c.Screen) {
		doubt.Disproved = false // a deleted thing's own page can't be seen again
	}
	var typed []string
	pressed := false
	for _, s := range steps {
		did := s.Subgoal.Step()
		if did.Verb == step.Type {
			typed = append(typed, did.Text)
		}
		// A page that only waits may lose its "Loading" by itself.
		pressed = pressed || touched(s) || did.Verb == step.WaitFor
		switch {
		case !slices.ContainsFunc(pages, func(page perception.Screen) bool { return samePage(page, s.After) }):
		case !pressed:
			doubt = disproved("%q has only been scrolled out of view", c.want.Target)
		case holdsAny(s.After, typed):
			doubt = disproved("%q may only be filtered out by what was typed", c.want.Target)
		default:
			return Doubt{}
		}
	}
	return doubt
}

// holdsAny reports whether a field of the screen holds one of the texts.
func holdsAny(screen perception.Screen, texts []string) bool {
	return slices.ContainsFunc(screen.Elements, func(e perception.Element) bool {
		return e.Role == perception.Field && e.Value != "" && slices.Contains(texts, e.Value)
	})
}

// samePage reports whether two screens are one page: they share half of what the
// emptier one has, outside their lists or in all.
func samePage(a, b perception.Screen) bool {
	if a.App != b.App || !b.Readable() {
		return false
	}
	return shareHalf(a, b) || shareHalf(withoutRows(a), withoutRows(b))
}

func shareHalf(a, b perception.Screen) bool {
	change := perception.Compare(a, b)
	shared := len(perception.Compare(a, perception.Screen{}).Removed) - len(change.Removed) // this leaves out the status bar
	return shared > 0 && shared >= min(len(change.Removed), len(change.Added))
}

// withoutRows keeps the frame of a page, which stays as its list scrolls.
func withoutRows(s perception.Screen) perception.Screen {
	s.Elements = slices.DeleteFunc(slices.Clone(s.Elements), func(e perception.Element) bool {
		for n := e.Node; n != nil; n = n.Parent {
			if n.Scrollable {
				return true
			}
		}
		return false
	})
	return s
}
