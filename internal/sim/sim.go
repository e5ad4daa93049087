// Package sim opens the virtual phones that a user can name as a device: "demo"
// and "recorded:DIR". Each is served behind an ADB server of its own, so that the
// production client drives it unchanged.
package sim

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/playback"
	"github.com/tapir/tapir/internal/sim/wire"
)

// Demo names the phone with simulated apps, which keeps its state in the home.
const Demo = "demo"

const recordedPrefix = "recorded:"

// Virtual is a phone that is being served.
type Virtual struct {
	Addr   string // its ADB server's, which no other phone shares
	Serial string
	Phone  *android.Phone   // nil if another process is serving it
	Player *playback.Player // nil unless it plays recordings

	closers []func() error
}

// IsVirtual reports whether Open takes a device's name.
func IsVirtual(device string) bool {
	return device == Demo || strings.HasPrefix(device, recordedPrefix)
}

// Open serves the phone that device names.
func Open(ctx context.Context, device, home string) (*Virtual, error) {
	return OpenWith(ctx, device, home, android.Options{})
}

// OpenWith is Open for a phone that has other delays, or another version of Android.
func OpenWith(ctx context.Context, device, home string, o android.Options) (*Virtual, error) {
	dir, recorded := strings.CutPrefix(device, recordedPrefix)
	switch {
	case device == Demo:
		return openDemo(ctx, home, o)
	case !recorded:
		return nil, problem.New(problem.Usage, "%q is not a virtual phone", device).Try("Use demo or recorded:DIR.")
	}
	episodes, err := recording.LoadAll(dir)
	if err != nil {
		return nil, err
	}
	if o.Display, err = playback.New(episodes); err != nil {
		return nil, err
	}
	o.Serial = "recorded"
	return Serve(o)
}

// Serve starts a phone with any display, on a free loopback port. It keeps nothing.
func Serve(o android.Options) (*Virtual, error) {
	server, err := wire.ListenServer("127.0.0.1:0")
	if err != nil {
		return nil, problem.New(problem.Device, "the virtual phone can't be served: %w", err).
			Try("It needs to listen on a port of 127.0.0.1.")
	}
	o.Serial = cmp.Or(o.Serial, "virtual")
	v := &Virtual{Addr: server.Addr(), Serial: o.Serial, Phone: android.New(o), closers: []func() error{server.Close}}
	v.Player, _ = o.Display.(*playback.Player)
	server.Plug(v.Serial, v.Phone)
	return v, nil
}

// Close stops serving the phone, and saves the demo's state.
func (v *Virtual) Close() (err error) {
	for _, closer := range v.closers {
		err = errors.Join(err, closer())
	}
	v.closers = nil
	return err
}
