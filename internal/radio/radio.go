// Package radio reads a setting that is offered as a row or a list of options
// where another maker has a switch, as One UI offers Light and Dark.
package radio

import (
	"slices"

	"github.com/tapir/tapir/internal/text/goal"
	"github.com/tapir/tapir/perception"
)

// Group is the options of which one is chosen.
type Group struct {
	Options []perception.Element
	Heading string // the text just before them, if any
	Whole   bool   // no option can be out of view

	next string // the title of the row just after them
}

// Groups lists the runs of two or more options on a screen.
func Groups(s perception.Screen) (groups []Group) {
	all := slices.DeleteFunc(slices.Clone(s.Elements), func(e perception.Element) bool {
		return e.Label == "" || e.Role == perception.List || e.Role == perception.Picture
	})
	for start := 0; start < len(all); start++ {
		end := start
		for end < len(all) && all[end].Role == perception.Radio {
			end++
		}
		if end-start >= 2 {
			groups = append(groups, newGroup(all[:start], all[start:end], all[end:]))
		}
		start = end
	}
	return groups
}

func newGroup(before, options, after []perception.Element) Group {
	g := Group{Options: options}
	list := scroller(options[0].Node)
	inList := func(e perception.Element) bool { return scroller(e.Node) == list }
	sideBySide := options[0].Bounds.Min.Y == options[1].Bounds.Min.Y
	g.Whole = list == nil || sideBySide || slices.ContainsFunc(before, inList) && slices.ContainsFunc(after, inList)
	if len(before) > 0 && before[len(before)-1].Role == perception.Text {
		g.Heading = before[len(before)-1].Title()
	}
	if len(after) > 0 {
		g.next = after[0].Title()
	}
	return g
}

func scroller(n *perception.Node) *perception.Node {
	for n != nil && !n.Scrollable {
		n = n.Parent
	}
	return n
}

// Topic is the words that say what the options are of. The next row has some if it
// is about one of the options, as "Dark mode settings" is after Light and Dark.
func (g Group) Topic() goal.Terms {
	topic, next := goal.TermsOf(g.Heading), goal.TermsOf(g.next)
	for _, option := range g.Options {
		if terms := goal.TermsOf(option.Title()); len(terms) > 0 && len(terms.Without(next)) == 0 {
			topic = append(topic, next.Without(terms)...)
		}
	}
	return topic
}

// Named returns the options whose titles, with words of the topic, make up a name.
func (g Group) Named(name string) []perception.Element {
	asked := goal.TermsOf(name)
	return slices.DeleteFunc(slices.Clone(g.Options), func(option perception.Element) bool {
		terms := goal.TermsOf(option.Title())
		return len(terms) == 0 || len(terms.Without(asked)) > 0 || len(asked.Without(terms, g.Topic())) > 0
	})
}

// Opposite returns the one option that is left when another is not wanted.
func (g Group) Opposite(option perception.Element) (perception.Element, bool) {
	if !g.Whole || len(g.Options) != 2 {
		return perception.Element{}, false
	}
	if g.Options[0].N == option.N {
		return g.Options[1], true
	}
	return g.Options[0], true
}

// Of returns the group that an option is in.
func Of(s perception.Screen, option perception.Element) (Group, bool) {
	for _, g := range Groups(s) {
		if slices.ContainsFunc(g.Options, func(e perception.Element) bool { return e.N == option.N }) {
			return g, true
		}
	}
	return Group{}, false
}
