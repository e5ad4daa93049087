package trainset

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/aitw"
	"github.com/tapir/tapir/internal/lab/demo"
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

// The suites, as a batch's set-up names them.
const (
	benchRecorded     = "recorded"
	benchDemo         = "demo"
	benchAitWOffline  = "aitw-offline"
	benchAitW         = "aitw"
	benchAndroidWorld = "androidworld"
)

// trial is a task of a benchmark, or zero.
type trial struct{ suite, task string }

// enter names a benchmark's run as every other source of its task does, so that they share a split.
func (t *Trajectory) enter(suite string, task farm.Task) {
	switch suite {
	case benchDemo, benchAndroidWorld: // each draw of their values is another instruction
		t.trial, t.Task = trial{suite, task.Ref}, task.Ref
	case benchRecorded:
		t.trial, t.App = trial{suite, task.Ref}, task.Category
	case benchAitW:
		t.trial, t.App = trial{suite, taskOf(task.Instruction)}, task.Category
	}
}

func isDemo(task farm.Task) bool {
	return task.Ref != "" && slices.ContainsFunc(demo.Tasks(), func(d demo.Task) bool { return d.Name == task.Ref && string(d.Category) == task.Category })
}

// overlaps keeps count for the user's lists, and for the benchmarks that the sources themselves are.
type overlaps struct {
	lists  []testList
	suites map[string]map[string]bool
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
	if o.suites[t.trial.suite] == nil {
		o.suites[t.trial.suite] = map[string]bool{}
	}
	tasks := o.suites[t.trial.suite]
	tasks[t.trial.task] = tasks[t.trial.task] || trained
}

func (o *overlaps) report() []Overlap {
	all := []Overlap{}
	var own []testList
	for _, suite := range []string{benchRecorded, benchDemo, benchAitWOffline, benchAitW, benchAndroidWorld} {
		own = append(own, testList{name: "bench " + suite, trained: o.suites[suite]})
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
