package lowlevel

import (
	"slices"

	"github.com/tapir/tapir/perception"
)

// withNumbered calls act with the element that the step names by its number.
func (g grounding) withNumbered(find finder, act func(perception.Element) (Move, error)) (Move, error) {
	meant, found := numberedElement(g.numbering(), g.Element), find(g, true)
	switch {
	case meant.N == 0:
		return Move{}, failf("there is no %s on a screen of %d elements", g.name(), len(g.numbering().Elements))
	case len(g.numbered()) == 0:
		return Move{}, failf("%s was %s, and the screen has changed since it had that number", g.name(), describe(meant))
	case len(found) != 1:
		return Move{}, failf("%s is the %s %s, which this step can't use", g.name(), meant.Role, describe(meant))
	}
	return act(found[0])
}

// numbering is the screen whose numbers the step uses.
func (g grounding) numbering() perception.Screen {
	switch {
	case g.modelScreen != nil:
		return withNodes(*g.modelScreen)
	case len(g.tried) > 0:
		return g.tried[0].Screen
	}
	return g.screen
}

// numbered finds the numbered element on the screen as it is now, where its number may be another's.
func (g grounding) numbered() []perception.Element {
	then := g.numbering()
	meant := numberedElement(then, g.Element)
	if meant.N == 0 || then.App != g.screen.App {
		return nil
	}
	// Operating a control changes its state or its value, and leaves all else as it was.
	change := perception.Compare(then, g.screen)
	inPlace := keep(g.screen.Elements, func(e perception.Element) bool {
		return e.N == meant.N && e.Role == meant.Role && e.ID == meant.ID && e.Bounds == meant.Bounds
	})
	isAdjusted := len(g.tried) > 0 && (meant.Role == perception.Slider || meant.Role == perception.Picker)
	if len(inPlace) == 1 && (len(change.Added)+len(change.Removed) == 0 && !change.Moved || isAdjusted) {
		return inPlace
	}
	// Otherwise it must be the only one of its description, then and now. A row's
	// button may have become that by the others' going, so its row must be the same too.
	description := then.Select(meant)
	description.Exact = true
	found := g.screen.Find(description)
	if len(found) != 1 || len(then.Find(description)) != 1 || !slices.Equal(rowWords(then, meant), rowWords(g.screen, found[0])) {
		return nil
	}
	return found
}

// rowWords is the title of the row that e is in, if any.
func rowWords(s perception.Screen, e perception.Element) []string {
	own := rowOf(e.Node)
	return rowTitles(s, func(row *perception.Node) bool { return row == own && e.Role != perception.Field })
}
