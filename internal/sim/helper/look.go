package helper

import (
	"bytes"
	"context"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/sim/display"
)

// glance is how often the display is asked for news, since it sends no events.
const glance = 5 * time.Millisecond

const mostAnnouncements = 5 // in one wait

type look struct{ Change, Motion, Loading int }

type reading struct {
	frame   display.Frame
	tree    []byte
	version int
	at      time.Time
}

func (r reading) reply() reply {
	out := reply{Version: r.version, Width: r.frame.Size.X, Height: r.frame.Size.Y, Rotation: r.frame.Rotation, tree: r.tree}
	if strings.Contains(r.frame.Focus, "/") && !r.frame.Locked && r.tree != nil {
		out.Window = r.frame.Focus
	}
	return out
}

func (s *server) read(ctx context.Context) {
	s.snapshot()
	_ = pause.For(ctx, s.Delays.Tree)
}

func (s *server) snapshot() {
	next := reading{version: s.last.version, at: time.Now()}
	s.phone.Use(func(d display.Display, now time.Time) {
		switch next.frame = d.Frame(now); {
		case next.frame.Asleep:
		case next.frame.HelperXML != nil:
			next.tree = next.frame.HelperXML()
		default:
			next.tree = next.frame.XML(true)
		}
	})
	if next.version == 0 || next.frame.Focus != s.last.frame.Focus || !bytes.Equal(next.tree, s.last.tree) {
		next.version++
	}
	s.last = next
}

// settle takes as long as the helper's own settling would if a transition sent
// events until its end. It reports whether the wait ran out.
func (s *server) settle(ctx context.Context, l look, announce func(version int)) (busy bool) {
	if l == (look{}) {
		s.read(ctx)
		return false
	}
	start, before, readAt := time.Now(), s.last.frame, s.last.at
	bound := start.Add(millis(max(l.Motion, l.Loading)))
	lastEvent, seen := s.actedAt, s.phone.Frame().Version
	for announced := 0; ctx.Err() == nil; {
		frame, now := s.phone.Frame(), time.Now()
		if frame.Version != seen && !frame.Restless {
			lastEvent = now
		}
		seen = frame.Version
		// The helper takes two readings during the silence, so it pays for the longer of the two waits.
		twoReadings := max(s.Delays.Agree, s.Delays.Tree) + s.Delays.Tree
		due := later(lastEvent, frame.Settles).Add(max(s.Delays.Quiet, twoReadings))
		if seen == before.Version && readAt.After(s.actedAt) { // the last reading is the first of the two
			due = later(due, later(start, readAt.Add(s.Delays.Agree)).Add(s.Delays.Tree))
		} else {
			due = later(due, start.Add(twoReadings))
		}
		switch {
		case frame.Restless: // two readings of the same shape
			due = later(frame.Settles, start.Add(2*(s.Delays.Sample+s.Delays.Tree)))
		case seen == before.Version:
			due = later(due, start.Add(millis(l.Change)))
		}
		firstReadingEnds := due.Add(s.Delays.Tree - twoReadings)
		if !now.Before(firstReadingEnds) && seen != s.last.frame.Version && !frame.Restless && announced < mostAnnouncements {
			s.snapshot()
			announce(s.last.version)
			announced++
		}
		if busy = frame.Settles.After(now) && (s.endless || !now.Before(bound)); busy || !now.Before(due) {
			break
		}
		_ = pause.For(ctx, min(glance, due.Sub(now)))
	}
	s.endless = busy
	s.snapshot()
	return busy
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (s *server) screenshot(ctx context.Context, side int) []byte {
	done := time.Now().Add(s.Delays.Image)
	data := s.phone.JPEG(side)
	_ = pause.For(ctx, time.Until(done))
	return data
}
