package lowlevel

import (
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

const (
	maxCollectedPages = 60
	maxLoadingWaits   = 8 // in a row
)

// A listRow is one row as one page shows it. At the page's edges it may lack some of its parts.
type listRow struct {
	parts  []string
	bounds image.Rectangle
}

// collect goes to the start of the list and reads it to the end. A list that
// can't be read whole is a failure, since a total of some of it would be wrong.
func (g grounding) collect() (Move, error) {
	if !g.screen.Readable() {
		return Move{}, failf("%s", g.shown())
	}
	if g.screen.Keyboard {
		return g.hideKeyboard()
	}
	list, scrolls := mainList(g.screen)
	switch forth, back := g.legs(); {
	case !scrolls || sideways(list) || forth.ended:
	case max(forth.pages, back.pages) >= maxCollectedPages:
		return Move{}, failf("the list goes on for more than %d scrolls; narrow it with a search or a filter first", maxCollectedPages)
	case !back.ended:
		return g.page(list, false, searchStride()), nil
	default:
		return g.page(list, true, carefulStride()), nil
	}
	if spinning, inList := loading(g.screen); spinning && g.waited() < maxLoadingWaits {
		return pause(), nil
	} else if inList {
		return Move{}, failf("the list is still loading, so rows may be missing")
	}
	rows, err := g.stitched()
	if err != nil {
		return Move{}, err
	}
	var lines []string
	for _, row := range rows {
		if line := strings.Join(row.parts, ", "); g.Target == "" || fold.Contains(line, g.Target) {
			lines = append(lines, line)
		}
	}
	return Move{Last: true, Value: strings.Join(lines, "\n")}, nil
}

// loading looks for a spinner where more rows would come: after the last of a
// list, or by itself on a page that has no list yet.
func loading(s perception.Screen) (spinning, inList bool) {
	holder := rowHolder(s)
	content := keep(s.Elements, func(e perception.Element) bool { return holder == nil || e.Node != holder && e.Node.Within(holder) })
	if len(content) == 0 {
		holder, content = nil, s.Elements
	}
	for _, e := range withRole(content, perception.Progress) {
		measures := e.Value != "" || slices.ContainsFunc(content, func(o perception.Element) bool {
			inItsRow := e.Node.Parent != holder && o.Node.Within(e.Node.Parent)
			return holder != nil && o.N != e.N && o.Label != "" && (inItsRow || o.Bounds.Max.Y > e.Bounds.Min.Y)
		})
		if round := e.Bounds.Dx() < 2*e.Bounds.Dy(); !measures && (round || holder != nil && recycles(holder)) {
			return true, holder != nil
		}
	}
	return false, false
}

// waited counts the waits since the last other action.
func (g grounding) waited() (n int) {
	for n < len(g.tried) && g.tried[len(g.tried)-1-n].Action.Verb == Wait {
		n++
	}
	return n
}

func (g grounding) stitched() ([]listRow, error) {
	first := slices.IndexFunc(g.tried, func(t Try) bool { return t.searches() && t.forward() })
	if first < 0 {
		return rowsOn(g.screen), nil
	}
	page := rowsOn(g.tried[first].Screen)
	all := slices.Clone(page)
	for i := first; i < len(g.tried); i++ {
		t := g.tried[i]
		if !scrolled(t.Screen, g.after(i)) {
			continue
		}
		next := rowsOn(g.after(i))
		shared := overlap(page, next, t.Action.At.Y-t.Action.To.Y)
		if shared == 0 {
			return nil, failf("the list jumped while it was being read, so rows may be missing")
		}
		for j, row := range next[:shared] {
			if seen := &all[len(all)-shared+j]; len(row.parts) > len(seen.parts) {
				*seen = row
			}
		}
		all, page = append(all, next[shared:]...), next
	}
	return all, nil
}

// overlap is how many rows end one page and begin the next. Where rows repeat,
// several counts fit the words, and the one nearest to the finger's travel is right.
func overlap(page, next []listRow, travel int) (shared int) {
	bestMiss := 0
	for n := 1; n <= min(len(page), len(next)); n++ {
		tail := page[len(page)-n:]
		fits := true
		for i, row := range tail {
			cut := i == 0 || i == n-1
			fits = fits && (slices.Equal(row.parts, next[i].parts) || cut && (within(row.parts, next[i].parts) || within(next[i].parts, row.parts)))
		}
		// The last shared row has its top on both pages, unless it is the only one.
		shift := tail[n-1].bounds.Min.Y - next[n-1].bounds.Min.Y
		if miss := max(shift-travel, travel-shift); fits && shift >= 0 && (shared == 0 || miss < bestMiss) {
			shared, bestMiss = n, miss
		}
	}
	return shared
}

func within(some, all []string) bool {
	return !slices.ContainsFunc(some, func(part string) bool { return !slices.Contains(all, part) })
}

// rowsOn groups the words of a screen's list into rows. With no list, a row is a line of the screen.
func rowsOn(s perception.Screen) []listRow {
	holder := rowHolder(s)
	var rows []listRow
	var last *perception.Node
	for _, e := range s.Elements {
		if e.Label == "" || e.Node == holder || holder != nil && !e.Node.Within(holder) {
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

// holdsRows reports whether a node is not a row but a list inside the page, or a card around one.
func holdsRows(n *perception.Node) bool {
	if n.Clickable && !recycles(n) {
		return false
	}
	for _, child := range n.Children {
		// A row's own lines may be alike too. They take no taps, and the row has its likes.
		if twins := likes(child); twins > 0 && child.Clickable || twins > 1 && !recycles(n.Parent) && likes(n) == 0 {
			return true
		}
	}
	return recycles(n) && !sideways(perception.Element{Node: n}) || slices.ContainsFunc(n.Children, holdsRows)
}

// likes counts the containers above and below a node that are built as it is.
func likes(n *perception.Node) (count int) {
	same := func(a, b *perception.Node) bool {
		return a.Class == b.Class && a.ID == b.ID && a.Clickable == b.Clickable
	}
	for _, other := range n.Parent.Children {
		if len(n.Children) > 0 && other != n && !sameLine(n.Bounds, other.Bounds) && same(n, other) && slices.EqualFunc(n.Children, other.Children, same) {
			count++
		}
	}
	return count
}

// rowHolder is the node whose children are the rows. A list that fits on the screen isn't marked as scrolling.
func rowHolder(s perception.Screen) *perception.Node {
	var holder *perception.Node
	if list, ok := mainList(s); ok && !sideways(list) {
		holder = list.Node
	} else {
		for _, e := range s.Elements {
			for n := e.Node; n != nil; n = n.Parent {
				if recycles(n) && (holder == nil || n.Bounds.Dy() > holder.Bounds.Dy()) {
					holder = n
				}
			}
		}
	}
	for holder != nil && !recycles(holder) && len(holder.Children) == 1 && !holder.Children[0].Clickable && len(holder.Children[0].Children) > 0 {
		holder = holder.Children[0]
	}
	return holder
}

func recycles(n *perception.Node) bool {
	return strings.HasSuffix(n.Class, "RecyclerView") || strings.HasSuffix(n.Class, "ListView") || strings.HasSuffix(n.Class, "GridView")
}
