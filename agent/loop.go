package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/review/evidence"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

const maxStale = 3 // actions of one subgoal dropped because the screen moved on

// loop plans and acts until the run is done, which is a nil error.
func (r *run) loop(ctx context.Context) error {
	for {
		plan, err := r.plan(ctx)
		if err == nil && plan.Status == highlevel.Act {
			plan, err = r.act(ctx, plan)
		}
		if correction, ok := errors.AsType[privacy.Correction](err); ok {
			err = r.correct(ctx, correction)
		}
		if err != nil {
			return err
		}
		switch plan.Status {
		case highlevel.Act:
		case highlevel.Ask:
			err = r.ask(ctx, plan.Message)
		case highlevel.Done:
			var believed bool
			if believed, err = r.judge(ctx, plan); believed {
				return nil
			}
		case highlevel.GiveUp:
			err = r.giveUp(plan.Message)
		default:
			err = fmt.Errorf("the planner gave the unknown status %q", plan.Status)
		}
		if err != nil {
			return err
		}
	}
}

func (r *run) plan(ctx context.Context) (highlevel.Plan, error) {
	if err := cmp.Or(ctx.Err(), r.record.err, r.readTips(ctx)); err != nil {
		return highlevel.Plan{}, err
	}
	r.flow.masked = false // until a planner is asked through the mask
	r.flow.replaced = nil
	plan, err := withImage(ctx, r, func() (highlevel.Plan, error) { return r.planner.Next(ctx, r.state) })
	if err != nil {
		return plan, err
	}
	plan.Message = evidence.Fill(plan.Message, r.state.Values)
	r.flow.thought, r.record.memo.Notes = plan.Thought, plan.Notes
	if r.recall.replays() {
		r.record.memo.SOPStep = r.recall.replay.Issued() + 1
	}
	r.state.Notes, r.state.Objection, r.state.Look = cmp.Or(plan.Notes, r.state.Notes), "", false
	for _, subgoal := range plan.Subgoals {
		r.notePassword(ctx, r.withReferences(subgoal.Bind(r.state.Values)))
	}
	if plan.Thought != "" || plan.Status != highlevel.Act {
		r.emit(ctx, Event{Type: EventPlan, Status: plan.Status, Thought: plan.Thought, Message: plan.Message})
	}
	return plan, nil
}

func (r *run) readTips(ctx context.Context) error {
	app := r.state.Screen.App
	tips, err := r.store.Tips(ctx, app, r.facts.labels[app])
	r.state.Tips = nil
	for _, tip := range tips {
		r.state.Tips = append(r.state.Tips, tip.Text)
	}
	return err
}

// take makes one step and enters it in the ledger, however it ends.
func (r *run) take(ctx context.Context, s highlevel.Step) (highlevel.Step, error) {
	s.Subgoal = s.Subgoal.Bind(r.state.Values)
	if r.guestChose(s.Subgoal) {
		s.Subgoal.Origin.Model = true
	}
	subgoal, did := s.Subgoal, s.Subgoal.Step()
	if err := cmp.Or(ctx.Err(), r.withinLimit(did), r.checkPlace(did)); err != nil {
		return s, err
	}
	byPixels := r.comparesPixels(did)
	if byPixels && wordless(did, r.state.Screen) {
		if err := r.fetchImage(ctx); err != nil {
			return s, err
		}
	}
	started, before := time.Now(), r.state.Screen
	r.result.Steps++
	number := r.result.Steps // a run step has others inside it
	subgoal = r.withReferences(subgoal)
	s.Subgoal = subgoal
	r.notePassword(ctx, subgoal)
	if err := r.beforeStep(ctx, subgoal); err != nil {
		return highlevel.Step{}, err
	}
	shown := subgoal.String()
	r.emit(ctx, Event{Type: EventSubgoal, Subgoal: shown, Screen: &before})

	err := r.perform(ctx, &s)
	if err == nil && byPixels && before.Image != nil && perception.Compare(before, r.state.Screen).None() {
		err = r.fetchImage(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		err = context.Cause(ctx) // which names the limit
	}
	if err != nil {
		s.Failure, _, _ = strings.Cut(r.scrub(err.Error()), "\n  ")
	}
	if _, ok := errors.AsType[lowlevel.Failure](err); ok {
		s.Failure, err = r.scrub(err.Error()), nil
	}
	after := r.state.Screen
	s.Change, s.Pictured = changeOf(did, before, after), before.Image != nil && after.Image != nil
	s.Before, s.After = before, after
	s.Before.Image, s.After.Image = nil, nil
	r.enter(s)
	r.record.memo.Unseen = s.Unseen

	event := Event{Type: EventStep, Step: number, Subgoal: shown, Value: s.Value, Failure: s.Failure, Seconds: since(started), Screen: &after}
	event.Skipped = err == nil && s.Failure != "" && subgoal.Optional
	event.ByModel, event.Made = s.ByModel && s.Value != "", s.Kinds
	if did.Condition != nil && s.Failure == "" {
		event.Value = strconv.FormatBool(s.Held)
	}
	if len(s.Actions) > 0 {
		event.Change = r.describeChange(s)
	}
	r.emit(ctx, event)
	return s, cmp.Or(err, r.record.err)
}

// enter adds a step to the ledger, and keeps what it read.
func (r *run) enter(s highlevel.Step) {
	r.state.Steps, r.flow.replaced = append(r.state.Steps, s), nil
	r.task.guest.saw(s.Before, r.exposure.withoutPrior(s.After))
	if len(r.recall.calling) == 0 {
		r.task.guest.made(s)
	}
	r.past.lost, r.past.owed = r.past.unplaced(), nil
	if s.Subgoal.Step().Computes() {
		r.flow.computed++
	} else {
		r.doubts, r.unshown, r.lookedAgain = 0, "", false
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
		r.flow.read[name] = !s.Unseen
	}
}

// pursue acts until the subgoal is reached or has failed.
func (r *run) pursue(ctx context.Context, s *highlevel.Step) error {
	actor := r.actor
	if did := s.Subgoal.Step(); r.flow.masked && (did.Compares() || did.Verb == step.Select) { // its author would learn of a hidden text, a guess at a time
		actor = maskActor(actor, r.gate.Mask())
	}
	var tried []lowlevel.Try
	for stale := 0; ; {
		move, err := withImage(ctx, r, func() (lowlevel.Move, error) {
			return actor.Ground(ctx, r.attempt(s.Subgoal, tried))
		})
		if err != nil {
			return err
		}
		on := r.state.Screen
		switch err := r.make(ctx, s, move); {
		case errors.Is(err, lowlevel.ErrStale):
			// In another app the same label would be another thing, and on any other screen a point would.
			if stale++; stale == maxStale || r.placesItself(s.Subgoal) || r.state.Screen.App != on.App {
				return lowlevel.Failure("the screen changed before the action could be made")
			}
			continue
		case err != nil:
			return err
		case move.Last:
			s.Value, s.Unseen = move.Value, move.ByModel && move.Value != ""
			return r.checkGuess(ctx, s.Subgoal, move, on)
		case move.Action == nil:
			return lowlevel.Failure("the actor found nothing to do")
		}
		tried = append(tried, lowlevel.Try{Action: *move.Action, Screen: on})
	}
}

// make passes a move's action, if it has one, through the gate.
func (r *run) make(ctx context.Context, s *highlevel.Step, move lowlevel.Move) error {
	if t := move.Target; t.Label != "" || t.ID != "" || t.Role != "" {
		s.Target = t
	}
	s.ByModel = s.ByModel || move.ByModel
	if move.Action == nil {
		return nil
	}
	if err := cmp.Or(ctx.Err(), r.record.err, r.withinActions(len(s.Actions))); err != nil {
		return err
	}
	action, on := *move.Action, r.state.Screen
	action.Purpose, action.Origin = s.Subgoal.String(), originOf(s.Subgoal, move)
	s.Subgoal.Origin = action.Origin
	if err := cmp.Or(r.repeatsWhatIsInDoubt(action, on), r.repeatsWhatIsPending(action, on)); err != nil {
		return err
	}
	if r.emitAction(ctx, action, move, on); r.record.err != nil {
		return r.record.err
	}
	after, decision, err := r.gate.Do(ctx, action, on, r.want())
	r.reviewer.afterAction(ctx)
	if errors.Is(err, phone.ErrInDoubt) {
		r.inDoubt = append(r.inDoubt, decision.Kinds...)
	}
	if decision.Made {
		r.result.Actions++
		s.Reviewed = decision.Reviewed && (s.Reviewed || len(s.Actions) == 0)
		s.Actions = append(s.Actions, action)
		s.Kinds = append(s.Kinds, decision.Kinds...)
		made := lowlevel.Try{Action: action, Screen: on}
		made.Screen.Image = nil
		r.made = append(r.made, made)
		if slices.ContainsFunc(decision.Kinds, lowlevel.Kind.Irreversible) && showsNothing(decision.Kinds, on, after) {
			r.pending = append(r.pending, lowlevel.Try{Action: action, Screen: on})
		}
	}
	if after.Width > 0 {
		return cmp.Or(r.see(ctx, after), err)
	}
	return err
}

func (r *run) ask(ctx context.Context, question string) error {
	question = r.scrub(question)
	if r.options.Ask == nil {
		return problem.New(problem.Declined, "the planner has a question, and nobody can be asked: %s", question).
			Try("Put the answer in the instruction, or run this in a terminal.")
	}
	if r.questions++; r.questions > maxQuestions {
		return limit("the planner keeps asking questions")
	}
	answer, err := r.options.Ask(ctx, question, r.state.Screen.App)
	if err != nil {
		return err
	}
	if strings.TrimSpace(answer) == "" {
		return problem.New(problem.Declined, "the planner's question got no answer: %s", question)
	}
	answer = r.redactor.LockAnswer(question, answer)
	r.hear(answer, fmt.Sprintf("You asked %q. The owner answered: %s", question, answer))
	return r.look(ctx, r.want()) // the user may have touched the phone meanwhile
}

// withImage calls decide, and once more with the screen's image if it asks for that.
func withImage[T any](ctx context.Context, r *run, decide func() (T, error)) (T, error) {
	result, err := decide()
	if !errors.Is(err, lowlevel.ErrNeedsImage) {
		return result, err
	}
	if err := r.look(ctx, perception.Want{Image: true, Again: true}); err != nil {
		return result, err
	}
	if screen := &r.state.Screen; screen.Image == nil && len(screen.Notes) == 0 {
		screen.Notes = []string{"the phone gave no image"}
	}
	return decide()
}

func (r *run) look(ctx context.Context, want perception.Want) error {
	screen, err := r.gate.Look(ctx, want)
	if err != nil {
		return err
	}
	return r.see(ctx, screen)
}
