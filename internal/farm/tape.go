package farm

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// LogFile stands beside a recording's episode.json, and holds a Log.
const LogFile = "run.json"

// Log is what a recording's own format has no room for.
type Log struct {
	Result Result `json:"result"`
	Moves  []Move `json:"moves"` // the last has no action: it is how the run ended
}

// Move is an action, with the screen that it was chosen on and the replies that led to it.
type Move struct {
	Tree    string  `json:"tree"`
	Image   string  `json:"image,omitempty"`
	App     string  `json:"app"`
	Replies []Reply `json:"replies,omitempty"`
	Step    int     `json:"step,omitempty"`
	Subgoal string  `json:"subgoal,omitempty"`
	ByModel bool    `json:"by_model,omitempty"`

	Verb lowlevel.Verb `json:"verb,omitempty"`
	At   []int         `json:"at,omitempty"`
	To   []int         `json:"to,omitempty"`
	Text string        `json:"text,omitempty"`
}

// Reply is a model's, as it came.
type Reply struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// tape records a run from its events.
type tape struct {
	episode recording.Episode
	moves   []Move
	files   map[string][]byte
	replies []Reply
	last    *perception.Screen
}

func (t *tape) hear(e agent.Event) {
	t.last = cmp.Or(e.Screen, t.last)
	switch e.Type {
	case agent.EventModel:
		t.replies = append(t.replies, Reply{e.Role, e.Reply})
	case agent.EventAction:
		move := t.shoot(*e.Screen)
		move.Step, move.Subgoal, move.ByModel = e.Step, e.Input.Purpose, e.ByModel
		move.Verb, move.At, move.To, move.Text = e.Input.Verb, e.At, e.To, e.Input.Text
		if action, ok := recorded(*e.Input, *e.Screen); ok {
			t.add(*move, action)
		} else if len(t.episode.Steps) == 0 && e.Input.Verb == lowlevel.Open && e.Input.Intent == nil && !strings.Contains(e.Input.Text, ":") {
			t.episode.Label = e.Input.Text
		}
	case agent.EventStep:
		if e.Failure != "" && len(t.episode.Steps) == 0 {
			t.episode.Label = "" // no app answered to it
		}
	}
}

// shoot begins a move on a screen.
func (t *tape) shoot(screen perception.Screen) *Move {
	if t.files == nil {
		t.files = map[string][]byte{}
	}
	move := Move{Tree: fmt.Sprintf("%02d.xml", len(t.moves)+1), App: screen.App, Replies: t.replies}
	if screen.Tree == nil {
		screen.Tree = &perception.Node{Bounds: image.Rect(0, 0, screen.Width, screen.Height)}
	}
	t.files[move.Tree] = screen.Dump()
	var picture bytes.Buffer
	if screen.Image != nil && jpeg.Encode(&picture, screen.Image, &jpeg.Options{Quality: 85}) == nil {
		move.Image = fmt.Sprintf("%02d.jpg", len(t.moves)+1)
		t.files[move.Image] = picture.Bytes()
	}
	t.moves, t.replies = append(t.moves, move), nil
	return &t.moves[len(t.moves)-1]
}

func (t *tape) add(move Move, action recording.Action) {
	if len(t.episode.Steps) < recording.MaxSteps {
		t.episode.App = cmp.Or(t.episode.App, move.App)
		t.episode.Steps = append(t.episode.Steps, recording.Step{Tree: move.Tree, Image: move.Image, Action: action})
	}
}

// recorded puts an action as recordings do, if they can.
func recorded(a lowlevel.Action, on perception.Screen) (action recording.Action, ok bool) {
	if a.At != (image.Point{}) {
		r := touchedArea(a, on)
		action.Bounds = []int{r.Min.X, r.Min.Y, r.Max.X, r.Max.Y}
	}
	switch a.Verb {
	case lowlevel.Tap:
		action.Type = recording.Tap
	case lowlevel.Type:
		action.Type, action.Text = recording.Type, a.Text
	case lowlevel.Swipe:
		action.Type, action.Finger = recording.Swipe, recording.Finger(a.To.Sub(a.At))
	case lowlevel.Key:
		return recording.Action{Type: recording.Key, Key: a.Text}, a.Text == "back" || a.Text == "home" || a.Text == "enter"
	}
	return action, action.Type != ""
}

// touchedArea is the smallest element under a touch. For a swipe, or with none, it is the area around it.
func touchedArea(a lowlevel.Action, on perception.Screen) image.Rectangle {
	whole := image.Rect(0, 0, on.Width, on.Height)
	if a.Verb == lowlevel.Swipe {
		return whole
	}
	best := whole
	for _, e := range on.Elements {
		if a.At.In(e.Bounds) && rect.Area(e.Bounds) < rect.Area(best) {
			best = e.Bounds
		}
	}
	if best == whole {
		return image.Rectangle{a.At, a.At}.Inset(-on.Width / 20).Intersect(whole)
	}
	return best
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9-]+`)

// folder is a safe name for a task, and no two IDs share one on any file system.
func folder(id string) string {
	safe := unsafeInName.ReplaceAllString(strings.ToLower(id), "_")
	return fmt.Sprintf("%.60s-%.8x", safe, sha256.Sum256([]byte(id)))
}

// save writes the episode in a folder of dir, replacing what an earlier attempt at the task left.
func (t *tape) save(dir string, result Result) error {
	last := t.shoot(*cmp.Or(t.last, &perception.Screen{Width: 1, Height: 1}))
	if result.Outcome == agent.Done {
		t.add(*last, recording.Action{Type: recording.Done})
	}
	t.episode.Instruction, t.episode.By = result.Instruction, "model"
	if err := t.write(filepath.Join(dir, folder(result.ID)), result); err != nil {
		return problem.New(problem.Usage, "the episode can't be recorded: %w", err).Try("Check that --record names a folder with room, that you can write to.")
	}
	return nil
}

func (t *tape) write(dir string, result Result) (err error) {
	if t.files[LogFile], err = json.MarshalIndent(Log{result, t.moves}, "", " "); err != nil {
		return err
	}
	if err := cmp.Or(os.RemoveAll(dir), os.MkdirAll(filepath.Dir(dir), 0o700)); err != nil {
		return err
	}
	if len(t.episode.Steps) > 0 {
		err = recording.Write(dir, t.episode, t.files)
	} else {
		err = os.Mkdir(dir, 0o700)
	}
	for name, data := range t.files {
		if _, absent := os.Stat(filepath.Join(dir, name)); err == nil && absent != nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o600)
		}
	}
	return err
}
