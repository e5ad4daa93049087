package report

import (
	"cmp"
	"image"
	"image/color"
	"image/gif"
	"maps"
	"slices"
)

const inksInAFrame = 96

// film collects a GIF. Each frame holds only the pixels that changed, in a palette of its own.
type film struct {
	gif.GIF
	before *image.RGBA
}

// add shows a picture for so many hundredths of a second.
func (f *film) add(picture *image.RGBA, delay int) {
	if f.before == nil {
		f.before = image.NewRGBA(picture.Rect)
	}
	counts, changed := map[color.RGBA]int{}, image.Rectangle{}
	f.eachChange(picture, func(x, y int, c color.RGBA) {
		counts[c]++
		changed = changed.Union(image.Rect(x, y, x+1, y+1))
	})
	if changed.Empty() {
		f.Delay[len(f.Delay)-1] += delay
		return
	}
	palette, index := quantise(counts)
	frame := image.NewPaletted(changed, palette)
	f.eachChange(picture, func(x, y int, c color.RGBA) { frame.SetColorIndex(x, y, index[c]) })
	copy(f.before.Pix, picture.Pix)
	f.Image, f.Delay, f.Disposal = append(f.Image, frame), append(f.Delay, delay), append(f.Disposal, gif.DisposalNone)
}

func (f *film) eachChange(picture *image.RGBA, visit func(x, y int, c color.RGBA)) {
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			if c := picture.RGBAAt(x, y); c != f.before.RGBAAt(x, y) {
				visit(x, y, c)
			}
		}
	}
}

// quantise picks, again and again, the colour that is worst served so far. Flat
// areas thus keep their exact colour from frame to frame, and need no dithering.
// Index 0 is transparent.
func quantise(counts map[color.RGBA]int) (color.Palette, map[color.RGBA]uint8) {
	packed := func(c color.RGBA) int { return int(c.R)<<16 | int(c.G)<<8 | int(c.B) }
	colours := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], packed(a)-packed(b))
	})
	palette, index := color.Palette{color.RGBA{}}, map[color.RGBA]uint8{}
	weights, errs := make([]int64, len(colours)), make([]int64, len(colours))
	for i, c := range colours {
		weights[i], errs[i] = int64(counts[c]), 1<<20
	}
	for next := 0; next >= 0 && len(palette) < inksInAFrame; {
		chosen, worst := colours[next], int64(0)
		palette, next = append(palette, chosen), -1
		for i, c := range colours {
			r, g, b := int64(c.R)-int64(chosen.R), int64(c.G)-int64(chosen.G), int64(c.B)-int64(chosen.B)
			if d := r*r + g*g + b*b; d < errs[i] {
				errs[i], index[c] = d, uint8(len(palette)-1)
			}
			if harm := errs[i] * weights[i]; harm > worst {
				next, worst = i, harm
			}
		}
	}
	return palette, index
}
