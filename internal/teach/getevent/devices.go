// Package getevent turns what Android's getevent prints into gestures.
package getevent

import (
	"image"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

// Axis is the range of a digitizer's coordinate, which is seldom in pixels.
type Axis struct{ Min, Max, Value int }

// Device is an input device that reports positions.
type Device struct {
	Path    string
	X, Y    Axis
	Ignored bool // it is a fingerprint reader or a touchpad, beside a real screen
}

var axisLine = lazy.Regexp(`(\w+)\s*: value (-?\d+), min (-?\d+), max (-?\d+)`)

// ParseDevices finds the touch devices in the output of getevent -p or -lp.
func ParseDevices(text string) []Device {
	var devices []Device
	anyDirect := false
	for _, part := range strings.Split(text, "add device ")[1:] {
		header, body, _ := strings.Cut(part, "\n")
		_, path, _ := strings.Cut(header, ":")
		d := Device{Path: strings.TrimSpace(path), Ignored: !strings.Contains(body, "INPUT_PROP_DIRECT")}
		_, body, _ = strings.Cut(body, "ABS (0003):")
		for _, m := range axisLine().FindAllStringSubmatch(body, -1) {
			axis := Axis{Value: decimal(m[2]), Min: decimal(m[3]), Max: decimal(m[4])}
			switch code, _ := number(m[1]); code { // the multi-touch axes come last, and win
			case absX, mtX:
				d.X = axis
			case absY, mtY:
				d.Y = axis
			}
		}
		if d.X.Max > d.X.Min && d.Y.Max > d.Y.Min {
			devices, anyDirect = append(devices, d), anyDirect || !d.Ignored
		}
	}
	for i := range devices {
		devices[i].Ignored = devices[i].Ignored && anyDirect // old kernels mark none
	}
	return devices
}

func decimal(text string) int {
	n, _ := strconv.ParseInt(text, 10, 32)
	return int(n)
}

// Point is a place on the unrotated screen, as fractions of its width and height.
type Point struct{ U, V float64 }

func (d Device) point(raw image.Point) Point {
	return Point{d.X.fraction(raw.X), d.Y.fraction(raw.Y)}
}

func (a Axis) fraction(n int) float64 {
	return (float64(min(max(n, a.Min), a.Max)) - float64(a.Min)) / (float64(a.Max) - float64(a.Min) + 1)
}

// On returns the pixel of a screen that has this size after so many quarter turns.
func (p Point) On(width, height, rotation int) image.Point {
	u, v := p.U, p.V
	for range rotation % 4 {
		u, v = v, 1-u
	}
	return image.Pt(min(int(u*float64(width)), width-1), min(int(v*float64(height)), height-1))
}
