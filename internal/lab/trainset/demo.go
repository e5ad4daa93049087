package trainset

import (
	"context"
	"fmt"
	"image"
	"time"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/lab/demo"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/display"
)

// demos adds every task of the virtual phone, with so many draws of its values.
func (x *exporter) demos(ctx context.Context, tasks []demo.Task, draws int) error {
	return x.addEach(ctx, len(tasks)*draws, func(ctx context.Context, i int) (Trajectory, error) {
		return x.solve(ctx, tasks[i/draws], x.Seed+uint64(i%draws))
	})
}

// solve has the loop carry out a task's reference solution. The phone's state says whether it worked.
func (x *exporter) solve(ctx context.Context, task demo.Task, seed uint64) (Trajectory, error) {
	t := Trajectory{Name: fmt.Sprintf("%s-%d", task.Name, seed), Source: fromDemo, Task: task.Name, Labels: map[string]string{}, trial: trial{benchDemo, task.Name}}
	now := clock(x.Seed, t.Name)
	c := task.Case(seed, now)
	phone := &stopwatch{apps.New(c.Start, apps.Options{}), now}
	for _, app := range phone.Apps() {
		t.Labels[app.Package] = app.Label
	}
	teacher := func(_ context.Context, s highlevel.State) (Reply, error) {
		switch n := len(s.Steps); {
		case n < len(c.Solution.Steps):
			return Reply{Status: highlevel.Act, Subgoal: c.Solution.Steps[n]}, nil
		case c.Solution.GiveUp:
			return Reply{Status: highlevel.GiveUp, Message: c.Solution.Message}, nil
		}
		return Reply{Status: highlevel.Done, Evidence: c.Solution.Evidence, Message: c.Solution.Message}, nil
	}
	turns, result, err := lesson{display: phone, instruction: c.Instruction, now: now, images: x.Images, teacher: teacher}.play(ctx)
	if err != nil {
		return t, err
	}
	gaveUp := len(turns) > 0 && turns[len(turns)-1].Reply.Status == highlevel.GiveUp
	if err := c.Check(phone.State(), demo.Ending{Answer: result.Answer, GaveUp: gaveUp}); err != nil {
		t.doubt = "its solution failed: " + err.Error()
	}
	t.Turns = turns
	return t, nil
}

// stopwatch is the virtual phone with a clock that moves only when it is
// touched, so that its screens don't depend on when or how fast an export runs.
type stopwatch struct {
	*apps.Phone
	now time.Time
}

const touchTakes = 500 * time.Millisecond

func (s *stopwatch) Frame(time.Time) display.Frame {
	frame := s.Phone.Frame(s.now)
	if frame.Settles.After(s.now) {
		s.now = frame.Settles
		frame = s.Phone.Frame(s.now)
	}
	frame.Settles = time.Time{}
	return frame
}

func (s *stopwatch) Gesture(_ time.Time, from, to image.Point, took time.Duration, hold bool) {
	s.Phone.Gesture(s.now, from, to, took, hold)
	s.now = s.now.Add(touchTakes)
}

func (s *stopwatch) Key(_ time.Time, code int) { s.Phone.Key(s.now, code) }

func (s *stopwatch) Insert(_ time.Time, text string) { s.Phone.Insert(s.now, text) }

func (s *stopwatch) Start(_ time.Time, intent display.Intent) (string, bool) {
	return s.Phone.Start(s.now, intent)
}

func (s *stopwatch) PutSetting(_ time.Time, namespace, key, value string) bool {
	return s.Phone.PutSetting(s.now, namespace, key, value)
}
