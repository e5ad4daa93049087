// Package masking puts a remote planner or actor behind the mask: it sees placeholders
// for personal data, and the values are put back in what it answers.
package masking

import (
	"context"
	"errors"
	"fmt"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/redact/placeholder"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// Planner keeps personal data from a planner, and puts it back in its plans.
func Planner(p highlevel.Planner, m *privacy.Mask) highlevel.Planner {
	hide, restore := rewrite.Func(m.Hide), rewrite.Func(m.Restore)
	return highlevel.PlannerFunc(func(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
		plan, err := onMaskedScreen(ctx, m, s.Screen, func(screen perception.Screen) (highlevel.Plan, error) {
			return p.Next(ctx, hide.State(s, screen))
		})
		if err != nil {
			return highlevel.Plan{}, restore.Error(err)
		}
		put := func(subgoal lowlevel.Subgoal) lowlevel.Subgoal { return RestoreSubgoal(m, subgoal, s.Values) }
		plan.Subgoals, plan.Evidence = rewrite.Each(plan.Subgoals, put), rewrite.Each(plan.Evidence, put)
		plan.Thought, plan.Notes, plan.Message = restore(plan.Thought), restore(plan.Notes), restore(plan.Message)
		return plan, nil
	})
}

// Actor keeps personal data from an actor, and puts it back in its moves.
func Actor(a lowlevel.Actor, m *privacy.Mask) lowlevel.Actor {
	hide, restore := rewrite.Func(m.Hide), rewrite.Func(m.Restore)
	return lowlevel.ActorFunc(func(ctx context.Context, attempt lowlevel.Attempt) (lowlevel.Move, error) {
		move, err := onMaskedScreen(ctx, m, attempt.Screen, func(screen perception.Screen) (lowlevel.Move, error) {
			tried := rewrite.Each(attempt.Tried, func(t lowlevel.Try) lowlevel.Try {
				return lowlevel.Try{Action: hide.Action(t.Action), Screen: hide.Screen(t.Screen)}
			})
			masked := lowlevel.Attempt{Subgoal: hide.Subgoal(attempt.Subgoal), Screen: screen, Tried: tried}
			if len(attempt.Twins) > 0 {
				masked.Aim, masked.Twins = hide(attempt.Aim), attempt.Twins
			}
			if did := attempt.Subgoal.Step(); attempt.Shown != nil && (did.Element != 0 || did.Nth != 0 || did.Condition != nil) {
				masked.Shown = new(m.Screen(*attempt.Shown))
			}
			return a.Ground(ctx, masked)
		})
		if err != nil {
			return lowlevel.Move{}, restore.Error(err)
		}
		if move.Action != nil {
			move.Action = new(restore.Action(*move.Action))
		}
		move.Value, move.Target = restore(move.Value), restore.Selector(move.Target)
		return move, nil
	})
}

// onMaskedScreen gives decide the image only if it asks for it, because masking
// an image costs OCR and may cost the user a question.
func onMaskedScreen[T any](ctx context.Context, m *privacy.Mask, s perception.Screen, decide func(perception.Screen) (T, error)) (T, error) {
	masked := m.Screen(s)
	if s.Image == nil {
		return decide(masked)
	}
	masked.Notes = nil // a note would say that no image can be had
	result, err := decide(masked)
	if !errors.Is(err, lowlevel.ErrNeedsImage) {
		return result, err
	}
	if masked, err = m.Picture(ctx, s); err != nil {
		return result, err
	}
	return decide(masked)
}

// inert is a value that can't change how a step parses, quoted or not.
var inert = lazy.Regexp(`^[\pL\pN@+()._%-]+$|^[\pN +().-]+$`)

// RestoreSubgoal puts values back as text. One that could end a quotation, name
// a secret or pass for a keyword goes in as a {name}, after parsing.
func RestoreSubgoal(m *privacy.Mask, s lowlevel.Subgoal, taken map[string]string) lowlevel.Subgoal {
	text := s.Text
	s = rewrite.Func(m.Restore).Subgoal(s)
	s.Text = placeholder.Any().ReplaceAllStringFunc(text, func(found string) string {
		value := m.Restore(found)
		if value == found || inert().MatchString(value) {
			return value
		}
		name := fmt.Sprint("hidden_", len(s.Values)+1)
		for taken[name] != "" || s.Values[name] != "" {
			name += "_"
		}
		s.Values[name] = value
		return "{" + name + "}"
	})
	return s.Bind(nil)
}
