package getevent

import (
	"image"
	"math"
	"slices"
	"time"
)

// Kind is what a gesture was.
type Kind string

// The kinds.
const (
	Tap       Kind = "tap"
	LongPress Kind = "long-press"
	Swipe     Kind = "swipe"
	Drag      Kind = "drag" // held, then moved
	Pinch     Kind = "pinch"
	Spread    Kind = "spread"
	Fingers   Kind = "touch with several fingers"
	Key       Kind = "key"
	Lost      Kind = "touch that the phone dropped"
)

// Gesture is all from a first finger's landing to the last one's lifting, or a button's press.
type Gesture struct {
	Kind        Kind
	From, To    Point // of the first finger
	Fingers     int   // the most that were down at once
	Key         string
	Start, Took time.Duration // by the phone's clock; 0 in a log without times
}

const (
	maxSlots = 32
	slop     = 0.022                  // of the screen's width: about Android's 8 dp
	tall     = 2                      // a screen's height in widths, near enough for distances
	longHold = 400 * time.Millisecond // Android's default
)

// Decoder follows the lines of getevent, with or without -l and -t. Its memory is bounded.
type Decoder struct{ pads []*pad }

// NewDecoder follows these devices. Lines that name no device are taken to be of the first screen.
func NewDecoder(devices []Device) *Decoder {
	var d Decoder
	for _, device := range devices {
		if !device.Ignored {
			p := &pad{Device: device}
			for i := range p.slots {
				p.slots[i].at = image.Pt(device.X.Value, device.Y.Value)
			}
			d.pads = append(d.pads, p)
		}
	}
	return &d
}

// Feed takes a line, and returns the gesture that it completes, if it does.
func (d *Decoder) Feed(line string) (Gesture, bool) {
	e, ok := parseEvent(line)
	if !ok {
		return Gesture{}, false
	}
	if name := keys[e.code]; e.kind == evKey && name != "" {
		return Gesture{Kind: Key, Key: name, Start: e.at}, e.value == 1
	}
	at := slices.IndexFunc(d.pads, func(p *pad) bool { return e.device == "" || e.device == p.Path })
	if at < 0 {
		return Gesture{}, false
	}
	return d.pads[at].take(e)
}

// Touching reports whether a finger is down.
func (d *Decoder) Touching() bool {
	return slices.ContainsFunc(d.pads, func(p *pad) bool { return p.stroke != nil })
}

// slot is one finger's state. The kernel sends only what changed, so it outlives the touch.
type slot struct {
	at   image.Point
	down bool
}

// pad is one touch device.
type pad struct {
	Device
	slots   [maxSlots]slot
	current int
	multi   bool // it has multi-touch axes, of which ABS_X and ABS_Y are only an echo
	listing bool // it lists all its fingers in each report (protocol A)
	placed  bool // a position came since the last finger or report
	stroke  *stroke
}

func (p *pad) take(e event) (Gesture, bool) {
	switch {
	case e.kind == evAbs:
		p.axis(e.code, e.value)
	case e.kind == evKey && e.code == btnTouch && e.value == 0:
		for i := range p.slots {
			p.slots[i].down = false
		}
	case e.kind == evKey && e.code == btnTouch && !slices.ContainsFunc(p.slots[:], func(s slot) bool { return s.down }):
		p.slots[p.current].down = true
	case e.kind == evSyn && e.code == synMTReport:
		p.slots[p.current].down = p.placed && p.slots[p.current].down
		p.listing, p.placed, p.current = true, false, min(p.current+1, maxSlots-1)
	case e.kind == evSyn && e.code == synDropped:
		return Gesture{Kind: Lost, Start: e.at}, true
	case e.kind == evSyn && e.code == synReport:
		return p.report(e.at)
	}
	return Gesture{}, false
}

func (p *pad) axis(code, value int) {
	s := &p.slots[p.current]
	p.multi = p.multi || code >= mtSlot
	switch {
	case code == mtSlot:
		p.current = min(max(value, 0), maxSlots-1)
	case code == mtTrackingID:
		s.down = value >= 0
	// A finger that moves is down, though it may have landed before the log began.
	case code == mtX:
		s.at.X, s.down, p.placed = value, true, true
	case code == mtY:
		s.at.Y, s.down, p.placed = value, true, true
	case code == absX && !p.multi:
		s.at.X = value
	case code == absY && !p.multi:
		s.at.Y = value
	}
}

func (p *pad) report(at time.Duration) (Gesture, bool) {
	var fingers []Point
	for i, s := range p.slots {
		if s.down && (!p.listing || i < p.current) {
			fingers = append(fingers, p.point(s.at))
		}
	}
	if p.placed = false; p.listing {
		p.current = 0
	}
	if p.stroke == nil {
		if len(fingers) == 0 {
			return Gesture{}, false
		}
		p.stroke = &stroke{Gesture: Gesture{From: fingers[0], Start: at}}
	}
	if p.stroke.Took = at - p.stroke.Start; len(fingers) == 0 {
		return p.finish(), true
	}
	p.stroke.follow(fingers)
	return Gesture{}, false
}

func (p *pad) finish() Gesture {
	g := p.stroke.Gesture
	g.Kind, p.stroke = p.stroke.kind(), nil
	return g
}

// stroke is a gesture in progress.
type stroke struct {
	Gesture
	moved             bool
	still             time.Duration // until it first moved
	firstGap, lastGap float64       // between two fingers
}

func (s *stroke) follow(fingers []Point) {
	if len(fingers) == 2 {
		if s.lastGap = fingers[0].Distance(fingers[1]); s.Fingers < 2 {
			s.firstGap = s.lastGap
		}
	}
	s.Fingers, s.To = max(s.Fingers, len(fingers)), fingers[0]
	if !s.moved && s.From.Distance(s.To) > slop {
		s.moved, s.still = true, s.Took
	}
}

func (s *stroke) kind() Kind {
	switch {
	case s.Fingers == 2 && s.lastGap < s.firstGap*0.75:
		return Pinch
	case s.Fingers == 2 && s.lastGap > s.firstGap/0.75:
		return Spread
	case s.Fingers > 1:
		return Fingers
	case s.moved && s.still >= longHold:
		return Drag
	case s.moved:
		return Swipe
	case s.Took >= longHold:
		return LongPress
	}
	return Tap
}

// Distance is roughly how far q is, in widths of the screen.
func (p Point) Distance(q Point) float64 { return math.Hypot(p.U-q.U, (p.V-q.V)*tall) }
