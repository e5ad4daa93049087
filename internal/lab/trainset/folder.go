package trainset

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// What an export's folder holds, besides a file for each level.
const (
	manifestFile = "export.json"
	keysDir      = "trajectories" // what the reward needs
	imagesDir    = "images"

	format = 1

	maxKeyFile = 256 << 20
	maxLine    = 16 << 20
	maxSide    = 8192 // of an image, in pixels
)

// manifest says how a folder was made.
type manifest struct {
	Format    int  `json:"format"`
	Context   int  `json:"context"`
	Images    bool `json:"images"`
	Constrain bool `json:"constrain"`
	Report
}

func (m manifest) traits() models.Traits {
	return models.Traits{Local: true, Vision: m.Images, Context: m.Context, Constrained: m.Constrain}
}

func levelFile(level Level) string { return string(level) + ".jsonl" }

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data))[:32] }

func keyFile(key string) string { return path.Join(keysDir, digest([]byte(key))+".json") }

// stored is a trajectory with its screens set apart, each of them once.
type stored struct {
	Trajectory
	Screens []storedScreen
	Shown   []int // for each of Trajectory.screens, its place in Screens
}

type storedScreen struct {
	Frame       perception.Screen // all but the tree and the image
	Tree, Image string
}

// store leaves the trajectory as it is.
func (t Trajectory) store(saveImage func(image.Image) (string, error)) (s stored, err error) {
	s.Trajectory, s.Turns = t, slices.Clone(t.Turns)
	for i := range s.Turns {
		s.Turns[i].Acts = slices.Clone(s.Turns[i].Acts)
	}
	places, saved := map[string]int{}, map[image.Image]string{}
	for _, screen := range s.screens() {
		kept := storedScreen{Frame: *screen, Tree: string(screen.Dump())}
		kept.Frame.Tree, kept.Frame.Elements, kept.Frame.Image = nil, nil, nil
		if screen.Image != nil && saved[screen.Image] == "" {
			if saved[screen.Image], err = saveImage(screen.Image); err != nil {
				return s, err
			}
		}
		kept.Image = saved[screen.Image]
		text := compact(kept)
		if _, ok := places[text]; !ok {
			places[text], s.Screens = len(s.Screens), append(s.Screens, kept)
		}
		s.Shown, *screen = append(s.Shown, places[text]), perception.Screen{}
	}
	return s, nil
}

// Folder is an export, opened for reading. It is not safe for concurrent use.
type Folder struct {
	root     *os.Root
	manifest manifest
	loaded   map[string]Trajectory
}

// Open opens the folder that [Export] wrote.
func Open(dir string) (*Folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, notAnExport(dir, err)
	}
	f := &Folder{root: root, loaded: map[string]Trajectory{}}
	if err = f.decode(manifestFile, &f.manifest); err == nil && f.manifest.Format != format {
		err = errors.New("another version of tapir wrote it")
	}
	if err != nil {
		root.Close()
		return nil, notAnExport(dir, err)
	}
	return f, nil
}

func notAnExport(dir string, err error) error {
	return problem.New(problem.Usage, "the training data in %s can't be used: %w", dir, err).Try("Make it with: tapir train export --out DIR")
}

// Close releases the folder.
func (f *Folder) Close() error { return f.root.Close() }

// read follows no link out of the folder, since what it reads may be sent to a model.
func (f *Folder) read(name string) ([]byte, error) {
	if info, err := f.root.Stat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxKeyFile) {
		return nil, fmt.Errorf("%s is not a file of at most %d MB", name, maxKeyFile>>20)
	}
	return f.root.ReadFile(name)
}

func (f *Folder) decode(name string, v any) error {
	data, err := f.read(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// find returns the trajectory that an id is from, and where in it.
func (f *Folder) find(id string) (Trajectory, place, error) {
	unknown := problem.New(problem.Usage, "there is no planner's or actor's example %.200q in %s", id, f.root.Name())
	p, ok := parseID(id)
	if !ok || p.level != Planner && p.level != Actor {
		return Trajectory{}, p, unknown
	}
	t, err := f.trajectory(p.key)
	switch {
	case errors.Is(err, errNoTrajectory):
		return t, p, unknown
	case err != nil:
		return t, p, notAnExport(f.root.Name(), err)
	case p.turn >= len(t.Turns) || t.Turns[p.turn].Reply.Status == "" || p.level == Actor && p.act >= len(t.Turns[p.turn].Acts):
		return t, p, unknown
	}
	return t, p, nil
}

var errNoTrajectory = errors.New("no such trajectory")

func (f *Folder) trajectory(key string) (Trajectory, error) {
	if t, ok := f.loaded[key]; ok {
		return t, nil
	}
	var s stored
	if err := f.decode(keyFile(key), &s); errors.Is(err, fs.ErrNotExist) {
		return Trajectory{}, errNoTrajectory
	} else if err != nil {
		return Trajectory{}, err
	}
	t, err := s.restore(f.image)
	if err != nil {
		return t, fmt.Errorf("%s: %w", keyFile(key), err)
	}
	if most := map[bool]int{false: 256, true: 4}[f.manifest.Images]; len(f.loaded) >= most {
		clear(f.loaded)
	}
	f.loaded[key] = t
	return t, nil
}

func (s stored) restore(loadImage func(string) (image.Image, error)) (_ Trajectory, err error) {
	screens := make([]perception.Screen, len(s.Screens))
	for i, kept := range s.Screens {
		screen := kept.Frame
		screen.Tree, screen.Elements = nil, nil
		if kept.Tree != "" {
			parsed, err := perception.Parse([]byte(kept.Tree))
			if err != nil {
				return Trajectory{}, err
			}
			screen.Tree, screen.Elements = parsed.Tree, parsed.Elements
		}
		if kept.Image != "" {
			if screen.Image, err = loadImage(kept.Image); err != nil {
				return Trajectory{}, err
			}
		}
		screens[i] = screen
	}
	all := s.screens()
	if len(all) != len(s.Shown) || slices.ContainsFunc(s.Shown, func(i int) bool { return i < 0 || i >= len(screens) }) {
		return Trajectory{}, errors.New("its screens don't fit its turns")
	}
	for i, screen := range all {
		*screen = screens[s.Shown[i]]
	}
	return s.Trajectory, nil
}

func (f *Folder) image(name string) (image.Image, error) {
	data, err := f.read(name)
	if err != nil {
		return nil, err
	}
	if config, err := png.DecodeConfig(bytes.NewReader(data)); err != nil || max(config.Width, config.Height) > maxSide {
		return nil, fmt.Errorf("%s is not a PNG of at most %d pixels a side", name, maxSide)
	}
	return png.Decode(bytes.NewReader(data))
}
