// Package phone observes and operates Android: by stock shell commands, which
// need nothing on the phone, or through a resident helper where that works.
package phone

import (
	"cmp"
	"context"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/perception"
)

// Options say which phone to open.
type Options struct {
	Serial string // or Local; empty: ANDROID_SERIAL, or the only usable phone
	Server string // the ADB server's host:port; empty: from the environment
	Home   string // where app labels and the keyboard to restore are remembered; may be empty
	Helper string // auto (the default), on or off
	NoDump bool   // never run uiautomator, which suspends accessibility services

	Notify func(string) // hears of long waits, in words for the user; may be nil

	Dial func(ctx context.Context, network, addr string) (net.Conn, error) // see [adb.Client]; may be nil
}

// Phone is an open phone. It is safe for concurrent use: calls take turns.
type Phone struct {
	options Options
	limits  limits
	route
	info   Info // as it was when opened
	opened time.Time

	memoryFile, labelFile file

	usedAt atomic.Int64 // when the last call ended, in Unix seconds

	turn    chan struct{} // held by the call in progress, and guards all below
	release func()        // frees the phone for other runs; nil outside a run

	memory memory
	labels labels

	helper helperState

	probe     probe
	reported  report // the window manager's last answer
	checkDue  bool   // the next input must first check that the window is as it was seen
	secure    []byte // the list of windows that came with the last observation, if one did
	dumper    dumper
	camera    camera
	spare     *spare // an image of the last observation that nobody has asked for yet; may be nil
	seen      window // at the last observation
	seenApp   string
	last      *perception.Screen // the last observation, if nothing was done since
	restless  restless
	hollowApp string // its tree was empty at the last observation, even when read again
	spinning  string // a spinner that outlasted its wait

	burst     int    // how many characters this phone takes at once; 0 if it has dropped none
	clipHeld  bool   // the last copy didn't reach the phone's clipboard
	keyless   bool   // a tapped field brought up no keyboard
	keysOnly  string // an app whose field showed nothing of a text that the helper set
	installed []launchable
	siblings  []sibling
	drawer    []string // every label in the launcher, once it has been walked to its end
}

// limits bound every wait. Each wait ends as soon as its condition holds.
type limits struct {
	command   time.Duration // one shell command; uiautomator alone may take 12 s
	helper    time.Duration // how late the helper may answer
	poll      time.Duration // between two looks at something awaited
	spinner   time.Duration
	keyboard  time.Duration // for it to open or close
	ime       time.Duration // for Android to accept another keyboard
	unlock    time.Duration
	leaving   time.Duration // for an app's window to slide away
	headsUp   time.Duration // for a notification to pass
	skim      time.Duration // for reading labels that nobody has asked for
	replug    time.Duration // for a cabled phone that vanished between two commands
	reconnect time.Duration // for any other phone that drops out
	cleanUp   time.Duration // after Ctrl-C
}

func usualLimits() limits {
	const ms, s = time.Millisecond, time.Second
	return limits{
		command: 30 * s, helper: 12 * s, poll: 60 * ms, spinner: 5 * s, keyboard: s, ime: 6 * s, unlock: 2 * s,
		leaving: 1500 * ms, headsUp: 8 * s, skim: s, replug: 3 * s, reconnect: 45 * s, cleanUp: 800 * ms,
	}
}

// Open connects to a phone. It touches nothing.
func Open(ctx context.Context, o Options) (*Phone, error) {
	o.Helper = cmp.Or(o.Helper, "auto")
	if o.Helper != "auto" && o.Helper != "on" && o.Helper != "off" {
		return nil, problem.New(problem.Usage, "--helper can't be %q", o.Helper).Try("Use auto, on or off.")
	}
	r, err := findRoute(ctx, adb.Client{Addr: o.Server, Dial: o.Dial}, o.Serial)
	if err != nil {
		return nil, err
	}
	serial := r.name()
	p := &Phone{
		options:    o,
		route:      r,
		dumper:     dumper{viaFile: r.link.serial == Local},
		turn:       make(chan struct{}, 1),
		limits:     usualLimits(),
		memoryFile: fileFor(o.Home, serial, "run"),
		labelFile:  fileFor(o.Home, serial, labelsTopic),
	}
	if p.info, err = p.readInfo(ctx); err != nil {
		return nil, err
	}
	p.opened = time.Now()
	p.loadLabels(ctx)
	return p, nil
}

// Begin takes the phone for one run and wakes it; end leaves it as it was found.
func (p *Phone) Begin(ctx context.Context) (end func(), err error) { return p.begin(ctx, false) }

// BeginLooking is Begin for a run that will look at the screen first. The slow part of that,
// which is the helper's start or a dump, goes on while the caller asks for the phone's apps.
func (p *Phone) BeginLooking(ctx context.Context) (end func(), err error) { return p.begin(ctx, true) }

func (p *Phone) begin(ctx context.Context, looking bool) (end func(), err error) {
	if err := p.take(ctx); err != nil {
		return nil, err
	}
	defer p.give()
	release, err := p.reserve()
	if err != nil {
		return nil, err
	}
	letSleep := p.keepAwake(ctx)
	p.release = func() {
		letSleep()
		release()
	}
	p.memoryFile.load(ctx, &p.memory)
	clear(p.labels.fresh)
	if p.host != nil {
		p.host.packages = nil
	}
	p.installed, p.siblings, p.drawer, p.restless, p.spinning = nil, nil, nil, restless{}, ""
	if err := p.prepare(ctx, looking); err != nil {
		p.finish(ctx)
		return nil, err
	}
	ended := false
	return func() {
		p.turn <- struct{}{}
		defer p.give()
		if !ended {
			ended = true
			p.finish(ctx)
		}
	}, nil
}

// Free returns an error if a run has the phone.
func (p *Phone) Free() error {
	release, err := p.reserve()
	if err == nil {
		release()
	}
	return err
}

func (p *Phone) prepare(ctx context.Context, looking bool) error {
	if err := p.restoreKeyboard(ctx); err != nil {
		return err
	}
	if looking {
		p.startLook(ctx)
	}
	if woke, err := p.wake(ctx); err != nil {
		return err
	} else if woke {
		p.dropEarlyDump(ctx)
	}
	if p.options.Helper == "on" && p.resident(ctx) == nil {
		return cmp.Or(ctx.Err(), error(problem.New(problem.Device, "the helper can't run on this phone: %s", p.helper.whyNot).
			Try("Use --helper auto or off to work by stock commands.")))
	}
	return nil
}

// finish ends the run in progress, if any, even when ctx has been cancelled.
func (p *Phone) finish(ctx context.Context) {
	if p.release == nil {
		return
	}
	bound := p.limits.ime
	if ctx.Err() != nil {
		bound = p.limits.cleanUp
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), bound)
	defer cancel()
	if err := p.restoreKeyboard(ctx); err != nil {
		zerolog.Ctx(ctx).Debug().Err(err).Msg("the keyboard will be restored at the next start")
	}
	p.dropSpare()
	p.dropEarlyDump(ctx)
	p.stopHelper(ctx)
	p.helper, p.dumper.lock = helperState{}, nil
	p.release()
	p.release = nil
}

// Close releases the phone.
func (p *Phone) Close() error {
	p.turn <- struct{}{}
	defer p.give()
	p.finish(context.Background())
	return nil
}

func (p *Phone) take(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case p.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Phone) give() {
	p.usedAt.Store(time.Now().Unix())
	p.helper.sight.unused = false // it will be old by the next call
	p.checkDue = false
	<-p.turn
}

func (p *Phone) notify(message string) {
	if p.options.Notify != nil {
		p.options.Notify(message)
	}
}

// Serial names the phone that Open chose.
func (p *Phone) Serial() string { return p.link.serial }

// Shell runs a command that only reads, and returns its standard output. The
// command is run again if the link drops.
func (p *Phone) Shell(ctx context.Context, command string) (string, error) {
	out, err := p.query(ctx, command)
	return string(out.Stdout), err
}

// Stream starts a long-running command, such as getevent, with unbuffered
// output. Closing the stream, or the end of ctx, ends the command.
func (p *Phone) Stream(ctx context.Context, command string) (io.ReadCloser, error) {
	stream, err := p.runner.start(ctx, command, inTerminal)
	if err != nil {
		return nil, p.link.explain(err)
	}
	return stream, nil
}
