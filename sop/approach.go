package sop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/firstpage"
	"github.com/tapir/tapir/internal/phone/textbox"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// maxDismissals is how many prompts a replay closes unasked, to reach a step's screen.
const maxDismissals = 3

// entry is the search for the page that an SOP starts from in an app.
type entry struct {
	firstpage.Search
	cursor  *step.Cursor // at the first step after the opening
	cleared bool         // its search box has been emptied
}

// approach returns a harmless step that may bring up the screen that is wanted.
func (r *Replayer) approach(screen perception.Screen) (lowlevel.Subgoal, bool) {
	if r.failedAfterTouch || r.obstacle != "" {
		return lowlevel.Subgoal{}, false
	}
	if label, ok := dismissal(screen); ok && r.dismissals < maxDismissals && !slices.ContainsFunc(content(screen), r.sop.holdsInput) {
		r.dismissals++
		return lowlevel.Subgoal{Text: "tap " + step.Quote(label), Optional: true}, true
	}
	if r.next == len(r.sop.Steps) || r.missingValue(r.sop.Steps[r.next]) != "" {
		return lowlevel.Subgoal{}, false
	}
	st := r.sop.Steps[r.next]
	spins := func(e perception.Element) bool { return e.Role == perception.Progress && e.Value == "" }
	loading := screen.Busy || slices.ContainsFunc(screen.Elements, spins)
	switch target := st.parsed(r.values).Target; {
	case loading && target != "" && !r.waited && r.failure == "":
		r.waited = true
		return lowlevel.Subgoal{Text: "wait for " + step.Quote(target), Optional: true}, true
	case r.entry == nil:
		return lowlevel.Subgoal{}, false
	case st.Screen.App == screen.App && st.Screen.otherTab(screen) && !r.switched:
		r.switched = true
		return lowlevel.Subgoal{Text: "tap " + step.Quote(st.Screen.Tab), Hint: perception.Selector{Label: st.Screen.Tab, Role: perception.Tab}}, true
	case len(st.Screen.Shows) > 0 && st.Screen.similarity(screen, r.values) >= verySimilar:
		return lowlevel.Subgoal{}, false // This is the page; it is the target that is missing.
	}
	return r.backOut(screen)
}

// backOut leaves the page that an app was left on, unless that has input.
func (r *Replayer) backOut(screen perception.Screen) (lowlevel.Subgoal, bool) {
	e := r.entry
	if e.Reopened || screen.App == e.App && r.stopsAtInput(screen) {
		return lowlevel.Subgoal{}, false
	}
	subgoal, ok := e.Next(screen)
	if ok {
		e.cleared = false
	}
	if e.Reopened {
		r.cursor, r.switched = e.cursor.Clone(), false
		r.startStep()
	}
	return subgoal, ok
}

// stopsAtInput stops the replay if a page that it is about to leave has text in a field.
func (r *Replayer) stopsAtInput(screen perception.Screen) bool {
	at := slices.IndexFunc(content(screen), r.sop.holdsInput)
	if r.unsaved = at >= 0; r.unsaved {
		r.obstacle = fmt.Sprintf("the app is open on a page with text in %s, which may not be saved\n  Save it or leave that page, then run this again",
			fold.Excerpt(cmp.Or(content(screen)[at].Label, "a field"), 40))
	}
	return r.unsaved
}

// prepare returns a step that must come before the next one, on the page where that is made.
func (r *Replayer) prepare(screen perception.Screen) (lowlevel.Subgoal, bool) {
	did := r.sop.Steps[r.next].parsed(r.values)
	if app := r.linkedApp(did); app != "" && !r.entered[app] {
		// A link takes the place of whatever page its app was left on, so that page is looked at first.
		if screen.App != app && !r.linkedAppChecked {
			r.linkedAppChecked = true
			return lowlevel.Subgoal{Text: "open " + step.Quote(app), Optional: true}, true
		}
		if screen.App == app {
			r.stopsAtInput(screen)
		}
		return lowlevel.Subgoal{}, false
	}
	justEntered := r.entry != nil && !r.entry.cleared && screen.App == r.entry.App
	if !justEntered || did.Verb == step.Open || did.Computes() {
		return lowlevel.Subgoal{}, false
	}
	// A search that was left in its box hides rows, which a step would then take for absent.
	for _, e := range content(screen) {
		if textbox.Filters(e) {
			r.entry.cleared, r.clearing = true, true
			return lowlevel.Subgoal{Text: `type "" into ` + step.Quote(cmp.Or(e.ID, e.Label))}, true
		}
	}
	return lowlevel.Subgoal{}, false
}

// linkedApp is the app that a link or a short cut led to when it was learned. A browser opens a new tab, and loses nothing.
func (r *Replayer) linkedApp(did step.Step) string {
	if did.Verb != step.Open || did.OpensApp() || strings.HasPrefix(strings.ToLower(did.Text), "http") {
		return ""
	}
	for _, st := range r.sop.Steps[r.next:] {
		if app := cmp.Or(st.Screen.App, st.Then.App); app != "" {
			return app
		}
	}
	return r.sop.End.App
}

// backedOut reports whether Back has led out of the app. A step that was written
// by hand knows no screen, and would be done on the launcher or in another app.
func (r *Replayer) backedOut(screen perception.Screen) bool {
	return r.entry != nil && r.entry.Underway() && screen.App != r.entry.App
}
