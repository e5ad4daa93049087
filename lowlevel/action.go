// Package lowlevel is the lower level of the hierarchy: it turns one subgoal
// into actions on a phone.
package lowlevel

import (
	"errors"
	"fmt"
	"image"
	"time"
)

// Verb is what an action does.
type Verb string

// The verbs.
const (
	Tap       Verb = "tap"
	DoubleTap Verb = "double_tap"
	LongPress Verb = "long_press"
	Swipe     Verb = "swipe" // the finger's path from At to To
	Drag      Verb = "drag"  // hold at At, then move to To
	Type      Verb = "type"  // make Text the whole content of the field at At, or else of the focused one
	Key       Verb = "key"   // Text is its name: back, home, enter, tab, delete, recents, or the D-pad's up, down, left, right, select
	Open      Verb = "open"  // Text is an app's label or package, or a link; or Intent is set
	Wait      Verb = "wait"  // until the screen changes, for Duration at most

	Paste  Verb = "paste"  // add the clipboard to the field at At, or else to the focused one
	Select Verb = "select" // select the words Text in the field at At, or else in the focused one
)

// The verbs that go to Android itself, and touch nothing on the screen.
const (
	Copy              Verb = "copy" // put Text on the clipboard
	OpenNotifications Verb = "open_notifications"
	ReadNotifications Verb = "read_notifications" // the screen after it has them
	StopApp           Verb = "stop_app"           // Text is its exact label or package
	ClearApp          Verb = "clear_app"          // erase the data of the app Text
	GrantPermission   Verb = "grant_permission"   // give Permission to the app Text
	RevokePermission  Verb = "revoke_permission"
	InstallApp        Verb = "install_app" // File is an APK or a folder of split ones, or several, one a line
	Push              Verb = "push"        // copy File to Text, a path in the phone's shared storage
	Pull              Verb = "pull"        // copy Text, such a path, to File
	Screenshot        Verb = "screenshot"  // save the screen's image as File
)

// System reports whether v goes to Android itself.
func (v Verb) System() bool {
	switch v {
	case Copy, OpenNotifications, ReadNotifications, StopApp, ClearApp, GrantPermission, RevokePermission, InstallApp, Push, Pull, Screenshot:
		return true
	}
	return false
}

// Action is one gesture, key, text or launch, in the phone's pixels.
type Action struct {
	Verb     Verb
	At, To   image.Point // the zero point means none
	Text     string
	Intent   *Intent
	Duration time.Duration // 0 for the verb's usual one

	Append     bool   // with Type: add Text after what the field holds, which stays
	IfEmpty    bool   // with Type: if the field turns out to hold text, leave that and return [ErrHasText]
	File       string // a path on the computer; only the user may name one
	Permission string

	// Secrets are the stretches of Text, as byte offsets, that its author wrote
	// as {{secret:NAME}}. The same letters anywhere else are only text, so a
	// value read from a screen can't summon a secret.
	Secrets [][2]int

	// Purpose is the subgoal's words, for the journal. Flagged is a model's own
	// warning, which can add to the gate's judgement and never take from it.
	Purpose string
	Flagged bool

	Origin Origin

	// The tree actor keeps no state, so it notes on its own actions what it will need to know later.
	scroll  *scrollNote // on a scroll in search of something
	began   time.Time   // on a wait
	atWords bool        // on a tap at where some words of a sentence should be
}

// Intent is one of Android's standard requests, such as setting an alarm.
type Intent struct {
	Action, Data, Type string
	Extras             map[string]any // strings, ints and bools
}

// Failure is the error of a step that didn't work on a phone that does: no such
// app, a field that refuses its text. The planner hears of it and the run goes on.
type Failure string

func (f Failure) Error() string { return string(f) }

// ErrStale means that an action was not made, because the screen is no longer
// the one that it was chosen on.
var ErrStale = errors.New("the screen changed before the action")

// ErrHasText is the [ErrStale] of typing into a field that was taken to be empty, and isn't.
var ErrHasText = fmt.Errorf("%w: the field already holds text", ErrStale)
