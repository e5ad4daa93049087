package perception

import (
	"cmp"
	"slices"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/rect"
)

// Layer is the place of the node's window among those of its screen, the lowest being 0.
func (n *Node) Layer() int {
	for ; n != nil && n.Parent != nil; n = n.Parent {
		if !n.window.Empty() {
			return slices.Index(n.Parent.Children, n)
		}
	}
	return 0
}

// Dialog reports whether the app's top window is a dialog, a menu or a sheet.
// The page behind one is hidden, or not in the tree at all.
func (s Screen) Dialog() bool {
	if s.Tree == nil {
		return false
	}
	top := s.Tree
	for _, w := range s.Tree.Children {
		if !w.window.Empty() && !w.bar && w.App == s.App {
			top = w
		}
	}
	// A page may begin after a bar or a cut-out, and end at the keyboard, so a margin on one side doesn't tell.
	box := cmp.Or(top.Bounds, top.window)
	floats := box.Min.X > 0 && box.Min.Y > 0 && box.Max.X < s.Width && s.Width < s.Height
	return floats || box.Min.X*5 > s.Width || box.Min.Y*8 > s.Height
}

// Covered returns the texts and the lists that are on the screen, but lie wholly under something else.
func (s Screen) Covered() (nodes []*Node) {
	if s.Tree == nil {
		return nil
	}
	l := newLayers(s.Tree)
	for _, v := range l.views {
		if !v.box.Empty() && (v.role == List || v.Text != "" || v.Description != "") {
			if _, visible := l.reach(v); !visible {
				nodes = append(nodes, v.Node)
			}
		}
	}
	return nodes
}

// Inside returns the elements below a node as if nothing else lay over them.
func (s Screen) Inside(n *Node) []Element {
	elements := s.Elements
	if s.Tree != nil {
		elements = gather(n, s.Height)
	}
	return filter(elements, func(e Element) bool { return e.Node != n && e.Node.Within(n) })
}

// Interrupted reports whether Android has put something over the app unasked: a call,
// or the dialog about an app that has crashed or isn't responding.
func (s Screen) Interrupted() bool {
	return platform.IsCall(s.App, s.Activity) || slices.ContainsFunc(s.Elements, func(e Element) bool { return platform.MarksInterruption(e.ID) })
}

// Chooser reports whether Android is asking which app, or which copy of one, should open.
func (s Screen) Chooser() bool {
	return platform.IsChooser(s.App, s.Activity) || s.Tree != nil && s.Tree.has(func(n *Node) bool { return platform.MarksChooser(n.App, n.ID) })
}

// EmptyWebPage reports whether the screen has a web view that says nothing of its page, as each does at first.
func (s Screen) EmptyWebPage() bool {
	return s.Tree != nil && s.Tree.has(func(n *Node) bool {
		return n.is("WebView") && len(n.Children) == 0 && rect.Area(n.Bounds)*5 > s.Width*s.Height
	})
}
