// Package thumb makes a screen's image small enough to send or store.
package thumb

import (
	"image"

	"github.com/tapir/tapir/perception"
)

// Of returns the screen's image, unmarked, with neither side longer than side.
func Of(s perception.Screen, side int) image.Image {
	size := s.Image.Bounds().Size()
	if longer := max(size.X, size.Y); longer > side {
		size = size.Mul(side).Div(longer)
	}
	return s.Picture(size, false)
}
