package sop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/phone/firstpage"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Replayer is the planner that carries out an SOP. It serves one run.
type Replayer struct {
	sop      SOP
	values   map[string]string
	fallback highlevel.Planner

	modelsValues bool // as in ReplayOptions
	mask         Mask // likewise
	judge        lowlevel.Judge

	cursor     *step.Cursor
	next       int    // the step to do, where the cursor stands
	acted      int    // the step that last touched the phone, or -1
	stopped    string // what the next step assumed, and isn't so
	unsaved    bool   // that is input which leaving the page might lose
	gaveValues bool   // a step has put a value into the phone
	filledIn   bool   // a step has typed, set or chosen something, which may not be saved yet
	issued     bool   // the last subgoal given out was that step
	failure    string
	halfMade   bool            // it failed after touching the phone, so is not simply tried again
	doubtful   []lowlevel.Kind // how what it did then was sensitive
	seen       int             // how many of the run's steps have been taken in
	answers    []string

	entry    *entry          // set while an app has been opened and nothing done in it
	entered  map[string]bool // the apps whose page is the replay's own by now
	peeked   bool            // at the app that the next step's link will open
	clearing bool            // the last subgoal given out empties a search box
	asides   int             // pop-ups put away
	waited   bool            // for the next step's screen
	switched bool            // to the next step's tab
	settled  bool            // the last step was a switch that was already right

	otherControl bool // the next step's target is not the one that was reviewed

	made    []highlevel.Step // the sends, payments and deletions so far
	repairs []repair
	healing bool // the last repair is still going on
}

// ReplayOptions set up a replay.
type ReplayOptions struct {
	Values map[string]string // by parameter, as [SOP.Match] returns them

	// Fallback takes over at a step that no longer fits, until a later one does.
	// With none, the replay gives up there.
	Fallback highlevel.Planner

	// Judge tells the fallback's sends and payments, so that none is made twice. With none, any action may be one.
	Judge lowlevel.Judge

	ModelsValues bool // a model chose the values, so a step that uses one is a model's

	// Mask is how the SOP's author sees text, if that isn't whole. The replay then cuts
	// a text only as it is masked, since a part of a hidden value is not known as hidden.
	Mask Mask
}

// Mask puts placeholders for what a model may not see, and turns them back.
type Mask interface {
	Hide(text string) string
	Restore(text string) string
}

// Replay returns a planner that carries out s. The run's actor should go through
// its [Replayer.Actor]. An SOP with GuideOnly set only guides the fallback.
func Replay(s SOP, o ReplayOptions) *Replayer {
	return &Replayer{
		sop: s, values: s.WithDefaults(o.Values), acted: -1, entered: map[string]bool{},
		fallback: o.Fallback, judge: o.Judge, modelsValues: o.ModelsValues, mask: o.Mask,
	}
}

// Next gives one subgoal at a time, so that each screen is checked.
func (r *Replayer) Next(ctx context.Context, state highlevel.State) (highlevel.Plan, error) {
	if why := r.sop.GuideOnly; why != "" && r.fallback == nil {
		return highlevel.Plan{Status: highlevel.GiveUp, Message: fmt.Sprintf("the SOP %s can only guide a planner: %s", r.sop.Name, why)}, nil
	} else if why != "" {
		return Guided(r.sop, r.fallback).Next(ctx, state)
	}
	if err := r.begin(); err != nil {
		return highlevel.Plan{}, err
	}
	for i, s := range state.Steps[r.seen:] {
		if irreversible(s.Kinds) {
			r.made = append(r.made, s)
		}
		// The steps of an SOP that this one ran come before the step that ran it.
		if isLast := r.seen+i == len(state.Steps)-1; r.healing {
			r.follow(s)
		} else if r.issued && isLast && s.Failure != string(errOtherControl) {
			r.takeIn(s)
		} else if r.clearing && s.Failure != "" {
			r.failure, r.stopped = s.Failure, "a search hides some of this page, and could not be cleared"
		}
	}
	r.seen, r.issued, r.clearing = len(state.Steps), false, false
	if r.healing && !r.resume(state.Screen) {
		return r.delegate(ctx, state)
	}
	plan, why := r.advance(state.Screen)
	if why == "" {
		return plan, nil
	}
	r.repairs = append(r.repairs, repair{from: r.next, to: r.next, why: why, screen: state.Screen, own: r.ownFault(state.Screen)})
	if r.healing = true; r.fallback != nil && !r.final() {
		return r.delegate(ctx, state)
	}
	return highlevel.Plan{Status: highlevel.GiveUp, Message: fmt.Sprintf("the SOP %s stopped at %s: %s.\n  %s.",
		r.sop.Name, r.describe(r.next), why, r.glance(state.Screen))}, nil
}

func (r *Replayer) glance(screen perception.Screen) string {
	if r.mask == nil {
		return glance(screen)
	}
	return r.mask.Restore(glance(screen.Rewrite(r.mask.Hide)))
}

// begin puts the cursor at the first step, unless the replay has begun.
func (r *Replayer) begin() (err error) {
	if r.cursor != nil {
		return nil
	}
	if r.cursor, err = r.sop.cursor(); err != nil {
		return mistake("the SOP %s: %w", r.sop.Name, err)
	}
	if r.mask != nil {
		r.cursor.CutMasked(r.mask.Hide, r.mask.Restore)
	}
	r.locate()
	return nil
}

func (r *Replayer) final() bool { return r.healing && (r.unsaved || r.atWrittenCheck()) }

// atWrittenCheck reports whether the next step is a check that the user wrote. Its failure is the result.
func (r *Replayer) atWrittenCheck() bool {
	if r.next == len(r.sop.Steps) || r.sop.Steps[r.next].By == ByModel {
		return false
	}
	verb := r.sop.Steps[r.next].parsed(nil).Verb
	return verb == step.Expect || verb == step.WaitFor
}

// ownFault reports whether the replay stopped because the SOP is out of date, and not
// for its values, the phone's data or a check. After a value, the app may be objecting to that.
func (r *Replayer) ownFault(screen perception.Screen) bool {
	if r.next == len(r.sop.Steps) {
		return !r.gaveValues
	}
	st := r.sop.Steps[r.next]
	did := st.parsed(nil)
	if r.stopped != "" || st.Untried || len(st.uses()) > 0 || r.visible(r.next, screen) {
		return false
	}
	isCheck := did.Computes() || did.Verb == step.Expect || did.Verb == step.WaitFor || did.Verb == step.Run
	return !isCheck && (!r.gaveValues || st.Screen.share(screen, r.values) >= certain)
}

// takeIn notes how the step that was given out went.
func (r *Replayer) takeIn(s highlevel.Step) {
	st := r.sop.Steps[r.next]
	did := st.parsed(r.values)
	unmoved := s.Change.None() && s.Before.Readable() && did.Verb != step.ClearApp // an app may be cleared out of sight
	if r.failure = s.Failure; r.failure == "" && irreversible(s.Kinds) && unmoved {
		r.failure = "it was made, but nothing changed on the screen"
	}
	if askedFirst(did, s) && (r.next+1 < len(r.sop.Steps) || len(r.sop.End.Shows) > 0) {
		r.failure = ""
	}
	if irreversible(s.Kinds) {
		r.failure = cmp.Or(r.failure, r.setback(s.Change))
	}
	switch {
	case r.failure != "" && (!st.Optional || len(s.Kinds) > 0 || r.stopped != ""):
		r.halfMade, r.doubtful = touched(s) || len(s.Kinds) > 0 || did.Verb == step.Run || did.Computes(), s.Kinds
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
	r.locate()
	r.settled = did.Verb == step.Turn && !touched(s)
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

// setback quotes the app if it has just said that something didn't go through.
// Such a line in a list leaves the page looking like the one that was learned.
func (r *Replayer) setback(change perception.Change) string {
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

// locate begins afresh at the step that the cursor has come to.
func (r *Replayer) locate() {
	r.next, _ = r.cursor.Next(r.values)
	r.failure, r.stopped = "", ""
	r.halfMade, r.waited, r.switched, r.settled, r.otherControl, r.peeked = false, false, false, false, false, false
}

// keep holds on to what a step read or worked out, and notes whether it filled something in.
func (r *Replayer) keep(did step.Step, s highlevel.Step) {
	if touched(s) && !did.Navigates() && !wanders(did, s.Target.Role, s.Kinds) {
		r.filledIn = true
	}
	s.Subgoal = lowlevel.Subgoal{Text: did.String()}
	if answer, ok := evidence.Keep(r.values, s); ok {
		r.answers = append(r.answers, answer)
	}
}

// touched reports whether a step did more than look for its target.
func touched(s highlevel.Step) bool {
	return slices.ContainsFunc(s.Actions, func(a lowlevel.Action) bool { return a.Verb != lowlevel.Swipe && a.Verb != lowlevel.Wait })
}

func irreversible(kinds []lowlevel.Kind) bool {
	return slices.ContainsFunc(kinds, lowlevel.Kind.Irreversible)
}

func act(subgoal lowlevel.Subgoal) highlevel.Plan {
	return highlevel.Plan{Status: highlevel.Act, Subgoals: []lowlevel.Subgoal{subgoal}}
}

// advance returns the replay's own next plan, or why it has none.
func (r *Replayer) advance(screen perception.Screen) (plan highlevel.Plan, why string) {
	for r.failure == "" && r.next < len(r.sop.Steps) && r.needless(screen) {
		st := r.sop.Steps[r.next]
		r.cursor.Skip()
		if r.locate(); st.parsed(r.values).OpensApp() {
			r.enter(st.subgoal(r.values), screen.App)
		}
	}
	answer, atEnd := r.answer()
	switch {
	case atEnd && r.ended(screen):
		return highlevel.Plan{Status: highlevel.Done, Verified: true, Message: answer}, ""
	case atEnd:
		why = "the last screen is not the one that was learned"
	case r.sop.Steps[r.next].Untried:
		return plan, "no run has taken this branch yet, so it needs a planner, or: tapir sop approve " + r.sop.Name
	case r.backedOut(screen):
		why = "this is not the app that it opened"
	default:
		why = cmp.Or(r.failure, r.misfit(r.next, screen, r.entry != nil && !r.entry.Reopened))
	}
	if why == "" {
		if subgoal, ok := r.prepare(screen); ok {
			return act(subgoal), ""
		} else if r.stopped == "" {
			return r.issue(screen), ""
		}
	}
	if subgoal, ok := r.approach(screen); ok {
		r.failure = ""
		return act(subgoal), ""
	}
	return plan, cmp.Or(r.stopped, why)
}

// answer is what the replay has to say, if it has come to its end or to a finish.
func (r *Replayer) answer() (answer string, atEnd bool) {
	if answer = strings.Join(r.answers, "\n"); r.next == len(r.sop.Steps) {
		return answer, true
	}
	st := r.sop.Steps[r.next]
	did := st.parsed(r.values)
	return cmp.Or(did.Text, answer), did.Verb == step.Finish && r.lacks(st) == ""
}

func (r *Replayer) issue(screen perception.Screen) highlevel.Plan {
	r.issued = true
	st := r.sop.Steps[r.next].recounted(r.sop.Instruction, screen)
	subgoal := st.subgoal(r.values)
	subgoal.Origin = st.origin(screen, r.values, r.modelsValues)
	if r.otherControl {
		subgoal.Origin.Reviewed = false
	}
	return act(subgoal)
}

// needless reports whether the next step can be passed over.
func (r *Replayer) needless(screen perception.Screen) bool {
	st := r.sop.Steps[r.next]
	did := st.parsed(r.values)
	switch {
	case did.OpensApp() || did.Verb == step.Press && did.Text == "home":
		following := r.sop.Steps[min(r.next+1, len(r.sop.Steps)-1)].Screen
		return following.App != "" && following.App == screen.App && (did.OpensApp() || r.next == 0 && r.visible(1, screen))
	case r.next >= checksFrom(r.sop.Steps) && r.lacks(st) == "" && len(st.uses()) > 0 && did.State == "" && did.Name == "" && strings.TrimSpace(did.Target) == "":
		return true // A value that was left empty has nothing to show.
	case st.Optional:
		return r.lacks(st) != "" || did.Target != "" && (!r.visible(r.next, screen) || st.Screen.share(screen, r.values) < alike)
	}
	// A switch that was already right doesn't ask "Are you sure?".
	return r.settled && wording.Confirmers.Is(did.Target) && len(st.Screen.Shows) > 0 && st.Screen.share(screen, r.values) < alike
}

// targets returns what step i's words find on a screen.
func (r *Replayer) targets(i int, screen perception.Screen) []perception.Element {
	if i == len(r.sop.Steps) {
		return nil
	}
	st := r.sop.Steps[i].recounted(r.sop.Instruction, screen)
	did, sel := st.parsed(r.values), st.subgoal(r.values).Hint
	did = *cmp.Or(did.Condition, &did)
	if did.Target != "" {
		// As the actor has it: what was a whole label is not now part of a longer one.
		sel.Label, sel.Exact, sel.Unlabelled = did.Target, sel.Label == did.Target, false
	}
	if did.Near != "" {
		sel.Near = []string{did.Near}
	}
	return screen.Find(sel)
}

func (r *Replayer) visible(i int, screen perception.Screen) bool {
	return len(r.targets(i, screen)) > 0
}

// misfit says why step i can't be done from a screen, or nothing if it can.
// Unless an earlier step has just led here, it takes more to be sure.
func (r *Replayer) misfit(i int, screen perception.Screen, unled bool) string {
	st, found := r.sop.Steps[i], r.targets(i, screen)
	share := st.Screen.share(screen, r.values)
	switch {
	case r.lacks(st) != "":
		return fmt.Sprintf("{%s} has no value", r.lacks(st))
	case !st.Screen.possible(screen, r.values):
	case unled && (share >= certain || share >= alike && len(found) > 0),
		!unled && (share >= alike || len(found) > 0 && len(st.Kinds) == 0):
		return ""
	}
	return "this is not the screen that it was learned on"
}

// lacks names a value that a step needs and nothing gave, as when an optional
// read found nothing. Its very braces would be typed.
func (r *Replayer) lacks(st Step) string {
	for _, name := range st.uses() {
		if _, ok := r.values[name]; !ok {
			return name
		}
	}
	return ""
}

// ended reports whether the last screen fits the learned one, and no worse than
// it fits the page that the last step should have left.
func (r *Replayer) ended(screen perception.Screen) bool {
	end, last := r.sop.End, r.sop.Steps[checksFrom(r.sop.Steps)-1]
	if r.acted >= 0 && r.sop.branches() {
		last = r.sop.Steps[r.acted]
		end = last.Then
	}
	share := end.share(screen, r.values)
	if len(end.Shows) == 0 || len(last.Screen.Shows) == 0 || last.parsed(nil).Observes() {
		return share >= alike
	}
	return share >= alike && share >= last.Screen.share(screen, r.values)-(1-certain)
}

// checksFrom returns where the closing checks begin: the expect steps after the
// last step that has a screen of its own or does anything.
func checksFrom(steps []Step) int {
	i := len(steps)
	for i > 1 && steps[i-1].parsed(nil).Verb == step.Expect && steps[i-1].Screen.App == "" {
		i--
	}
	return i
}

// describe names step i for a person.
func (r *Replayer) describe(i int) string {
	if i == len(r.sop.Steps) {
		return "its last screen"
	}
	return fmt.Sprintf("step %d, %s", i+1, r.sop.Steps[i].subgoal(r.values))
}
