package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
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

// plan asks the planner what to do next.
func (r *run) plan(ctx context.Context) (highlevel.Plan, error) {
	if err := cmp.Or(ctx.Err(), r.journal.err, r.readTips(ctx)); err != nil {
		return highlevel.Plan{}, err
	}
	r.author.masked, r.author.replaced = false, nil // both were about the last plan
	plan, err := withImage(ctx, r, func() (highlevel.Plan, error) { return r.planner.Next(ctx, r.state) })
	if err != nil {
		return plan, err
	}
	plan.Subgoals, plan.Message = parsed(plan.Subgoals), evidence.Fill(plan.Message, r.state.Values)
	r.notePlan(ctx, plan)
	return plan, nil
}

// take makes one step and adds it to the run's steps, however it ends.
func (r *run) take(ctx context.Context, s highlevel.Step) (highlevel.Step, error) {
	begun, err := r.beginStep(ctx, &s)
	if err != nil {
		return s, err
	}
	err = r.perform(ctx, &s)
	return r.endStep(ctx, s, begun, err)
}

// perform carries out a step: by itself if it only computes or steers, and otherwise through the actor.
func (r *run) perform(ctx context.Context, s *highlevel.Step) error {
	if s.Failure != "" { // it was refused with its plan
		return lowlevel.Failure(s.Failure)
	}
	if err := cmp.Or(r.checkCredentials(s.Subgoal), s.Subgoal.Err()); err != nil {
		return err
	}
	switch did := s.Subgoal.Step(); {
	case did.Verb == step.Let:
		return r.let(s)
	case did.Condition != nil:
		return r.evaluate(ctx, s, *did.Condition)
	case did.Verb == step.Expect && did.Name != "":
		return r.expectValue(did)
	case did.Verb == step.Run:
		return r.call(ctx, s)
	case did.Verb == step.Wait:
		return r.wait(ctx, did.Duration)
	case did.Verb == step.Look:
		return r.lookAt(ctx, did)
	case did.Verb == step.Finish, did.Steers():
		return nil // what they do is for whoever follows the blocks
	case did.At != nil && r.author.replaced != nil:
		return lowlevel.Failure("the screen changed before the action could be made")
	case did.Verb == step.Read && did.Loose && r.state.Screen.Readable():
		r.state.Screen.Image = nil // a model that reads a video needs the frame that is showing now
	}
	return r.pursue(ctx, s)
}

// pursue acts until the subgoal is reached or has failed.
func (r *run) pursue(ctx context.Context, s *highlevel.Step) error {
	actor := r.actorFor(s.Subgoal.Step())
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
	if noteTarget(s, move); move.Action == nil {
		return nil
	}
	on := r.state.Screen
	action, err := r.beginAction(ctx, s, move)
	if err != nil {
		return err
	}
	after, decision, err := r.gate.Do(ctx, action, on, r.want()) // asks the user if it must
	r.reviewer.afterAction(ctx)
	if errors.Is(err, phone.ErrInDoubt) {
		r.inDoubt = append(r.inDoubt, decision.Kinds...)
	}
	if decision.Made {
		r.noteMade(s, action, decision, on, after)
	}
	if after.Width > 0 {
		return cmp.Or(r.setScreen(ctx, after), err)
	}
	return err
}
