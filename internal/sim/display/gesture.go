package display

import (
	"image"
	"time"
)

// GestureKind says what Android makes of a finger's path: "tap", "long_press",
// "swipe" or "drag".
func GestureKind(from, to image.Point, took time.Duration, hold bool) string {
	const slop, longPress = 21, 400 * time.Millisecond // 8 dp at 420 dpi; Android 12's time-out
	path := to.Sub(from)
	switch moved := path.X*path.X+path.Y*path.Y > slop*slop; {
	case moved && hold:
		return "drag"
	case moved:
		return "swipe"
	case hold || took >= longPress:
		return "long_press"
	}
	return "tap"
}

// The key codes that the virtual phone's parts agree on.
const (
	KeyHome          = 3
	KeyBack          = 4
	KeyLeft          = 21
	KeyRight         = 22
	KeyTab           = 61
	KeyEnter         = 66
	KeyDelete        = 67
	KeyMenu          = 82
	KeyForwardDelete = 112
	KeyMoveHome      = 122
	KeyMoveEnd       = 123
	KeyWakeUp        = 224
	// KeySelectAll is Ctrl+A, which has no code of its own.
	KeySelectAll = 29 | 1<<16
)

// Turn swaps a size's sides when the phone is on its side.
func Turn(size image.Point, rotation int) image.Point {
	if rotation%2 == 1 {
		return image.Pt(size.Y, size.X)
	}
	return size
}
