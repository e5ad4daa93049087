package display

import "time"

// System is a display that also has Android's own parts: notifications, and a
// register of which app takes which intent. A recording has neither.
type System interface {
	// Handler returns the component that Start would give an intent to, or "".
	Handler(now time.Time, intent Intent) string
	// Notices changes, or only reads, the notifications that the shell has posted.
	Notices(change func([]Notice) []Notice)
	CloseShade()
}

// Notice is a notification of the shell's.
type Notice struct {
	Tag, Title, Text string
	Opens            string // the component that a tap starts, if any
	Snoozed          bool
}

// Window is one that shows, and doesn't have the focus.
type Window struct{ Title, Package string }
