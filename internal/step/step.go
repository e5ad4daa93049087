// Package step is the step language: the forms of subgoal that need no model.
package step

import (
	"slices"
	"strings"
	"time"
)

// Verb is what a step does.
type Verb string

// The verbs. The comments name the fields of Step that each uses. A target is
// Target, Near and Nth, or else Element.
const (
	Open      Verb = "open"       // Text: an app, a link, or a short cut such as alarm:06:45
	Tap       Verb = "tap"        // a target, or At
	DoubleTap Verb = "double-tap" // a target, or At
	LongPress Verb = "long-press" // a target, or At
	Type      Verb = "type"       // Text, Secrets; a target if it names a field
	Turn      Verb = "turn"       // a target, State
	Set       Verb = "set"        // a target, Text, Secrets
	Drag      Verb = "drag"       // a target and Text: where to; or At and To
	Swipe     Verb = "swipe"      // a target and Text: the finger's direction; or At and To
	Scroll    Verb = "scroll"     // Text: down, up, left or right
	ScrollTo  Verb = "scroll to"  // a target
	Press     Verb = "press"      // Text: the key
	Wait      Verb = "wait"       // Duration
	WaitFor   Verb = "wait for"   // a target, with State or with Op and Text; Duration, if it says how long
	Expect    Verb = "expect"     // a target, with State and Page, or with Op and Text; or Name, Value, Op and Text
	Read      Verb = "read"       // a target, As
	Collect   Verb = "collect"    // Target: words that each row has, if any; As

	Append Verb = "append" // Text, Secrets, a target
	Copy   Verb = "copy"   // Text
	Paste  Verb = "paste"  // a target if it names a field
	Select Verb = "select" // Text: the words; a target

	ReadNotifications Verb = "read notifications" // As
	OpenNotifications Verb = "open notifications"
	Screenshot        Verb = "screenshot" // Text: its name
	Look              Verb = "look"       // Name, Value and From, if it is at a long value and not at the screen

	StopApp    Verb = "stop app"    // App
	RestartApp Verb = "restart app" // App
	ClearApp   Verb = "clear app"   // App
	InstallApp Verb = "install app" // Files
	Grant      Verb = "grant"       // Text: the permission; App
	Revoke     Verb = "revoke"      // Text: the permission; App
	Push       Verb = "push"        // Files: one; Text: where on the phone
	Pull       Verb = "pull"        // Text: the file on the phone; Files: one

	Let     Verb = "let"      // As, Formula
	If      Verb = "if"       // Condition
	Else    Verb = "else"     //
	End     Verb = "end"      //
	ForEach Verb = "for each" // As: the item; Name and Value: the list
	While   Verb = "while"    // Condition
	Finish  Verb = "finish"   // Text: the answer
	Run     Verb = "run"      // Text: the SOP's name; Args
)

// State is how a target should stand. The zero value is visible.
type State string

// The states.
const (
	On       State = "on"
	Off      State = "off"
	Gone     State = "gone"
	Enabled  State = "enabled"
	Disabled State = "disabled"
)

// Op is how a check compares what a target shows, or a named value, with Text.
type Op string

// The comparisons.
const (
	Is       Op = "is"
	Equal    Op = "="
	Unequal  Op = "!="
	Less     Op = "<"
	AtMost   Op = "<="
	More     Op = ">"
	AtLeast  Op = ">="
	Contains Op = "contains"
	Matches  Op = "matches"
)

// Last is the Nth of a target that is the last of its name.
const Last = -1

// Grid is the greatest coordinate of a Point.
const Grid = 1000

// Point is a place on a screen that is Grid wide and Grid high.
type Point struct{ X, Y int }

// Step is a parsed subgoal, with its values put in.
type Step struct {
	Verb Verb

	Target, Near string
	Nth          int // which of several such targets, from 1, or Last; 0 if there must be only one
	Element      int // the target's number on the screen, from 1
	At, To       *Point
	Page         string // the heading of the page that the target must be gone from

	Text     string
	Secrets  [][2]int // where Text was written as {{secret:NAME}}
	State    State
	Op       Op
	Duration time.Duration

	As          string // the name that the step gives a value
	Name, Value string // the named value that it compares or goes through
	From        int    // where in it a page begins, in bytes from 1

	App        string
	Files      []string // on the computer, so that only the user may name them
	Args       map[string]string
	SecretArgs []string // those of Args that were written as {{secret:NAME}}
	Formula    string   // as written, names and all
	Condition  *Step    // an expect

	// Loose says that an operand had no quotes, so that the words may be a
	// description for a model and not a label.
	Loose bool
}

// Aimed reports whether the step names a target.
func (s Step) Aimed() bool { return s.Target != "" || s.Near != "" || s.Element != 0 || s.Nth != 0 }

// Observes reports whether the step is there to look or to think, so that
// leaving the screen as it was is no surprise.
func (s Step) Observes() bool {
	switch s.Verb {
	case Expect, Read, Collect, WaitFor, ScrollTo, Wait, ReadNotifications, Screenshot, Look, Let, Finish:
		return true
	}
	return s.Steers()
}

// Computes reports whether the step works on values alone, and needs no phone.
func (s Step) Computes() bool {
	if s.Condition != nil {
		return s.Condition.Computes()
	}
	comparesValue := s.Verb == Expect && s.Name != ""
	return s.Verb == Let || s.Verb == Finish || s.Steers() || comparesValue
}

// Compares reports whether the step, or its condition, has an Op.
func (s Step) Compares() bool { return s.Op != "" || s.Condition != nil && s.Condition.Op != "" }

var screenless = []Verb{
	Wait, Let, Finish, Run, Copy, ReadNotifications, OpenNotifications, StopApp,
	RestartApp, ClearApp, InstallApp, Grant, Revoke, Push, Pull,
}

// Screenless reports whether the step neither reads nor touches the app in front.
func (s Step) Screenless() bool { return slices.Contains(screenless, s.Verb) }

// Silent reports whether the step may do its work and leave the screen as it was.
func (s Step) Silent() bool {
	outOfSight := s.Screenless() && s.Verb != OpenNotifications
	return outOfSight || s.Verb == Type || s.Verb == Select || s.Observes()
}

// Touches reports whether the step ends in a gesture or a key, which code can't read back.
func (s Step) Touches() bool {
	switch s.Verb {
	case Tap, DoubleTap, LongPress, Drag, Swipe:
		return true
	}
	return s.Verb == Press && s.Text != "back" && s.Text != "home"
}

// Steers reports whether the step opens, divides or closes a block.
func (s Step) Steers() bool {
	switch s.Verb {
	case If, Else, End, ForEach, While:
		return true
	}
	return false
}

// Navigates reports whether the step only looks, or moves about.
func (s Step) Navigates() bool {
	switch s.Verb {
	case Scroll, Open, OpenNotifications:
		return true
	case Press:
		return s.Text != "enter" && s.Text != "select"
	}
	return s.Observes()
}

// GoesHome reports whether the step presses the home key.
func (s Step) GoesHome() bool { return s.Verb == Press && s.Text == "home" }

// OpensApp reports whether the step opens an app by name, and not a link or a short cut.
func (s Step) OpensApp() bool { return s.Verb == Open && !strings.Contains(s.Text, ":") }

// NamesFile reports whether the step reads or writes a file on the computer, which no model's step may.
func (s Step) NamesFile() bool { return len(s.Files) > 0 || s.Verb == Screenshot }
