// Package recorded is the suite of recorded episodes: each is played as a phone,
// and a run succeeds by making the recorded actions in order, then ending done.
package recorded

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/scoring"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/sim/playback"
)

// Suite is the episodes under a folder.
type Suite struct {
	dir   string
	byApp map[string][]recording.Episode
	tasks []farm.Task
}

// Load reads the episodes under dir. Unfinished ones lend their screens, but are not tasks.
func Load(dir string) (*Suite, error) {
	episodes, err := recording.LoadAll(dir)
	if err != nil {
		return nil, err
	}
	s := &Suite{dir: dir, byApp: map[string][]recording.Episode{}}
	for _, e := range episodes {
		if s.byApp[e.App] = append(s.byApp[e.App], e); e.Finished() {
			s.tasks = append(s.tasks, farm.Task{ID: s.name(e), Ref: s.name(e), Category: e.App, Instruction: e.Instruction})
		}
	}
	if len(s.tasks) == 0 {
		return nil, problem.New(problem.Usage, "no episode in %s ends in done, so none can be scored", dir)
	}
	return s, nil
}

// name is an episode's path below the suite's folder, which is the same on every host.
func (s *Suite) name(e recording.Episode) string {
	if path, err := filepath.Rel(s.dir, e.Dir); err == nil && path != "." {
		return filepath.ToSlash(path)
	}
	return e.Name()
}

// List is the farm's tasks: those with one of the names or apps, or all if none is given.
func (s *Suite) List(names ...string) ([]farm.Task, error) {
	for _, name := range names {
		if !slices.ContainsFunc(s.tasks, func(t farm.Task) bool { return name == t.ID || name == t.Category }) {
			return nil, problem.New(problem.Usage, "there is no finished episode or app %q in %s", name, s.dir).Try("See them all with --list.")
		}
	}
	return slices.DeleteFunc(slices.Clone(s.tasks), func(t farm.Task) bool {
		return len(names) > 0 && !slices.Contains(names, t.ID) && !slices.Contains(names, t.Category)
	}), nil
}

// Start plays the task's episode on the device, joined with the others of its app.
func (s *Suite) Start(_ context.Context, task farm.Task, device farm.Device) (farm.Trial, error) {
	episodes := s.byApp[task.Category]
	i := slices.IndexFunc(episodes, func(e recording.Episode) bool { return s.name(e) == task.Ref })
	if i < 0 {
		return farm.Trial{}, problem.New(problem.Usage, "there is no episode %q in %s", task.Ref, s.dir)
	}
	player, err := playback.New(episodes)
	if err != nil {
		return farm.Trial{}, err
	}
	player.Select(i)
	u := &umpire{player: player}
	options := func(o *agent.Options) { scoring.AllowFor(o, episodes[i].Budget()) }
	return farm.Trial{Options: options, Watch: u.watch, Judge: u.judge}, farm.Show(device, player)
}

// umpire follows a run along its episode.
type umpire struct {
	player  *playback.Player
	last    playback.Score
	strayed int // the first step, since the last progress, that acted without making any
}

func (u *umpire) watch(e agent.Event) (overBudget bool) {
	score := u.player.Score()
	if e.Type == agent.EventStep {
		if score.Progress > u.last.Progress {
			u.strayed = 0
		} else if score.Actions > u.last.Actions && u.strayed == 0 {
			u.strayed = e.Step
		}
		u.last = score
	}
	return score.Exhausted()
}

func (u *umpire) judge(_ context.Context, e farm.Ending) (farm.Verdict, error) {
	score := u.player.Score()
	if success, _ := score.Judge(scoring.Finished(e.Result, e.Planner)); success {
		return farm.Verdict{}, nil
	}
	fault := fmt.Sprintf("made %d of the %d recorded actions", score.Progress, score.Episode.Actions())
	switch {
	case score.Exhausted():
		fault += fmt.Sprintf(", and went over the budget of %d", score.Episode.Budget())
	case score.AtEnd:
		fault += ", but did not end done"
	}
	return farm.Verdict{Fault: fault, BadStep: u.strayed}, nil
}
