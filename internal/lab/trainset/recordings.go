package trainset

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/internal/sim/playback"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

const byPerson = "human"

// recordings adds the episodes under a folder that can be taken for right answers.
func (x *exporter) recordings(ctx context.Context, dir string) error {
	episodes, err := recording.LoadAll(dir)
	if err != nil {
		return err
	}
	return x.addEach(ctx, len(episodes), func(ctx context.Context, i int) (t Trajectory, err error) {
		e := episodes[i]
		t = Trajectory{Name: e.Name(), Source: fromRecordings, App: e.App}
		if path, err := filepath.Rel(dir, e.Dir); err == nil && path != "." {
			t.Name = filepath.ToSlash(path)
		}
		var result farm.Result
		if result, t.doubt, err = vouch(e); err != nil || t.doubt != "" {
			return t, err
		}
		if t.trial = (trial{benchRecorded, t.Name}); isDemo(result.Task) { // its log doesn't name the suite
			t.enter(benchDemo, result.Task)
		}
		if err := t.notePasswords(e); err != nil {
			return t, err
		}
		if t.Turns, err = x.replay(ctx, e, t.Name, result.Answer); len(t.Turns) > 0 {
			first := t.Turns[0].State
			t.Labels = map[string]string{first.Screen.App: strings.Join(first.Phone.Apps, "")} // the phone has only that one
		}
		return t, err
	})
}

// notePasswords reads every step, since a replay may break off before one is typed.
func (t *Trajectory) notePasswords(e recording.Episode) error {
	t.written = e.Instruction
	for n, s := range e.Steps {
		if s.Action.Type != recording.Type {
			continue
		}
		screen, err := screenOf(e, n)
		if err != nil {
			return err
		}
		t.notePassword(asAct(s.Action, screen).Action, screen)
	}
	return nil
}

// screenOf is the screen before a step. One that can't be parsed shows nothing.
func screenOf(e recording.Episode, step int) (perception.Screen, error) {
	dump, err := e.ReadFile(e.Steps[step].Tree)
	screen, _ := perception.Parse(dump)
	return screen, err
}

// vouch says why an episode is no right answer, if it isn't. A person's is; a
// model's only if the farm's log beside it says that it succeeded.
func vouch(e recording.Episode) (result farm.Result, doubt string, err error) {
	data, err := e.ReadFile(farm.LogFile)
	var log farm.Log
	switch {
	case errors.Is(err, fs.ErrNotExist) && e.By != byPerson:
		return result, "no person made it, and nothing scored it", nil
	case errors.Is(err, fs.ErrNotExist) && !e.Finished():
		return result, "it is unfinished", nil
	case errors.Is(err, fs.ErrNotExist):
		return result, "", nil
	case err != nil:
		return result, "", err
	}
	if err := json.Unmarshal(data, &log); err != nil {
		return result, "", problem.New(problem.Usage, "%s is damaged: %w", filepath.Join(e.Dir, farm.LogFile), err).Try("Remove that episode, or record it again.")
	}
	if !log.Result.Success {
		return result, "it was scored as a failure", nil
	}
	begun := false
	for _, move := range log.Moves {
		switch move.Verb {
		case lowlevel.Tap, lowlevel.Type, lowlevel.Swipe, lowlevel.Key:
			begun = true
		case lowlevel.Wait, "":
		default:
			if begun || move.Verb != lowlevel.Open {
				return result, "a recording can't hold its " + string(move.Verb) + "; --runs takes it from the journal", nil
			}
		}
	}
	return log.Result, "", nil
}

// replay has the loop carry out an episode on its own screens.
func (x *exporter) replay(ctx context.Context, e recording.Episode, name, message string) ([]Turn, error) {
	player, err := playback.New([]recording.Episode{e})
	if err != nil {
		return nil, err
	}
	g := &guide{episode: e, player: player, message: message}
	turns, result, err := lesson{
		display: player, instruction: e.Instruction, now: clock(x.Seed, name), images: x.Images,
		teacher: g.reply, hands: lowlevel.ActorFunc(g.ground),
	}.play(ctx)
	if err != nil || len(turns) == 0 {
		return nil, err
	}
	for i := range turns[:len(turns)-1] {
		if i+1 >= g.turns { // its action was not the recorded one
			return breakOff(turns, i), nil
		}
		// Scrolls in search moved nothing here, and the recording knows the bounds.
		turns[i].Acts = []Act{g.made[i]}
		if e.By != byPerson && evidence.Futile(turns[i].Step) {
			turns[i].Reply = Reply{}
		}
	}
	if result.Outcome != agent.Done {
		turns = breakOff(turns, len(turns)-1)
	}
	return turns, nil
}

// guide knows what is due at each step of an episode.
type guide struct {
	episode recording.Episode
	player  *playback.Player
	message string

	turns int // begun on the recorded course
	made  []Act
}

func (g *guide) reply(ctx context.Context, s highlevel.State) (Reply, error) {
	n := len(s.Steps)
	if g.player.Score().Progress != n {
		return Reply{}, nil
	}
	switch g.turns = n + 1; {
	case g.episode.Steps[n].Action.Type == recording.Done:
		return conclude(ctx, s, g.message), nil
	case n == len(g.episode.Steps)-1: // the screen after it wasn't recorded
		return Reply{}, nil
	}
	after, err := screenOf(g.episode, n+1)
	if err != nil {
		return Reply{}, err
	}
	act := asAct(g.episode.Steps[n].Action, s.Screen)
	g.made = append(g.made, act)
	if subgoal := word(ctx, act, after); subgoal != "" {
		return Reply{Status: highlevel.Act, Subgoal: subgoal}, nil
	}
	return Reply{}, nil
}

func (g *guide) ground(context.Context, lowlevel.Attempt) (lowlevel.Move, error) {
	return lowlevel.Move{Action: &g.made[len(g.made)-1].Action, Last: true}, nil
}

// asAct gives a recording's action the points that an actor would.
func asAct(a recording.Action, on perception.Screen) Act {
	act := Act{Screen: on, Bounds: a.Rect(), Action: lowlevel.Action{Verb: lowlevel.Verb(a.Type), Text: a.Text + a.Key}}
	if act.Bounds.Empty() {
		return act
	}
	act.Action.At = rect.Middle(act.Bounds)
	if a.Type == recording.Swipe {
		way := map[string]image.Point{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}[a.Finger]
		half := image.Pt(way.X*act.Bounds.Dx()*3/10, way.Y*act.Bounds.Dy()*3/10)
		act.Action.At, act.Action.To = rect.Middle(act.Bounds).Sub(half), rect.Middle(act.Bounds).Add(half)
	} else if targets := act.targets(); len(targets) > 0 {
		act.Action.At = targets[0].Point
	}
	return act
}

// targets lists the elements that the action may have meant, the likeliest first.
func (a Act) targets() []perception.Element {
	found := slices.DeleteFunc(slices.Clone(a.Screen.Elements), func(e perception.Element) bool {
		return !e.Point.In(a.Bounds) || e.Role == perception.List || a.Action.Verb == lowlevel.Type && e.Role != perception.Field
	})
	fit := func(e perception.Element) int {
		return 1000 * rect.Area(e.Bounds.Intersect(a.Bounds)) / rect.Area(e.Bounds.Union(a.Bounds))
	}
	slices.SortStableFunc(found, func(p, q perception.Element) int { return fit(q) - fit(p) })
	return found
}
