package trainset

import (
	"context"
	"errors"
	"image"
	"io"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/lab/aitw"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// wild adds the episodes of Android in the Wild, with the prompts of "bench aitw-offline".
func (x *exporter) wild(ctx context.Context) error {
	var file *aitw.File
	var path string
	defer func() {
		if file != nil {
			file.Close()
		}
	}()
	taken := 0
	for e, err := range aitw.Episodes(ctx, x.AitW...) {
		if err != nil {
			return err
		}
		if e.Path != path || file.Count() > e.Skip {
			next, err := aitw.Open(e.Path)
			if err != nil {
				return err
			}
			if file != nil {
				file.Close()
			}
			file, path = next, e.Path
		}
		t, err := x.readEpisode(ctx, file, e)
		if err != nil {
			return err
		}
		if err := x.add(ctx, t); err != nil {
			return err
		}
		if taken++; taken == x.AitWLimit {
			break
		}
	}
	return nil
}

func (x *exporter) readEpisode(ctx context.Context, file *aitw.File, e aitw.Episode) (Trajectory, error) {
	t := Trajectory{Name: e.Subset + "/" + e.ID, Source: fromAitW, App: e.Subset, episode: e.ID}
	t.trial = trial{benchAitWOffline, t.Name}
	for file.Count() < e.Skip+e.Steps {
		s, err := file.Next()
		if errors.Is(err, io.EOF) {
			return t, problem.New(problem.Usage, "%s has changed since its episodes were listed", e.Path)
		} else if err != nil {
			return t, err
		}
		if file.Count() <= e.Skip {
			continue
		}
		over := len(t.Turns) > 0 && t.Turns[len(t.Turns)-1].Reply.Status != highlevel.Act
		if !x.Images || over {
			s.Image = func() (image.Image, error) { return nil, nil }
		}
		screen, err := s.Screen()
		if err != nil {
			return t, problem.New(problem.Usage, "%s: record %d: %w", e.Path, file.Count(), err)
		}
		if action, _, acts := s.Made(); acts {
			t.notePassword(action, screen)
		}
		if !over {
			t.addWild(ctx, s, screen)
		}
	}
	if n := len(t.Turns); n > 0 && t.Turns[n-1].Reply.Status == highlevel.Act { // nobody saw what it led to
		t.Turns = append(t.Turns, Turn{State: t.Turns[n-1].State})
	}
	return t, nil
}

func (t *Trajectory) addWild(ctx context.Context, s aitw.Step, screen perception.Screen) {
	n := len(t.Turns)
	if n > 0 {
		t.Turns[n-1].Step.Change = aitw.Change(t.Turns[n-1].State.Screen, screen)
	}
	t.Turns = append(t.Turns, Turn{State: highlevel.State{Instruction: s.Instruction, Tips: []string{aitw.Limits}, Screen: screen}})
	turn := &t.Turns[n]
	action, subgoal, acts := s.Made()
	switch {
	case s.Action.Kind == aitw.Impossible:
		turn.Reply = Reply{Status: highlevel.GiveUp, Message: "It can't be done on this phone."}
		return
	case !acts:
		turn.Reply = Reply{Status: highlevel.Done, Evidence: conclude(ctx, t.state(n), "").Evidence}
		return
	}
	turn.Step = highlevel.Step{Subgoal: lowlevel.Subgoal{Text: subgoal}, Actions: []lowlevel.Action{action}}
	act := Act{Screen: screen, Action: action, Marks: &Marks{Action: s.Action}}
	for _, mark := range s.Marks { // the rule needs no text, and the screen has it, where it is redacted
		act.Marks.Marks = append(act.Marks.Marks, aitw.Mark{Box: mark.Box})
	}
	if action.Verb == lowlevel.Tap {
		act.snap()
		if subgoal = word(ctx, act, screen); s.Subgoal != "" && (Reply{Status: highlevel.Act, Subgoal: subgoal}).kind() == described {
			subgoal = s.Subgoal
		}
	}
	turn.Reply, turn.Acts = Reply{Status: highlevel.Act, Subgoal: subgoal}, []Act{act}
}

// snap moves a person's tap to the point of the smallest element under it.
func (a *Act) snap() {
	touch := a.Action.At
	for _, e := range a.Screen.Elements {
		smaller := a.Bounds.Empty() || rect.Area(e.Bounds) < rect.Area(a.Bounds)
		if touch.In(e.Bounds) && smaller && a.matches(lowlevel.Action{Verb: lowlevel.Tap, At: e.Point}, SourceDistance) {
			a.Bounds, a.Action.At = e.Bounds, e.Point
		}
	}
}

// hands is the actor as it is used at a turn: on AitW's marks, with the allowances of its benchmark.
func (t Trajectory) hands(turn int, actor lowlevel.Actor) lowlevel.Actor {
	if t.Source != fromAitW {
		return actor
	}
	tapped := turn > 0 && len(t.Turns[turn-1].Acts) > 0 && t.Turns[turn-1].Acts[0].Action.Verb == lowlevel.Tap
	return lowlevel.ActorFunc(func(ctx context.Context, a lowlevel.Attempt) (lowlevel.Move, error) {
		return aitw.Ground(ctx, actor, a, tapped)
	})
}
