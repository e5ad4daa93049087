package perception

import (
	"image"
	"slices"
)

// near keeps the candidates that belong with something labelled anchor.
func (s Screen) near(candidates []Element, anchor string) []Element {
	var kept []int
	for _, a := range bestNamed(s.Elements, anchor, false) {
		for _, e := range s.closest(candidates, a) {
			kept = append(kept, e.N)
		}
	}
	return filter(candidates, func(e Element) bool { return slices.Contains(kept, e.N) })
}

// closest goes by the tree first, since a row's button is nearer to the next
// row's title than to its own as often as not.
func (s Screen) closest(candidates []Element, anchor Element) []Element {
	candidates = filter(candidates, func(e Element) bool { return !s.inOtherRow(e, anchor) })
	candidates = least(candidates, func(e Element) int { return -kinship(e.Node, anchor.Node) })
	candidates = prefer(candidates, func(e Element) bool { return e.N == anchor.N })
	candidates = prefer(candidates, func(e Element) bool { return sameLine(e.Bounds, anchor.Bounds) })
	if len(candidates) < 2 {
		return candidates
	}
	nearest := gap(least(candidates, func(e Element) int { return gap(e.Bounds, anchor.Bounds) })[0].Bounds, anchor.Bounds)
	return filter(candidates, func(e Element) bool { return gap(e.Bounds, anchor.Bounds) <= nearest*3/2+8 })
}

// inOtherRow reports whether e has a row of its own, which isn't the anchor's.
func (s Screen) inOtherRow(e, anchor Element) bool {
	mine, theirs := branches(e.Node, anchor.Node)
	if mine == nil || theirs == nil {
		return false
	}
	if len(mine.Children) == 0 {
		// With no rows in the tree, the lines on the screen are all there is to go by.
		return !sameLine(e.Bounds, anchor.Bounds) && slices.ContainsFunc(s.Elements, func(o Element) bool {
			return o.Role == Text && o.N != e.N && sameLine(o.Bounds, e.Bounds)
		})
	}
	alike := mine.Class == theirs.Class && mine.ID == theirs.ID
	if !alike && !mine.Parent.Scrollable && !mine.Parent.is("RecyclerView", "ListView", "GridView") {
		return false
	}
	return slices.ContainsFunc(s.Elements, func(o Element) bool {
		return o.N != e.N && o.Label != "" && (!o.Control() || e.Node.Within(o.Node)) && o.Node.Within(mine)
	}) || alike && theirs != anchor.Node && !sameLine(mine.Bounds, theirs.Bounds) && len(e.Parts) > 1
}

func depth(n *Node) (d int) {
	for ; n != nil; n = n.Parent {
		d++
	}
	return d
}

// branches returns the children of the nodes' nearest common ancestor that lead
// to each. Both are nil if one node holds the other.
func branches(a, b *Node) (*Node, *Node) {
	da, db := depth(a), depth(b)
	for ; da > db; da-- {
		a = a.Parent
	}
	for ; db > da; db-- {
		b = b.Parent
	}
	if a == b {
		return nil, nil
	}
	for a.Parent != b.Parent {
		a, b = a.Parent, b.Parent
	}
	if a.Parent == nil {
		return nil, nil
	}
	return a, b
}

// kinship is the depth of the nearest common ancestor.
func kinship(a, b *Node) int {
	if branch, _ := branches(a, b); branch != nil {
		return depth(branch) - 1
	}
	return min(depth(a), depth(b))
}

func sameLine(a, b image.Rectangle) bool {
	overlap := min(a.Max.Y, b.Max.Y) - max(a.Min.Y, b.Min.Y)
	return overlap*3 > min(a.Dy(), b.Dy())
}

func gap(a, b image.Rectangle) int {
	return max(0, a.Min.X-b.Max.X, b.Min.X-a.Max.X) + max(0, a.Min.Y-b.Max.Y, b.Min.Y-a.Max.Y)
}
