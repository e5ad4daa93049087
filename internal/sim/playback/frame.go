package playback

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg" // the formats of recorded images
	_ "image/png"
	"slices"
	"sync"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/tapir/tapir/internal/sim/display"
)

// Frame is the recorded screen, with whatever has been typed into it.
func (p *Player) Frame(time.Time) display.Frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	here, typing := p.here(), p.editor
	if typing.depth != 0 && typing.depth != len(p.trail) {
		typing = editor{} // it belongs to the screen before
	}
	size := display.Turn(here.size, here.shown.rotation)
	shown := func() *screen { return here.shown.edited(typing.focus, typing.drafts) }
	return display.Frame{
		Size: size, Rotation: here.shown.rotation, Focus: here.shown.pkg + activity, Version: p.version,
		XML: func(bool) []byte { return shown().xml },
		Image: func() *image.RGBA {
			if photo := here.photo(); photo != nil {
				return photo
			}
			return sketch(shown(), size)
		},
	}
}

// photo returns nil if the step has no image that can be read.
func (p place) photo() *image.RGBA {
	if p.Steps[p.step].Image == "" {
		return nil
	}
	data, err := p.ReadFile(p.Steps[p.step].Image)
	if err != nil {
		return nil
	}
	if config, _, err := image.DecodeConfig(bytes.NewReader(data)); err != nil || max(config.Width, config.Height) > maxSide {
		return nil
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	img := image.NewRGBA(decoded.Bounds())
	draw.Draw(img, img.Rect, decoded, img.Rect.Min, draw.Src)
	return img
}

var typeface = sync.OnceValue(func() *opentype.Font {
	f, _ := opentype.Parse(goregular.TTF)
	return f
})

// sketch draws a screen that has only a tree: boxes, labels and tick boxes.
func sketch(s *screen, size image.Point) *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: size})
	fill := func(r image.Rectangle, grey uint8) {
		draw.Draw(img, r, image.NewUniform(color.Gray{Y: grey}), image.Point{}, draw.Src)
	}
	fill(img.Rect, 0xff)
	em := max(8, min(size.X, size.Y)/28)
	face, err := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(em), DPI: 72})
	if err != nil {
		return img
	}
	for _, n := range slices.DeleteFunc(slices.Clone(s.nodes()), func(n *node) bool { return !n.bounds.Overlaps(img.Rect) }) {
		box := n.bounds.Intersect(img.Rect)
		middle := (box.Min.Y + box.Max.Y) / 2
		switch {
		case n.editable():
			fill(box.Inset(4), 0x60)
			fill(box.Inset(6), 0xff)
		case n.clickable && n.leaf:
			fill(box.Inset(4), 0xe8)
		}
		if n.checkable {
			tick := image.Rect(box.Max.X-3*em/2, middle-em/2, box.Max.X-em/2, middle+em/2).Intersect(box)
			if fill(tick, 0x20); !n.checked {
				fill(tick.Inset(3), 0xff)
			}
		}
		label := []rune(cmp.Or(n.text, n.description))
		pen := font.Drawer{Dst: img.SubImage(box).(*image.RGBA), Src: image.Black, Face: face, Dot: fixed.P(box.Min.X+em/2, middle+em/3)}
		pen.DrawString(string(label[:min(len(label), 4*box.Dx()/em)]))
	}
	return img
}
