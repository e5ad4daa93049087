package hazard

import (
	"cmp"
	"image"
	"slices"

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
	receiver := ancestor(hit, isControl)
	if s.onKeyboard(p, receiver) {
		// The keys aren't in the tree, and any of them may be Enter.
		f = s.enter(s.focused())
		apply(&f, typingRules, input{on: s, field: s.focused(), text: "a key"})
		if !s.KeyboardArea.Empty() {
			return f
		}
	}
	if hit == nil || ancestor(hit, s.IsCanvas) != nil {
		s.unseen = true
		return f
	}
	f.merge(s.press(receiver, hit))
	// A layer may let a touch through, and in lists and pages the tree's order may not
	// be the stacking order. There any control under the point may be the one that takes it.
	layer := receiver == nil || len(labels(receiver)) == 0 || rect.Area(receiver.Bounds)*2 > s.Width*s.Height
	if layer || ancestor(hit, isList) != nil || ancestor(hit, isPage) != nil {
		for _, other := range s.nodes {
			if other.Clickable && p.In(other.Bounds) && !hit.Within(other) && !other.Within(receiver) {
				f.merge(s.press(other, other))
			}
		}
	}
	return f
}

func (s *scene) onKeyboard(p image.Point, receiver *node) bool {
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
	return p.Y*2 > s.Height && (receiver == nil || s.isBackdrop(receiver))
}

// press judges a touch that lands on hit and goes to receiver, which may be nil.
func (s *scene) press(receiver, hit *node) Finding {
	c := s.control(receiver, hit)
	s.hit(c.node)
	f := Finding{node: c.node, Label: cmp.Or(c.label, c.title), Bounds: c.Bounds}
	switch {
	case isField(c.node):
	case c.toggle != nil:
		f.Button = true
		apply(&f, switchRules, c)
	default:
		picture := hasClass(c.node, "ImageView") && c.Bounds.Dx()*4 > s.Width
		f.Button = !c.passive && !picture && c.Bounds.Dy()*4 < s.Height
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
