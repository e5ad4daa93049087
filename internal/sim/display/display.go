// Package display is the seam inside the virtual phone: what is on its screen,
// as its shell commands see it. The simulated apps and the player of
// recordings each provide one.
package display

import (
	"image"
	"time"
)

// Display is a phone's screen and the apps behind it. Callers serialise their
// calls, and pass the time so that transitions can be tested without waiting.
// Coordinates are the rotated screen's.
type Display interface {
	Frame(now time.Time) Frame
	// Gesture is a finger going down at from and up at to. A short, nearly still
	// one is a tap, a slow still one a long press, and hold begins a drag.
	Gesture(now time.Time, from, to image.Point, took time.Duration, hold bool)
	Key(now time.Time, code int)
	// Insert types at the cursor of the focused field, if there is one.
	Insert(now time.Time, text string)
	// Start resolves an intent, and returns the component that took it.
	Start(now time.Time, intent Intent) (component string, ok bool)
	Stop(pkg string)
	Apps() []App
}

// Frame is what is showing at one moment. Its functions must be called before
// the display's next method.
type Frame struct {
	Size     image.Point // as rotated
	Rotation int
	Focus    string // "package/activity", or a bare window title
	Task     string // the package whose task is in front, if known
	User     int    // the profile of the app in front
	Others   []Window
	Keyboard image.Rectangle
	Secure   bool // captures come out black
	Asleep   bool
	Locked   bool
	Toast    Toast // the latest

	InputType int // the focused field's android.text.InputType; 0 if none or unknown

	Version  uint64    // differs whenever the content does
	Settles  time.Time // when the transition or loading in progress ends
	Restless bool      // it never stops changing, like a video

	XML       func(allWindows bool) []byte // as uiautomator writes it
	HelperXML func() []byte                // every window, with what only the helper reads; may be nil
	Image     func() *image.RGBA
}

// App is a launchable app.
type App struct {
	Label, Package, Activity string
	TV                       bool // only a television's launcher lists it
	User                     int  // the number of the work profile or the clones' profile that has this copy
}

// Intent is what "am start" was given.
type Intent struct {
	Action, Data, Type, Package, Component string
	Categories                             []string
	Extras                                 map[string]string
}
