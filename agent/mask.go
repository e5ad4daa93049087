package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/lazy"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// maskPlanner keeps personal data from a planner, and puts it back in its plans.
func maskPlanner(p highlevel.Planner, m *privacy.Mask) highlevel.Planner {
	hide, restore := rewriter(m.Hide), rewriter(m.Restore)
	return plannerFunc(func(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
		plan, err := onMaskedScreen(ctx, m, s.Screen, func(screen perception.Screen) (highlevel.Plan, error) {
			return p.Next(ctx, hide.state(s, screen))
		})
		if err != nil {
			return highlevel.Plan{}, restore.error(err)
		}
		put := func(subgoal lowlevel.Subgoal) lowlevel.Subgoal { return restoreSubgoal(m, subgoal, s.Values) }
		plan.Subgoals, plan.Evidence = each(plan.Subgoals, put), each(plan.Evidence, put)
		plan.Thought, plan.Notes, plan.Message = restore(plan.Thought), restore(plan.Notes), restore(plan.Message)
		return plan, nil
	})
}

// maskActor keeps personal data from an actor, and puts it back in its moves.
func maskActor(a lowlevel.Actor, m *privacy.Mask) lowlevel.Actor {
	hide, restore := rewriter(m.Hide), rewriter(m.Restore)
	return actorFunc(func(ctx context.Context, attempt lowlevel.Attempt) (lowlevel.Move, error) {
		move, err := onMaskedScreen(ctx, m, attempt.Screen, func(screen perception.Screen) (lowlevel.Move, error) {
			tried := each(attempt.Tried, func(t lowlevel.Try) lowlevel.Try {
				return lowlevel.Try{Action: hide.action(t.Action), Screen: hide.screen(t.Screen)}
			})
			return a.Ground(ctx, lowlevel.Attempt{Subgoal: hide.subgoal(attempt.Subgoal), Screen: screen, Tried: tried})
		})
		if err != nil {
			return lowlevel.Move{}, restore.error(err)
		}
		if move.Action != nil {
			move.Action = new(restore.action(*move.Action))
		}
		move.Value, move.Target = restore(move.Value), restore.selector(move.Target)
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

// restoreSubgoal puts values back as text. One that could end a quotation, name
// a secret or pass for a keyword goes in as a {name}, after parsing.
func restoreSubgoal(m *privacy.Mask, s lowlevel.Subgoal, taken map[string]string) lowlevel.Subgoal {
	text := s.Text
	s = rewriter(m.Restore).subgoal(s)
	s.Text = m.RestoreAs(text, func(value string) string {
		if inert().MatchString(value) {
			return value
		}
		if s.Values == nil {
			s.Values = map[string]string{}
		}
		name := fmt.Sprint("hidden_", len(s.Values)+1)
		for taken[name] != "" || s.Values[name] != "" {
			name += "_"
		}
		s.Values[name] = value
		return "{" + name + "}"
	})
	return s
}

// rewriter applies one function to every text in a value, and copies as it goes.
type rewriter func(string) string

func (f rewriter) state(s highlevel.State, screen perception.Screen) highlevel.State {
	s.Screen, s.Steps, s.Values = screen, each(s.Steps, f.step), f.values(s.Values)
	s.Instruction, s.Notes, s.Objection = f(s.Instruction), f(s.Notes), f(s.Objection)
	s.Earlier, s.Tips, s.Guide, s.Phone.Apps = each(s.Earlier, f), each(s.Tips, f), each(s.Guide, f), each(s.Phone.Apps, f)
	return s
}

func (f rewriter) step(s highlevel.Step) highlevel.Step {
	s.Before, s.After = f.screen(s.Before), f.screen(s.After)
	s.Subgoal, s.Actions, s.Target = f.subgoal(s.Subgoal), each(s.Actions, f.action), f.selector(s.Target)
	s.Value, s.Failure = f(s.Value), f(s.Failure)
	s.Change.Added, s.Change.Removed, s.Change.Altered = each(s.Change.Added, f), each(s.Change.Removed, f), each(s.Change.Altered, f)
	return s
}

func (f rewriter) screen(s perception.Screen) perception.Screen {
	s.Image = nil
	return s.Rewrite(f)
}

func (f rewriter) subgoal(s lowlevel.Subgoal) lowlevel.Subgoal {
	s.Text, s.Values, s.Hint = f(s.Text), f.values(s.Values), f.selector(s.Hint)
	return s
}

func (f rewriter) values(values map[string]string) map[string]string {
	values = maps.Clone(values)
	for _, name := range slices.Sorted(maps.Keys(values)) { // placeholders are numbered as they are met
		values[name] = f(values[name])
	}
	return values
}

func (f rewriter) selector(s perception.Selector) perception.Selector {
	s.Label, s.ID, s.Near = f(s.Label), f(s.ID), each(s.Near, f)
	return s
}

// action rewrites the text between an action's secrets, and moves their offsets to match.
func (f rewriter) action(a lowlevel.Action) lowlevel.Action {
	var text strings.Builder
	var secrets [][2]int
	last := 0
	for _, at := range a.Secrets {
		if at[0] < last || at[1] < at[0] || at[1] > len(a.Text) {
			continue
		}
		text.WriteString(f(a.Text[last:at[0]]))
		secrets = append(secrets, [2]int{text.Len(), text.Len() + at[1] - at[0]})
		text.WriteString(a.Text[at[0]:at[1]])
		last = at[1]
	}
	a.Text, a.Secrets, a.Purpose = text.String()+f(a.Text[last:]), secrets, f(a.Purpose)
	if a.Intent != nil {
		intent := *a.Intent
		intent.Data, intent.Extras = f(intent.Data), maps.Clone(intent.Extras)
		for key, extra := range intent.Extras {
			if s, ok := extra.(string); ok {
				intent.Extras[key] = f(s)
			}
		}
		a.Intent = &intent
	}
	return a
}

func (f rewriter) error(err error) error {
	text := f(err.Error())
	if text == err.Error() {
		return err
	}
	if _, ok := errors.AsType[lowlevel.Failure](err); ok {
		return lowlevel.Failure(text)
	}
	return problem.New(problem.ClassOf(err), "%s", text)
}

func each[T any](items []T, f func(T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = f(items[i])
	}
	return items
}
