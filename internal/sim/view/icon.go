package view

import (
	_ "embed" // for the icons
	"strconv"
	"strings"
)

//go:embed icons.txt
var icons string

// Icon draws a picture of icons.txt, size dp across, around a point.
func (c Canvas) Icon(name string, x, y, size float64, ink Color) {
	_, rest, _ := strings.Cut(icons, "\n"+name+":")
	line, _, _ := strings.Cut(rest, "\n")
	unit := size / 24
	x, y = x-size/2, y-size/2
	for stroke := range strings.SplitSeq(line, ";") {
		var v []float64
		for word := range strings.FieldsSeq(stroke) {
			number, _ := strconv.ParseFloat(word, 64)
			v = append(v, number*unit)
		}
		if len(v) == 3 {
			c.Ring(x+v[0], y+v[1], v[2], 2*unit, ink)
		}
		for ; len(v) >= 4; v = v[2:] {
			c.Line(x+v[0], y+v[1], x+v[2], y+v[3], 2*unit, ink)
		}
	}
}
