package report

import (
	"bytes"
	"cmp"
	"image"
	"image/jpeg"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

// screen is a stored screen. Its image stays compressed, since a run may have hundreds.
type screen struct {
	perception.Screen
	jpeg []byte
	note string // why there may be nothing to see
}

func blankScreen(note string) screen {
	return screen{Screen: perception.Screen{Width: 1080, Height: 2400}, note: note}
}

func readScreen(entry journal.Entry) screen {
	parsed, err := perception.Parse(entry.Tree)
	if err != nil || parsed.Width <= 0 || parsed.Height <= 0 {
		return blankScreen("This screen can't be read.")
	}
	return screen{Screen: parsed, jpeg: entry.Image, note: "This screen has no tree, or was open before the run."}
}

// pictured returns the screen with its image, if it has one that isn't damaged.
func (s screen) pictured() perception.Screen {
	if img, err := jpeg.Decode(bytes.NewReader(s.jpeg)); err == nil {
		s.Image = img
	}
	return s.Screen
}

// keep replaces the screen.
func (s *screen) keep(seen perception.Screen) error {
	img := seen.Image
	s.Screen, s.Image = seen, nil
	switch img.(type) {
	case nil:
		s.jpeg = nil
	case *image.YCbCr: // as it was decoded: nothing was painted
	default:
		var b bytes.Buffer
		if err := jpeg.Encode(&b, img, &jpeg.Options{Quality: 85}); err != nil {
			return err
		}
		s.jpeg = b.Bytes()
	}
	return nil
}

// target returns the smallest control under a point.
func (s screen) target(at image.Point) (box image.Rectangle) {
	for _, e := range s.Elements {
		if e.Control() && at.In(e.Bounds) && (box.Empty() || rect.Area(e.Bounds) < rect.Area(box)) {
			box = e.Bounds
		}
	}
	return box
}

// shape is a part of a wireframe, in the screen's pixels: a rounded box, or a line of text.
type shape struct {
	Ink    ink
	Box    image.Rectangle
	Radius int
	Text   string // starts at Box.Min.X and stands on Box.Max.Y; Box.Dy() is its size
}

// ink names a colour: a class in the page's style, and a key of the animation's palette.
type ink string

const (
	inkText  ink = "text"
	inkBox   ink = "box"
	inkTrack ink = "track"
	inkOn    ink = "on"
	inkKnob  ink = "knob"
	inkGap   ink = "gap"
)

// wireframe draws a screen from its tree: controls as boxes, and each text where it stood.
func (s screen) wireframe() (shapes []shape) {
	size := max(1, min(s.Width, s.Height)/25)
	if len(s.Elements) == 0 {
		return words(s.note, image.Rect(3*size, 0, s.Width-size, s.Height), size)
	}
	for _, e := range s.Elements {
		if box := e.Bounds.Inset(size / 8); e.Control() && e.Bounds.Dy() < s.Height/2 {
			shapes = append(shapes, shape{Ink: inkBox, Box: box, Radius: min(size/2, box.Dy()/2)})
		}
	}
	return append(shapes, sketch(s.Tree, size)...)
}

func sketch(n *perception.Node, size int) (shapes []shape) {
	for _, child := range n.Children {
		shapes = append(shapes, sketch(child, size)...)
	}
	box, text := n.Bounds, cmp.Or(n.Text, n.Hint)
	if text == "" && len(shapes) == 0 && !n.Checkable {
		if text = n.Description; box.Dx() < 5*size { // an icon
			box, size = box.Inset(size/4), size/2
		}
	}
	if n.Checkable && len(n.Children) == 0 {
		shapes = toggle(n, size)
		box.Max.X -= 3 * size
	}
	if n.Clickable && n.Bounds.Dx() > 5*size {
		box.Min.X += size / 2
	}
	return append(shapes, words(text, box, size)...)
}

func toggle(n *perception.Node, size int) []shape {
	right, middle := n.Bounds.Max.X-size/3, (n.Bounds.Min.Y+n.Bounds.Max.Y)/2
	track := shape{Ink: inkTrack, Box: image.Rect(right-size*7/3, middle-size*2/3, right, middle+size*2/3), Radius: size * 2 / 3}
	knob := shape{Ink: inkKnob, Box: image.Rect(0, 0, size, size).Add(track.Box.Min).Add(image.Pt(size/6, size/6)), Radius: size / 2}
	if n.Checked {
		track.Ink, knob.Box = inkOn, knob.Box.Add(image.Pt(size, 0))
	}
	return []shape{track, knob}
}

// words lays text out in a box. The reader's font is unknown, so widths are estimated.
func words(text string, box image.Rectangle, size int) (shapes []shape) {
	text = fold.Clean(text)
	if text == "" || box.Empty() {
		return nil
	}
	if text == redact.Gap {
		return []shape{gapBar(box, size)}
	}
	width := func(line string) (w int) {
		for _, r := range line {
			if w += 50; r >= 0x2e80 { // East Asian
				w += 50
			}
		}
		return w * size / 100
	}
	size = max(1, min(size, box.Dy()*3/4))
	if width(text) > box.Dx() && (box.Dy() < 2*size || !strings.Contains(text, " ")) {
		size = max(1, size*2/3, size*box.Dx()/width(text))
	}
	pitch := size*5/4 + 1
	lines := wrap(text, box.Dx(), max(1, box.Dy()/pitch), width)
	top := box.Min.Y + (box.Dy()-pitch*len(lines))/2
	for i, line := range lines {
		shapes = append(shapes, shape{Ink: inkText, Text: line, Box: image.Rect(box.Min.X, top+i*pitch, box.Max.X, top+i*pitch+size)})
	}
	return shapes
}

// gapBar stands for a text that is left out. Its length says nothing of the text's.
func gapBar(box image.Rectangle, size int) shape {
	height := max(1, min(size, box.Dy())*2/3)
	top := box.Min.Y + (box.Dy()-height)/2
	return shape{Ink: inkGap, Box: image.Rect(box.Min.X, top, box.Min.X+min(box.Dx(), 7*size), top+height), Radius: height / 2}
}

// wrap breaks text into at most so many lines, at spaces where it can.
func wrap(text string, room, most int, width func(string) int) (lines []string) {
	for rest := []rune(text); len(rest) > 0; {
		n := 1
		for n < len(rest) && width(string(rest[:n+1])) <= room {
			n++
		}
		if n < len(rest) && len(lines) == most-1 {
			return append(lines, string(rest[:n-1])+"…")
		}
		if n < len(rest) {
			for i, r := range slices.Backward(rest[:n+1]) {
				if r == ' ' && i > 0 {
					n = i
					break
				}
			}
		}
		lines, rest = append(lines, string(rest[:n])), []rune(strings.TrimLeft(string(rest[n:]), " "))
	}
	return lines
}
