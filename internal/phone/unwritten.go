// Package phone observes and operates Android.
package phone

import (
	"context"
	"time"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Options say which phone to open.
type Options struct {
	Serial string // empty: ANDROID_SERIAL, or the only usable phone
	Server string // the ADB server's host:port; empty: from the environment
	Home   string // where app labels and the keyboard to restore are remembered; may be empty
	Helper string // auto, on or off
}

// Phone is an open phone.
type Phone struct{}

// Info is what a phone says about itself.
type Info struct {
	Serial, Model, Build, Locale string
	API                          int
	Emulator                     bool // an emulator or a virtual phone
	Now                          time.Time
}

// App is a launchable app.
type App struct {
	Label   string `json:"label"`
	Package string `json:"package"`
}

// Open connects to a phone. It touches nothing.
func Open(ctx context.Context, o Options) (*Phone, error) { panic("unwritten") }

// Begin takes the phone for one run and wakes it; end leaves it as it was found.
func (p *Phone) Begin(ctx context.Context) (end func(), err error) { panic("unwritten") }

// Info reads the phone's build, clock and locale.
func (p *Phone) Info(ctx context.Context) (Info, error) { panic("unwritten") }

// Apps lists the launchable apps. With explore it may walk the launcher to
// learn labels; without, it touches nothing, and unknown labels are empty.
func (p *Phone) Apps(ctx context.Context, explore bool) ([]App, error) { panic("unwritten") }

// Look observes the phone.
func (p *Phone) Look(ctx context.Context, want perception.Want) (perception.Screen, error) {
	panic("unwritten")
}

// Do makes an action that was chosen on a screen, and returns the screen after it.
func (p *Phone) Do(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (perception.Screen, error) {
	panic("unwritten")
}

// Close releases the phone.
func (p *Phone) Close() error { panic("unwritten") }
