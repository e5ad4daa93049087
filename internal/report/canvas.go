package report

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// canvas draws smooth boxes and text.
type canvas struct {
	*image.RGBA
	regular, bold *opentype.Font
	faces         map[typeface]font.Face
}

type typeface struct {
	size int
	bold bool
}

func newCanvas(bounds image.Rectangle) (c canvas, err error) {
	c = canvas{RGBA: image.NewRGBA(bounds), faces: map[typeface]font.Face{}}
	if c.regular, err = opentype.Parse(goregular.TTF); err == nil {
		c.bold, err = opentype.Parse(gobold.TTF)
	}
	return c, err
}

// within returns the canvas with drawing confined to r.
func (c canvas) within(r image.Rectangle) canvas {
	c.RGBA = c.SubImage(r).(*image.RGBA)
	return c
}

func (c canvas) face(t typeface) font.Face {
	if c.faces[t] == nil {
		family := c.regular
		if t.bold {
			family = c.bold
		}
		c.faces[t], _ = opentype.NewFace(family, &opentype.FaceOptions{Size: float64(t.size), DPI: 72}) // it never fails
	}
	return c.faces[t]
}

func (c canvas) write(text string, x, baseline int, t typeface, ink color.Color) {
	(&font.Drawer{Dst: c.RGBA, Src: image.NewUniform(ink), Face: c.face(t), Dot: fixed.P(x, baseline)}).DrawString(text)
}

func (c canvas) wrap(text string, room, most int, t typeface) []string {
	return wrap(text, room, most, func(line string) int { return font.MeasureString(c.face(t), line).Ceil() })
}

func (c canvas) fill(r image.Rectangle, radius int, ink color.Color) {
	c.outline(r, radius, math.MaxInt16, ink)
}

// outline draws the band just inside a rounded box.
func (c canvas) outline(r image.Rectangle, radius, width int, ink color.Color) {
	round := float64(min(radius, r.Dx()/2, r.Dy()/2))
	midX, midY := float64(r.Min.X+r.Max.X)/2, float64(r.Min.Y+r.Max.Y)/2
	mask := image.NewAlpha(r.Intersect(c.Rect))
	for y := mask.Rect.Min.Y; y < mask.Rect.Max.Y; y++ {
		for x := mask.Rect.Min.X; x < mask.Rect.Max.X; x++ {
			dx, dy := math.Abs(float64(x)+0.5-midX)-float64(r.Dx())/2+round, math.Abs(float64(y)+0.5-midY)-float64(r.Dy())/2+round
			depth := round - max(dx, dy)
			if dx > 0 && dy > 0 {
				depth = round - math.Hypot(dx, dy)
			}
			cover := min(depth+0.5, float64(width)-depth+0.5, 1)
			mask.SetAlpha(x, y, color.Alpha{A: uint8(255 * max(0, cover))})
		}
	}
	draw.DrawMask(c.RGBA, mask.Rect, image.NewUniform(ink), image.Point{}, mask, mask.Rect.Min, draw.Over)
}

func (c canvas) line(from, to image.Point, radius int, ink color.Color) {
	way := to.Sub(from)
	n := max(1, int(math.Hypot(float64(way.X), float64(way.Y))))
	for i := range n + 1 {
		c.fill(around(from.Add(way.Mul(i).Div(n)), radius), radius, ink)
	}
}

func around(p image.Point, radius int) image.Rectangle {
	return image.Rectangle{Min: p, Max: p}.Inset(-radius)
}
