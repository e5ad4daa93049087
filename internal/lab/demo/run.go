package demo

import (
	"context"
	"slices"
	"time"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/apps"
)

// List is the farm's tasks for a seed: those with one of the names or categories, or all if none is given.
func List(seed uint64, names ...string) (list []farm.Task, err error) {
	unknown := slices.Clone(names)
	for _, t := range Tasks() {
		answers := func(name string) bool { return name == t.Name || name == string(t.Category) }
		if unknown = slices.DeleteFunc(unknown, answers); len(names) == 0 || slices.ContainsFunc(names, answers) {
			list = append(list, farm.Task{ID: t.Name, Ref: t.Name, Category: string(t.Category), Seed: seed, Instruction: t.Case(seed, time.Now()).Instruction})
		}
	}
	if len(unknown) > 0 {
		return nil, problem.New(problem.Usage, "there is no demo task or category %q", unknown[0]).Try("See them all: tapir bench demo --list")
	}
	return list, nil
}

// Suite runs the tasks of List on the farm's virtual phones.
type Suite struct{ Phone apps.Options }

// Start gives the device the task's own state.
func (s Suite) Start(_ context.Context, task farm.Task, device farm.Device) (farm.Trial, error) {
	tasks := Tasks()
	i := slices.IndexFunc(tasks, func(t Task) bool { return t.Name == task.Ref })
	if i < 0 {
		return farm.Trial{}, problem.New(problem.Usage, "there is no demo task %q", task.Ref)
	}
	c := tasks[i].Case(task.Seed, time.Now())
	phone := apps.New(c.Start, s.Phone)
	judge := func(_ context.Context, e farm.Ending) (verdict farm.Verdict, _ error) {
		if err := c.Check(phone.State(), Ending{Answer: e.Answer, GaveUp: e.GaveUp}); err != nil {
			verdict.Fault = err.Error()
		}
		return verdict, nil
	}
	return farm.Trial{Instruction: c.Instruction, Judge: judge}, farm.Show(device, phone)
}
