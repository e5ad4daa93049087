package androidworld

import (
	"context"
	_ "embed" // for the budgets
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/dataset"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
)

// Seed is the official runner's. The server's own default differs.
const Seed = 30

// The server has no route for a task's budget, which lives in the task's code.
//
//go:embed step_budgets.csv
var budgetTable string

type budget struct {
	steps  int
	answer bool
}

func budgets() map[string]budget {
	table := map[string]budget{}
	for line := range strings.Lines(budgetTable) {
		cells := strings.Split(strings.TrimSpace(line), ",")
		if steps, err := strconv.Atoi(cells[2]); err == nil {
			table[cells[0]] = budget{steps, cells[3] == "true"}
		}
	}
	return table
}

// unlisted is for a task that is newer than the table: the largest budget, and room for an answer.
func unlisted() (budget, string) { return budget{120, true}, "unlisted" }

// actions leaves a step for saying that the task is done, and one for the answer.
func (b budget) actions() int {
	if b.answer {
		return b.steps - 2
	}
	return b.steps - 1
}

// Choice says which tasks to list.
type Choice struct {
	Family   string   // Apps if empty
	Servers  []string // the first that answers gives the tasks; with none, they are the 116 official ones
	Seed     uint64
	Metadata string   // AndroidWorld's task_metadata.json, to have difficulties for categories
	Names    []string // of tasks or categories; empty for all
}

// List returns tasks with no instruction: a goal is known only once its task is set up.
func List(ctx context.Context, c Choice) (tasks []farm.Task, err error) {
	switch c.Family {
	case "", Apps:
		if tasks, err = appTasks(ctx, c); err != nil {
			return nil, err
		}
	case MiniWoB:
		if c.Metadata != "" {
			return nil, problem.New(problem.Usage, "--metadata has no difficulties for MiniWoB's tasks").Try("Leave it out.")
		}
		for _, name := range miniWoBNames() {
			tasks = append(tasks, farm.Task{ID: name, Ref: name, Category: MiniWoB, Seed: c.Seed, MaxActions: miniWoBActions})
		}
	default:
		return nil, problem.New(problem.Usage, "AndroidWorld has no family %q", c.Family).Try("Use %s or %s.", Apps, MiniWoB)
	}
	return named(tasks, c.Names)
}

// named keeps the tasks that have one of the names, or are in a category that has. With no names it keeps all.
func named(tasks []farm.Task, names []string) ([]farm.Task, error) {
	for _, name := range names {
		if !slices.ContainsFunc(tasks, func(t farm.Task) bool { return t.ID == name || t.Category == name }) {
			return nil, problem.New(problem.Usage, "AndroidWorld has no task or category %q", name).Try("See them all with --list.")
		}
	}
	return slices.DeleteFunc(tasks, func(t farm.Task) bool {
		return len(names) > 0 && !slices.Contains(names, t.ID) && !slices.Contains(names, t.Category)
	}), nil
}

func appTasks(ctx context.Context, c Choice) (tasks []farm.Task, err error) {
	table := budgets()
	official := slices.Sorted(maps.Keys(table))
	difficulties, err := readDifficulties(c.Metadata, official)
	if err != nil {
		return nil, err
	}
	names := official
	for _, server := range c.Servers {
		if names, err = serverTasks(ctx, server); err == nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	if len(names) > 0 && familyOf(names[0]) == MiniWoB { // an earlier batch left the server so
		names = official
	}
	for _, name := range names {
		b, listed := table[name]
		category := "action"
		switch {
		case !listed:
			b, category = unlisted()
		case difficulties[name] != "":
			category = difficulties[name]
		case b.answer:
			category = "answer"
		}
		tasks = append(tasks, farm.Task{ID: name, Ref: name, Category: category, Seed: c.Seed, MaxActions: b.actions()})
	}
	return tasks, nil
}

func serverTasks(ctx context.Context, address string) (names []string, err error) {
	server, err := newClient(address)
	if err != nil {
		return nil, err
	}
	err = server.call(ctx, "GET /suite/task_list", url.Values{"max_index": {"-1"}}, nil, field("task_list", &names))
	return names, err
}

// readDifficulties needs one for each listed task, or the report would mix two kinds of category.
func readDifficulties(path string, listed []string) (map[string]string, error) {
	difficulties := map[string]string{}
	if path == "" {
		return difficulties, nil
	}
	var entries []struct {
		Name       string `json:"task_name"`
		Difficulty string
	}
	err := dataset.ReadJSON(path, "an array of tasks", &entries)
	for _, e := range entries {
		difficulties[e.Name] = strings.Join(fold.Words(e.Difficulty), " ")
	}
	if i := slices.IndexFunc(listed, func(name string) bool { return difficulties[name] == "" }); err == nil && i >= 0 {
		err = fmt.Errorf("it gives no difficulty for %s", listed[i])
	}
	if err != nil {
		return nil, problem.New(problem.Usage, "--metadata %s: %w", path, err).Try("Give AndroidWorld's task_metadata.json.")
	}
	return difficulties, nil
}
