package offline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/aitw"
	"github.com/tapir/tapir/internal/problem"
)

// place is a task's Ref: where its episode is.
type place struct {
	Path, Episode string
	Skip, Steps   int
}

// ListAitW makes a task of each episode that is in only, or of all if that is nil.
// It stops at first tasks, unless that is 0. Every record on the way is checked.
func ListAitW(ctx context.Context, paths []string, only map[string]bool, first int) (tasks []farm.Task, err error) {
	seen := map[string]int{}
	for e, err := range aitw.Episodes(ctx, paths...) {
		if err != nil {
			return nil, err
		}
		if only != nil && !only[e.ID] {
			continue
		}
		ref, _ := json.Marshal(place{e.Path, e.ID, e.Skip, e.Steps})
		id := e.Subset + "/" + e.ID
		if seen[id]++; seen[id] > 1 {
			id = fmt.Sprintf("%s+%d", id, seen[id])
		}
		if tasks = append(tasks, farm.Task{ID: id, Category: e.Subset, Instruction: e.Instruction, Ref: string(ref)}); len(tasks) == first {
			break
		}
	}
	if len(tasks) == 0 {
		return nil, problem.New(problem.Usage, "no episode was found").Try("Give AitW's shards, AITZ's JSON files, or folders of them, and splits that go with them.")
	}
	return tasks, nil
}

// AitW scores any task from [ListAitW]. It must be closed.
type AitW struct {
	Roots []string // the files and folders that a task may name

	mu sync.Mutex
	// gzip can't seek, so files stay open where an episode ended, for a later one.
	idle []cursor
}

type cursor struct {
	*aitw.File
	path string
}

const maxIdle = 8

// Start uses no phone.
func (a *AitW) Start(_ context.Context, task farm.Task, _ farm.Device) (farm.Trial, error) {
	var at place
	if err := json.Unmarshal([]byte(task.Ref), &at); err != nil || at.Steps < 1 {
		return farm.Trial{}, problem.New(problem.Usage, "%s is not an episode of AitW", task.ID)
	}
	if err := confine(at.Path, a.Roots); err != nil {
		return farm.Trial{}, err
	}
	return farm.Trial{Instead: func(ctx context.Context, o agent.Options) (farm.Result, error) {
		l, err := openLevels(ctx, task, o)
		if err != nil {
			return farm.Result{}, err
		}
		c, err := a.take(at)
		if err != nil {
			return farm.Result{}, err
		}
		if err := score(ctx, l, c, at); err != nil {
			return farm.Result{}, errors.Join(err, c.Close())
		}
		a.keep(c)
		return l.finish(ctx)
	}}, nil
}

// take returns the open file that is nearest before the episode, or else opens it again.
func (a *AitW) take(at place) (cursor, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	best := -1
	for i, c := range a.idle {
		if c.path == at.Path && c.Count() <= at.Skip && (best < 0 || c.Count() > a.idle[best].Count()) {
			best = i
		}
	}
	if best < 0 {
		file, err := aitw.Open(at.Path)
		return cursor{file, at.Path}, err
	}
	c := a.idle[best]
	a.idle = slices.Delete(a.idle, best, best+1)
	return c, nil
}

func (a *AitW) keep(c cursor) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.idle = append(a.idle, c); len(a.idle) > maxIdle {
		a.idle[0].Close()
		a.idle = slices.Delete(a.idle, 0, 1)
	}
}

// Close releases the files that are still open.
func (a *AitW) Close() (err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, c := range a.idle {
		err = errors.Join(err, c.Close())
	}
	a.idle = nil
	return err
}

func score(ctx context.Context, l *levels, c cursor, at place) error {
	p, err := newPredictor(l)
	if err != nil {
		return err
	}
	var t tally
	for c.Count() < at.Skip+at.Steps && ctx.Err() == nil && l.outage() == nil {
		s, err := c.Next()
		switch {
		case errors.Is(err, io.EOF) || err == nil && c.Count() > at.Skip && s.Episode != at.Episode:
			return problem.New(problem.Usage, "%s has changed since its episodes were listed", at.Path)
		case err != nil:
			return err
		case c.Count() <= at.Skip:
			continue
		}
		screen, err := s.Screen()
		if err != nil {
			return problem.New(problem.Usage, "%s: record %d: %w", at.Path, c.Count(), err)
		}
		action, blame := p.predict(ctx, s, screen)
		t.add(&l.result, s, action, blame)
		p.follow(s)
	}
	t.total(&l.result)
	return nil
}

type tally struct{ matched, strict float64 }

func (t *tally) add(r *farm.Result, s aitw.Step, action aitw.Action, blame farm.Blame) {
	if r.Steps++; blame != farm.Actor && action.Kind != 0 {
		r.Grounded++
	}
	if s.MatchesStrictly(action) {
		t.strict++
	}
	if s.Matches(action) {
		t.matched++
	} else {
		r.BadStep, r.Blame = cmp.Or(r.BadStep, r.Steps), cmp.Or(r.Blame, blame)
	}
}

func (t tally) total(r *farm.Result) {
	steps := float64(max(r.Steps, 1))
	r.Metrics = map[string]float64{"strict": t.strict / steps, "steps": steps, "matched_steps": t.matched, "strict_steps": t.strict}
	if r.BadStep > 0 {
		r.Fault, r.Credit = fmt.Sprintf("matched %v of %v steps", t.matched, steps), t.matched/steps
	}
}
