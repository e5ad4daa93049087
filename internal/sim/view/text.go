package view

import (
	"cmp"
	"image"
	"image/draw"
	"strings"
	"unicode/utf8"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Fonts measures and draws text, and remembers each glyph. Its zero value is
// ready, and it is not safe for concurrent use.
type Fonts struct {
	faces    map[face]font.Face
	advances map[glyphKey]int
	masks    map[glyphKey]*image.Alpha
}

type face struct {
	size int // pixels
	bold bool
}

type glyphKey struct {
	face
	r rune
}

func (f face) lineHeight() int { return f.size * 4 / 3 }

func (w *Window) face(n *Node) face { return face{max(1, w.px(cmp.Or(n.Size, 16))), n.Bold} }

func (f *Fonts) open(of face) font.Face {
	if f.faces == nil {
		f.faces, f.advances, f.masks = map[face]font.Face{}, map[glyphKey]int{}, map[glyphKey]*image.Alpha{}
	}
	if f.faces[of] == nil {
		data := goregular.TTF
		if of.bold {
			data = gomedium.TTF
		}
		parsed, err := opentype.Parse(data)
		if err == nil {
			f.faces[of], err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: float64(of.size), DPI: 72})
		}
		if err != nil {
			panic("view: the built-in font is damaged: " + err.Error())
		}
	}
	return f.faces[of]
}

func (f *Fonts) advance(r rune, of face) int {
	advance, known := f.advances[glyphKey{of, r}]
	if !known {
		exact, _ := f.open(of).GlyphAdvance(r)
		advance = exact.Round()
		f.advances[glyphKey{of, r}] = advance
	}
	return advance
}

func (f *Fonts) width(text string, of face) (width int) {
	for _, r := range text {
		width += f.advance(r, of)
	}
	return width
}

// mask is a glyph's shape around its origin. The Go fonts cover Latin, Greek
// and Cyrillic, and give a box for anything else.
func (f *Fonts) mask(r rune, of face) *image.Alpha {
	mask := f.masks[glyphKey{of, r}]
	if mask == nil {
		area, shared, at, _, _ := f.open(of).Glyph(fixed.Point26_6{}, r)
		mask = image.NewAlpha(area)
		if shared != nil {
			draw.Draw(mask, area, shared, at, draw.Src)
		}
		f.masks[glyphKey{of, r}] = mask
	}
	return mask
}

// shown is the text as the user sees it, and as a dump reports it.
func (n *Node) shown() string {
	if n.Password && n.Text != "" {
		return strings.Repeat("•", utf8.RuneCountInString(n.Text))
	}
	return cmp.Or(n.Text, n.Hint)
}

func (w *Window) wrap(n *Node, room int) (lines []string) {
	text, of := n.shown(), w.face(n)
	if text == "" {
		return nil
	}
	for paragraph := range strings.SplitSeq(text, "\n") {
		for {
			end := w.fonts.fit(paragraph, of, room)
			lines = append(lines, strings.TrimRight(paragraph[:end], " "))
			if paragraph = paragraph[end:]; paragraph == "" {
				break
			}
		}
	}
	if n.Lines > 0 && len(lines) > n.Lines {
		lines = lines[:n.Lines]
		lines[n.Lines-1] += "…"
	}
	return lines
}

// fit is where the first line of text ends: after a space if possible, and never before the first character.
func (f *Fonts) fit(text string, of face, room int) int {
	width, space := 0, 0
	for i, r := range text {
		if width += f.advance(r, of); r == ' ' {
			space = i + 1
		} else if width > room && i > 0 {
			return cmp.Or(space, i)
		}
	}
	return len(text)
}
