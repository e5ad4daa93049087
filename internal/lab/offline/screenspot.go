package offline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/dialect"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/dataset"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// Spots says where ScreenSpot's items are.
type Spots struct {
	Paths   []string // its JSON files, or folders of them
	Images  string   // empty: screenspotv2_image beside the JSON, or else the JSON's own folder
	Corners bool     // boxes are two corners, as in some re-releases, and not x, y, width and height
}

// spot is a task's Ref.
type spot struct {
	Image string
	Box   [4]float64 // left, top, right, bottom
}

func (s spot) holds(p image.Point) bool {
	x, y := float64(p.X), float64(p.Y)
	return x >= s.Box[0] && y >= s.Box[1] && x <= s.Box[2] && y <= s.Box[3]
}

// List makes a task of each item, with its platform and type for a category. Every image must be there.
func (s Spots) List() (tasks []farm.Task, err error) {
	for _, path := range s.Paths {
		files := []string{path}
		if entries, err := os.ReadDir(path); err == nil {
			files = nil
			for _, entry := range entries {
				if name := entry.Name(); strings.HasPrefix(name, "screenspot_") && filepath.Ext(name) == ".json" {
					files = append(files, filepath.Join(path, name))
				}
			}
		}
		for _, file := range files {
			more, err := s.read(file)
			if err != nil {
				return nil, problem.New(problem.Usage, "%s: %w", file, err)
			}
			tasks = append(tasks, more...)
		}
	}
	if len(tasks) == 0 {
		return nil, problem.New(problem.Usage, "no item was found").Try("Give screenspot_mobile_v2.json and its like, or their folder.")
	}
	return tasks, nil
}

// Roots are the folders that hold the images.
func (s Spots) Roots() (roots []string) {
	if s.Images != "" {
		return []string{s.Images}
	}
	for _, path := range s.Paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			path = filepath.Dir(path)
		}
		roots = append(roots, path)
	}
	return roots
}

type item struct {
	Image       string `json:"img_filename"`
	Instruction string
	Box         dataset.Numbers[float64] `json:"bbox"`
	Type        string                   `json:"data_type"`
}

func (s Spots) read(file string) (tasks []farm.Task, err error) {
	var items []item
	if err := dataset.ReadJSON(file, "an array of ScreenSpot's items", &items); err != nil {
		return nil, err
	}
	if s.Images == "" {
		s.Images = filepath.Join(filepath.Dir(file), "screenspotv2_image")
		if _, err := os.Stat(s.Images); err != nil {
			s.Images = filepath.Dir(file)
		}
	}
	name := strings.TrimPrefix(strings.TrimSuffix(filepath.Base(file), ".json"), "screenspot_")
	platform := strings.TrimSuffix(name, "_v2")
	for i, it := range items {
		at, err := s.locate(it)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		ref, _ := json.Marshal(at)
		tasks = append(tasks, farm.Task{ID: fmt.Sprintf("%s-%d", name, i+1), Category: platform + "/" + strings.Join(fold.Words(it.Type), " "), Instruction: it.Instruction, Ref: string(ref)})
	}
	return tasks, nil
}

func (s Spots) locate(it item) (at spot, err error) {
	if len(it.Box) != 4 || strings.TrimSpace(it.Instruction) == "" || !filepath.IsLocal(it.Image) {
		return at, problem.New(problem.Usage, "it needs an instruction, a bbox of four numbers, and an img_filename within the images' folder")
	}
	if at.Box = [4]float64(it.Box); !s.Corners {
		at.Box[2], at.Box[3] = at.Box[0]+at.Box[2], at.Box[1]+at.Box[3]
	}
	at.Image, _ = filepath.Abs(filepath.Join(s.Images, it.Image))
	size, err := dataset.ImageSize(at.Image)
	if err != nil {
		return at, problem.New(problem.Usage, "%w", err).Try("Say where the images are with --images.")
	}
	// Boxes read the wrong way would give a score with no other sign of it.
	if b := at.Box; b[2] < b[0] || b[3] < b[1] || b[2] > 1.25*float64(size.X) || b[3] > 1.25*float64(size.Y) {
		return at, problem.New(problem.Usage, "its bbox %v does not fit its %dx%d image", it.Box, size.X, size.Y).
			Try("A bbox is x, y, width and height in pixels, or with --corners two corners.")
	}
	return at, nil
}

// ScreenSpot scores the action model on any task from [Spots.List].
type ScreenSpot struct {
	Roots []string // the folders whose images a task may name
}

// Start uses no phone.
func (s ScreenSpot) Start(_ context.Context, task farm.Task, _ farm.Device) (farm.Trial, error) {
	var at spot
	if err := json.Unmarshal([]byte(task.Ref), &at); err != nil {
		return farm.Trial{}, problem.New(problem.Usage, "%s is not an item of ScreenSpot", task.ID)
	}
	if err := confine(at.Image, s.Roots); err != nil {
		return farm.Trial{}, err
	}
	return farm.Trial{Instead: func(ctx context.Context, o agent.Options) (farm.Result, error) {
		o.Planner = config.None
		l, err := openLevels(ctx, task, o)
		if err == nil {
			l.result.Fault, err = point(ctx, l, at)
		}
		if err != nil {
			return farm.Result{}, err
		}
		if l.result.Steps = 1; l.result.Fault != "" {
			l.result.Blame = farm.Actor
		}
		return l.finish(ctx)
	}}, nil
}

func point(ctx context.Context, l *levels, at spot) (fault string, err error) {
	actor, err := l.modelActor(false)
	if err != nil {
		return "", err
	}
	traits := l.actor.Traits
	cannotSee := problem.New(problem.Usage, "%s can't see, and ScreenSpot has only images", l.result.Actor).Try("Name a vision model with --actor.")
	if profile, _ := dialect.Choose(dialect.Choice{Model: traits.Name, Sees: traits.Vision, Profile: l.actor.Config.Profile}); !traits.Vision && profile.Name == dialect.Standard {
		return "", cannotSee
	}
	shot, err := dataset.ReadImage(at.Image)
	if err != nil {
		return "", err
	}
	// As a value the instruction reaches the model word for word, and "scroll down" is not taken for a step.
	subgoal := lowlevel.Subgoal{Text: "{item}", Values: map[string]string{"item": l.result.Instruction}}
	move, err := actor.Ground(ctx, lowlevel.Attempt{Subgoal: subgoal, Screen: perception.Screen{Width: shot.Bounds().Dx(), Height: shot.Bounds().Dy(), Image: shot}})
	switch {
	case errors.Is(l.actor.Down, models.ErrBlind):
		return "", cannotSee
	case err != nil:
		return "it gave no point: " + farm.Cause(err.Error()), nil
	case move.Action == nil || move.Action.At == image.Point{} || move.Action.To != image.Point{}:
		return "it gave no point", nil
	case !at.holds(move.Action.At):
		return fmt.Sprintf("%v is outside %v", move.Action.At, at.Box), nil
	}
	return "", nil
}
