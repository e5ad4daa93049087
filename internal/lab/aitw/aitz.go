package aitw

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/lab/dataset"
)

type aitzStep struct {
	Episode     id                `json:"episode_id"`
	N           int               `json:"step_id"`
	Instruction string            `json:"instruction"`
	Image       string            `json:"image_path"`
	Kind        int               `json:"result_action_type"`
	Text        string            `json:"result_action_text"`
	Subgoal     string            `json:"coat_action_desc"`
	Touch       quoted[numbers]   `json:"result_touch_yx"`
	Lift        quoted[numbers]   `json:"result_lift_yx"`
	Positions   quoted[[]numbers] `json:"ui_positions"` // in pixels, unlike the touch
	Texts       quoted[[]string]  `json:"ui_text"`
	Types       quoted[[]string]  `json:"ui_types"`
}

type numbers = dataset.Numbers[float32]

// id is an episode's, which some files give as a number too long for an int64.
type id string

func (i *id) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(i))
	}
	return json.Unmarshal(data, (*json.Number)(i))
}

// quoted is JSON that may be inside a string.
type quoted[T any] struct{ value T }

func (q *quoted[T]) UnmarshalJSON(data []byte) error {
	var inner string
	if json.Unmarshal(data, &inner) == nil {
		data = []byte(cmp.Or(inner, "null"))
	}
	return json.Unmarshal(data, &q.value)
}

func readAITZ(file string) (steps []aitzStep, err error) {
	if err := dataset.ReadJSON(file, "an array of AITZ's steps", &steps); err != nil {
		return nil, err
	}
	// Otherwise each run of rising steps would be scored as an episode.
	for i := 1; i < len(steps); i++ {
		if z, before := steps[i], steps[i-1]; z.Episode == before.Episode && z.N < before.N {
			return nil, fmt.Errorf("record %d: step %d comes after step %d", i+1, z.N, before.N)
		}
	}
	return steps, nil
}

func (z aitzStep) step(dir string) (s Step, err error) {
	s = Step{Episode: string(z.Episode), Instruction: z.Instruction, N: z.N, Subgoal: z.Subgoal}
	if s.Action, err = action(z.Kind, z.Text, z.Touch.value, z.Lift.value); err != nil {
		return s, err
	}
	// The path starts from the split's folder, and the image lies beside the JSON.
	file := filepath.Join(dir, path.Base(strings.ReplaceAll(z.Image, `\`, "/")))
	if s.Size, err = dataset.ImageSize(file); err != nil {
		return s, err
	}
	s.Image = func() (image.Image, error) { return dataset.ReadImage(file) }
	s.Marks, err = marks(slices.Concat(z.Positions.value...), Point{float32(s.Size.Y), float32(s.Size.X)}, z.Texts.value, z.Types.value)
	return s, err
}
