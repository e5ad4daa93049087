package hazard

import (
	"cmp"
	"image"
	"slices"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/perception"
)

// touch judges a finger that goes down and up at p.
func (s *scene) touch(p image.Point) (f Finding) {
	if !s.readable {
		s.unseen = true
		return f
	}
	hit := s.at(p)
	taker := above(hit, isControl)
	if s.onKeyboard(p, taker) {
		// The keys aren't in the tree, and any of them may be Enter.
		f = s.enter(s.focused())
		apply(&f, typingRules, input{on: s, field: s.focused(), text: "a key"})
		if !s.KeyboardArea.Empty() {
			return f
		}
	}
	if hit == nil || above(hit, s.IsCanvas) != nil {
		s.unseen = true
		return f
	}
	f.merge(s.press(taker, hit))
	// A layer may let a touch through, and in lists and pages the tree's order may not
	// be the stacking order. There any control under the point may be the one that takes it.
	layer := taker == nil || len(labels(taker)) == 0 || rect.Area(taker.Bounds)*2 > s.Width*s.Height
	if layer || above(hit, isList) != nil || above(hit, isPage) != nil {
		for _, other := range s.nodes {
			if other.Clickable && p.In(other.Bounds) && !hit.Within(other) && !other.Within(taker) {
				f.merge(s.press(other, other))
			}
		}
	}
	return f
}

func (s *scene) onKeyboard(p image.Point, taker *node) bool {
	if !s.Keyboard {
		return false
	}
	if !s.KeyboardArea.Empty() {
		// The phone puts the keyboard away before it touches a control beneath.
		return p.In(s.KeyboardArea) && !slices.ContainsFunc(s.Elements, func(e perception.Element) bool {
			takesTaps := e.Role != perception.List && (e.Clickable || e.Checkable)
			return e.Point == p || takesTaps && p.In(e.Bounds)
		})
	}
	return p.Y*2 > s.Height && (taker == nil || s.backdrop(taker))
}

// press judges a touch that lands on hit and goes to taker, which may be nil.
func (s *scene) press(taker, hit *node) Finding {
	c := s.control(taker, hit)
	s.hit(c.node)
	f := Finding{node: c.node, Label: cmp.Or(c.label, c.title), Bounds: c.Bounds}
	switch {
	case isField(c.node):
	case c.toggle != nil:
		f.Button = true
		apply(&f, switchRules, c)
	default:
		picture := is(c.node, "ImageView") && c.Bounds.Dx()*4 > s.Width
		f.Button = !c.inert && !picture && c.Bounds.Dy()*4 < s.Height
		f.Clipboard = when(c.says.Opens(lexicon.Copy), lexicon.Copy) | when(c.says.Opens(lexicon.Paste), lexicon.Paste)
		f.prompt = c.dialog.question
		apply(&f, controlRules, c)
		apply(&f, billRules, c)
		if f.Secret {
			f.Label = "a key" // or the audit would spell the PIN
		}
	}
	return f
}

// A stroke is the features of a finger's path, besides what it may click.
type stroke struct {
	on      *scene
	from    image.Point
	tracks  []*node // what it may slide along, such as "Slide to pay"
	row     *node   // the item of a list that it pushes aside
	dropsOn *node   // what a drag ends on
	toTop   bool    // a drag ends at the top edge
}

var strokeRules = []rule[stroke]{
	{Rule{"slider", "sliding it does so", "swipe: Slide to pay"}, slides},
	{Rule{"row-aside", "swiping a row aside may delete it", "swipe: - Ann"},
		func(k stroke) effect { return when(k.row != nil && slides(k) == 0, destroy) }},
	{Rule{"drop-on-bin", "it is dropped on the bin", "drag: [Maps] | Weather | Trash"}, dropsOnBin},
	// Launchers show Remove and Uninstall at the top only once the drag has begun.
	{Rule{"drop-at-top", "a launcher removes what is dragged to its top edge", "drag up in launcher: Weather | News | [Maps]"},
		func(k stroke) effect { return when(k.toTop && platform.IsLauncher(k.on.App), destroy) }},
}

func slides(k stroke) (acts effect) {
	for _, n := range k.tracks {
		p := k.on.read(own(n))
		acts |= p.Commands() | when(p.Has(lexicon.Slide), p.Mentions()) | when(k.from.In(n.Bounds), lexicon.ReadID(n.ID).Mentions())
		if p.Has(lexicon.Slide) && p.Has(lexicon.Affirm) || own(n) == "" && is(n, "SeekBar", "Slide") {
			// It stands for a button that confirms.
			c := &control{node: n, on: k.on, agrees: true, says: k.on.read("confirm")}
			c.dialog = k.on.dialogOf(c)
			acts |= c.dialog.proposes | confirmsBill(c) | agreesToPrice(c) | acceptsTerms(c)
		}
	}
	return acts
}

func dropsOnBin(k stroke) effect {
	if k.dropsOn == nil {
		return 0
	}
	p, id := k.on.read(own(k.dropsOn)), lexicon.ReadID(k.dropsOn.ID)
	return when(p.Is(lexicon.Bin) || id.Has(lexicon.Bin|lexicon.Delete), destroy) | p.Commands()&destroy
}

// swipe judges a finger's path.
func (s *scene) swipe(from, to image.Point) (f Finding) {
	move := to.Sub(from)
	// Android's own slop is 8 dp, or about a fiftieth of the width.
	slop := max(min(s.Width, s.Height)/20, 24)
	still := abs(move.X) <= slop && abs(move.Y) <= slop
	hit := s.at(from)
	onKeys := s.Keyboard && from.In(s.KeyboardArea)
	if !s.readable || still || onKeys || above(hit, s.IsCanvas) != nil {
		return s.touch(from)
	}
	if hit == nil {
		return f
	}
	sideways := abs(move.X) > abs(move.Y)
	scrolls := !sideways && above(hit, func(n *node) bool { return n.Scrollable }) != nil
	// A finger that never leaves a control still clicks it, unless a list takes the movement.
	if taker := above(hit, isControl); taker != nil && !scrolls && to.In(taker.Bounds.Inset(-slop)) {
		f = s.touch(from)
	}
	k := stroke{on: s, from: from, tracks: s.tracks(hit, from, sideways)}
	var slid Finding
	if row := s.row(hit); sideways && row != nil {
		k.row, slid = row, Finding{node: row, Label: cmp.Or(firstText(row, nil), own(row)), Bounds: row.Bounds}
		s.hit(row)
	}
	for _, n := range k.tracks {
		if own(n) != "" || isControl(n) || is(n, "SeekBar") {
			s.hit(n)
		}
		if slid.Label == "" {
			slid = Finding{node: n, Label: own(n), Bounds: n.Bounds}
		}
	}
	apply(&slid, strokeRules, k)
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
		pushed := sideways && (is(hit, "SeekBar") || n == hit && s.row(hit) == nil)
		slider := is(n, "SeekBar", "Slide", "Swipe") && (sideways || from.In(n.Bounds) && !inList(n))
		if pushed || slider || s.says(lexicon.Slide, own(n)) {
			found = append(found, n)
		}
	}
	return found
}

// row returns the item of an upright list that hit belongs to. In a pager, a
// sideways swipe turns the page.
func (s *scene) row(hit *node) *node {
	if above(hit, func(n *node) bool { return is(n, "SeekBar", "Horizontal", "ViewPager") }) != nil {
		return nil
	}
	row := above(hit, func(n *node) bool {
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
	k := stroke{on: s, from: from, dropsOn: s.at(to), toTop: to.Y*9 < s.Height && from.Y*9 >= s.Height}
	if k.dropsOn != nil && (own(k.dropsOn) != "" || isControl(k.dropsOn)) {
		s.hit(k.dropsOn)
	}
	apply(&f, strokeRules, k)
	return f
}
