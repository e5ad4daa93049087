// Package phone observes and operates Android: by stock shell commands, which
// need nothing on the phone, or through a resident helper where that works.
package phone

import (
	"cmp"
	"context"
	"io"
	"net"
	"strconv"
	"strings"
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

	Reconnect time.Duration // how long a phone that drops out is waited for; 0 means 45 seconds
	Notify    func(string)  // hears of long waits, in words for the user; may be nil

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

	turn    chan struct{} // held by the call in progress, and guards all below
	release func()        // frees the phone for other runs; nil outside a run

	memory memory
	labels labels

	helper helperState

	probe    probe
	dumper   dumper
	camera   camera
	seen     window // at the last observation
	seenApp  string
	last     *perception.Screen // the last observation, if nothing was done since
	restless restless
	spinning string // a spinner that outlasted its wait

	burst     int  // how many characters this phone takes at once; 0 if it has dropped none
	keyless   bool // a tapped field brought up no keyboard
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
	reconnect time.Duration
	cleanUp   time.Duration // after Ctrl-C
}

// Info is what a phone says about itself.
type Info struct {
	Serial, Model, Build, Locale string
	API                          int
	Emulator                     bool // an emulator or a virtual phone
	Now                          time.Time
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
		options: o,
		route:   r,
		dumper:  dumper{viaFile: r.link.serial == Local},
		turn:    make(chan struct{}, 1),
		limits: limits{
			command: 30 * time.Second, helper: 12 * time.Second, poll: 60 * time.Millisecond, spinner: 5 * time.Second,
			keyboard: time.Second, skim: time.Second, ime: 6 * time.Second, unlock: 2 * time.Second, replug: 3 * time.Second,
			reconnect: cmp.Or(o.Reconnect, 45*time.Second),
			leaving:   1500 * time.Millisecond, headsUp: 8 * time.Second, cleanUp: 800 * time.Millisecond,
		},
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
func (p *Phone) Begin(ctx context.Context) (end func(), err error) {
	if err := p.take(ctx); err != nil {
		return nil, err
	}
	defer p.give()
	release, err := p.reserve()
	if err != nil {
		return nil, err
	}
	p.release = release
	p.memoryFile.load(ctx, &p.memory)
	clear(p.labels.fresh)
	if p.host != nil {
		p.host.packages = nil
	}
	p.installed, p.siblings, p.drawer, p.restless, p.spinning = nil, nil, nil, restless{}, ""
	if err := p.prepare(ctx); err != nil {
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

func (p *Phone) prepare(ctx context.Context) error {
	if err := p.restoreKeyboard(ctx); err != nil {
		return err
	}
	if _, err := p.wake(ctx); err != nil {
		return err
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
	p.helper.sight.unused = false // it will be old by the next call
	<-p.turn
}

func (p *Phone) notify(message string) {
	if p.options.Notify != nil {
		p.options.Notify(message)
	}
}

// Serial names the phone that Open chose.
func (p *Phone) Serial() string { return p.link.serial }

// Info reads the phone's build, clock and locale.
func (p *Phone) Info(ctx context.Context) (Info, error) {
	age := time.Since(p.opened)
	if age > 5*time.Second { // the first run follows Open at once, and needn't ask again
		return p.readInfo(ctx)
	}
	info := p.info
	info.Now = info.Now.Add(age)
	return info, nil
}

func (p *Phone) readInfo(ctx context.Context) (Info, error) {
	properties := []string{
		"ro.product.model", "ro.build.fingerprint", "ro.build.version.sdk",
		"persist.sys.locale", "ro.product.locale", "ro.kernel.qemu", "ro.boot.qemu",
	}
	out, err := p.query(ctx, "getprop "+strings.Join(properties, "; getprop ")+"; date '+%s %z'")
	if err != nil {
		return Info{}, err
	}
	lines := make([]string, len(properties)+1)
	copy(lines, strings.Split(strings.ReplaceAll(string(out.Stdout), "\r", ""), "\n"))
	api, _ := strconv.Atoi(lines[2])
	return Info{
		Serial: p.link.serial, Model: lines[0], Build: lines[1], API: api, Locale: cmp.Or(lines[3], lines[4]),
		Emulator: lines[5] == "1" || lines[6] == "1", Now: parseClock(lines[7]),
	}, nil
}

// parseClock reads "1700000000 +0530". This computer's clock stands in for one that can't be read.
func parseClock(line string) time.Time {
	epoch, offset, _ := strings.Cut(line, " ")
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return time.Now()
	}
	now := time.Unix(seconds, 0)
	if zone, err := time.Parse("-0700", offset); err == nil {
		_, east := zone.Zone()
		return now.In(time.FixedZone(offset, east))
	}
	return now
}

// Shell runs a command that only reads, and returns its standard output. The
// command is run again if the link drops.
func (p *Phone) Shell(ctx context.Context, command string) (string, error) {
	out, err := p.query(ctx, command)
	return string(out.Stdout), err
}

// Stream starts a long-running command, such as getevent, with unbuffered
// output. Closing the stream, or the end of ctx, ends the command.
func (p *Phone) Stream(ctx context.Context, command string) (io.ReadCloser, error) {
	stream, err := p.runner.start(ctx, command, true)
	if err != nil {
		return nil, p.link.explain(err)
	}
	return stream, nil
}
