package redact

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/internal/ocr"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/perception"
)

// reader runs OCR at most once for an image, which takes longer than all else in a step but the model.
type reader struct {
	mu     sync.Mutex
	ocr    ocr.Reader
	recent []*reading
}

// reading is what OCR found in an image. It holds for the copies that were painted from it too.
type reading struct {
	images []image.Image
	done   bool
	lines  []ocr.Line
	err    error
}

func (rd *reader) of(img image.Image) *reading {
	const kept = 2 // the screens before and after an action
	for _, earlier := range rd.recent {
		if reflect.TypeOf(img).Comparable() && slices.Contains(earlier.images, img) {
			return earlier
		}
	}
	rd.recent = append(slices.Clone(rd.recent[max(0, len(rd.recent)+1-kept):]), &reading{images: []image.Image{img}})
	return rd.recent[len(rd.recent)-1]
}

// Read returns the text in a screen's image, with its places in the screen's pixels.
func (r *Redactor) Read(ctx context.Context, s perception.Screen) ([]ocr.Line, error) {
	if s.Image == nil || s.Image.Bounds().Empty() {
		return nil, errors.New("there is no image")
	}
	r.reader.mu.Lock()
	defer r.reader.mu.Unlock()
	read := r.reader.of(s.Image)
	if !read.done {
		read.lines, read.err = r.reader.ocr.Read(ctx, read.images[0])
		zerolog.Ctx(ctx).Debug().Err(read.err).Int("lines", len(read.lines)).Msg("read the image")
		scaleLines(read.lines, s.Image.Bounds().Size(), image.Pt(s.Width, s.Height))
		read.done = ctx.Err() == nil
	}
	return read.lines, read.err
}

func scaleLines(lines []ocr.Line, from, to image.Point) {
	for i := range lines {
		lines[i].Bounds = scale(lines[i].Bounds, from, to)
		scaleLines(lines[i].Words, from, to)
	}
}

func scale(r image.Rectangle, from, to image.Point) image.Rectangle {
	if from.X <= 0 || from.Y <= 0 {
		return r
	}
	return image.Rect(r.Min.X*to.X/from.X, r.Min.Y*to.Y/from.Y, r.Max.X*to.X/from.X, r.Max.Y*to.Y/from.Y)
}

func textsOf(lines []ocr.Line) []string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	return texts
}

// cover says what to paint over in a screen's image.
type cover struct {
	before, after perception.Screen // the same tree, and its rewriting
	areas         []image.Rectangle
	words         []ocr.Line // all that OCR read
}

// addLines covers the words that OCR read and that rewrite takes out.
func (c *cover) addLines(lines []ocr.Line, rewrite func(string) string) {
	for _, line := range lines {
		c.words = append(c.words, line.Words...)
		after := rewrite(line.Text)
		if after == line.Text {
			continue
		}
		// The gaps within a value are covered too, or its words' lengths would show.
		var value image.Rectangle
		for _, w := range line.Words {
			if survives(w.Text, line.Text, after) {
				c.areas, value = append(c.areas, value), image.Rectangle{}
			} else {
				value = value.Union(w.Bounds)
			}
		}
		c.areas = append(c.areas, value)
	}
}

// survives reports whether a word of a text is left by its rewriting, wherever it stood.
func survives(word, before, after string) bool {
	count := func(text string) (n int) {
		for w := range strings.FieldsSeq(text) {
			if w == word {
				n++
			}
		}
		return n
	}
	return count(before) > 0 && count(before) == count(after)
}

// change is a node whose texts were rewritten.
type change struct{ before, after *perception.Node }

func (c cover) changedNodes() (changes []change) {
	after := Nodes(c.after.Tree)
	for i, n := range Nodes(c.before.Tree) {
		if n.Text != after[i].Text || n.Description != after[i].Description || n.Hint != after[i].Hint {
			changes = append(changes, change{n, after[i]})
		}
	}
	return changes
}

// describesChildren reports whether a node only repeats, for a screen reader, what nodes within it show.
func (ch change) describesChildren(all []change) bool {
	within := func(other change) bool { return other.before != ch.before && other.before.Within(ch.before) }
	return ch.before.Text == ch.after.Text && ch.before.Hint == ch.after.Hint && slices.ContainsFunc(all, within)
}

// keptWords returns the places of the words in a node that are no part of a value. The tree doesn't
// say where in a node a word is, and OCR may miss a value, so all else in the node is covered.
func (ch change) keptWords(words []ocr.Line) (places []image.Rectangle) {
	for _, w := range words {
		if w.Bounds.In(ch.before.Bounds) && len(personal.Key(w.Text)) > 0 && survives(w.Text, ch.before.Text, ch.after.Text) {
			places = append(places, w.Bounds)
		}
	}
	return places
}

// paint returns the screen's image, or a copy with the cover on it.
func (r *Redactor) paint(c cover) image.Image {
	s, changes := c.before, c.changedNodes()
	areas := slices.DeleteFunc(c.areas, image.Rectangle.Empty)
	if len(areas)+len(changes) == 0 {
		return s.Image
	}
	const margin = 3 // for the edges of glyphs
	source, size := s.Image.Bounds().Min, s.Image.Bounds().Size()
	inImage := func(area image.Rectangle) image.Rectangle {
		return scale(area, image.Pt(s.Width, s.Height), size).Inset(-margin)
	}
	painted, grey := image.NewRGBA(image.Rectangle{Max: size}), image.NewUniform(color.Gray{Y: 0x80})
	draw.Draw(painted, painted.Rect, s.Image, source, draw.Src)
	for _, ch := range changes {
		if ch.before.Bounds.Empty() || ch.describesChildren(changes) {
			continue
		}
		area := inImage(ch.before.Bounds)
		stencil := image.NewAlpha(area.Intersect(painted.Rect))
		draw.Draw(stencil, stencil.Rect, image.Opaque, image.Point{}, draw.Src)
		for _, word := range ch.keptWords(c.words) {
			draw.Draw(stencil, inImage(word), image.Transparent, image.Point{}, draw.Src)
		}
		draw.DrawMask(painted, stencil.Rect, grey, image.Point{}, stencil, stencil.Rect.Min, draw.Over)
	}
	for _, area := range areas {
		draw.Draw(painted, inImage(area), grey, image.Point{}, draw.Src)
	}
	r.reader.mu.Lock()
	defer r.reader.mu.Unlock()
	read := r.reader.of(s.Image)
	read.images = append(read.images[:min(len(read.images), 2)], painted) // the phone's, the scrubbed one, and the latest
	return painted
}
