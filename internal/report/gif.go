package report

import (
	"cmp"
	"image"
	"image/color"
	"image/gif"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/draw"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/text/fold"
)

// The animation's layout, in pixels.
const (
	filmWidth, filmHeight = 880, 640
	captionLeft           = 400
	captionRight          = filmWidth - 40
	endingTop             = filmHeight - 132
	rowHeight             = 38
)

// How long a frame stays, in hundredths of a second.
const (
	glance = 45
	aim    = 95
	held   = 220
	ending = 350
)

var (
	backdrop = color.RGBA{0x16, 0x19, 0x1e, 0xff}
	panel    = color.RGBA{0x27, 0x2c, 0x34, 0xff}
	bezel    = color.RGBA{0x45, 0x4b, 0x55, 0xff}
	bright   = color.RGBA{0xf3, 0xf4, 0xf6, 0xff}
	soft     = color.RGBA{0x9f, 0xa6, 0xb0, 0xff}
	green    = color.RGBA{0x5c, 0xcb, 0x9b, 0xff}
	amber    = color.RGBA{0xf5, 0xc4, 0x5e, 0xff}
	red      = color.RGBA{0xf5, 0x8f, 0x84, 0xff}
	orange   = color.RGBA{0xff, 0x6a, 0x2b, 0xff}
	inks     = map[ink]color.RGBA{
		inkText: backdrop, inkKnob: bright, inkTrack: soft, inkGap: soft, inkBox: {0xe0, 0xe3, 0xe8, 0xff}, inkOn: {0x16, 0x73, 0x4f, 0xff},
	}
)

// GIF writes the run as an animation, at a pace for reading rather than its own.
func (r *Run) GIF(w io.Writer) error {
	c, err := newCanvas(image.Rect(0, 0, filmWidth, filmHeight))
	if err != nil {
		return err
	}
	var reel film
	for i, f := range r.frames {
		s := r.screens[f.Screen]
		c.fill(c.Rect, 0, backdrop)
		glass := c.phone(s)
		c.steps(r.frames[:i+1], c.instruction(r.summary.Instruction))
		if f.Step == 0 {
			c.ending(r)
			reel.add(c.RGBA, ending)
			break
		}
		reel.add(c.RGBA, glance)
		c.within(glass.Rectangle).mark(f, s, glass)
		reel.add(c.RGBA, aim)
		for _, d := range f.Gates {
			c.banner(amber, "Sensitive: "+policy.Join(d.Kinds), sentence(d.Amount, d.Recipient, present.Ruling(d)))
			reel.add(c.RGBA, held)
		}
	}
	return gif.EncodeAll(w, &reel.GIF)
}

// glass is where a screen is drawn.
type glass struct {
	image.Rectangle
	width int // of the screen itself
}

func (g glass) scale(n int) int { return n * g.Dx() / g.width }

func (g glass) point(p image.Point) image.Point { return p.Mul(g.Dx()).Div(g.width).Add(g.Min) }

func (g glass) box(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: g.point(r.Min), Max: g.point(r.Max)}
}

func (c canvas) phone(s screen) glass {
	const widest, tallest, rim = 340, filmHeight - 52, 8
	size := image.Pt(widest, max(1, s.Height*widest/s.Width))
	if size.Y > tallest {
		size = image.Pt(max(1, s.Width*tallest/s.Height), tallest)
	}
	corner := image.Pt(captionLeft, filmHeight).Sub(size).Div(2)
	g := glass{image.Rectangle{Min: corner, Max: corner.Add(size)}, s.Width}
	if img := s.pictured().Image; img != nil {
		draw.CatmullRom.Scale(c.RGBA, g.Rectangle, img, img.Bounds(), draw.Src, nil)
	} else {
		inside := c.within(g.Rectangle)
		inside.fill(g.Rectangle, 0, bright)
		for _, shape := range s.wireframe() {
			if box := g.box(shape.Box); shape.Text == "" {
				inside.fill(box, g.scale(shape.Radius), inks[shape.Ink])
			} else {
				inside.write(shape.Text, box.Min.X, box.Max.Y, typeface{size: max(1, g.scale(shape.Box.Dy()))}, inks[shape.Ink])
			}
		}
	}
	c.outline(g.Inset(-rim), 24, rim+1, bezel)
	return g
}

func (c canvas) mark(f frame, s screen, g glass) {
	if f.At == nil {
		return
	}
	const finger = 15
	at := g.point(*f.At)
	if f.To != nil {
		c.line(at, g.point(*f.To), 3, orange)
	} else if box := s.target(*f.At); !box.Empty() {
		c.outline(g.box(box).Inset(-2).Intersect(g.Inset(1)), 8, 3, orange)
	}
	c.fill(around(at, finger), finger, color.NRGBA{orange.R, orange.G, orange.B, 0x60})
	c.outline(around(at, finger), finger, 2, orange)
}

// instruction returns where the steps may start.
func (c canvas) instruction(text string) (y int) {
	c.write("tapir", captionLeft, 56, typeface{18, true}, orange)
	title := typeface{27, true}
	y = 62
	for _, line := range c.wrap(fold.Clean(text), captionRight-captionLeft, 3, title) {
		y += 35
		c.write(line, captionLeft, y, title, bright)
	}
	return y + 24
}

// steps lists the latest steps that fit. The last frame is the current one.
func (c canvas) steps(frames []frame, top int) {
	current := frames[len(frames)-1].Step
	var rows []frame
	for i, f := range frames {
		if f.Step != 0 && (i == len(frames)-1 || frames[i+1].Step != f.Step) {
			rows = append(rows, f)
		}
	}
	face := typeface{size: 19}
	for i, f := range rows[max(0, len(rows)-(endingTop-top-8)/rowHeight):] {
		y, ink := top+i*rowHeight, soft
		switch tick := image.Pt(captionLeft+8, y+24); {
		case f.Step == current:
			ink = bright
			c.fill(image.Rect(captionLeft-12, y, captionRight+12, y+rowHeight), 9, panel)
			c.write(strconv.Itoa(f.Step), captionLeft+2, y+26, typeface{17, true}, orange)
		case f.Failure != "" && !f.Skipped:
			c.write("×", captionLeft+2, y+27, typeface{22, true}, red)
		default:
			c.line(tick, tick.Add(image.Pt(-4, -4)), 1, green)
			c.line(tick, tick.Add(image.Pt(8, -10)), 1, green)
		}
		for _, line := range c.wrap(fold.Clean(f.Subgoal), captionRight-captionLeft-32, 1, face) {
			c.write(line, captionLeft+32, y+26, face, ink)
		}
	}
}

func (c canvas) ending(r *Run) {
	s, ink := r.summary, red
	if s.Outcome == "done" {
		ink = green
	}
	title := strings.ReplaceAll(r.outcome(), "_", " ")
	reason, _, _ := strings.Cut(s.Reason, "\n")
	c.banner(ink, strings.ToUpper(title[:1])+title[1:], cmp.Or(reason, s.Answer, sentence(present.Count(s.Steps, "step"), present.Count(s.ModelCalls, "model call"))))
}

func (c canvas) banner(ink color.Color, title, detail string) {
	face := typeface{size: 18}
	lines := c.wrap(fold.Clean(detail), captionRight-captionLeft-12, 2, face)
	box := image.Rect(captionLeft-12, endingTop+24*(2-len(lines)), captionRight+12, filmHeight-20)
	c.fill(box, 12, panel)
	c.outline(box, 12, 2, ink)
	c.write(title, captionLeft+6, box.Min.Y+36, typeface{22, true}, ink)
	for i, line := range lines {
		c.write(line, captionLeft+6, box.Min.Y+66+24*i, face, bright)
	}
}

func sentence(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}
