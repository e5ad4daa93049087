package offline

import (
	"context"
	"errors"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/aitw"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// predictor gives the next action of an episode. Its history is what the person
// did, never what it predicted.
type predictor struct {
	*levels
	thinker highlevel.Planner // nil if the actor has the whole instruction
	hands   lowlevel.Actor
	state   highlevel.State
	tried   []lowlevel.Try
}

func newPredictor(l *levels) (p *predictor, err error) {
	p = &predictor{levels: l, state: highlevel.State{Instruction: l.result.Instruction, Tips: []string{aitw.Limits}}}
	alone := l.result.Planner == config.None
	if l.actor != nil {
		if p.hands, err = l.modelActor(alone); err != nil || alone {
			return p, err
		}
	}
	p.hands, p.thinker = lowlevel.NewActor(lowlevel.ActorOptions{Fallback: p.hands, Always: l.alwaysAsk}), highlevel.Builtin(privacy.Kinds)
	if l.planner != nil {
		p.thinker = highlevel.NewReasoner(highlevel.ReasonerOptions{Model: l.planner, Traits: l.planner.Traits})
	}
	return p, nil
}

// predict returns the zero action if there is no usable answer, and whose it would be if wrong.
func (p *predictor) predict(ctx context.Context, s aitw.Step, screen perception.Screen) (aitw.Action, farm.Blame) {
	p.state.Screen = screen
	if n := len(p.state.Steps); n > 0 {
		last := &p.state.Steps[n-1]
		screen.Image = nil
		last.After, last.Change = screen, aitw.Change(last.Before, screen)
	}
	if p.thinker == nil {
		return p.alone(ctx, s), farm.Actor
	}
	plan, err := p.thinker.Next(ctx, p.state)
	switch {
	case err != nil:
		return aitw.Action{}, farm.Planner
	case plan.Status == highlevel.Done:
		return aitw.Action{Kind: aitw.Complete}, farm.Planner
	case plan.Status == highlevel.GiveUp:
		return aitw.Action{Kind: aitw.Impossible}, farm.Planner
	}
	tapped := len(p.tried) > 0 && p.tried[len(p.tried)-1].Action.Verb == lowlevel.Tap
	for _, subgoal := range plan.Subgoals {
		move, err := aitw.Ground(ctx, p.hands, lowlevel.Attempt{Subgoal: subgoal, Screen: p.state.Screen}, tapped)
		blame := farm.Planner
		if move.ByModel {
			blame = farm.Actor
		}
		if err != nil {
			return aitw.Action{}, blame
		}
		if move.Action != nil { // a check or a read is no action, and the next subgoal may be one
			return s.Express(*move.Action), blame
		}
	}
	return aitw.Action{}, farm.Planner
}

func (p *predictor) alone(ctx context.Context, s aitw.Step) aitw.Action {
	move, err := p.hands.Ground(ctx, lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: p.state.Instruction}, Screen: p.state.Screen, Tried: p.tried})
	_, failed := errors.AsType[lowlevel.Failure](err)
	switch {
	case failed && move.ByModel, problem.ClassOf(err) == problem.Declined:
		return aitw.Action{Kind: aitw.Impossible}
	case err != nil:
		return aitw.Action{}
	case move.Action == nil:
		return aitw.Action{Kind: aitw.Complete}
	}
	return s.Express(*move.Action)
}

// follow adds the person's action on the last screen to the history.
func (p *predictor) follow(s aitw.Step) {
	action, subgoal, ok := s.Made()
	if !ok {
		return
	}
	screen := p.state.Screen
	screen.Image = nil
	p.tried = append(p.tried, lowlevel.Try{Action: action, Screen: screen})
	p.state.Steps = append(p.state.Steps, highlevel.Step{Subgoal: lowlevel.Subgoal{Text: subgoal}, Actions: []lowlevel.Action{action}, Before: screen})
}
