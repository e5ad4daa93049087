package farm

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
)

// The farm's patience, on one machine and across many.
const (
	MaxAttempts = 3 // at one task, before it is an error
	maxFaults   = 3 // of one device in a row, before it is set aside
	maxOutages  = 5 // tasks in a row that the model's server didn't answer, before the farm stops
)

// Crew keeps the devices of this machine at work, wherever their tasks come from.
type Crew struct {
	Pool Pool
	Rest time.Duration // before a sick device is tried again

	// Serve runs tasks on a device until something goes wrong. After an error of
	// class problem.Device the device is restarted or set aside; any other stops the crew.
	Serve func(context.Context, *Post) error

	// These are called one at a time. Any may be nil.
	Keep     func(Result) (first bool, err error) // a result that is not its task's first goes no further
	OnResult func(Result)
	OnNotice func(string)
	OnAside  func() // a device has been set aside
}

// shift is a crew at work.
type shift struct {
	Crew

	mu      sync.Mutex
	fault   error // of the last device to be set aside
	outages int   // in a row
	reached bool  // some task got through to its models
}

// Work returns why the crew stopped: ctx ended, Serve said so, or no device is left.
func (c Crew) Work(ctx context.Context) error {
	if len(c.Pool) == 0 {
		return problem.New(problem.Device, "the farm has no phones").Try("Name some with -d, or use --avd or --virtual.")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &shift{Crew: c}
	var posts sync.WaitGroup
	for i, slot := range c.Pool {
		posts.Go(func() {
			p := &Post{shift: s, Name: fmt.Sprintf("device %d", i+1)}
			p.tend(ctx, slot, stop)
		})
	}
	posts.Wait()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return problem.New(problem.Device, "no phone is left to run tasks on: %w", s.fault).Try("Once one works, the same command carries on from here.")
}

// Post is one slot's place in a crew, which outlasts restarts of its device.
type Post struct {
	Name   string
	Device Device

	shift  *shift
	faults int
}

// tend returns when the device is set aside, or the crew has been stopped.
func (p *Post) tend(ctx context.Context, slot Slot, stop context.CancelCauseFunc) {
	for ctx.Err() == nil {
		err := p.serve(ctx, slot)
		sick := ctx.Err() == nil && problem.ClassOf(err) == problem.Device
		if !sick {
			stop(err) // first, since closing an emulator takes seconds
		}
		if p.release(); !sick {
			return
		}
		if p.faults++; p.faults == maxFaults {
			p.setAside(err)
			return
		}
		p.Notice("will be tried again: %s", Cause(err.Error()))
		_ = pause.For(ctx, p.shift.Rest) // the loop's condition sees an end
	}
}

func (p *Post) serve(ctx context.Context, slot Slot) error {
	device, err := slot(ctx)
	if err != nil {
		return ofDevice(err)
	}
	p.Device, p.Name = device, cmp.Or(device.Address().Serial, p.Name)
	return p.shift.Serve(ctx, p)
}

func (p *Post) release() {
	if p.Device == nil {
		return
	}
	if err := p.Device.Close(); err != nil {
		p.Notice("did not close: %v", err)
	}
	p.Device = nil
}

func (p *Post) setAside(fault error) {
	p.Notice("is set aside: %s", Cause(fault.Error()))
	s := p.shift
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fault = fault; s.OnAside != nil {
		s.OnAside()
	}
}

// Notice tells the user about the device, whose name begins the sentence.
func (p *Post) Notice(format string, args ...any) {
	s := p.shift
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.OnNotice != nil {
		s.OnNotice(p.Name + " " + fmt.Sprintf(format, args...))
	}
}

// Accept hands a result in. It is refused if the model's server is down or was
// never right, which would spoil every task in the same way.
func (p *Post) Accept(result Result) (err error) {
	s := p.shift
	s.mu.Lock()
	defer s.mu.Unlock()
	if result.Blame != ModelServer {
		s.outages, s.reached = 0, s.reached || result.ModelCalls > 0
	} else if s.outages++; s.outages >= maxOutages || !s.reached && result.ModelCalls == 0 {
		return problem.New(problem.Model, "%s", result.Reason)
	}
	if result.Blame != Broken {
		p.faults = 0
	}
	first := true
	if s.Keep != nil {
		first, err = s.Keep(result)
	}
	if first && s.OnResult != nil {
		s.OnResult(result)
	}
	return err
}

// ofDevice takes an error for the device's, unless it says otherwise.
func ofDevice(err error) error {
	return problem.New(cmp.Or(problem.ClassOf(err), problem.Device), "%w", err)
}

// Cause is an error's message, or a run's reason, without its remedy.
func Cause(message string) string {
	cause, _, _ := strings.Cut(message, "\n")
	return cause
}
