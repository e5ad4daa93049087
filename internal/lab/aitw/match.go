package aitw

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Kind is AitW's number for a type of action.
type Kind int

// The kinds. The zero value is no action, and matches nothing.
const (
	Type       Kind = 3 // with no tap before and no Enter after
	Touch      Kind = 4 // a tap or a swipe
	Back       Kind = 5
	Home       Kind = 6
	Enter      Kind = 7
	Complete   Kind = 10
	Impossible Kind = 11
)

// Point is in shares of the screen's height and width.
type Point struct{ Y, X float32 }

// Box is in shares of the screen's height and width.
type Box struct{ Y, X, H, W float32 }

// Action is what was done, or is predicted, on one screen.
type Action struct {
	Kind        Kind
	Touch, Lift Point
	Text        string
}

// The official thresholds. Like all the arithmetic here they are float32, which decides cases on the line.
const (
	swipeDistance float32 = 0.04
	tapDistance   float32 = 0.14
	boxGrowth     float32 = 1.4
)

// IsTap reports whether the finger stayed where it came down.
func (a Action) IsTap() bool { return a.Kind == Touch && distance(a.Touch, a.Lift) <= swipeDistance }

// Finger is the way that a swipe went: up, down, left or right. A tie is vertical.
func (a Action) Finger() string {
	switch vertical := a.vertical(); {
	case vertical && a.Lift.Y < a.Touch.Y:
		return "up"
	case vertical:
		return "down"
	case a.Lift.X < a.Touch.X:
		return "left"
	}
	return "right"
}

func (a Action) vertical() bool {
	return math.Abs(float64(a.Lift.Y-a.Touch.Y)) >= math.Abs(float64(a.Lift.X-a.Touch.X))
}

// Matches is the official rule, which ignores typed text and a swipe's direction along its axis.
func (s Step) Matches(a Action) bool {
	want := s.Action
	switch {
	case a.Kind != Touch || want.Kind != Touch:
		return a.Kind == want.Kind && a.Kind != 0
	case a.IsTap() != want.IsTap():
		return false
	case !a.IsTap():
		return a.vertical() == want.vertical()
	}
	return distance(a.Touch, want.Touch) <= *cmp.Or(s.TapDistance, new(tapDistance)) || slices.ContainsFunc(s.Marks, func(m Mark) bool {
		box := m.enlarged()
		return box.holds(a.Touch) && box.holds(want.Touch)
	})
}

// MatchesStrictly also requires a swipe's direction, and the typed text but for its case and spacing.
func (s Step) MatchesStrictly(a Action) bool {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	switch {
	case !s.Matches(a):
		return false
	case a.Kind == Type:
		return strings.EqualFold(words(a.Text), words(s.Action.Text))
	}
	return a.Kind != Touch || a.IsTap() || a.Finger() == s.Action.Finger()
}

// The conversions in distance and enlarged stop the compiler from fusing a
// product with a sum, which would round differently on some processors.
func distance(a, b Point) float32 {
	dy, dx := a.Y-b.Y, a.X-b.X
	return float32(math.Sqrt(float64(float32(dy*dy) + float32(dx*dx))))
}

// enlarged keeps its size when its corner is pushed back onto the screen, as the official code does.
func (b Box) enlarged() Box {
	dh, dw := float32(boxGrowth*b.H), float32(boxGrowth*b.W)
	return Box{max(0, b.Y-dh/2), max(0, b.X-dw/2), min(1, b.H+dh), min(1, b.W+dw)}
}

func (b Box) holds(p Point) bool { return p.Y >= b.Y && p.Y <= b.Y+b.H && p.X >= b.X && p.X <= b.X+b.W }
