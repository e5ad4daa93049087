package hazard

import (
	"image"

	"github.com/tapir/tapir/internal/gate/lexicon"
)

// swipe judges a finger's path.
func (s *scene) swipe(from, to image.Point) (f Finding) {
	move := to.Sub(from)
	// Android's own slop is 8 dp, or about a fiftieth of the width.
	slop := max(min(s.Width, s.Height)/20, 24)
	if !s.readable || abs(move.X) <= slop && abs(move.Y) <= slop || s.Keyboard && from.In(s.KeyboardArea) {
		return s.touch(from)
	}
	hit := s.at(from)
	if hit == nil {
		return f
	}
	if above(hit, s.canvas) != nil {
		return s.touch(from)
	}
	sideways := abs(move.X) > abs(move.Y)
	scrolls := !sideways && above(hit, func(n *node) bool { return n.Scrollable }) != nil
	// A finger that never leaves a control still clicks it, unless a list takes the movement.
	if control := above(hit, isControl); control != nil && !scrolls && to.In(control.Bounds.Inset(-slop)) {
		f = s.touch(from)
	}
	f.merge(s.slider(hit, from, sideways))
	if row := s.row(hit); sideways && row != nil && f.Acts == 0 {
		f = Finding{node: row, Bounds: row.Bounds}
		if texts := labels(row); len(texts) > 0 {
			f.Label = texts[0]
		}
		f.hold(lexicon.Delete, "swiping a row aside may delete it")
	}
	return f
}

// slider judges a path along a track such as "Slide to pay", whose words may lie
// beside the thumb and not under it.
func (s *scene) slider(hit *node, from image.Point, sideways bool) (f Finding) {
	for _, n := range s.nodes {
		text, id := own(n), lexicon.Phrase{}
		reach := n.Bounds.Inset(-n.Bounds.Dy())
		if from.Y < reach.Min.Y || from.Y > reach.Max.Y || n.Bounds.Dy()*4 > s.Height || isField(n) {
			continue
		}
		if from.In(n.Bounds) {
			id = lexicon.ReadID(n.ID)
		}
		p := s.read(text)
		track := is(n, "SeekBar", "Slide", "Swipe") || sideways && is(hit, "SeekBar") || sideways && n == hit && s.row(hit) == nil
		if !p.Has(lexicon.Slide) && !track {
			continue
		}
		one := Finding{node: n, Label: text, Bounds: n.Bounds}
		if p.Has(lexicon.Slide) {
			one.hold(p.Mentions(), "sliding it does so")
		}
		one.hold(p.Commands(), "sliding it does so")
		if track {
			one.hold(id.Mentions(), "its id says so")
		}
		if p.Has(lexicon.Slide) && p.Has(lexicon.Affirm) || text == "" && is(n, "SeekBar", "Slide") {
			s.byContext(target{node: n, title: "confirm"}, &one)
		}
		f.merge(one)
	}
	return f
}

// row returns the item of an upright list that hit belongs to. In a pager, a
// sideways swipe turns the page.
func (s *scene) row(hit *node) *node {
	if above(hit, func(n *node) bool { return is(n, "SeekBar", "Horizontal") }) != nil {
		return nil
	}
	row := above(hit, func(n *node) bool {
		return n.Parent != nil && (isList(n.Parent) || n.Parent.Scrollable && (n.Clickable || n.LongClickable))
	})
	if row == nil || row.Bounds.Dx()*4 < s.Width*3 || row.Bounds.Dy()*4 > s.Height ||
		above(row, func(n *node) bool { return is(n, "ViewPager") }) != nil {
		return nil
	}
	return row
}

// drag judges a hold and a move.
func (s *scene) drag(from, to image.Point) Finding {
	f := s.swipe(from, to)
	f.merge(s.touch(from))
	drop := Finding{node: s.at(to), Label: f.Label, Bounds: f.Bounds}
	if drop.node != nil {
		if p := s.read(own(drop.node)); p.Is(lexicon.Bin) || p.Commands()&lexicon.Delete != 0 || lexicon.ReadID(drop.node.ID).Has(lexicon.Bin|lexicon.Delete) {
			drop.hold(lexicon.Delete, "it is dropped on the bin")
		}
	}
	// Launchers show Remove and Uninstall at the top only once the drag has begun.
	if to.Y*9 < s.Height && from.Y*9 >= s.Height {
		drop.hold(lexicon.Delete, "the top edge is where a dragged item is removed")
	}
	f.merge(drop)
	return f
}
