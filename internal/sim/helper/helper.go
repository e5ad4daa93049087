// Package helper models the on-phone helper on the virtual phone, which can't
// run a dex. It speaks the helper's protocol, holds UiAutomation as the helper
// does, and takes assumed times. It shows how a client copes, and nothing about
// whether the helper works on Android.
package helper

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/shell"
)

// Delays are how long the helper takes. The zero value answers at once.
type Delays struct {
	Start  time.Duration // the runtime's start, and connecting
	Trip   time.Duration // each request and its reply
	Input  time.Duration // each action; a gesture then also takes its duration
	Tree   time.Duration
	Image  time.Duration
	Labels time.Duration

	// These are constants of the helper's settling, not work.
	Quiet, Agree, Sample time.Duration
}

// Assumed returns the assumed delays, with the work taking scale times as long.
// The tree's comes from others' report of a resident reader on redroid. The
// rest are guesses: none was measured.
func Assumed(scale float64) Delays {
	ms := func(n float64) time.Duration { return time.Duration(n * scale * float64(time.Millisecond)) }
	return Delays{
		Start: ms(400), Trip: ms(2), Input: ms(10), Tree: ms(15), Image: ms(80), Labels: ms(300),
		Quiet: 120 * time.Millisecond, Agree: 50 * time.Millisecond, Sample: 200 * time.Millisecond,
	}
}

// Fault is a way for the helper to go wrong.
type Fault int

// The faults. A hung helper ignores the end of its input, and must be killed.
const (
	None Fault = iota
	DiesAtStart
	FailsSelfTest
	HangsInSelfTest
	DiesAfterInput // the input takes effect, and is never answered
	HangsAfterInput
	GarblesTrees // those after the self-test's
	NoLabels
	NoImages
	RefusesText
	NoClipboard
)

// Options describe the modelled helper.
type Options struct {
	Delays Delays
	Fault  Fault
}

// Install lets the phone run the helper. Without it, app_process fails at once.
func Install(p *android.Phone, o Options) {
	p.Install("app_process", func(ctx context.Context, c *shell.Call) int {
		dex, err := c.FS.ReadFile(c.Env["CLASSPATH"])
		if err != nil || !wholeDex(dex) || c.Arg(2) != "tapir.helper.Main" || o.Fault == DiesAtStart {
			return c.Fail(exitAborted, "Aborted")
		}
		if pause.For(ctx, o.Delays.Start) != nil {
			return shell.HungUp
		}
		s := &server{Options: o, phone: p, out: c.Stdout, release: func() {}}
		defer func() { s.release() }()
		return s.serve(ctx, c)
	})
}

const (
	exitAborted = 128 + 6
	maxRequest  = 1 << 20
	toastShows  = 3500 * time.Millisecond
)

func wholeDex(dex []byte) bool {
	const sizeAt = 32
	return len(dex) > sizeAt+4 && bytes.HasPrefix(dex, []byte("dex\n")) && int(binary.LittleEndian.Uint32(dex[sizeAt:])) == len(dex)
}

type request struct {
	ID, On, Image int
	Op, Text      string
	Act           *act
	Look          *look
	Announce      bool
}

type reply struct {
	ID        int               `json:"id"`
	Error     string            `json:"error,omitempty"`
	Message   string            `json:"message,omitempty"`
	Version   int               `json:"version,omitempty"`
	Width     int               `json:"width,omitempty"`
	Height    int               `json:"height,omitempty"`
	Rotation  int               `json:"rotation,omitempty"`
	Window    string            `json:"window,omitempty"`
	Busy      bool              `json:"busy,omitempty"`
	Stale     bool              `json:"stale,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	Toast     string            `json:"toast,omitempty"`
	ToastApp  string            `json:"toastApp,omitempty"`
	TreeSize  int               `json:"tree"`
	ImageSize int               `json:"image"`

	tree, image []byte
}

func refusal(code, message string) reply { return reply{Error: code, Message: message} }

type server struct {
	Options
	phone   *android.Phone
	out     io.Writer
	release func()
	started bool
	broken  Fault // the fault that has struck, if it ends the answers

	last    reading
	actedAt time.Time
	endless bool // the last wait ran out
}

func (s *server) serve(alive context.Context, c *shell.Call) int {
	c.Printf(`{"protocol":1,"pid":%d}`+"\n", c.PID)
	ctx, inputEnded := context.WithCancel(alive)
	defer inputEnded()
	lines := make(chan []byte)
	go func() {
		defer inputEnded()
		forward(ctx, c.Stdin, lines)
	}()
	for {
		select {
		case <-ctx.Done():
			return 0
		case line := <-lines:
			r := s.answer(ctx, line)
			switch {
			case s.broken == DiesAfterInput:
				return c.Fail(exitAborted, "Aborted")
			case s.broken != None:
				<-alive.Done()
			case ctx.Err() == nil:
				r.TreeSize, r.ImageSize = len(r.tree), len(r.image)
				head, _ := json.Marshal(r)
				_, _ = c.Stdout.Write(bytes.Join([][]byte{head, {'\n'}, r.tree, r.image}, nil))
			}
		}
	}
}

func forward(ctx context.Context, in io.Reader, lines chan<- []byte) {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, maxRequest+1)
	for scanner.Scan() {
		select {
		case lines <- bytes.Clone(scanner.Bytes()):
		case <-ctx.Done():
			return
		}
	}
}

func (s *server) answer(ctx context.Context, line []byte) (r reply) {
	_ = pause.For(ctx, s.Delays.Trip)
	var req request
	switch err := json.Unmarshal(line, &req); {
	case err == nil && req.Op == "start" && !s.started:
		r = s.start(ctx)
	case err == nil && req.Op == "step" && s.started:
		r = s.step(ctx, req)
	case err == nil && req.Op == "labels":
		r = s.labels(ctx)
	case err == nil && req.Op == "copy":
		r = s.copy(req.Text)
	default:
		r = refusal("bad_request", "unknown request, or out of order")
	}
	r.ID = req.ID
	return r
}

func (s *server) start(ctx context.Context) reply {
	release, ok := s.phone.ClaimAutomation()
	if !ok {
		return refusal("taken", "another program is using UiAutomation")
	}
	s.release, s.started = release, true
	switch s.Fault {
	case FailsSelfTest:
		return refusal("fault", "java.lang.NoSuchMethodError: android.app.UiAutomation.connect")
	case HangsInSelfTest:
		s.broken = s.Fault
	}
	if s.read(ctx); s.last.tree == nil {
		return refusal("blank", "no window could be read")
	}
	return s.last.reply()
}

func (s *server) step(ctx context.Context, req request) (r reply) {
	if req.Act != nil {
		s.read(ctx)
		if req.On != 0 && req.On != s.last.version {
			r = s.last.reply()
			r.Stale = true
			return r
		}
		if r = s.make(ctx, *req.Act); r.Error != "" {
			return r
		}
		if s.Fault == DiesAfterInput || s.Fault == HangsAfterInput {
			s.broken = s.Fault
			return r
		}
	}
	if req.Look != nil {
		busy := s.settle(ctx, *req.Look, func(version int) {
			if req.Announce {
				fmt.Fprintf(s.out, `{"id":%d,"settling":%d}`+"\n", req.ID, version)
			}
		})
		r = s.last.reply()
		if toast := s.last.frame.Toast; !toast.At.Before(s.actedAt) && time.Since(toast.At) < toastShows {
			r.Toast, r.ToastApp = toast.Text, toast.Package
		}
		if r.Busy = busy; s.Fault == GarblesTrees {
			r.tree = r.tree[:len(r.tree)/2]
		}
	}
	if req.Image > 0 && s.Fault != NoImages {
		r.image = s.screenshot(ctx, req.Image)
	}
	return r
}
