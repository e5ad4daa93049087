// Package report turns the journal into something to look at: a run as a page
// or an animation, and a batch as a page with plots. Each is one file that loads nothing.
package report

import (
	"cmp"
	"context"
	"image"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/privacy"
)

// Options say how much a report gives away.
type Options struct {
	Home       string // the folder of the policy, whose hide and off_limits lists apply
	Unredacted bool   // show all that the journal has; secrets and off-limits apps stay out regardless
}

// Run is a run from the journal, ready to be drawn.
type Run struct {
	summary  journal.Run
	redacted bool
	screens  []screen
	frames   []frame

	saidByModel []string // a planner's questions, and its reasons for giving up
}

// frame is one moment: an action about to be made, a step that made none, or the end.
type frame struct {
	Screen  int // in Run.screens
	Step    int // 0 for the end
	Subgoal string
	people  []string // the contacts that it names

	Thoughts, Notices []string
	Action            string
	At, To            *image.Point
	ByModel           bool
	Gates             []privacy.Decision

	Change, Value, Failure string
	Skipped                bool
	before, after          int // the screens that Change compares

	Time                      float64 // seconds into the run
	InputTokens, OutputTokens int     // spent since the frame before
}

// Load reads a run, which ref names as for [journal.Store.Run].
func Load(ctx context.Context, store *journal.Store, ref string, o Options) (*Run, error) {
	r, err := read(ctx, store, ref)
	if err != nil {
		return nil, err
	}
	censor, err := newCensor(o, secretsIn(o.Home))
	if err == nil {
		_, err = censor.run(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func read(ctx context.Context, store *journal.Store, ref string) (*Run, error) {
	summary, err := store.Run(ctx, ref)
	if err != nil {
		return nil, err
	}
	entries, err := store.Entries(ctx, summary.ID)
	if err != nil {
		return nil, err
	}
	r := &Run{summary: summary}
	return r, r.cut(entries)
}

// cut divides the journal into frames. What happens between two actions, such as
// a thought, belongs to the one that it led to.
func (r *Run) cut(entries []journal.Entry) error {
	var next frame
	var before int
	for _, entry := range entries {
		e, err := present.Event(entry)
		if err != nil {
			return err
		}
		if len(entry.Tree) > 0 || len(entry.Image) > 0 {
			r.screens = append(r.screens, readScreen(entry))
		}
		next.Screen, next.Time = len(r.screens)-1, max(0, entry.Time.Sub(r.summary.Started).Seconds())
		if next.hear(e) || e.Type == agent.EventStep && r.last().Step != e.Step {
			r.frames = append(r.frames, next)
			next = frame{Step: next.Step, Subgoal: next.Subgoal, people: next.people, Screen: next.Screen, Time: next.Time}
		}
		switch last := r.last(); {
		case e.Type == agent.EventPlan && e.Message != "" && e.Status != highlevel.Done && r.summary.ModelCalls > 0:
			r.saidByModel = append(r.saidByModel, e.Message)
		case e.Type == agent.EventSubgoal:
			before = next.Screen
		case e.Type == agent.EventStep:
			last.before, last.after = before, next.Screen
			last.Change, last.Value, last.Failure, last.Skipped = e.Change, e.Value, e.Failure, e.Skipped
		case e.Gate != nil && last.Action != "" && last.Step == e.Step && last.Change == "":
			last.Gates = append(last.Gates, *e.Gate)
		case e.Gate != nil: // about an image, and not an action
			next.Gates = append(next.Gates, *e.Gate)
		}
	}
	next.Step, next.Subgoal, next.Screen = 0, "", len(r.screens)-1
	r.frames = append(r.frames, next)
	if r.frames[0].Screen < 0 {
		r.screens = append(r.screens, blankScreen("No screen was recorded."))
	}
	for i := range r.frames {
		if f := &r.frames[i]; f.Screen < 0 {
			f.Screen = len(r.screens) - 1
		}
	}
	return nil
}

func (r *Run) last() *frame {
	if len(r.frames) == 0 {
		return &frame{}
	}
	return &r.frames[len(r.frames)-1]
}

// hear takes in an event, and reports whether it completes the frame.
func (f *frame) hear(e agent.Event) bool {
	switch e.Type {
	case agent.EventNotice:
		f.Notices = append(f.Notices, e.Message)
	case agent.EventPlan:
		if e.Thought != "" {
			f.Thoughts = append(f.Thoughts, e.Thought)
		}
		if e.Status == "ask" {
			f.Thoughts = append(f.Thoughts, "Asked: "+e.Message)
		}
	case agent.EventModel:
		f.InputTokens, f.OutputTokens = f.InputTokens+e.InputTokens, f.OutputTokens+e.OutputTokens
	case agent.EventSubgoal:
		f.Step, f.Subgoal, f.people = e.Step, e.Subgoal, e.People
	case agent.EventAction:
		f.Action, f.At, f.To, f.ByModel = e.Action, point(e.At), point(e.To), e.ByModel
	}
	return e.Type == agent.EventAction
}

func point(xy []int) *image.Point {
	if len(xy) != 2 {
		return nil
	}
	return &image.Point{xy[0], xy[1]}
}

// ID is the run's.
func (r *Run) ID() string { return r.summary.ID }

func (r *Run) outcome() string { return cmp.Or(r.summary.Outcome, "unfinished") }
