package aitw

import (
	"math"
	"testing"
)

func TestMatchingOnBothSidesOfEveryThreshold(t *testing.T) {
	tap := func(y, x float32) Action { return Action{Kind: Touch, Touch: Point{y, x}, Lift: Point{y, x}} }
	move := func(dy, dx float32) Action { return Action{Kind: Touch, Lift: Point{dy, dx}} }
	typed := func(text string) Action { return Action{Kind: Type, Text: text} }
	past := func(v float32) float32 { return math.Nextafter32(v, 2) }
	wide, tall := Box{0.5, 0.4, 0.01, 0.2}, Box{0.4, 0.5, 0.2, 0.01} // each grows to reach from 0.26 to 0.74
	corner := Box{0, 0, 0.01, 0.2}                                   // pushed back, it reaches 0.48 and not 0.34
	for name, c := range map[string]struct {
		want, got        Action
		box              Box
		official, strict bool
	}{
		"a move of 0.04 is a tap":    {tap(0, 0), move(0.04, 0), Box{}, true, true},
		"a longer one is a swipe":    {tap(0, 0), move(past(0.04), 0), Box{}, false, false},
		"a swipe is not a tap":       {move(0.5, 0), move(0.04, 0), Box{}, false, false},
		"a short swipe is a swipe":   {move(0.5, 0), move(past(0.04), 0), Box{}, true, true},
		"taps 0.14 apart":            {tap(0, 0), tap(0, 0.14), Box{}, true, true},
		"taps further apart":         {tap(0, 0), tap(0, past(0.14)), Box{}, false, false},
		"within, diagonally":         {tap(0, 0), tap(0.098, 0.098), Box{}, true, true},
		"beyond, diagonally":         {tap(0, 0), tap(0.1, 0.1), Box{}, false, false},
		"inside left and right":      {tap(0.5, 0.261), tap(0.5, 0.739), wide, true, true},
		"outside left":               {tap(0.5, 0.259), tap(0.5, 0.739), wide, false, false},
		"outside right":              {tap(0.5, 0.261), tap(0.5, 0.741), wide, false, false},
		"inside top and bottom":      {tap(0.261, 0.5), tap(0.739, 0.5), tall, true, true},
		"outside top":                {tap(0.259, 0.5), tap(0.739, 0.5), tall, false, false},
		"outside bottom":             {tap(0.261, 0.5), tap(0.741, 0.5), tall, false, false},
		"a clamped box is as large":  {tap(0, 0), tap(0, 0.479), corner, true, true},
		"and no larger":              {tap(0, 0), tap(0, 0.481), corner, false, false},
		"a box's edges count":        {tap(0, 0), tap(1, 1), Box{0, 0, 0.5, 0.5}, true, true},
		"a box stops at the screen":  {tap(0, 0), tap(1, past(1)), Box{0, 0, 0.5, 0.5}, false, false},
		"a tie is vertical":          {move(0.5, 0), move(0.3, 0.3), Box{}, true, true},
		"past a tie is horizontal":   {move(0.5, 0), move(0.3, past(0.3)), Box{}, false, false},
		"down for up":                {move(0.5, 0), move(-0.5, 0), Box{}, true, false},
		"left for right":             {move(0, 0.5), move(0, -0.5), Box{}, true, false},
		"other text":                 {typed("tea"), typed("teapot"), Box{}, true, false},
		"no text":                    {typed("tea"), typed(""), Box{}, true, false},
		"other case and spacing":     {typed("green tea"), typed(" Green  tea"), Box{}, true, true},
		"the same key":               {Action{Kind: Back}, Action{Kind: Back}, Box{}, true, true},
		"another key":                {Action{Kind: Back}, Action{Kind: Home}, Box{}, false, false},
		"impossible is not complete": {Action{Kind: Complete}, Action{Kind: Impossible}, Box{}, false, false},
		"a key is not a tap":         {tap(0, 0), Action{Kind: Enter}, Box{}, false, false},
	} {
		s := Step{Action: c.want, Marks: []Mark{{Box: c.box}}}
		if official, strict := s.Matches(c.got), s.MatchesStrictly(c.got); official != c.official || strict != c.strict {
			t.Errorf("%s: official %t, strict %t", name, official, strict)
		}
	}
}
