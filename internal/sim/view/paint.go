package view

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"math"
)

// Color is a role in the theme, or 0xffRRGGBB for a colour that stays the same in the dark.
type Color uint32

// The roles, after Material 3. The zero Color is no fill, and the ordinary ink.
const (
	Ink Color = iota + 1
	Muted
	Surface
	Card
	Raised
	Outline
	Primary
	OnPrimary
	Tonal
	Danger

	White Color = 0xffffffff
	Black Color = 0xff000000
)

func (c Color) rgba(dark bool) color.RGBA {
	if c <= Danger {
		roles := [...]Color{Ink: 0x191c20, Muted: 0x44474e, Surface: 0xf9f9ff, Card: 0xecedf6, Raised: 0xdfe2ec,
			Outline: 0x74777f, Primary: 0x2a5aa8, OnPrimary: 0xffffff, Tonal: 0xd6e3ff, Danger: 0xba1a1a}
		if dark {
			roles = [...]Color{Ink: 0xe6e6ee, Muted: 0xc4c6d0, Surface: 0x111318, Card: 0x21242b, Raised: 0x33353a,
				Outline: 0x8e9099, Primary: 0xaac7ff, OnPrimary: 0x0a305f, Tonal: 0x284777, Danger: 0xffb4ab}
		}
		c = roles[c]
	}
	return color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 0xff}
}

// Canvas draws within one node, in dp from its corner.
type Canvas struct {
	W, H   float64
	img    *image.RGBA
	origin image.Point
	clip   image.Rectangle
	scale  float64
	dark   bool
}

// Paint draws the window over what img holds.
func (w *Window) Paint(img *image.RGBA, dark bool) {
	if w.Dim {
		for i := 0; i < len(img.Pix); i += 4 {
			img.Pix[i], img.Pix[i+1], img.Pix[i+2] = img.Pix[i]/2, img.Pix[i+1]/2, img.Pix[i+2]/2
		}
	}
	w.paint(img, w.Root, dark)
}

func (w *Window) paint(img *image.RGBA, n *Node, dark bool) {
	if n.Virtual || n.visible.Empty() {
		return
	}
	c := Canvas{float64(n.bounds.Dx()) / w.scale, float64(n.bounds.Dy()) / w.scale, img, n.bounds.Min, n.visible.Intersect(img.Rect), w.scale, dark}
	radius := float64(n.Radius)
	if n.Edge != 0 {
		c.Box(0, 0, c.W, c.H, radius, n.Edge)
		c.Box(1.5, 1.5, c.W-3, c.H-3, radius-1.5, cmp.Or(n.Fill, Surface))
	} else if n.Fill != 0 {
		c.Box(0, 0, c.W, c.H, radius, n.Fill)
	}
	if n.Draw != nil {
		n.Draw(c)
	}
	w.paintText(c, n)
	for _, kid := range n.Kids {
		w.paint(img, kid, dark)
	}
}

func (w *Window) paintText(c Canvas, n *Node) {
	ink := cmp.Or(n.Ink, Ink)
	if n.Text == "" || n.Disabled {
		ink = Outline
	}
	of, inner, source := w.face(n), w.inner(n), image.NewUniform(ink.rgba(c.dark))
	dot := image.Pt(0, inner.Min.Y+of.size)
	if !n.Top {
		dot.Y += (inner.Dy() - len(n.lines)*of.lineHeight()) / 2
	}
	for _, line := range n.lines {
		dot.X = inner.Min.X + int(n.Align*float64(inner.Dx()-w.fonts.width(line, of)))
		for _, r := range line {
			mask := w.fonts.mask(r, of)
			area := mask.Rect.Add(dot).Intersect(c.clip)
			draw.DrawMask(c.img, area, source, image.Point{}, mask, area.Min.Sub(dot), draw.Over)
			dot.X += w.fonts.advance(r, of)
		}
		dot.Y += of.lineHeight()
	}
}

func (c Canvas) pixels(x0, y0, x1, y1 float64) image.Rectangle {
	at := func(dp float64) int { return int(math.Round(dp * c.scale)) }
	return image.Rectangle{image.Pt(at(x0), at(y0)), image.Pt(at(x1), at(y1))}.Add(c.origin)
}

// shade colours the pixels of an area that lie within a shape, given their distance outside it in dp.
func (c Canvas) shade(area image.Rectangle, fill Color, distance func(x, y float64) float64) {
	ink := fill.rgba(c.dark)
	area = area.Intersect(c.clip)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			cover := min(1, 0.5-c.scale*distance((float64(x-c.origin.X)+0.5)/c.scale, (float64(y-c.origin.Y)+0.5)/c.scale))
			if cover > 0 {
				pixel := c.img.Pix[c.img.PixOffset(x, y):]
				for i, v := range [...]uint8{ink.R, ink.G, ink.B, ink.A} {
					pixel[i] = uint8(float64(pixel[i])*(1-cover) + float64(v)*cover + 0.5)
				}
			}
		}
	}
}

// Box fills a rectangle with rounded corners.
func (c Canvas) Box(x, y, w, h, radius float64, fill Color) {
	r := max(0, min(radius, w/2, h/2))
	source := image.NewUniform(fill.rgba(c.dark))
	draw.Draw(c.img, c.pixels(x, y+r, x+w, y+h-r).Intersect(c.clip), source, image.Point{}, draw.Src)
	if r == 0 {
		return
	}
	for _, top := range []float64{y, y + h - r} {
		draw.Draw(c.img, c.pixels(x+r, top, x+w-r, top+r).Intersect(c.clip), source, image.Point{}, draw.Src)
		for _, left := range []float64{x, x + w - r} {
			c.shade(c.pixels(left, top, left+r, top+r), fill, func(px, py float64) float64 {
				return math.Hypot(max(x+r-px, px-(x+w-r), 0), max(y+r-py, py-(y+h-r), 0)) - r
			})
		}
	}
}

// Disc fills a circle.
func (c Canvas) Disc(x, y, radius float64, fill Color) {
	c.Box(x-radius, y-radius, 2*radius, 2*radius, radius, fill)
}

// Ring strokes a circle.
func (c Canvas) Ring(x, y, radius, width float64, ink Color) {
	reach := radius + width
	c.shade(c.pixels(x-reach, y-reach, x+reach, y+reach), ink, func(px, py float64) float64 {
		return math.Abs(math.Hypot(px-x, py-y)-radius) - width/2
	})
}

// Line strokes a segment with round ends.
func (c Canvas) Line(x0, y0, x1, y1, width float64, ink Color) {
	dx, dy := x1-x0, y1-y0
	c.shade(c.pixels(min(x0, x1)-width, min(y0, y1)-width, max(x0, x1)+width, max(y0, y1)+width), ink, func(px, py float64) float64 {
		along := max(0, min(1, ((px-x0)*dx+(py-y0)*dy)/max(dx*dx+dy*dy, 1e-9)))
		return math.Hypot(px-x0-along*dx, py-y0-along*dy) - width/2
	})
}

// Gradient fills the node from one colour at its top to another at its bottom.
func (c Canvas) Gradient(top, bottom Color) {
	from, to := top.rgba(c.dark), bottom.rgba(c.dark)
	for y := c.clip.Min.Y; y < c.clip.Max.Y; y++ {
		t := float64(y-c.origin.Y) / (c.H * c.scale)
		mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-t) + float64(b)*t) }
		source := image.NewUniform(color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 0xff})
		draw.Draw(c.img, image.Rect(c.clip.Min.X, y, c.clip.Max.X, y+1), source, image.Point{}, draw.Src)
	}
}
