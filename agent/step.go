package agent

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// begunStep is how things stood when a step began.
type begunStep struct {
	number   int    // among the run's steps; a run step ends after those inside it
	words    string // with its values put in
	screen   perception.Screen
	at       time.Time
	byPixels bool // its effect is looked for in the image too
}

// beginStep gives a step its values, checks that it may be made, and announces it.
func (r *run) beginStep(ctx context.Context, s *highlevel.Step) (begunStep, error) {
	s.Subgoal = s.Subgoal.Bind(r.state.Values)
	if r.guestChose(s.Subgoal) {
		s.Subgoal.Origin.Model = true
	}
	did := s.Subgoal.Step()
	if err := cmp.Or(ctx.Err(), r.withinLimit(did), r.checkPlace(did)); err != nil {
		return begunStep{}, err
	}
	byPixels := r.comparesPixels(did)
	if byPixels && wordless(did, r.state.Screen) {
		if err := r.fetchImage(ctx); err != nil {
			return begunStep{}, err
		}
	}
	r.result.Steps++
	s.Subgoal = r.withReferences(s.Subgoal)
	begun := begunStep{number: r.result.Steps, words: s.Subgoal.String(), screen: r.state.Screen, at: time.Now(), byPixels: byPixels}
	r.notePassword(ctx, s.Subgoal)
	if err := r.notePriorUse(ctx, s.Subgoal); err != nil {
		return begunStep{}, err
	}
	r.emit(ctx, Event{Type: EventSubgoal, Subgoal: begun.words, Screen: &begun.screen})
	return begun, nil
}

// endStep records what came of a step. A [lowlevel.Failure] fails only the step; any other error is returned.
func (r *run) endStep(ctx context.Context, s highlevel.Step, begun begunStep, err error) (highlevel.Step, error) {
	before := begun.screen
	if err == nil && begun.byPixels && before.Image != nil && perception.Compare(before, r.state.Screen).None() {
		err = r.fetchImage(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		err = context.Cause(ctx) // which names the limit
	}
	if _, ok := errors.AsType[lowlevel.Failure](err); ok {
		s.Failure, err = r.scrub(err.Error()), nil
	} else if err != nil {
		s.Failure, _, _ = strings.Cut(r.scrub(err.Error()), "\n  ") // without its remedy
	}
	after := r.state.Screen
	s.Change, s.Pictured = changeOf(s.Subgoal.Step(), before, after), before.Image != nil && after.Image != nil
	s.Before, s.After = before, after
	s.Before.Image, s.After.Image = nil, nil
	r.addStep(s)
	r.journal.checkpoint.Unseen = s.Unseen

	event := r.stepEvent(s, begun)
	event.Screen, event.Skipped = &after, err == nil && s.Failure != "" && s.Subgoal.Optional
	r.emit(ctx, event)
	return s, cmp.Or(err, r.journal.err)
}

func (r *run) stepEvent(s highlevel.Step, begun begunStep) Event {
	e := Event{
		Type: EventStep, Step: begun.number, Subgoal: begun.words, Seconds: since(begun.at),
		Value: s.Value, ByModel: s.ByModel && s.Value != "", Failure: s.Failure, Made: s.Kinds,
	}
	if s.Subgoal.Step().Condition != nil && s.Failure == "" {
		e.Value = strconv.FormatBool(s.Held)
	}
	if len(s.Actions) > 0 {
		e.Change = r.describeChange(s)
	}
	return e
}

// addStep adds a step to those that the planner sees, and keeps what it read.
func (r *run) addStep(s highlevel.Step) {
	r.state.Steps, r.author.replaced = append(r.state.Steps, s), nil
	r.task.guest.addStep(s, r.remote.withoutPrior(s.After), len(r.recall.calling) == 0)
	r.earlier.missedAct, r.earlier.toSkip = r.earlier.mayMeetAct(), nil
	if s.Subgoal.Step().Computes() {
		r.computed++
	} else {
		r.claims = claims{}
	}
	r.keepValues(s)
}

func (r *run) keepValues(s highlevel.Step) {
	did := s.Subgoal.Step()
	if answer, ok := evidence.Keep(r.state.Values, s); ok {
		r.result.Answer = answer
	}
	if s.Failure != "" || did.Steers() {
		return
	}
	for _, name := range did.Defines() {
		r.fromPhone[name] = !s.Unseen
	}
}

// describeChange words what a step changed. That cuts texts short, and half
// a credential isn't recognised, so they are taken out first.
func (r *run) describeChange(s highlevel.Step) string {
	return rewrite.Func(r.redactor.Clean).Change(r.remote.stepWithoutPrior(s).Change).String()
}
