// Package perception turns what a phone shows into a short numbered list of
// elements that code can search and a model can read.
package perception

import "image"

// Screen is one observation. The tree and the image are each optional: a video
// has no tree, and a secure window has no image.
type Screen struct {
	App, Activity string // the package in front, and its activity if known
	Width, Height int    // in pixels, as rotated
	Rotation      int    // quarter turns, 0 to 3

	Keyboard     bool            // the keyboard is showing
	KeyboardArea image.Rectangle // what it covers; empty if unknown

	Elements []Element
	Tree     *Node       // nil if there is none
	Image    image.Image // nil if there is none; may be smaller than the screen

	Busy  bool     // it was still changing when the wait for it ran out
	Notes []string // why the tree or the image is missing

	Notifications []Notification // only after the action that reads them

	// Host is nil unless Tapir runs on this very phone. The gate relies on it,
	// so code that stands between the phone and the gate must pass it on.
	Host *Host
}

// Host is what the phone that Tapir runs on shows besides its tree. With it the
// gate keeps the agent from the places where the user answers. Apps are packages.
type Host struct {
	Terminals, Browsers []string // installed apps that may show the agent's terminal, or its console

	Showing       []string // the apps that have a window on the screen
	Beside        []string // those in another task than the one in front, as in split screen
	Notifications bool     // the shade is open, or a notification floats over the apps
}

// Notification is one that an app has posted.
type Notification struct {
	App, Label  string // the sender's package, and its label if known
	Title, Text string
}

// Want says what an observation should include besides the tree.
type Want struct {
	Image bool // a screen with no usable tree gets its image regardless
	Again bool // the screen was just observed, so its tree may be reused

	// Baseline says that an image is wanted only to compare with another, so it may stay compressed until it
	// is read. Without Image, it says that one may be asked for next, and is worth taking now if that costs no time.
	Baseline bool
}

// Node is one view of the accessibility tree.
type Node struct {
	Class, App, ID          string // ID has no "package:id/" prefix
	Text, Description, Hint string
	Bounds                  image.Rectangle
	Range                   *Range // of a slider or a progress bar, where the dump gives it
	Editable                bool   // it takes text, whatever its class; not every dump says
	CanScroll               Way    // where a list can go from here; only the helper says
	State

	Parent   *Node
	Children []*Node

	bar    bool            // it is the root of the status bar or the navigation bar
	order  int             // its place in its parent's drawing, where the dump gives one
	window image.Rectangle // where it takes touches, if it is the root of a listed window
}

// Way is where a list has more to show. It is empty if that isn't known.
type Way string

// The ways.
const (
	Forward  Way = "forward"  // only: the list is at its start
	Backward Way = "backward" // only: the list is at its end
	BothWays Way = "both"
)

// Range is where a value stands between its limits.
type Range struct{ Min, Max, Value float64 }

// State is what a node or an element can do, and how it stands.
type State struct {
	Clickable, LongClickable, Scrollable, Checkable bool
	Checked, Selected, Focused, Disabled, Password  bool
}

// Role is what an element is to the user.
type Role string

// The roles.
const (
	Button   Role = "button"
	Field    Role = "field"
	Switch   Role = "switch"
	Checkbox Role = "checkbox"
	Radio    Role = "radio"
	Slider   Role = "slider"
	Picker   Role = "picker" // a wheel or a dial
	Dropdown Role = "dropdown"
	Tab      Role = "tab"
	List     Role = "list" // anything that scrolls
	Progress Role = "progress"
	Picture  Role = "image"
	Text     Role = "text"
)

// Element is something on a screen worth naming.
type Element struct {
	N      int // from 1, in reading order
	Role   Role
	Label  string   // its own words and those gathered from its children
	Parts  []string // the separate texts that make up Label, the title first
	Value  string   // what a field, slider, picker or drop-down holds; bullets for a password
	ID     string
	Bounds image.Rectangle
	Point  image.Point // where a tap reaches it, and nothing that lies over it
	State
	Node *Node

	borrowed bool // its label is the caption beside it
}

// Selector describes an element well enough to find it again on another day.
// [Screen.Find] says how its fields count.
type Selector struct {
	Label string   `json:"label,omitempty" yaml:"label,omitempty"`
	ID    string   `json:"id,omitempty" yaml:"id,omitempty"`
	Role  Role     `json:"role,omitempty" yaml:"role,omitempty"`
	Near  []string `json:"near,omitempty" yaml:"near,omitempty"` // labels in its row, or beside it

	Unlabelled bool `json:"unlabelled,omitempty" yaml:"unlabelled,omitempty"` // it has no label at all
	Exact      bool `json:"-" yaml:"-"`                                       // some words of a longer label won't do
	Every      bool `json:"-" yaml:"-"`                                       // they are to be counted, so a bare label doesn't beat a row with that title
}

// Change is the difference between two screens.
type Change struct {
	App            string   // the app now in front, if it is another
	Added, Removed []string // the labels of elements
	Altered        []string // switches flipped, fields filled
	Moved          bool     // the same things in other places, or only the image differs
}
