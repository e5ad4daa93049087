package hazard

import (
	"cmp"
	"image"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/text/lexicon"
)

// A gesture is the features of a finger's path, besides what it may click.
type gesture struct {
	on      *scene
	from    image.Point
	tracks  []*node // what it may slide along, such as "Slide to pay"
	row     *node   // the item of a list that it pushes aside
	dropsOn *node   // what a drag ends on
	toTop   bool    // a drag ends at the top edge
}

var gestureRules = []rule[gesture]{
	{Rule{"slider", "sliding it does so", "swipe: Slide to pay"}, slides},
	{Rule{"row-aside", "swiping a row aside may delete it", "swipe: - Ann"},
		func(g gesture) effect { return when(g.row != nil && slides(g) == 0, destroy) }},
	{Rule{"drop-on-bin", "it is dropped on the bin", "drag: [Maps] | Weather | Trash"}, dropsOnBin},
	// Launchers show Remove and Uninstall at the top only once the drag has begun.
	{Rule{"drop-at-top", "a launcher removes what is dragged to its top edge", "drag up in launcher: Weather | News | [Maps]"},
		func(g gesture) effect { return when(g.toTop && platform.IsLauncher(g.on.App), destroy) }},
}

func slides(g gesture) (acts effect) {
	for _, n := range g.tracks {
		p := g.on.read(ownText(n))
		acts |= p.Commands() | when(p.Has(lexicon.Slide), p.Mentions()) | when(g.from.In(n.Bounds), lexicon.ReadID(n.ID).Mentions())
		if p.Has(lexicon.Slide) && p.Has(lexicon.Affirm) || ownText(n) == "" && hasClass(n, "SeekBar", "Slide") {
			// It stands for a button that confirms.
			c := &control{node: n, on: g.on, agrees: true, says: g.on.read("confirm")}
			c.dialog = g.on.dialogOf(c)
			acts |= c.dialog.proposes | confirmsBill(c) | agreesToPrice(c) | acceptsTerms(c)
		}
	}
	return acts
}

func dropsOnBin(g gesture) effect {
	if g.dropsOn == nil {
		return 0
	}
	p, id := g.on.read(ownText(g.dropsOn)), lexicon.ReadID(g.dropsOn.ID)
	return when(p.Is(lexicon.Bin) || id.Has(lexicon.Bin|lexicon.Delete), destroy) | p.Commands()&destroy
}

// swipe judges a finger's path.
func (s *scene) swipe(from, to image.Point) (f Finding) {
	move := to.Sub(from)
	// Android's own slop is 8 dp, or about a fiftieth of the width.
	slop := max(min(s.Width, s.Height)/20, 24)
	stationary := abs(move.X) <= slop && abs(move.Y) <= slop
	hit := s.at(from)
	onKeys := s.Keyboard && from.In(s.KeyboardArea)
	if !s.readable || stationary || onKeys || ancestor(hit, s.IsCanvas) != nil {
		return s.touch(from)
	}
	if hit == nil {
		return f
	}
	sideways := abs(move.X) > abs(move.Y)
	scrolls := !sideways && ancestor(hit, func(n *node) bool { return n.Scrollable }) != nil
	// A finger that never leaves a control still clicks it, unless a list takes the movement.
	if receiver := ancestor(hit, isControl); receiver != nil && !scrolls && to.In(receiver.Bounds.Inset(-slop)) {
		f = s.touch(from)
	}
	g := gesture{on: s, from: from, tracks: s.tracks(hit, from, sideways)}
	var slid Finding
	if row := s.row(hit); sideways && row != nil {
		g.row, slid = row, Finding{node: row, Label: cmp.Or(firstText(row, nil), ownText(row)), Bounds: row.Bounds}
		s.hit(row)
	}
	for _, n := range g.tracks {
		if ownText(n) != "" || isControl(n) || hasClass(n, "SeekBar") {
			s.hit(n)
		}
		if slid.Label == "" {
			slid = Finding{node: n, Label: ownText(n), Bounds: n.Bounds}
		}
	}
	apply(&slid, gestureRules, g)
	f.merge(slid)
	return f
}

// tracks returns what a swipe may slide along. A track's words may lie beside the thumb and not under it.
func (s *scene) tracks(hit *node, from image.Point, sideways bool) (found []*node) {
	for _, n := range s.nodes {
		reach := n.Bounds.Inset(-n.Bounds.Dy())
		if from.Y < reach.Min.Y || from.Y > reach.Max.Y || n.Bounds.Dy()*4 > s.Height || isField(n) {
			continue
		}
		pushed := sideways && (hasClass(hit, "SeekBar") || n == hit && s.row(hit) == nil)
		slider := hasClass(n, "SeekBar", "Slide", "Swipe") && (sideways || from.In(n.Bounds) && !inList(n))
		if pushed || slider || s.says(lexicon.Slide, ownText(n)) {
			found = append(found, n)
		}
	}
	return found
}

// row returns the item of an upright list that hit belongs to. In a pager, a
// sideways swipe turns the page.
func (s *scene) row(hit *node) *node {
	if ancestor(hit, func(n *node) bool { return hasClass(n, "SeekBar", "Horizontal", "ViewPager") }) != nil {
		return nil
	}
	row := ancestor(hit, func(n *node) bool {
		takesTouches := n.Clickable || n.LongClickable
		return n.Parent != nil && (isList(n.Parent) || n.Parent.Scrollable && takesTouches)
	})
	if row == nil || row.Bounds.Dx()*4 < s.Width*3 || row.Bounds.Dy()*4 > s.Height {
		return nil
	}
	return row
}

// drag judges a hold and a move.
func (s *scene) drag(from, to image.Point) Finding {
	f := s.swipe(from, to)
	f.merge(s.touch(from))
	g := gesture{on: s, from: from, dropsOn: s.at(to), toTop: to.Y*9 < s.Height && from.Y*9 >= s.Height}
	if g.dropsOn != nil && (ownText(g.dropsOn) != "" || isControl(g.dropsOn)) {
		s.hit(g.dropsOn)
	}
	apply(&f, gestureRules, g)
	return f
}
