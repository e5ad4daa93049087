package lowlevel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

func (g grounding) missing(label string) error {
	what := quoted(label)
	if label == g.Target {
		what = g.name()
	}
	if label == "" && g.Element == 0 {
		what = strings.TrimSpace("unlabelled " + string(g.hint.Role) + " " + fold.Clean(g.hint.ID))
	}
	if anchors := g.anchors(); len(anchors) > 0 && label == g.Target {
		what += " near " + quoted(anchors[0])
	}
	return notFound(fmt.Sprintf("found no %s; %s", what, g.screenSummary()))
}

// name is the step's target, for a message.
func (g grounding) name() string {
	switch {
	case g.Element != 0:
		return fmt.Sprint("element ", g.Element)
	case g.Nth != 0:
		return step.Ordinal(g.Nth) + " " + quoted(g.Target)
	}
	return quoted(g.Target)
}

func (g grounding) ambiguous(label string, found []perception.Element) error {
	why := unresolvedf("%s is ambiguous, as %d elements fit: %s; add near, or first, 2nd or last", quoted(label), len(found), g.describeAll(found))
	return ambiguity{why, found}
}

const mostNamed = 8 // in a failure's message

// describeAll names elements in the words that would single each out.
func (g grounding) describeAll(elements []perception.Element) string {
	var names []string
	for _, e := range elements[:min(len(elements), mostNamed)] {
		name := describe(e)
		if near := g.screen.Select(e).Near; len(near) > 0 && !slices.Contains(e.Parts, near[0]) {
			name += " near " + quoted(near[0])
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ") + andMore(len(elements))
}

func (g grounding) screenSummary() string {
	if !g.screen.Readable() {
		return "this screen has no text that can be read without a model that sees"
	}
	var titles []string
	for _, e := range g.screen.Elements {
		if title := fold.Excerpt(e.Title(), 30); e.Label != "" && !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	return "the screen shows " + strings.Join(titles[:min(len(titles), mostNamed)], ", ") + andMore(len(titles))
}

func andMore(n int) string {
	if n <= mostNamed {
		return ""
	}
	return fmt.Sprintf(" and %d more", n-mostNamed)
}

func describe(e perception.Element) string {
	switch {
	case e.Label != "":
		return quoted(e.Label)
	case e.ID != "":
		return quoted(e.ID)
	}
	return "an unlabelled " + string(e.Role)
}

func quoted(text string) string { return fold.Excerpt(text, 60) }
