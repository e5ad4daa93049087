package trainset

import (
	"path/filepath"
	"strings"

	"github.com/tapir/tapir/internal/bench/aitw"
	"github.com/tapir/tapir/internal/farm"
)

// Overlap says how much of a benchmark a model would be trained on. Its score there is then no test.
type Overlap struct {
	List    string `json:"list"`
	Tasks   int    `json:"tasks"`
	Trained int    `json:"trained"`
}

// testList is a benchmark's tasks, each with whether it is in the training split.
type testList struct {
	name    string
	trained map[string]bool
	episode bool // its tasks are AitW's episodes, and not instructions
}

// readTestList reads the "test" part of AitW's splits, or a list of instructions as the farm does.
func readTestList(path string) (testList, error) {
	list := testList{name: path, trained: map[string]bool{}, episode: strings.EqualFold(filepath.Ext(path), ".json")}
	if list.episode {
		ids, err := aitw.ReadSplit(path, "test")
		for id := range ids {
			list.trained[id] = false
		}
		return list, err
	}
	tasks, err := farm.ReadList(path)
	for _, task := range tasks {
		list.trained[taskOf(task.Instruction)] = false
	}
	return list, err
}

// overlaps keeps count for the user's lists, and for the benchmarks that the sources themselves are.
type overlaps struct {
	lists   []testList
	sources map[string]map[string]bool
}

// note takes an instruction as it was before redaction.
func (o *overlaps) note(t Trajectory, instruction string, trained bool) {
	for _, list := range o.lists {
		key := taskOf(instruction)
		if list.episode {
			key = t.episode
		}
		if was, listed := list.trained[key]; listed {
			list.trained[key] = was || trained
		}
	}
	task := t.Name
	if t.Source == fromDemo {
		task = t.Task
	}
	if o.sources[t.Source] == nil {
		o.sources[t.Source] = map[string]bool{}
	}
	o.sources[t.Source][task] = o.sources[t.Source][task] || trained
}

func (o *overlaps) report() []Overlap {
	all := []Overlap{}
	own := []testList{
		{name: "bench recorded", trained: o.sources[fromRecordings]},
		{name: "bench demo", trained: o.sources[fromDemo]},
		{name: "bench aitw-offline", trained: o.sources[fromAitW]},
	}
	for _, list := range append(own, o.lists...) {
		overlap := Overlap{List: list.name, Tasks: len(list.trained)}
		for _, trained := range list.trained {
			overlap.Trained += int(point(trained))
		}
		if overlap.Tasks > 0 {
			all = append(all, overlap)
		}
	}
	return all
}
