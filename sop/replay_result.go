package sop

import (
	"cmp"
	"slices"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/phone/firstpage"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// recordResult notes how the step that was given out went.
func (r *Replayer) recordResult(s highlevel.Step) {
	st := r.sop.Steps[r.next]
	did := st.parsed(r.values)
	unmoved := s.Change.None() && s.Before.Readable() && did.Verb != step.ClearApp // an app may be cleared out of sight
	if r.failure = s.Failure; r.failure == "" && irreversible(s.Kinds) && unmoved {
		r.failure = "it was made, but nothing changed on the screen"
	}
	if switchWasHidden(did, s) && (r.next+1 < len(r.sop.Steps) || len(r.sop.End.Shows) > 0) {
		r.failure = ""
	}
	if irreversible(s.Kinds) {
		r.failure = cmp.Or(r.failure, r.appError(s.Change))
	}
	switch {
	case r.failure != "" && (!st.Optional || len(s.Kinds) > 0 || r.obstacle != ""):
		r.failedAfterTouch, r.failedKinds = touched(s) || len(s.Kinds) > 0 || did.Verb == step.Run || did.Computes(), s.Kinds
		return
	case r.failure != "":
		r.cursor.Skip()
	default:
		r.keep(did, s)
		r.cursor.Advance(s.Held)
	}
	if !did.Observes() {
		r.acted, r.gaveValues = r.next, r.gaveValues || len(st.uses()) > 0
		r.entered[s.After.App] = r.entered[s.After.App] || !did.OpensApp() && s.Before.App == s.After.App
	}
	r.startStep()
	r.switchWasRight = did.Verb == step.Turn && !touched(s)
	switch {
	case did.OpensApp():
		r.enter(s.Subgoal, s.After.App)
	case platform.IsLauncher(s.Before.App) && s.Change.App != "":
		r.enter(lowlevel.Subgoal{Text: "open " + step.Quote(s.After.App)}, s.After.App)
	case !st.Optional && !did.Computes() && did.Verb != step.Wait || irreversible(s.Kinds):
		r.entry = nil
	}
}

func (r *Replayer) enter(open lowlevel.Subgoal, app string) {
	r.entry = &entry{Search: firstpage.Search{Open: open, App: app}, cursor: r.cursor.Clone()}
}

// appError quotes the app if it has just said that something didn't go through.
// "Not sent" under a message leaves the page otherwise just like the one that was learned.
func (r *Replayer) appError(change perception.Change) string {
	for _, line := range slices.Concat(change.Added, change.Altered) {
		words := wording.Split(line).Words()
		for _, st := range r.sop.Steps {
			typed := wording.Split(st.parsed(r.values).Text).Words()
			if at := words.Index(typed); at >= 0 && wording.Setbacks.In(typed) {
				words = slices.Delete(words, at, at+len(typed)) // The user's words, not the app's.
			}
		}
		if said := wording.Setbacks.Find(words); said != nil {
			return "it was made, but the screen says " + fold.Excerpt(said.In(line), 60)
		}
	}
	return ""
}
