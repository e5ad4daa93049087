package android

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/shell"
)

const keysDevice, touchDevice = "/dev/input/event0", "/dev/input/event2"

// touchMax is the digitizer's range, which as on most phones isn't in pixels.
var touchMax = image.Pt(20639, 30959)

type event struct {
	at         time.Duration // since boot
	device     string
	kind, code int
	name       string
	value      int
}

const evSyn, evKey, evAbs = 0, 1, 3

// digitizer is the hardware that a person touches.
type digitizer struct {
	watchers []chan []event
	clock    time.Duration // a gesture is played at once, so this can run ahead
	contacts int
	last     image.Point
	injected *finger
}

// Watched reports whether getevent is listening.
func (p *Phone) Watched() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.digitizer.watchers) > 0
}

// Touch is a person's finger, in the rotated screen's pixels. Unlike injected
// input it shows in getevent, with time stamps that span took. It returns at once.
func (p *Phone) Touch(from, to image.Point, took time.Duration) {
	p.Use(func(d display.Display, now time.Time) {
		g, frame := &p.digitizer, d.Frame(now)
		start := g.reserve(now.Sub(p.booted), took)
		g.contacts++
		var events []event
		add := func(at time.Duration, kind, code int, name string, value int) {
			events = append(events, event{start + at, touchDevice, kind, code, name, value})
		}
		add(0, evAbs, 0x39, "ABS_MT_TRACKING_ID", g.contacts)
		add(0, evKey, 0x14a, "BTN_TOUCH", 1)
		const steps = 8
		for i := range steps + 1 {
			at := took * time.Duration(i) / (steps + 1)
			raw := toDigitizer(from.Add(to.Sub(from).Mul(i).Div(steps)), frame)
			// The kernel leaves out an axis that hasn't changed, even between touches.
			if raw.X != g.last.X {
				add(at, evAbs, 0x35, "ABS_MT_POSITION_X", raw.X)
			}
			if raw.Y != g.last.Y {
				add(at, evAbs, 0x36, "ABS_MT_POSITION_Y", raw.Y)
			}
			if i == 0 || raw != g.last {
				add(at, evSyn, 0, "SYN_REPORT", 0)
			}
			g.last = raw
		}
		add(took, evAbs, 0x39, "ABS_MT_TRACKING_ID", -1)
		add(took, evKey, 0x14a, "BTN_TOUCH", 0)
		add(took, evSyn, 0, "SYN_REPORT", 0)
		g.publish(events)
		d.Gesture(now, from, to, took, false)
	})
}

// Press is a person pressing the key with this Android code. It shows in getevent
// if the phone has a button for it: back, home, enter, power or volume.
func (p *Phone) Press(key int) {
	buttons := map[int]event{
		display.KeyBack: {code: 158, name: "KEY_BACK"}, display.KeyHome: {code: 172, name: "KEY_HOMEPAGE"},
		display.KeyEnter: {code: 28, name: "KEY_ENTER"}, 24: {code: 115, name: "KEY_VOLUMEUP"},
		25: {code: 114, name: "KEY_VOLUMEDOWN"}, 26: {code: 116, name: "KEY_POWER"},
	}
	p.Use(func(d display.Display, now time.Time) {
		if button, ok := buttons[key]; ok {
			const held = 80 * time.Millisecond
			at := p.digitizer.reserve(now.Sub(p.booted), held)
			p.digitizer.publish([]event{
				{at, keysDevice, evKey, button.code, button.name, 1}, {at, keysDevice, evSyn, 0, "SYN_REPORT", 0},
				{at + held, keysDevice, evKey, button.code, button.name, 0}, {at + held, keysDevice, evSyn, 0, "SYN_REPORT", 0},
			})
		}
		d.Key(now, key)
	})
}

// reserve returns when a gesture starts, leaving a person's pause after it.
func (g *digitizer) reserve(uptime, took time.Duration) time.Duration {
	start := max(uptime, g.clock)
	g.clock = start + took + 500*time.Millisecond
	return start
}

func (g *digitizer) publish(events []event) {
	for _, watcher := range g.watchers {
		select {
		case watcher <- events:
		default: // the kernel too drops what isn't read
		}
	}
}

// toDigitizer undoes the rotation, which the hardware knows nothing of.
func toDigitizer(at image.Point, frame display.Frame) image.Point {
	u, v := (float64(at.X)+0.5)/float64(frame.Size.X), (float64(at.Y)+0.5)/float64(frame.Size.Y)
	for range frame.Rotation {
		u, v = 1-v, u
	}
	return image.Pt(int(u*float64(touchMax.X+1)), int(v*float64(touchMax.Y+1)))
}

func (p *Phone) getevent(ctx context.Context, c *shell.Call) int {
	var flags, device string
	for _, arg := range c.Args[1:] {
		if strings.HasPrefix(arg, "-") {
			flags += arg
		} else {
			device = arg
		}
	}
	switch {
	case device != "" && device != keysDevice && device != touchDevice:
		return c.Fail(1, "could not open %s, No such file or directory", device)
	case strings.ContainsAny(flags, "pi"):
		return p.report(c, "getevent -lp")
	}
	watcher := make(chan []event, 256)
	p.mu.Lock()
	p.digitizer.watchers = append(p.digitizer.watchers, watcher)
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.digitizer.watchers = slices.DeleteFunc(p.digitizer.watchers, func(w chan []event) bool { return w == watcher })
	}()
	if device == "" && !strings.Contains(flags, "q") {
		c.Printf("add device 1: %s\n  name:     \"gpio_keys\"\nadd device 2: %s\n  name:     \"virtual_touchscreen\"\n", keysDevice, touchDevice)
	}
	for {
		select {
		case <-ctx.Done():
			return shell.HungUp
		case events := <-watcher:
			var text []byte
			for _, e := range events {
				if device == "" || device == e.device {
					text = e.format(text, flags, device == "")
				}
			}
			if _, err := c.Stdout.Write(text); err != nil {
				return shell.HungUp
			}
		}
	}
}

func (e event) format(text []byte, flags string, withDevice bool) []byte {
	if strings.Contains(flags, "t") {
		text = fmt.Appendf(text, "[%8d.%06d] ", e.at/time.Second, e.at%time.Second/time.Microsecond)
	}
	if withDevice {
		text = fmt.Appendf(text, "%s: ", e.device)
	}
	value := fmt.Sprintf("%08x", uint32(e.value))
	if !strings.Contains(flags, "l") {
		return fmt.Appendf(text, "%04x %04x %s\n", e.kind, e.code, value)
	}
	if e.kind == evKey {
		value = []string{"UP", "DOWN"}[e.value]
	}
	kind := []string{evSyn: "EV_SYN", evKey: "EV_KEY", evAbs: "EV_ABS"}[e.kind]
	return fmt.Appendf(text, "%-12.12s %-20.20s %-20.20s\n", kind, e.name, value)
}
