package sop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/step"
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

	cursor           *step.Cursor
	next             int    // the step to do, where the cursor stands
	acted            int    // the step that last touched the phone, or -1
	obstacle         string // why the phone isn't as the next step assumed, if it isn't
	unsaved          bool   // the cause is text in a field, which leaving the page might lose
	gaveValues       bool   // a step has put a value into the phone
	filledIn         bool   // a step has typed, set or chosen something, which may not be saved yet
	issued           bool   // the last subgoal given out was the next step
	failure          string
	failedAfterTouch bool            // it failed after touching the phone, so is not simply tried again
	failedKinds      []lowlevel.Kind // the kinds of what that failed step did
	seen             int             // how many of the run's steps have been taken in
	answers          []string

	entry            *entry          // set while an app has been opened and nothing done in it
	entered          map[string]bool // the apps in which the replay has already acted
	linkedAppChecked bool            // the app that the next step's link opens was checked for unsaved input
	clearing         bool            // the last subgoal given out empties a search box
	dismissals       int             // pop-ups put away
	waited           bool            // for the next step's screen
	switched         bool            // to the next step's tab
	switchWasRight   bool            // the last step was a switch that was already right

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

	// Mask is how the SOP's author sees text, if that isn't whole. The replay then splits
	// and shortens only masked text, since a piece of a hidden value would not be hidden again.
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
			r.recordResult(s)
		} else if r.clearing && s.Failure != "" {
			r.failure, r.obstacle = s.Failure, "a search hides some of this page, and could not be cleared"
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
	r.repairs = append(r.repairs, repair{from: r.next, to: r.next, why: why, screen: state.Screen, outOfDate: r.isOutOfDate(state.Screen)})
	if r.healing = true; r.fallback != nil && !r.final() {
		return r.delegate(ctx, state)
	}
	return highlevel.Plan{Status: highlevel.GiveUp, Message: fmt.Sprintf("the SOP %s stopped at %s: %s.\n  %s.",
		r.sop.Name, r.describe(r.next), why, r.summarise(state.Screen))}, nil
}

func (r *Replayer) summarise(screen perception.Screen) string {
	if r.mask == nil {
		return summarise(screen)
	}
	return r.mask.Restore(summarise(screen.Rewrite(r.mask.Hide)))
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
	r.startStep()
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

// isOutOfDate reports whether the replay stopped because the app has changed, and not because of its
// values, the phone's data or a check. Once a value is entered, a strange screen may be the app refusing it.
func (r *Replayer) isOutOfDate(screen perception.Screen) bool {
	if r.next == len(r.sop.Steps) {
		return !r.gaveValues
	}
	st := r.sop.Steps[r.next]
	did := st.parsed(nil)
	if r.obstacle != "" || st.Untried || len(st.uses()) > 0 || r.visible(r.next, screen) {
		return false
	}
	isCheck := did.Computes() || did.Verb == step.Expect || did.Verb == step.WaitFor || did.Verb == step.Run
	return !isCheck && (!r.gaveValues || st.Screen.similarity(screen, r.values) >= verySimilar)
}

// startStep begins afresh at the step that the cursor has come to.
func (r *Replayer) startStep() {
	r.next, _ = r.cursor.Next(r.values)
	r.failure, r.obstacle = "", ""
	r.failedAfterTouch, r.waited, r.switched, r.switchWasRight, r.otherControl, r.linkedAppChecked = false, false, false, false, false, false
}

// keep holds on to what a step read or worked out, and notes whether it filled something in.
func (r *Replayer) keep(did step.Step, s highlevel.Step) {
	if touched(s) && !did.Navigates() && !navigates(did, s.Target.Role, s.Kinds) {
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
	for r.failure == "" && r.next < len(r.sop.Steps) && r.canSkip(screen) {
		st := r.sop.Steps[r.next]
		r.cursor.Skip()
		if r.startStep(); st.parsed(r.values).OpensApp() {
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
		why = cmp.Or(r.failure, r.whyNotReady(r.next, screen, r.entry != nil && !r.entry.Reopened))
	}
	if why == "" {
		if subgoal, ok := r.prepare(screen); ok {
			return act(subgoal), ""
		} else if r.obstacle == "" {
			return r.issue(screen), ""
		}
	}
	if subgoal, ok := r.approach(screen); ok {
		r.failure = ""
		return act(subgoal), ""
	}
	return plan, cmp.Or(r.obstacle, why)
}

// answer is what the replay has to say, if it has come to its end or to a finish.
func (r *Replayer) answer() (answer string, atEnd bool) {
	if answer = strings.Join(r.answers, "\n"); r.next == len(r.sop.Steps) {
		return answer, true
	}
	st := r.sop.Steps[r.next]
	did := st.parsed(r.values)
	return cmp.Or(did.Text, answer), did.Verb == step.Finish && r.missingValue(st) == ""
}

func (r *Replayer) issue(screen perception.Screen) highlevel.Plan {
	r.issued = true
	st := r.sop.Steps[r.next].withCurrentCount(r.sop.Instruction, screen)
	subgoal := st.subgoal(r.values)
	subgoal.Origin = st.origin(screen, r.values, r.modelsValues)
	if r.otherControl {
		subgoal.Origin.Reviewed = false
	}
	return act(subgoal)
}

// describe names step i for a person.
func (r *Replayer) describe(i int) string {
	if i == len(r.sop.Steps) {
		return "its last screen"
	}
	return fmt.Sprintf("step %d, %s", i+1, r.sop.Steps[i].subgoal(r.values))
}
