// Package recording reads and writes episodes: a folder with episode.json and,
// for each step, the screen before its action.
package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/textfile"
)

const (
	index = "episode.json"
	// MaxSteps is the length of the longest episode.
	MaxSteps = 1000
	// MaxFile is the size of the largest tree or image.
	MaxFile = 32 << 20
)

// The types of action.
const (
	Tap   = "tap"
	Type  = "type"
	Swipe = "swipe"
	Key   = "key"
	Done  = "done"
)

// Episode is one instruction, as someone carried it out.
type Episode struct {
	Instruction string `json:"instruction"`
	App         string `json:"app"`
	Label       string `json:"label,omitempty"` // what opens the app, if not App
	By          string `json:"by"`              // "human", or "model" for a run that nobody judged
	Steps       []Step `json:"steps"`
	Dir         string `json:"-"`
}

// Step is a screen, by the names of its files, and what was done on it.
type Step struct {
	Tree   string `json:"tree"`
	Image  string `json:"image,omitempty"`
	Action Action `json:"action"`
}

// Action is what was done. Typing has no Bounds if the field already had focus.
type Action struct {
	Type   string `json:"type"`
	Bounds []int  `json:"bounds,omitempty"` // left, top, right, bottom
	Text   string `json:"text,omitempty"`
	Finger string `json:"finger,omitempty"` // up, down, left or right
	Key    string `json:"key,omitempty"`    // back, home or enter
}

// Rect is the action's bounds, or empty.
func (a Action) Rect() image.Rectangle {
	if len(a.Bounds) != 4 {
		return image.Rectangle{}
	}
	return image.Rectangle{image.Pt(a.Bounds[0], a.Bounds[1]), image.Pt(a.Bounds[2], a.Bounds[3])}
}

// Name is the name of the episode's folder.
func (e Episode) Name() string { return filepath.Base(e.Dir) }

// Finished reports whether the episode ends in done.
func (e Episode) Finished() bool {
	return len(e.Steps) > 0 && e.Steps[len(e.Steps)-1].Action.Type == Done
}

// Actions counts the recorded actions, of which done is not one.
func (e Episode) Actions() int {
	if e.Finished() {
		return len(e.Steps) - 1
	}
	return len(e.Steps)
}

// Budget is how many actions a run may take and still succeed.
func (e Episode) Budget() int { return 2*e.Actions() + 2 }

// ReadFile reads a step's tree or image. It follows no link out of the folder,
// since what it reads may be sent to a model.
func (e Episode) ReadFile(name string) ([]byte, error) {
	root, err := os.OpenRoot(e.Dir)
	if err != nil {
		return nil, bad(e.Dir, err)
	}
	defer root.Close()
	if info, err := root.Stat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > MaxFile) {
		return nil, bad(e.Dir, fmt.Errorf("%s is not a file of at most %d MB", name, MaxFile>>20))
	}
	data, err := root.ReadFile(name)
	if err != nil {
		return nil, bad(e.Dir, err)
	}
	return data, nil
}

func bad(dir string, err error) error {
	return problem.New(problem.Usage, "the recording in %s can't be used: %w", dir, err).
		Try("docs/reference/files.md describes the format.")
}

// Load reads the episode in dir, though not its screens.
func Load(dir string) (Episode, error) {
	text, err := textfile.Read(filepath.Join(dir, index))
	if err != nil {
		return Episode{}, err
	}
	e, err := parse(text)
	if err != nil {
		return Episode{}, bad(dir, err)
	}
	e.Dir = dir
	return e, nil
}

// LoadAll reads the episode in dir, or else every one below it, in order of path.
func LoadAll(dir string) (episodes []Episode, err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, problem.New(problem.Usage, "%q is not a folder", dir).
			Try("Name a folder that holds an episode.json, or a folder of such folders.")
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return bad(dir, err)
		}
		folder := filepath.Join(dir, path)
		if _, err := os.Stat(filepath.Join(folder, index)); err != nil {
			return nil
		}
		e, err := Load(folder)
		if episodes = append(episodes, e); err == nil && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if episodes == nil {
		return nil, problem.New(problem.Usage, "there is no recording in %s", dir).
			Try("Name a folder that holds an episode.json, or a folder of such folders.")
	}
	return episodes, nil
}

func parse(text string) (e Episode, err error) {
	// Steps are counted first as nothings, since millions of real ones would fill memory.
	var count struct{ Steps []struct{} }
	if json.Unmarshal([]byte(text), &count); len(count.Steps) > MaxSteps { //nolint:errcheck // The second reading says what is wrong.
		return e, wrongLength(len(count.Steps))
	}
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return e, fmt.Errorf("%s:%d: %w", index, 1+strings.Count(text[:syntax.Offset], "\n"), err)
		}
		return e, fmt.Errorf("%s: %w", index, err)
	}
	return e, e.check()
}

func wrongLength(steps int) error {
	return fmt.Errorf("it has %d steps, and needs 1 to %d", steps, MaxSteps)
}

func (e Episode) check() error {
	switch {
	case strings.TrimSpace(e.Instruction) == "":
		return errors.New("it has no instruction")
	case len(e.Steps) == 0 || len(e.Steps) > MaxSteps:
		return wrongLength(len(e.Steps))
	}
	for i, step := range e.Steps {
		if err := step.check(i == len(e.Steps)-1); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

func (s Step) check(last bool) error {
	switch a := s.Action; {
	case !filepath.IsLocal(s.Tree) || s.Image != "" && !filepath.IsLocal(s.Image):
		return errors.New("its tree, and its image if it has one, must be files in the episode's folder")
	case !slices.Contains([]string{Tap, Type, Swipe, Key, Done}, a.Type):
		return fmt.Errorf("the action %q is not tap, type, swipe, key or done", a.Type)
	case (a.Bounds != nil || a.Type == Tap || a.Type == Swipe) && a.Rect().Empty():
		return errors.New("bounds must be [left, top, right, bottom], and enclose something")
	case a.Type == Swipe && !slices.Contains([]string{"up", "down", "left", "right"}, a.Finger):
		return fmt.Errorf("the finger %q is not up, down, left or right", a.Finger)
	case a.Type == Key && !slices.Contains([]string{"back", "home", "enter"}, a.Key):
		return fmt.Errorf("the key %q is not back, home or enter", a.Key)
	case a.Type == Done && !last:
		return errors.New("only the last step can be done")
	}
	return nil
}

// Write saves an episode in dir, which must be new, with the content of the files
// that its steps name. Screens are private, so only the user can read them.
func Write(dir string, e Episode, files map[string][]byte) (err error) {
	if err := e.check(); err != nil {
		return bad(dir, err)
	}
	text, err := json.MarshalIndent(e, "", " ")
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(filepath.Clean(dir)), 0o700), os.Mkdir(dir, 0o700)); err != nil {
		return problem.New(problem.Usage, "the recording can't be saved: %w", err).Try("Name a folder that doesn't exist yet.")
	}
	defer func() {
		if err != nil {
			os.RemoveAll(dir)
		}
	}()
	for _, step := range e.Steps {
		for _, name := range []string{step.Tree, step.Image} {
			if name == "" {
				continue
			}
			data, ok := files[name]
			if !ok {
				return bad(dir, fmt.Errorf("the content of %s is missing", name))
			}
			if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(filepath.Join(dir, index), append(text, '\n'), 0o600)
}
