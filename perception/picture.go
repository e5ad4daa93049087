package perception

import (
	"image"
	"image/color"
	"slices"
	"strconv"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// PictureOptions say how to draw a screen. The zero value leaves its image as it is.
type PictureOptions struct {
	Size    image.Point // in pixels; zero for the image's own
	MaxSide int         // shrinks it, in proportion, until neither side is longer
	Marked  bool        // with the controls outlined and the elements numbered
}

// Picture draws the screen's image. It is nil if there is none.
func (s Screen) Picture(o PictureOptions) image.Image {
	if s.Image == nil {
		return nil
	}
	from, size := s.Image.Bounds(), o.Size
	if size.X <= 0 || size.Y <= 0 {
		size = from.Size()
	}
	if longer := max(size.X, size.Y); o.MaxSide > 0 && longer > o.MaxSide {
		size = image.Pt(max(size.X*o.MaxSide/longer, 1), max(size.Y*o.MaxSide/longer, 1))
	}
	if size == from.Size() && !o.Marked {
		return s.Image
	}
	out := image.NewRGBA(image.Rectangle{Max: size})
	switch {
	case size == from.Size():
		draw.Draw(out, out.Rect, s.Image, from.Min, draw.Src)
	case size.X*2 >= from.Dx():
		// Down to a half, every source pixel still counts, at a fraction of the cost.
		draw.ApproxBiLinear.Scale(out, out.Rect, s.Image, from, draw.Src, nil)
	default:
		draw.BiLinear.Scale(out, out.Rect, s.Image, from, draw.Src, nil)
	}
	if o.Marked && s.Width > 0 && s.Height > 0 {
		s.mark(out)
	}
	return out
}

// mark outlines the controls, and then numbers the elements, so that no line crosses a number.
func (s Screen) mark(out *image.RGBA) {
	inks := [...]color.RGBA{{200, 0, 40, 255}, {0, 90, 210, 255}, {0, 120, 60, 255}, {140, 30, 180, 255}, {170, 80, 0, 255}}
	size := out.Rect.Size()
	scale := func(p image.Point) image.Point { return image.Pt(p.X*size.X/s.Width, p.Y*size.Y/s.Height) }
	zoom := max(1, (min(size.X, size.Y)+200)/500)
	shown := filter(s.Elements, func(e Element) bool { return e.Role != List && (!s.Keyboard || !e.Point.In(s.KeyboardArea)) })
	for _, e := range filter(shown, Element.Control) {
		outline(out, image.Rectangle{scale(e.Bounds.Min), scale(e.Bounds.Max)}, zoom, inks[e.N%len(inks)])
	}
	for _, e := range shown {
		tag := numberTag(e.N, inks[e.N%len(inks)])
		extent, at := tag.Rect.Size().Mul(zoom), scale(e.Bounds.Min)
		// Text fills its bounds, so its number goes beside it, unless it would pass for a control's there.
		beside := e.Bounds.Min.Sub(image.Pt(extent.X*s.Width/size.X, 0))
		if !e.Control() && !slices.ContainsFunc(shown, func(o Element) bool { return o.Control() && beside.In(o.Bounds) }) {
			at.X -= extent.X
		}
		at = image.Pt(max(0, min(at.X, size.X-extent.X)), max(0, min(at.Y, size.Y-extent.Y)))
		draw.NearestNeighbor.Scale(out, image.Rectangle{at, at.Add(extent)}, tag, tag.Rect, draw.Src, nil)
	}
}

func outline(out *image.RGBA, r image.Rectangle, width int, ink color.Color) {
	for _, edge := range []image.Rectangle{
		image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+width), image.Rect(r.Min.X, r.Max.Y-width, r.Max.X, r.Max.Y),
		image.Rect(r.Min.X, r.Min.Y, r.Min.X+width, r.Max.Y), image.Rect(r.Max.X-width, r.Min.Y, r.Max.X, r.Max.Y),
	} {
		draw.Draw(out, edge, image.NewUniform(ink), image.Point{}, draw.Src)
	}
}

func numberTag(n int, ink color.Color) *image.RGBA {
	face, digits := basicfont.Face7x13, strconv.Itoa(n)
	tag := image.NewRGBA(image.Rect(0, 0, face.Advance*len(digits)+3, face.Height))
	draw.Draw(tag, tag.Rect, image.NewUniform(ink), image.Point{}, draw.Src)
	pen := font.Drawer{Dst: tag, Src: image.White, Face: face, Dot: fixed.P(2, face.Ascent)}
	pen.DrawString(digits)
	return tag
}
