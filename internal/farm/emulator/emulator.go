// Package emulator gives the farm Android emulators, which it starts headless
// from one AVD. They never write to it, so starting one again resets it.
package emulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
)

// Options say which emulators to start. AVD, Count and Home are required.
type Options struct {
	AVD   string
	Count int
	Home  string // Tapir's, where farms agree on who has which port

	Program   string        // found in the SDK or on PATH if empty
	Args      []string      // more flags for it, such as -snapshot NAME
	Server    string        // the ADB server, which must be on this machine
	FirstPort int           // 5554 if 0
	Boot      time.Duration // how long one may take to start; DefaultBoot if 0

	// Disposable is for a benchmark's AVD. Any other may be signed in to an account,
	// and starting it again takes back no payment or message.
	Disposable bool

	grace time.Duration // to exit when asked, before it is killed
}

// DefaultBoot allows for several cold boots at once.
const DefaultBoot = 5 * time.Minute

const (
	defaultGrace = 10 * time.Second
	pollEvery    = 250 * time.Millisecond
	answerWithin = 15 * time.Second
)

// Pool checks the options, and returns a slot for each emulator. None starts until its slot is called.
func Pool(ctx context.Context, o Options) (farm.Pool, error) {
	o.FirstPort, o.Boot, o.grace = cmp.Or(o.FirstPort, firstPort), cmp.Or(o.Boot, DefaultBoot), cmp.Or(o.grace, defaultGrace)
	if err := o.check(); err != nil {
		return nil, err
	}
	var err error
	if o.Program, err = findProgram(o.Program); err != nil {
		return nil, err
	}
	if err := checkAVD(ctx, o.Program, o.AVD); err != nil {
		return nil, err
	}
	return slices.Repeat(farm.Pool{o.open}, o.Count), nil
}

func (o Options) check() error {
	switch {
	case o.Count < 1 || o.Boot < 0:
		return problem.New(problem.Usage, "the number of emulators, and the time that they have to boot, must be above 0")
	case o.FirstPort%2 != 0 || o.FirstPort < 1024 || o.FirstPort >= 1<<16:
		return problem.New(problem.Usage, "an emulator's port must be even, and from 1024 to 65534").Try("The usual first one is %d.", firstPort)
	case o.Count > len(o.ports()):
		return problem.New(problem.Usage, "there are ports for only %d emulators", len(o.ports())).
			Try("Set %s=%d, and restart the adb server.", maxPortVariable, o.FirstPort+2*o.Count-1)
	}
	for _, arg := range o.Args {
		if slices.Contains([]string{"-avd", "-port", "-ports"}, arg) {
			return problem.New(problem.Usage, "the emulator's %s is Tapir's to set", arg).Try("Use --avd and --emulator-port.")
		}
	}
	return nil
}

func (o Options) arguments(port int) []string {
	args := []string{"-avd", o.AVD, "-port", strconv.Itoa(port), "-read-only", "-no-snapshot-save",
		"-no-window", "-no-audio", "-no-boot-anim", "-skip-adb-auth"}
	if !slices.Contains(o.Args, "-gpu") {
		args = append(args, "-gpu", "swiftshader_indirect") // a server seldom has a GPU that the emulator can use
	}
	return append(args, o.Args...)
}

func (o Options) open(ctx context.Context) (farm.Device, error) {
	port, err := o.claimPort(ctx)
	if err != nil {
		return nil, err
	}
	e := &emulator{Options: o, port: port, phone: adb.Client{Addr: o.Server}.Device(serial(port.number))}
	if err := e.start(ctx); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// emulator keeps its port, and so its serial, from one start to the next.
type emulator struct {
	Options
	port    port
	phone   adb.Device
	process *process
	used    bool
}

func (e *emulator) Address() farm.Address {
	return farm.Address{Server: e.Server, Serial: e.phone.Serial(), Disposable: e.Disposable}
}

// Ready starts the emulator again if it has had a task, or has fallen sick while waiting for one.
func (e *emulator) Ready(ctx context.Context) error {
	fresh := !e.used && e.prepare(ctx) == nil
	if e.used = true; fresh {
		return nil
	}
	if err := cmp.Or(e.stop(), ctx.Err()); err != nil {
		return err
	}
	return e.start(ctx)
}

func (e *emulator) Close() error { return errors.Join(e.stop(), e.port.lock.Close()) }

func (e *emulator) stop() error {
	if e.process == nil {
		return nil
	}
	err := e.process.stop(e.grace)
	e.process = nil
	return err
}

func (e *emulator) start(ctx context.Context) error {
	server, err := adb.Client{Addr: e.Server}.ResolveAddr()
	if err != nil {
		return problem.New(problem.Usage, "%w", err)
	}
	// An emulator announces itself to the server on this port, whatever ADB_SERVER_SOCKET says.
	_, serverPort, _ := net.SplitHostPort(server)
	if e.process, err = launch(e.Program, e.arguments(e.port.number), "ANDROID_ADB_SERVER_PORT="+serverPort); err != nil {
		return problem.New(problem.Usage, "the emulator can't be run: %w", err).Try(installRemedy)
	}
	booting, cancel := context.WithTimeout(ctx, e.Boot)
	defer cancel()
	for last := errors.New("it never answered"); ; {
		err := e.prepare(booting)
		if err == nil {
			return nil
		}
		if booting.Err() == nil {
			last = err
		}
		select {
		case <-time.After(pollEvery):
		case <-e.process.exited:
			return e.process.explainExit(e.phone.Serial())
		case <-booting.Done():
			return cmp.Or[error](ctx.Err(), problem.New(problem.Device, "%s did not boot in %s: %w", e.phone.Serial(), e.Boot, last).
				Try("Start fewer emulators, or raise --boot-timeout. The adb server must be on this machine."))
		}
	}
}

// prepare fails until Android is up and its animations are off. The settings
// service may refuse for a moment after the boot is declared complete.
func (e *emulator) prepare(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	booted, err := e.phone.Shell(ctx, "getprop sys.boot_completed")
	if err != nil {
		return err
	}
	if strings.TrimSpace(string(booted.Stdout)) != "1" {
		return errors.New("it is still starting Android")
	}
	for _, scale := range []string{"window_animation_scale", "transition_animation_scale", "animator_duration_scale"} {
		put, err := e.phone.Shell(ctx, "settings put global "+scale+" 0")
		if err != nil {
			return err
		}
		if put.Exit != 0 {
			return fmt.Errorf("its animations can't be turned off: %s", lastWords(string(put.Stderr)))
		}
	}
	return nil
}
