package demo

import (
	"context"
	"slices"
	"time"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/apps"
)

// Suite runs the tasks on the farm's virtual phones.
type Suite struct {
	Phone    apps.Options
	Wordings Wordings // in place of the tasks' own
}

// List is the farm's tasks for a seed: those with one of the names or categories, or all if none is given.
func (s Suite) List(seed uint64, names ...string) (list []farm.Task, err error) {
	unknown := slices.Clone(names)
	for _, t := range Tasks() {
		answers := func(name string) bool { return name == t.Name || name == string(t.Category) }
		if unknown = slices.DeleteFunc(unknown, answers); len(names) == 0 || slices.ContainsFunc(names, answers) {
			list = append(list, farm.Task{ID: t.Name, Ref: t.Name, Category: string(t.Category), Seed: seed, Instruction: s.draw(t, seed).Instruction})
		}
	}
	if len(unknown) > 0 {
		return nil, problem.New(problem.Usage, "there is no demo task or category %q", unknown[0]).Try("See them all: tapir bench demo --list")
	}
	return list, nil
}

// Start gives the device the task's own state.
func (s Suite) Start(_ context.Context, task farm.Task, device farm.Device) (farm.Trial, error) {
	t, err := named(task.Ref)
	if err != nil {
		return farm.Trial{}, err
	}
	c := s.draw(t, task.Seed)
	phone := apps.New(c.Start, s.Phone)
	judge := func(_ context.Context, e farm.Ending) (verdict farm.Verdict, _ error) {
		if err := c.Check(phone.State(), Ending{Answer: e.Answer, GaveUp: e.GaveUp}); err != nil {
			verdict.Fault = err.Error()
		}
		return verdict, nil
	}
	return farm.Trial{Instruction: c.Instruction, Judge: judge}, farm.Show(device, phone)
}

func (s Suite) draw(t Task, seed uint64) Case {
	if wordings := s.Wordings[t.Name]; len(wordings) > 0 {
		t.Wordings = wordings
	}
	return t.Case(seed, time.Now())
}

func named(name string) (Task, error) {
	for _, t := range Tasks() {
		if t.Name == name {
			return t, nil
		}
	}
	return Task{}, problem.New(problem.Usage, "there is no demo task %q", name).Try("See them all: tapir bench demo --list")
}
