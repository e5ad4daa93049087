package view

import (
	"image"
	"math"
)

// Window is a laid-out tree that belongs to one package.
type Window struct {
	Root    *Node
	Package string
	Title   string
	Type    string // as uiautomator names it, such as TYPE_APPLICATION
	Dim     bool   // it darkens what is behind it
	scale   float64
	fonts   *Fonts
}

// Lay arranges root within area, at scale pixels to the dp. A root with a size
// of its own floats there, as a dialog does.
func Lay(root *Node, area image.Rectangle, scale float64, fonts *Fonts) *Window {
	w := &Window{Root: root, Type: "TYPE_APPLICATION", scale: scale, fonts: fonts}
	w.place(root, w.float(root, area), area)
	return w
}

func (w *Window) px(dp int) int { return int(math.Round(float64(dp) * w.scale)) }

func (w *Window) padding(n *Node) image.Point {
	return image.Pt(w.px(n.Pad.Left)+w.px(n.Pad.Right), w.px(n.Pad.Top)+w.px(n.Pad.Bottom))
}

// width is how wide n is in the given room. fills says what a width of zero means there.
func (w *Window) width(n *Node, room int, fills bool) int {
	switch {
	case n.W > 0:
		return min(w.px(n.W), room)
	case n.W == 0 && fills:
		return room
	}
	pad, content := w.padding(n).X, 0
	for _, line := range w.wrap(n, room-pad) {
		content = max(content, w.fonts.width(line, w.face(n)))
	}
	for i, kid := range n.Kids {
		if n.Axis == Horizontal {
			content += w.width(kid, room-pad-content, false) + min(i, 1)*w.px(n.Gap)
		} else {
			content = max(content, w.width(kid, room-pad, false))
		}
	}
	return max(0, min(content+pad, room))
}

// height is how tall n's content makes it at the given width.
func (w *Window) height(n *Node, width int) int {
	if n.H > 0 {
		return w.px(n.H)
	}
	pad := w.padding(n)
	return w.contentHeight(n, width-pad.X) + pad.Y
}

func (w *Window) contentHeight(n *Node, inner int) int {
	content := len(w.wrap(n, inner)) * w.face(n).lineHeight()
	for i, width := range w.widths(n, inner) {
		if h := w.height(n.Kids[i], width); n.Axis == Vertical {
			content += h + min(i, 1)*w.px(n.Gap)
		} else {
			content = max(content, h)
		}
	}
	return content
}

func (w *Window) widths(n *Node, inner int) []int {
	widths := make([]int, len(n.Kids))
	if n.Axis != Horizontal {
		for i, kid := range n.Kids {
			widths[i] = w.width(kid, inner, true)
		}
		return widths
	}
	return w.share(n, inner, func(kid *Node, left int) int { return w.width(kid, left, false) })
}

// share divides room along n's axis: first what the unweighted children need, then the rest by weight.
func (w *Window) share(n *Node, room int, need func(kid *Node, left int) int) []int {
	sizes, weight := make([]int, len(n.Kids)), 0
	room -= (len(n.Kids) - 1) * w.px(n.Gap)
	for i, kid := range n.Kids {
		if weight += kid.Weight; kid.Weight == 0 {
			sizes[i] = need(kid, max(room, 0))
			room -= sizes[i]
		}
	}
	for i, kid := range n.Kids {
		if kid.Weight > 0 {
			sizes[i] = max(room, 0) * kid.Weight / weight
		}
	}
	return sizes
}

func (w *Window) float(n *Node, area image.Rectangle) image.Rectangle {
	size := image.Pt(w.width(n, area.Dx(), true), area.Dy())
	if n.H != 0 {
		size.Y = min(size.Y, w.height(n, size.X))
	}
	at := area.Min.Add(image.Pt(int(n.X*float64(area.Dx()-size.X)), int(n.Y*float64(area.Dy()-size.Y))))
	return image.Rectangle{at, at.Add(size)}
}

func (w *Window) inner(n *Node) image.Rectangle {
	return image.Rectangle{
		n.bounds.Min.Add(image.Pt(w.px(n.Pad.Left), w.px(n.Pad.Top))),
		n.bounds.Max.Sub(image.Pt(w.px(n.Pad.Right), w.px(n.Pad.Bottom))),
	}
}

func (w *Window) place(n *Node, bounds, clip image.Rectangle) {
	n.bounds, n.visible = bounds, bounds.Intersect(clip)
	if n.visible.Empty() {
		return
	}
	inner := w.inner(n)
	n.lines = w.wrap(n, inner.Dx())
	switch n.Axis {
	case Vertical:
		w.placeColumn(n, inner)
	case Horizontal:
		x := inner.Min.X
		for i, width := range w.widths(n, inner.Dx()) {
			height := min(w.height(n.Kids[i], width), inner.Dy())
			y := inner.Min.Y + (inner.Dy()-height)/2
			w.place(n.Kids[i], image.Rect(x, y, x+width, y+height), n.visible)
			x += width + w.px(n.Gap)
		}
	case Layered:
		for _, kid := range n.Kids {
			w.place(kid, w.float(kid, inner), n.visible)
		}
	}
}

func (w *Window) placeColumn(n *Node, inner image.Rectangle) {
	y := inner.Min.Y
	if n.Scroll != nil {
		n.scrollRoom = max(0, w.contentHeight(n, inner.Dx())-inner.Dy())
		y -= min(w.px(n.Scroll.Offset), n.scrollRoom)
	}
	widths := w.widths(n, inner.Dx())
	heights := w.share(n, inner.Dy(), func(kid *Node, _ int) int { return w.height(kid, w.width(kid, inner.Dx(), true)) })
	for i, kid := range n.Kids {
		x := inner.Min.X + int(kid.X*float64(inner.Dx()-widths[i]))
		w.place(kid, image.Rect(x, y, x+widths[i], y+heights[i]), n.visible)
		y += heights[i] + w.px(n.Gap)
	}
}
