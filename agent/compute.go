package agent

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func (r *run) let(s *highlevel.Step) error {
	hide, restore := r.authorsView()
	shown := hide.Subgoal(s.Subgoal)
	if shown.Step().Verb != step.Let {
		return lowlevel.Failure("the formula has personal data in it; put that in quotes")
	}
	value, err := shown.Step().Compute(shown.Values)
	if err != nil {
		return lowlevel.Failure(restore(err.Error()))
	}
	fromThePhone := slices.ContainsFunc(step.Uses(s.Subgoal.Text), func(name string) bool { return r.fromPhone[name] })
	s.Value, s.Unseen = restore(value), !fromThePhone && !s.Looped
	return nil
}

// compare fails if it can't be told whether a text passes a check, which is never the same as false.
func (r *run) compare(check step.Step, text string) (bool, error) {
	hide, restore := r.authorsView()
	check.Text = hide(check.Text)
	held, err := check.Holds(hide(text))
	if err != nil {
		return false, lowlevel.Failure(restore(err.Error()))
	}
	return held, nil
}

func (r *run) expectValue(check step.Step) error {
	held, err := r.compare(check, check.Value)
	if err == nil && !held {
		hide, restore := r.authorsView()
		return lowlevel.Failure(fmt.Sprintf("{%s} is %s", check.Name, restore(fold.Excerpt(hide(check.Value), 80))))
	}
	return err
}

// evaluate finds whether a condition holds. One that can't be told fails its step, so that no branch is taken on a guess.
func (r *run) evaluate(ctx context.Context, s *highlevel.Step, check step.Step) (err error) {
	if check.Name != "" {
		s.Held, err = r.compare(check, check.Value)
		return err
	}
	if err := r.pursue(ctx, s); err != nil {
		return err
	}
	if s.Held, err = strconv.ParseBool(s.Value); err != nil {
		err = lowlevel.Failure("the actor didn't say whether the condition is true or false")
	}
	s.Value = ""
	return err
}

// wait lets the whole time pass, where the phone's own wait would end at the first change.
func (r *run) wait(ctx context.Context, length time.Duration) error {
	if err := r.withinActions(0); err != nil {
		return err
	}
	r.result.Actions++ // it counts against Task.MaxActions
	if err := pause.For(ctx, length); err != nil {
		return err
	}
	return r.look(ctx, r.want())
}

// lookAt has the planner's next prompt show the image, or a page of a value.
func (r *run) lookAt(ctx context.Context, did step.Step) error {
	hide, _ := r.authorsView()
	switch size := len(hide(did.Value)); {
	case did.From > max(1, size):
		return lowlevel.Failure(fmt.Sprintf("{%s} has only %d bytes", did.Name, size))
	case did.Name != "":
	case r.author.byPlanner && !r.plannerSees:
		return lowlevel.Failure("you can't be shown images; if the action model can see, this works: read the text in the photo as {name}")
	default:
		r.state.Look = true
		return r.look(ctx, perception.Want{Image: true}) // a video has moved on since any earlier image
	}
	return nil
}
