package lowlevel

import (
	"image"
	"slices"

	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/perception"
)

// A listRow is one row as one page shows it. At the page's edges it may lack some of its parts.
type listRow struct {
	parts  []string
	bounds image.Rectangle
}

// A listPage is what a list that scrolls up and down shows at one time.
type listPage struct {
	rows   []listRow
	bounds image.Rectangle
}

func pageOf(s perception.Screen, key listKey) listPage {
	list, ok := listWithKey(s, key)
	if !ok || sideways(list) {
		return listPage{}
	}
	return listPage{rowsIn(s, rowParent(list.Node)), list.Bounds}
}

// A pageOverlap is how one page goes on from another.
type pageOverlap struct {
	shared int // how many rows end the one and begin the other
	shift  int // how far they moved up
}

// join finds the one way in which next follows page, after a finger went up by travel.
// Where rows repeat, several overlaps fit. It fails unless the length of the swipe rules out all but one.
func join(page, next listPage, travel int) (pageOverlap, error) {
	if len(page.rows) == 0 && len(next.rows) == 0 {
		return pageOverlap{}, nil
	}
	var fits []pageOverlap
	for n := 1; n <= min(len(page.rows), len(next.rows)); n++ {
		if shift, ok := matchRows(page.rows[len(page.rows)-n:], next.rows[:n]); ok {
			fits = append(fits, pageOverlap{n, shift})
		}
	}
	likely := slices.DeleteFunc(slices.Clone(fits), func(j pageOverlap) bool {
		tooFar := j.shift*2 > travel*3 // a list coasts a little
		// A new row must have come from below the view. If it would have been in view before, this overlap is wrong.
		fromView := j.shift > 0 && j.shared < len(next.rows) && next.rows[j.shared].bounds.Max.Y+j.shift < page.bounds.Max.Y &&
			next.rows[j.shared].bounds.Max.Y < next.bounds.Max.Y
		return tooFar || fromView
	})
	switch {
	case len(fits) == 0:
		return pageOverlap{}, failf("the list jumped while it was being read, so rows may be missing")
	case len(likely) == 1:
		return likely[0], nil
	case len(fits) == 1 && !page.repeats():
		return fits[0], nil
	}
	return pageOverlap{}, failf("the list's rows are so alike that there is no telling how far it moved, so they can't be counted")
}

// matchRows reports whether the end of one page is the start of the next, and how far it moved.
func matchRows(tail, head []listRow) (shift int, ok bool) {
	last := len(tail) - 1
	for i, row := range tail {
		atEdge := i == 0 || i == last || sameLine(row.bounds, tail[0].bounds) || sameLine(row.bounds, tail[last].bounds)
		cut := atEdge && (isSubset(row.parts, head[i].parts) || isSubset(head[i].parts, row.parts))
		if !cut && !slices.Equal(row.parts, head[i].parts) {
			return 0, false
		}
	}
	// The last shared row has its top on both pages, unless it is the only one.
	shift = tail[last].bounds.Min.Y - head[last].bounds.Min.Y
	return shift, shift >= 0
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(part string) bool { return !slices.Contains(all, part) })
}

// period is the least distance at which the rows below y repeat those above them, or 0 if they don't.
func (p listPage) period(y int) int {
	whole := p.rows[:max(len(p.rows)-1, 0)]
	from := slices.IndexFunc(whole, func(r listRow) bool { return r.bounds.Min.Y > y })
	same := func(a, b listRow) bool { return slices.Equal(a.parts, b.parts) }
	for back := 1; back <= from; back++ {
		distance := whole[from].bounds.Max.Y - whole[from-back].bounds.Max.Y
		if distance > 0 && slices.EqualFunc(whole[from:], whole[from-back:len(whole)-back], same) {
			return distance
		}
	}
	return 0
}

func (p listPage) repeats() bool { return p.period(rect.Middle(p.bounds).Y) > 0 }

// countingStride is short enough for repeated rows that only one overlap can explain it.
func (p listPage) countingStride() stride {
	by := carefulStride()
	if period := p.period(rect.Middle(p.bounds).Y); period > 0 {
		by.percent = min(max(60*period/p.bounds.Dy(), 3), by.percent)
	}
	return by
}

// endsWhole reports whether the last row is as tall as the one before it, and ends just where the list does.
func (p listPage) endsWhole() bool {
	n := len(p.rows)
	return n > 2 && p.rows[n-1].bounds.Dy() == p.rows[n-2].bounds.Dy() && p.rows[n-1].bounds.Max.Y == p.bounds.Max.Y
}

func (p listPage) beginsWhole() bool {
	return len(p.rows) > 2 && p.rows[0].bounds.Dy() == p.rows[1].bounds.Dy() && p.rows[0].bounds.Min.Y == p.bounds.Min.Y
}

// rowsIn groups the words below a holder into rows. With no holder, a row is a line of the screen.
func rowsIn(s perception.Screen, holder *perception.Node) (rows []listRow) {
	elements := s.Elements
	if holder != nil {
		elements = s.Inside(holder)
	}
	var last *perception.Node
	for _, e := range elements {
		if e.Label == "" {
			continue
		}
		row := e.Node
		for n := e.Node; holder != nil && n != holder; n = n.Parent {
			if !holdsRows(n) {
				row = n
			}
		}
		loose := holder == nil || len(row.Children) == 0 && !e.Control()
		if n := len(rows) - 1; n >= 0 && (row == last || loose && sameLine(rows[n].bounds, e.Bounds)) {
			rows[n].parts = append(rows[n].parts, e.Parts...)
		} else {
			rows = append(rows, listRow{slices.Clone(e.Parts), row.Bounds})
		}
		last = row
	}
	return rows
}

// rowParent is the node of a list whose children are the rows.
func rowParent(list *perception.Node) *perception.Node {
	for !list.Recycles() && len(list.Children) == 1 && !list.Children[0].Clickable && len(list.Children[0].Children) > 0 {
		list = list.Children[0]
	}
	return list
}

// holdsRows reports whether a node is not a row but a list inside the page, or a card around one.
func holdsRows(n *perception.Node) bool {
	if n.Clickable && !n.Recycles() {
		return false
	}
	for _, child := range n.Children {
		// The lines within one row may be alike too. But they take no taps, and their row has similar siblings.
		twins := similarSiblings(child)
		tappableRows := twins > 0 && child.Clickable
		plainRows := twins > 1 && !n.Parent.Recycles() && similarSiblings(n) == 0
		if tappableRows || plainRows {
			return true
		}
	}
	return n.Recycles() && !sideways(perception.Element{Node: n}) || slices.ContainsFunc(n.Children, holdsRows)
}

// similarSiblings counts the containers above and below a node that are built as it is.
func similarSiblings(n *perception.Node) (count int) {
	same := func(a, b *perception.Node) bool {
		return a.Class == b.Class && a.ID == b.ID && a.Clickable == b.Clickable
	}
	for _, other := range n.Parent.Children {
		stacked := other != n && !sameLine(n.Bounds, other.Bounds)
		if stacked && len(n.Children) > 0 && same(n, other) && slices.EqualFunc(n.Children, other.Children, same) {
			count++
		}
	}
	return count
}
