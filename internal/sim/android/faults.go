package android

import (
	"image"
	"time"

	"github.com/tapir/tapir/internal/sim/shell"
)

// Always is a count of failures that never runs out.
const Always = -1

// Faults are the ways in which real phones have misbehaved. The zero value is a
// healthy phone. A count is of the next calls that fail, or Always.
type Faults struct {
	// Typing and touching.

	BurstLimit       int  // "input text" keeps only this many characters
	DeafKeyboard     bool // ADBKeyboard's broadcast completes, and types nothing
	IMEEnableFails   int  // "ime enable" doesn't know the keyboard yet
	NoKeyCombination bool // Ctrl+A types "a", as on Huawei phones
	InjectDenied     bool // "input" prints a SecurityException and exits 0, as on MIUI

	// Captures.

	SecondDisplay bool          // the first display is dark, and from Android 14 a warning precedes the image
	Folded        bool          // with SecondDisplay, the first is lit and the second dark
	CaptureDelay  time.Duration // on top of the Delays
	CaptureSize   image.Point   // the image is scaled to this, when upright
	BlackCapture  bool
	EmptyCapture  bool

	// Geometry.

	PhysicalSize image.Point // the panel's; the screen's own size is then an override
	AppHeight    int         // the app area, and with it the tree's root, ends here
	// AppTurnsScreen says that the rotation is the app's doing and not the user's, as in a game.
	AppTurnsScreen bool

	// Dumps.

	DumpNotIdle   bool // events never stop, though the screen is still: "could not get idle state", exit 0, and no file
	DumpKilled    bool // another tool holds UiAutomation
	DumpNullRoot  int
	DumpTruncated int
	DumpEmpty     int                     // one node with no label, as a web page or Flutter gives its first reader
	NoWindowList  bool                    // with --windows, no window is known yet, and nothing is written
	BlankTree     bool                    // one node with no label, as in a game
	RewriteTree   func(xml []byte) []byte // any other damage

	// Commands. The hooks may call the Phone's methods.

	NoNoticeIntent bool // a notification that would open something is refused, with exit 0
	AlarmDenied    bool // the clock app asks for the SET_ALARM permission, which the shell lacks
	ThemeNoise     bool // as on MIUI, the commands that start a Java process first print an exception that means nothing

	Hang    string   // a program whose arguments, joined, start with this never ends
	Missing []string // these programs are not installed
	// Intercept sees each program before it runs, and may answer in its place.
	Intercept func(c *shell.Call) (exit int, handled bool)
	// AfterInput is told of each input once it has taken effect, before the
	// sender hears anything.
	AfterInput func(Input)
}

// NamedFaults are those that a user can switch on, by name.
func NamedFaults() map[string]func(*Faults) {
	return map[string]func(*Faults){
		"alarm-denied":   func(f *Faults) { f.AlarmDenied = true },
		"black-capture":  func(f *Faults) { f.BlackCapture = true },
		"blank-tree":     func(f *Faults) { f.BlankTree = true },
		"dropped-keys":   func(f *Faults) { f.BurstLimit = 5 },
		"dump-killed":    func(f *Faults) { f.DumpKilled = true },
		"dump-not-idle":  func(f *Faults) { f.DumpNotIdle = true },
		"dump-truncated": func(f *Faults) { f.DumpTruncated = Always },
		"inject-denied":  func(f *Faults) { f.InjectDenied = true },
		"second-display": func(f *Faults) { f.SecondDisplay = true },
		"slow-capture":   func(f *Faults) { f.CaptureDelay = 6 * time.Second },
	}
}

// Inject changes the phone's faults. Commands already running may miss it.
func (p *Phone) Inject(change func(*Faults)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.faults)
}

func (p *Phone) currentFaults() (f Faults) {
	p.Inject(func(now *Faults) { f = *now })
	return f
}

// spend uses up one of a count of failures, and reports whether there was one.
func spend(count *int) bool {
	if *count > 0 {
		*count--
		return true
	}
	return *count == Always
}

// Delays are how long a phone takes. The zero value answers at once.
type Delays struct {
	Command     time.Duration // every command line: the round trip and the shell's start
	Input       time.Duration // each "input"; a swipe then also takes its duration
	Dump        time.Duration // "uiautomator dump" on a still screen
	IdleTimeout time.Duration // until a dump gives up on a restless one
	Capture     time.Duration // "screencap"
	Encode      time.Duration // more, with -p
	Service     time.Duration // dumpsys, am, cmd and the like
}

// Typical is a mid-range phone on USB with Android 12 or later. The figures come
// from others' reports and from the time-outs in Android's source; none was
// measured here.
func Typical() Delays {
	const ms = time.Millisecond
	return Delays{Command: 15 * ms, Input: 40 * ms, Dump: 1900 * ms, IdleTimeout: 10_000 * ms,
		Capture: 250 * ms, Encode: 500 * ms, Service: 30 * ms}
}
