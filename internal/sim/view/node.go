// Package view is the virtual phone's widget toolkit. A screen is a tree of
// nodes, built afresh from state whenever that changes, which the package lays
// out, touches, dumps as uiautomator would, and paints.
package view

import "image"

// Axis is how a node arranges its children.
type Axis int

// The axes.
const (
	Vertical Axis = iota
	Horizontal
	Layered
)

// Wrap is a width or height that asks for no more room than the content needs.
const Wrap = -1

// Insets is padding, in dp.
type Insets struct{ Left, Top, Right, Bottom int }

// Node is one Android View. Lengths are in dp.
type Node struct {
	// Class may leave out "android.widget.", and ID the app's own "package:id/".
	Class, ID, Text, Desc, Hint string

	Checkable, Checked, Selected, Focused bool
	Disabled, Password                    bool
	Clickable, Scrollable                 bool // claimed, beyond what the handlers imply
	Silent                                bool // painted and touched, but left out of dumps
	Virtual                               bool // dumped, but not painted
	Data                                  bool // its text is the user's, not the app's

	Axis   Axis
	W, H   int // 0 fills the parent, except along a row or column, where it wraps
	Weight int // share of the room left along the parent's axis
	Pad    Insets
	Gap    int
	X, Y   float64 // place in the spare room, 0 to 1; rows always centre vertically
	Kids   []*Node

	Size       int // of the text, in sp
	Bold       bool
	Lines      int     // at most; 0 for no limit
	Align      float64 // of the text, 0 to 1
	Top        bool    // text starts at the top instead of being centred
	Ink, Fill  Color
	Edge       Color
	Radius     int
	Draw       func(Canvas)
	Scroll     *Scroller
	OnTap      func()
	OnLong     func()
	OnEnter    func()
	OnTouch    func(Touch) bool // reports whether it took the gesture
	OnDrop     func(on *Node)   // makes the node draggable; on is the draggable node beneath, if any
	Key        string           // the app's own name for the node
	MaxLength  int              // of a field
	Multiline  bool
	bounds     image.Rectangle
	visible    image.Rectangle
	lines      []string
	scrollRoom int // pixels
}

// Scroller makes a column scroll. An offset past the end means the end.
type Scroller struct {
	Offset int
	Set    func(offset int)
}

// Column stacks its children from the top. Like Row and Layers, it skips nil ones.
func Column(kids ...*Node) *Node { return (&Node{Class: "LinearLayout"}).Add(kids...) }

// Row lines its children up from the left.
func Row(kids ...*Node) *Node { return (&Node{Class: "LinearLayout", Axis: Horizontal}).Add(kids...) }

// Layers puts each child on top of the one before.
func Layers(kids ...*Node) *Node { return (&Node{Class: "FrameLayout", Axis: Layered}).Add(kids...) }

// Text is a TextView.
func Text(text string, size int) *Node { return &Node{Class: "TextView", Text: text, Size: size} }

// Space takes up the room that its siblings leave.
func Space() *Node { return &Node{Weight: 1, Silent: true} }

// If returns n when the condition holds, and otherwise nothing.
func If(condition bool, n *Node) *Node {
	if condition {
		return n
	}
	return nil
}

// Add appends the children that are not nil.
func (n *Node) Add(kids ...*Node) *Node {
	for _, kid := range kids {
		if kid != nil {
			n.Kids = append(n.Kids, kid)
		}
	}
	return n
}

// Named sets the resource id.
func (n *Node) Named(id string) *Node { n.ID = id; return n }

// As sets the class.
func (n *Node) As(class string) *Node { n.Class = class; return n }

// Described sets the content description.
func (n *Node) Described(desc string) *Node { n.Desc = desc; return n }

// Sized sets the width and height.
func (n *Node) Sized(w, h int) *Node { n.W, n.H = w, h; return n }

// Grow gives the node a share of its parent's spare room.
func (n *Node) Grow() *Node { n.Weight = 1; return n }

// Padded sets the horizontal and vertical padding.
func (n *Node) Padded(x, y int) *Node { n.Pad = Insets{x, y, x, y}; return n }

// Spaced sets the gap between children.
func (n *Node) Spaced(gap int) *Node { n.Gap = gap; return n }

// At places the node in its parent's spare room.
func (n *Node) At(x, y float64) *Node { n.X, n.Y = x, y; return n }

// Centred centres the text.
func (n *Node) Centred() *Node { n.Align = 0.5; return n }

// Inked sets the colour of the text.
func (n *Node) Inked(ink Color) *Node { n.Ink = ink; return n }

// Filled gives the node a rounded background.
func (n *Node) Filled(fill Color, radius int) *Node { n.Fill, n.Radius = fill, radius; return n }

// Tap makes the node clickable.
func (n *Node) Tap(do func()) *Node { n.OnTap = do; return n }

// Long makes the node long-clickable.
func (n *Node) Long(do func()) *Node { n.OnLong = do; return n }

// Bounds is the part of the node that shows, in pixels, once it is laid out.
func (n *Node) Bounds() image.Rectangle { return n.visible }

// Walk visits n and everything under it, parents first.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, kid := range n.Kids {
		kid.Walk(visit)
	}
}

// Editable reports whether the node is a text field.
func (n *Node) Editable() bool { return n.Class == "EditText" }
