package teach

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/teach/getevent"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Shell runs commands on a phone.
type Shell interface {
	Shell(ctx context.Context, command string) (string, error)
	Stream(ctx context.Context, command string) (io.ReadCloser, error)
}

// Session is one demonstration.
type Session struct {
	Phone    Shell
	Look     func(context.Context, perception.Want) (perception.Screen, error) // a gate's
	Recorder *Recorder

	Done  <-chan struct{} // closed when the user has finished
	Ready func()          // called each time that all touches so far are recorded

	Settle  time.Duration // from a touch to the look after it; 0 for 300 ms
	Refresh time.Duration // between looks at an untouched screen, which may load; 0 for a second
}

// signal is a finger's landing, if it has no gesture.
type signal struct {
	gesture  getevent.Gesture
	touching bool
}

// Watch records the user's touches until Done. It only looks: nothing is sent to the screen.
func Watch(ctx context.Context, s Session) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	listing, err := s.Phone.Shell(ctx, "getevent -lp")
	if err != nil {
		return err
	}
	devices := getevent.ParseDevices(listing)
	if len(devices) == 0 {
		return problem.New(problem.Device, "the phone shows no touchscreen to getevent").
			Try("Teach on a phone or an emulator that you can touch, or write the SOP by hand: tapir sop add --help")
	}
	stream, err := s.Phone.Stream(ctx, "getevent -lt")
	if err != nil {
		return err
	}
	defer stream.Close()
	s.Settle, s.Refresh = cmp.Or(s.Settle, 300*time.Millisecond), cmp.Or(s.Refresh, time.Second)
	signals := make(chan signal, 1024) // more than anyone touches during a look
	go listen(ctx, stream, getevent.NewDecoder(devices), signals)
	w := watcher{Session: s, signals: signals}
	return w.run(ctx)
}

func listen(ctx context.Context, stream io.Reader, decoder *getevent.Decoder, signals chan<- signal) {
	defer close(signals)
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		was := decoder.Touching()
		g, ok := decoder.Feed(lines.Text())
		if !ok {
			if g = (getevent.Gesture{}); was == decoder.Touching() {
				continue
			}
		}
		select {
		case signals <- signal{g, decoder.Touching()}:
		case <-ctx.Done():
			return
		}
	}
}

type watcher struct {
	Session
	signals  <-chan signal
	screen   perception.Screen  // the last that no touch disturbed
	pending  []getevent.Gesture // made since then
	seen     bool
	touching bool
	finished bool
	broken   bool
}

func (w *watcher) run(ctx context.Context) error {
	for {
		began := time.Now()
		screen, err := w.Look(ctx, perception.Want{})
		if err != nil {
			return err
		}
		took := time.Since(began)
		// A look that a touch overlapped may show either side of it. The touch's news may lag a little.
		if touched := w.wait(ctx, w.Settle/6, false); !touched {
			if w.accept(screen); w.finished || w.broken {
				return w.ending(ctx)
			}
			// Slow looks are spaced out, since a touch during one costs the user a second look.
			if !w.wait(ctx, max(w.Refresh, 2*took), true) && w.finished {
				continue
			}
		}
		for w.touching && !w.finished && !w.broken && ctx.Err() == nil {
			w.wait(ctx, time.Second, true)
		}
		for len(w.pending) > 0 && !w.broken && w.keepsTouching(ctx) && ctx.Err() == nil {
			continue // until the fingers rest
		}
	}
}

// keepsTouching waits out a pause, and reports whether a touch came in it or a finger is still down.
func (w *watcher) keepsTouching(ctx context.Context) bool {
	return w.wait(ctx, w.pause(), false) || w.touching && !w.finished
}

// pause is short between keys, to catch the text before Enter takes it away.
func (w *watcher) pause() time.Duration {
	if w.typing(w.screen, w.pending[len(w.pending)-1]) {
		return w.Settle / 3
	}
	return w.Settle
}

func (w *watcher) ending(ctx context.Context) error {
	if ctx.Err() != nil || !w.broken {
		return ctx.Err()
	}
	w.Recorder.gap = cmp.Or(w.Recorder.gap, "the recording was cut short")
	return problem.New(problem.Device, "the phone stopped reporting touches").Try("Check its cable, then teach it again.")
}

// wait reports whether the phone was touched, now or within d. If idle, the user's finishing ends it too.
func (w *watcher) wait(ctx context.Context, d time.Duration, idle bool) (touched bool) {
	var done <-chan struct{}
	if idle {
		done = w.Done
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	for !touched || len(w.signals) > 0 {
		select {
		case s, open := <-w.signals:
			if !open {
				w.broken, w.signals = true, nil
				return touched
			}
			if touched, w.touching = true, s.touching; s.gesture.Kind != "" {
				w.pending = append(w.pending, s.gesture)
			}
		case <-done:
			w.finished = true
			return touched
		case <-timer.C:
			if len(w.signals) == 0 {
				return touched
			}
			timer.Reset(0)
		case <-ctx.Done():
			return touched
		}
	}
	return true
}

// accept records the gestures that led to a screen.
func (w *watcher) accept(screen perception.Screen) {
	gestures, first := w.pending, !w.seen
	switch {
	case len(gestures) == 0:
		w.Recorder.settle(screen)
	case first:
		w.Recorder.options.Warn("Touches before the first look aren't recorded. The recording begins on this screen.")
	default:
		w.explain(gestures, screen)
	}
	w.screen, w.pending, w.seen = screen, nil, true
	if w.Ready != nil && (first || len(gestures) > 0) {
		w.Ready()
	}
}

// explain records gestures of which only the first has a known screen. The rest
// can be followed only if they scroll or type.
func (w *watcher) explain(gestures []getevent.Gesture, after perception.Screen) {
	first, rest := gestures[0], gestures[1:]
	a := act{w.action(first), w.screen, after, 1}
	if len(rest) > 0 && doubles(first, rest[0]) && !w.typing(w.screen, first) && !isPINKey(a, elementAt(w.screen, a.At)) {
		a.Verb, rest = lowlevel.DoubleTap, rest[1:]
	}
	all := func(list []getevent.Gesture, is func(getevent.Gesture) bool) bool {
		return !slices.ContainsFunc(list, func(g getevent.Gesture) bool { return !is(g) })
	}
	field := elementAt(w.screen, a.At)
	switch {
	case all(gestures, func(g getevent.Gesture) bool { return w.typing(w.screen, g) }):
		w.Recorder.add(act{w.action(gestures[len(gestures)-1]), w.screen, after, len(gestures)})
	case a.Verb == "":
		if !w.Recorder.options.OffLimits(w.screen.App) {
			w.Recorder.miss("a gesture has no step", fmt.Sprintf("A %s can't be a step, so it isn't recorded.", first.Kind))
		}
	case len(rest) > 0 && field.Role == perception.Field && all(rest, func(g getevent.Gesture) bool { return w.typing(after, g) }):
		if now, ok := sameField(w.screen, field, after); ok && now.Focused {
			a.Action = lowlevel.Action{Verb: lowlevel.Type, At: a.At, Text: now.Value}
			w.Recorder.add(a)
		} else {
			w.tooFast(len(rest))
		}
	case all(rest, w.scrolling), all(gestures, w.onPINPad):
		w.Recorder.add(a)
	case w.Recorder.options.OffLimits(w.screen.App) || w.Recorder.options.OffLimits(after.App):
		w.Recorder.add(a)
	default:
		if !w.typing(w.screen, first) {
			w.Recorder.add(a)
		}
		w.tooFast(len(rest))
	}
}

func (w *watcher) tooFast(missed int) {
	w.Recorder.miss("part of it went too fast to follow",
		fmt.Sprintf("Too fast: %d %s came before the screen could be read. Wait for each step to be shown.", missed, either(missed == 1, "touch", "touches")))
}

func doubles(first, second getevent.Gesture) bool {
	return first.Kind == getevent.Tap && second.Kind == getevent.Tap && first.From.Distance(second.From) < 0.06 &&
		second.Start-first.Start-first.Took < 300*time.Millisecond
}

// typing includes two thumbs at once, and a finger that glides over the letters.
func (w *watcher) typing(s perception.Screen, g getevent.Gesture) bool {
	a := act{Action: w.action(g), before: s}
	return g.Kind != getevent.Key && onKeyboard(s, a.At) && !fromEdge(a)
}

func (w *watcher) scrolling(g getevent.Gesture) bool {
	a := w.action(g)
	d := a.To.Sub(a.At)
	return g.Kind == getevent.Swipe && abs(d.Y) > abs(d.X) && a.At.Y > w.screen.Height/20 && a.At.Y < w.screen.Height*95/100
}

func (w *watcher) onPINPad(g getevent.Gesture) bool {
	a := act{Action: w.action(g), before: w.screen}
	return g.Kind == getevent.Tap && isPINKey(a, elementAt(w.screen, a.At))
}

// action puts a gesture on the known screen. It has no verb if no action is like it.
func (w *watcher) action(g getevent.Gesture) lowlevel.Action {
	if g.Kind == getevent.Key {
		return lowlevel.Action{Verb: lowlevel.Key, Text: g.Key}
	}
	s := w.screen
	a := lowlevel.Action{At: g.From.On(s.Width, s.Height, s.Rotation)}
	a.Verb = map[getevent.Kind]lowlevel.Verb{
		getevent.Tap: lowlevel.Tap, getevent.LongPress: lowlevel.LongPress, getevent.Swipe: lowlevel.Swipe, getevent.Drag: lowlevel.Drag,
	}[g.Kind]
	if a.Verb == lowlevel.Swipe || a.Verb == lowlevel.Drag {
		a.To = g.To.On(s.Width, s.Height, s.Rotation)
	}
	return a
}
