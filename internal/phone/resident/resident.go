// Package resident runs the on-phone helper, whose source is in helper/, and
// talks to it over its standard streams.
//
// A call that fails with anything but a [Refusal] has already tried to end the
// helper, because uiautomator can't run while it lives.
package resident

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// usualPatience covers Android's own time-outs of 5 s, for a frozen app and
	// for a window's animation, one after the other.
	usualPatience = 12 * time.Second
	// usualIdle is a little less than the silence after which the helper exits.
	usualIdle = 4*time.Minute + 30*time.Second
)

// Process is a shell command that is running on the phone. Read returns io.EOF
// only once it has exited.
type Process interface {
	io.ReadWriteCloser
	CloseStdin() error
	Stderr() []byte
}

// Options say how to reach the phone.
type Options struct {
	// Shell starts a command line, which lives until ctx ends or it is closed.
	Shell func(ctx context.Context, command string) (Process, error)
	// Patience is how late an answer may be before the helper counts as hung.
	// Zero is 12 s.
	Patience time.Duration
	// Idle is how long it may go unused before it counts as expired. Zero is 4.5 minutes.
	Idle time.Duration
	// Settling, if set, hears during a step of each version of the screen that will probably
	// be its result, so that other work can be done in the rest of the wait.
	Settling func(version int)
}

// ErrNotSent marks the failure of a request that never left this computer.
// After any other failure but a [Refusal], an action may have been made.
var ErrNotSent = errors.New("the request was not sent")

// ErrHung means that the helper stopped answering.
var ErrHung = errors.New("the helper stopped answering")

// ErrUnreachable means that the helper couldn't be ended, and may still be running.
var ErrUnreachable = errors.New("the helper can't be reached")

// Helper is a running helper. Calls to it take turns.
type Helper struct {
	Options
	folder  string
	process Process
	hangUp  context.CancelFunc

	replies chan reply    // closed when the stream ends, for the reason in readErr
	stop    chan struct{} // closed when replies are no longer wanted
	readErr error

	mu       sync.Mutex
	pid      int
	lastID   int
	lastUsed time.Time
	stopped  bool
	gone     bool // it is known to have exited, and its files to be removed
}

// Start sends the helper to the phone and runs its self-test, which yields the
// first screen. ctx bounds only the start.
func Start(ctx context.Context, o Options) (*Helper, Result, error) {
	o.Patience, o.Idle = cmp.Or(o.Patience, usualPatience), cmp.Or(o.Idle, usualIdle)
	h := &Helper{Options: o, folder: newFolder(), replies: make(chan reply, 1), stop: make(chan struct{})}
	if err := h.launch(ctx); err != nil {
		return nil, Result{}, err
	}
	first, err := h.selfTest(ctx)
	if err != nil {
		return nil, Result{}, errors.Join(err, h.Close())
	}
	return h, first, nil
}

func (h *Helper) selfTest(ctx context.Context) (Result, error) {
	hello, err := h.exchange(ctx, dex, 0)
	if err != nil {
		return Result{}, err
	}
	if h.pid = hello.PID; hello.Protocol != protocol {
		return Result{}, fmt.Errorf("the helper speaks protocol %d, not %d", hello.Protocol, protocol)
	}
	r, err := h.call(ctx, request{Op: "start"}, 0)
	if err != nil {
		return Result{}, err
	}
	if len(r.tree) == 0 || r.Width <= 0 || r.Height <= 0 {
		return Result{}, errors.New("the helper's self-test read no screen")
	}
	return r.result(), nil
}

// Do carries out a step in one round trip.
func (h *Helper) Do(ctx context.Context, s Step) (Result, error) {
	req := s.request()
	req.Announce = s.Look != nil && h.Settling != nil
	r, err := h.call(ctx, req, s.longest())
	if err != nil {
		return Result{}, err
	}
	return r.result(), nil
}

// Labels returns the label of each icon, by "package/class".
func (h *Helper) Labels(ctx context.Context) (map[string]string, error) {
	r, err := h.call(ctx, request{Op: "labels"}, 0)
	return r.Labels, err
}

// Copy puts text on the clipboard.
func (h *Helper) Copy(ctx context.Context, text string) error {
	_, err := h.call(ctx, request{Op: "copy", Text: text}, 0)
	return err
}

// Expired reports that the helper was left alone for so long that it has
// exited, or is about to. That is no fault: close it and start another.
func (h *Helper) Expired() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	// The wall clock, unlike the monotonic one, counts a laptop's sleep.
	return time.Since(h.lastUsed.Round(0)) > h.Idle
}

func (h *Helper) call(ctx context.Context, req request, takes time.Duration) (reply, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := cmp.Or(ctx.Err(), h.ready()); err != nil {
		return reply{}, errors.Join(notSent{err}, h.end())
	}
	h.lastID++
	req.ID = h.lastID
	line, err := req.encode()
	if err != nil {
		return reply{}, err
	}
	r, err := h.exchange(ctx, line, takes)
	h.lastUsed = time.Now()
	if err == nil {
		err = r.check(req.ID)
	}
	if _, refused := errors.AsType[*Refusal](err); err != nil && !refused {
		return reply{}, errors.Join(err, h.end())
	}
	return r, err
}

type notSent struct{ error }

func (e notSent) Unwrap() []error { return []error{e.error, ErrNotSent} }

// ready notices a helper that died while nothing was asked of it.
func (h *Helper) ready() error {
	if h.stopped {
		return errors.New("the helper was ended")
	}
	select {
	case _, open := <-h.replies:
		if open {
			return errors.New("the helper answered a question that wasn't asked")
		}
		return h.death()
	default:
		return nil
	}
}

// exchange writes data and awaits one reply.
func (h *Helper) exchange(ctx context.Context, data []byte, takes time.Duration) (reply, error) {
	// A write to a hung phone blocks, and one that fails shows as the stream's end.
	go h.process.Write(data) //nolint:errcheck // see above
	late := time.NewTimer(takes + h.Patience)
	defer late.Stop()
	for {
		select {
		case r, open := <-h.replies:
			if !open {
				return reply{}, h.death()
			}
			if r.Settling == 0 || h.Settling == nil {
				return r, nil
			}
			h.Settling(r.Settling)
		case <-late.C:
			return reply{}, ErrHung
		case <-ctx.Done():
			return reply{}, ctx.Err()
		}
	}
}
