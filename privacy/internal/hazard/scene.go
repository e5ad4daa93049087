package hazard

import (
	"image"
	"slices"

	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/perception"
)

type node = perception.Node

// scene is a screen, with each text read at most once.
type scene struct {
	perception.Screen
	nodes    []*node // those with a place on the screen, parents first
	fields   []*node
	readable bool
	reviewed bool // a reviewer has read what the action hits
	phrases  map[string]lexicon.Phrase

	hits    []*node // the controls that the action may press
	unseen  bool    // it lands on something that the tree doesn't tell of
	unknown bool    // it is a key or a verb that has no rules
}

func newScene(on perception.Screen) *scene {
	s := &scene{Screen: on, readable: on.Tree != nil && on.Readable(), phrases: map[string]lexicon.Phrase{}}
	walk(on.Tree, func(n *node) bool {
		if !n.Bounds.Empty() {
			s.nodes = append(s.nodes, n)
			if isField(n) {
				s.fields = append(s.fields, n)
			}
		}
		return true
	})
	return s
}

// at returns the topmost node under p, even if the keyboard covers it.
func (s *scene) at(p image.Point) *node {
	bare := s.Screen
	bare.Keyboard = false
	return bare.At(p)
}

func (s *scene) read(text string) lexicon.Phrase {
	p, ok := s.phrases[text]
	if !ok {
		p = lexicon.Read(text)
		s.phrases[text] = p
	}
	return p
}

// says reports whether one of the texts has a phrase of the classes.
func (s *scene) says(c lexicon.Class, texts ...string) bool {
	return slices.ContainsFunc(texts, func(t string) bool { return t != "" && s.read(t).Has(c) })
}

// anyText reports whether the screen has a phrase of the classes outside its fields.
func (s *scene) anyText(c lexicon.Class) bool {
	return s.has(func(n *node) bool { return !isField(n) && s.says(c, ownText(n)) })
}

func (s *scene) has(fits func(*node) bool) bool      { return slices.ContainsFunc(s.nodes, fits) }
func (s *scene) hasField(fits func(*node) bool) bool { return slices.ContainsFunc(s.fields, fits) }

// first returns the first of the nodes that fits, or else an empty one.
func first(nodes []*node, fits func(*node) bool) *node {
	if i := slices.IndexFunc(nodes, fits); i >= 0 {
		return nodes[i]
	}
	return &node{}
}

func (s *scene) hit(n *node) {
	if !slices.Contains(s.hits, n) {
		s.hits = append(s.hits, n)
	}
}

// isPlainText reports whether n is text that belongs to no small control.
func (s *scene) isPlainText(n *node) bool {
	if ownText(n) == "" || isField(n) {
		return false
	}
	control := ancestor(n, isControl)
	if control == nil || s.isBackdrop(control) {
		return true
	}
	plainView := control == n && !isButton(n) && !isToggle(n)
	return plainView && s.read(ownText(n)).Words() > 8 // a paragraph that takes taps for its links
}

// isBackdrop reports whether n is a sheet or a page that takes touches only so
// that what is under it doesn't.
func (s *scene) isBackdrop(n *node) bool {
	large := !isButton(n) && len(n.Children) > 0 && n.Bounds.Dy()*6 > s.Height
	return large && descendant(n, func(d *node) bool { return d != n && d.Clickable }) != nil
}

// caption returns the text that names n from outside: on its line, or else just above a field.
func (s *scene) caption(n *node) string {
	text, bottom := "", 0
	for _, o := range s.nodes {
		if !hasWords(ownText(o)) || o.Within(n) || isWidget(o) {
			continue
		}
		if sameLine(o.Bounds, n.Bounds) && o.Bounds.Dy() < 3*n.Bounds.Dy() {
			return ownText(o)
		}
		gap := n.Bounds.Min.Y - o.Bounds.Max.Y
		justAbove := gap > -n.Bounds.Dy()/2 && gap < n.Bounds.Dy()
		if isField(n) && justAbove && o.Bounds.Max.Y > bottom {
			text, bottom = ownText(o), o.Bounds.Max.Y
		}
	}
	return text
}

func isWidget(n *node) bool { return isField(n) || isButton(n) || isToggle(n) }

func (s *scene) isWide(n *node) bool {
	return n.Bounds.Dx() > 3*n.Bounds.Dy() && n.Bounds.Dx()*3 > s.Width
}

// sameLine reports whether two boxes stand on one line.
func sameLine(a, b image.Rectangle) bool {
	shared := min(a.Max.Y, b.Max.Y) - max(a.Min.Y, b.Min.Y)
	return shared*2 > min(a.Dy(), b.Dy())
}

func abs(n int) int { return max(n, -n) }
