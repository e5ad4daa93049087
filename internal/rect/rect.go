// Package rect measures the rectangles of a screen.
package rect

import "image"

// Area is how many pixels r covers.
func Area(r image.Rectangle) int { return r.Dx() * r.Dy() }
