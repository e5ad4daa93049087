// Package firstpage leads back to an app's first page. An app opens where it was
// left, and steps that were written beforehand, in an SOP or a whole plan, begin on the first.
package firstpage

import (
	"strings"

	"github.com/tapir/tapir/internal/phone/textbox"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

const maxBacks = 8

// Search presses Back until it is out of the app, and then opens it again.
type Search struct {
	Open lowlevel.Subgoal
	App  string // its package

	Reopened bool
	pages    []perception.Screen // those that it pressed Back on
}

// Next returns the step to take on a screen, or false once there is none left to
// try. The caller first makes sure that the screen [HoldsInput] nowhere.
func (s *Search) Next(screen perception.Screen) (lowlevel.Subgoal, bool) {
	if s.Reopened {
		return lowlevel.Subgoal{}, false
	}
	if screen.App != s.App {
		s.Reopened = true
		return s.Open, true
	}
	// Back may only have closed the keyboard, so a page is left twice before it counts as a trap.
	visits := 0
	for _, page := range s.pages {
		if SamePage(page, screen) {
			visits++
		}
	}
	if visits > 1 || len(s.pages) == maxBacks {
		return lowlevel.Subgoal{}, false
	}
	s.pages = append(s.pages, screen)
	return lowlevel.Subgoal{Text: "press back"}, true
}

// Underway reports whether Back has been pressed, and the app not yet opened again.
func (s *Search) Underway() bool { return len(s.pages) > 0 && !s.Reopened }

// SamePage reports whether two screens say the same, wherever they say it.
func SamePage(a, b perception.Screen) bool {
	a.Keyboard, b.Keyboard = false, false
	change := perception.Compare(a, b)
	change.Moved = false
	return a.Readable() && change.None()
}

// dialPad is the id of a field that holds where the user was going, which is no data of theirs.
const dialPad = "digits"

// HoldsInput reports whether a field has text that someone might miss: no screen
// says whether it is saved. A text that is one of the known names of fields is only a hint.
func HoldsInput(e perception.Element, known ...string) bool {
	inPicker := e.Node != nil && e.Node.Parent != nil && strings.Contains(e.Node.Parent.Class, "Picker")
	isCaption := e.Label == e.Value && lexicon.Read(e.Value).Is(lexicon.Recipient)
	disposable := textbox.IsSearch(e) || inPicker || isCaption || e.ID == dialPad
	return textbox.Contents(e, known...) != "" && !disposable
}
