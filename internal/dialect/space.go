package dialect

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/tapir/tapir/internal/problem"
)

// Space is what a model's coordinates measure.
type Space string

// The spaces.
const (
	Grid1000 Space = "1000"   // 0 to 1000 across and down
	Grid999  Space = "999"    // 0 to 999
	Pixels   Space = "pixels" // of the image that it was sent
	Screen   Space = "screen" // pixels of the phone's screen
)

// Spaces lists them all.
func Spaces() []Space { return []Space{Grid1000, Grid999, Pixels, Screen} }

// ParseSpace reads a space's name.
func ParseSpace(name string) (Space, error) {
	if !slices.Contains(Spaces(), Space(name)) {
		return "", problem.New(problem.Usage, "unknown space %.60q", name).Try("Use 1000, 999, pixels or screen.")
	}
	return Space(name), nil
}

// Point is a position in a model's space.
type Point struct{ X, Y float64 }

// View is the size of a screen, and of the image of it that a model was sent.
type View struct{ Screen, Sent image.Point }

// extent is the bottom right corner.
func (s Space) extent(v View) image.Point {
	switch s {
	case Grid999:
		return image.Pt(999, 999)
	case Pixels:
		return v.Sent
	case Screen:
		return v.Screen
	}
	return image.Pt(1000, 1000)
}

// Describe tells a model how to give a point.
func (s Space) Describe(v View) string {
	corner := s.extent(v)
	return fmt.Sprintf("A point is x then y, from (0,0) at the top left of the screen to (%d,%d) at the bottom right.", corner.X, corner.Y)
}

// Locate returns the screen's pixel for a model's point. One outside the space
// is refused, never moved to the edge: it means that the space is the wrong one.
func (s Space) Locate(p Point, v View) (image.Point, error) {
	corner := s.extent(v)
	if !s.holds(p, v) {
		return image.Point{}, problem.New(problem.Model, "the point (%g,%g) is outside (0,0) to (%d,%d)", p.X, p.Y, corner.X, corner.Y).Try("%s", s.remedy(p, v))
	}
	scale := func(n float64, from, to int) int { return min(int(math.Round(n*float64(to)/float64(from))), to-1) }
	at := image.Pt(scale(p.X, corner.X, v.Screen.X), scale(p.Y, corner.Y, v.Screen.Y))
	if at == (image.Point{}) {
		at.X = 1 // to an action, the zero point means none
	}
	return at, nil
}

func (s Space) holds(p Point, v View) bool {
	if s == Grid999 {
		s = Grid1000 // its models also say 1000
	}
	corner := s.extent(v)
	return p.X >= 0 && p.Y >= 0 && p.X <= float64(corner.X) && p.Y <= float64(corner.Y)
}

// remedy names the smallest other space that holds p, if any does.
func (s Space) remedy(p Point, v View) string {
	for _, other := range []Space{Grid1000, Pixels, Screen} {
		if other != s && other.holds(p, v) {
			return fmt.Sprintf("The model may be answering in other coordinates: set \"space: %s\" for it in config.yaml, or let \"tapir doctor\" measure it.", other)
		}
	}
	return "No coordinate space holds that point. Try a larger model."
}

// Express is the inverse of Locate, in whole numbers.
func (s Space) Express(p image.Point, v View) image.Point {
	corner := s.extent(v)
	scale := func(n, from, to int) int { return int(math.Round(float64(n) * float64(to) / float64(from))) }
	return image.Pt(scale(p.X, v.Screen.X, corner.X), scale(p.Y, v.Screen.Y, corner.Y))
}
