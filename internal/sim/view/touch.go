package view

import (
	"image"
	"math"
	"slices"
	"time"
)

// Android's thresholds.
const (
	slop      = 8 // dp that a tap may wander
	longPress = 400 * time.Millisecond
	minFling  = 50   // dp a second
	maxFling  = 8000 // dp a second
)

// Touch is a gesture as one node sees it, in dp from the node's corner.
type Touch struct {
	X0, Y0, X1, Y1 float64
	W, H           float64
	Tap            bool
}

// Sideways reports whether the finger went further across than up or down.
func (t Touch) Sideways() bool { return !t.Tap && math.Abs(t.X1-t.X0) > math.Abs(t.Y1-t.Y0) }

// Still reports whether a gesture moved too little to be a swipe.
func (w *Window) Still(from, to image.Point) bool {
	return math.Hypot(float64(to.X-from.X), float64(to.Y-from.Y)) <= slop*w.scale
}

// under lists the nodes at a point in the order that Android offers them a touch.
func under(n *Node, at image.Point) (nodes []*Node) {
	if !at.In(n.visible) {
		return nil
	}
	for _, kid := range slices.Backward(n.Kids) {
		nodes = append(nodes, under(kid, at)...)
	}
	return append(nodes, n)
}

// Gesture gives a finger's path to the node that would take it.
func (w *Window) Gesture(from, to image.Point, took time.Duration, hold bool) {
	still := w.Still(from, to)
	var pressed *Node
	for _, n := range under(w.Root, from) {
		if hold && !still && n.OnDrop != nil {
			n.OnDrop(w.dropTarget(n, to))
			return
		}
		if pressed == nil && (n.OnTap != nil || n.OnLong != nil) {
			pressed = n
		}
		if pressed != nil && (still || hold && pressed.OnLong != nil) {
			break
		}
		touch := w.touch(n, from, to, still)
		if n.OnTouch != nil && n.OnTouch(touch) {
			return
		}
		if n.scrollRoom > 0 && !still && !touch.Sideways() {
			w.scroll(n, touch.Y0-touch.Y1, took, hold)
			return
		}
	}
	// A swipe that nothing claims, and that stays on a button, clicks it.
	switch {
	case pressed == nil || pressed.Disabled:
	case pressed.OnLong != nil && (hold || took >= longPress && to.In(pressed.visible)):
		pressed.OnLong()
	case pressed.OnTap != nil && (still || to.In(pressed.visible)):
		pressed.OnTap()
	}
}

func (w *Window) dropTarget(dragged *Node, at image.Point) *Node {
	for _, n := range under(w.Root, at) {
		if n != dragged && n.OnDrop != nil {
			return n
		}
	}
	return nil
}

func (w *Window) touch(n *Node, from, to image.Point, still bool) Touch {
	dp := func(pixels int) float64 { return float64(pixels) / w.scale }
	from, to = from.Sub(n.bounds.Min), to.Sub(n.bounds.Min)
	return Touch{dp(from.X), dp(from.Y), dp(to.X), dp(to.Y), dp(n.bounds.Dx()), dp(n.bounds.Dy()), still}
}

func (w *Window) scroll(n *Node, moved float64, took time.Duration, hold bool) {
	distance := math.Max(0, math.Abs(moved)-slop)
	if !hold {
		distance += fling(math.Abs(moved) / max(took, time.Millisecond).Seconds())
	}
	room := math.Ceil(float64(n.scrollRoom) / w.scale)
	offset := min(float64(n.Scroll.Offset), room) + math.Copysign(distance, moved)
	n.Scroll.Set(int(max(0, min(offset, room))))
}

// fling is how far a list coasts after a finger leaves it at a speed, by the curve of Android's OverScroller.
func fling(speed float64) float64 {
	const (
		drag         = 0.015 * 9.80665 * 39.37 * 160 * 0.84
		deceleration = 2.358
	)
	if speed < minFling {
		return 0
	}
	return drag * math.Pow(0.35*min(speed, maxFling)/drag, deceleration/(deceleration-1))
}
