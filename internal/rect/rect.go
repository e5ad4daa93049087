// Package rect measures the rectangles of a screen.
package rect

import "image"

// Area is how many pixels r covers.
func Area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// Middle is the point at the centre of r.
func Middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }
