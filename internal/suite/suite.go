// Package suite runs SOP files as an app's tests. [Load] turns files into tests, [Check] finds their
// mistakes with no phone, a [Runner] runs them on one phone or many, and [WriteJUnit] reports.
package suite

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/text/spelling"
	"github.com/tapir/tapir/sop"
)

// Test is an SOP with one set of values.
type Test struct {
	Name string   `json:"test"`
	File string   `json:"file,omitempty"`
	Row  string   `json:"row,omitempty"` // the file and line of its data
	Tags []string `json:"tags,omitempty"`

	Broken error `json:"-"` // why it can't be run

	task          agent.Task
	before, after []agent.Task
}

// Selection says which tests to run, and with what.
type Selection struct {
	Paths  []string  // files and folders
	Stored []sop.SOP // these are run as they are, with no suite around them

	Values     map[string]string // for each test that has such a parameter
	Tags, Skip []string          // a test needs one of Tags, if there are any, and none of Skip
	Shuffle    uint64            // if not zero, seeds another order
	Strict     bool
}

// loader makes tests of files.
type loader struct {
	Selection
	*shelf
	taken map[string]bool // the names in Values that something has a parameter for
}

// Load returns the tests in order. A mistake in a file is no error: its test is Broken.
func Load(chosen Selection) ([]Test, error) {
	files, err := newShelf(chosen.Paths)
	if err != nil {
		return nil, err
	}
	l := loader{chosen, files, map[string]bool{}}
	var tests []Test
	for _, s := range chosen.Stored {
		t := Test{Name: s.Name, Tags: s.Tags}
		t.task, t.Broken = l.task(s, nil)
		tests = append(tests, t)
	}
	for _, f := range files.named {
		if !l.isProcedure(f) {
			tests = append(tests, l.tests(f)...)
		}
	}
	if err := l.unusedValue(tests); err != nil {
		return nil, err
	}
	if tests, err = l.tagged(tests); err != nil {
		return nil, err
	}
	if l.Shuffle != 0 {
		rand.New(rand.NewPCG(l.Shuffle, 0)).Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] }) //nolint:gosec // A seed must give the same order again.
	}
	return tests, nil
}

// isProcedure is false for a file that is named by itself, so that it can be tried out.
func (l loader) isProcedure(f *file) bool {
	alone := len(l.named) == 1 && slices.Contains(l.Paths, f.path)
	return !alone && slices.ContainsFunc(l.suiteOf(f.path), func(folder *folder) bool { return folder.holdsProcedure(f.path) })
}

// tests gives a test for each row of a file's data.
func (l loader) tests(f *file) (tests []Test) {
	model := Test{Name: f.Name, File: f.path, Tags: slices.Clone(f.Tags), Broken: f.err}
	for _, folder := range l.suiteOf(f.path) {
		before, beforeErr := l.phase(folder, setUp)
		after, afterErr := l.phase(folder, tearDown)
		model.before, model.after = append(model.before, before...), append(after, model.after...)
		model.Tags, model.Broken = append(model.Tags, folder.Tags...), cmp.Or(model.Broken, beforeErr, afterErr)
	}
	l.own(f.SOP) // even if it turns out to be broken
	rows, rowsErr := f.rows()
	procedures, err := l.procedures(f.path, f.SOP)
	if model.Broken = cmp.Or(model.Broken, rowsErr, err); model.Broken != nil {
		return []Test{model}
	}
	for _, r := range rows {
		t := model
		if t.Row = r.place; r.id != "" {
			t.Name += "[" + r.id + "]"
		}
		if t.task, err = l.task(f.SOP, r.values); err != nil && r.place != "" {
			err = mistake("%s: %w", r.place, err)
		}
		t.task.Procedures, t.task.Test, t.Broken = procedures, true, cmp.Or(r.err, err)
		tests = append(tests, t)
	}
	return tests
}

// phase returns a suite file's set-up or tear-down, if it has one.
func (l loader) phase(f *folder, key string) ([]agent.Task, error) {
	if f.err != nil || len(f.steps(key)) == 0 {
		return nil, f.err
	}
	s := f.phase(key, f.steps(key))
	task, err := l.task(s, nil)
	if err == nil {
		task.Procedures, err = l.procedures(f.path, s)
	}
	task.Test = true
	return []agent.Task{task}, err
}

// own returns the given values that an SOP has parameters for.
func (l loader) own(s sop.SOP) map[string]string {
	values := map[string]string{}
	for _, name := range s.Names() {
		if value, ok := l.Values[name]; ok {
			values[name], l.taken[name] = value, true
		}
	}
	return values
}

func (l loader) task(s sop.SOP, row map[string]string) (agent.Task, error) {
	values := l.own(s)
	maps.Copy(values, row)
	instruction, err := s.Fill(values)
	return agent.Task{Instruction: instruction, SOP: &s, Values: values, Strict: l.Strict}, err
}

// unusedValue refuses a misspelt name, since the tests would pass on their defaults.
func (l loader) unusedValue(tests []Test) error {
	if slices.ContainsFunc(l.named, func(f *file) bool { return f.err != nil }) {
		return nil // it may be for the file that can't be read
	}
	for _, name := range slices.Sorted(maps.Keys(l.Values)) {
		switch {
		case l.taken[name]:
		case len(tests) == 1 && tests[0].task.SOP != nil:
			_, err := tests[0].task.SOP.Fill(map[string]string{name: ""})
			return err
		case len(tests) == 1:
			return tests[0].Broken
		default:
			return mistake("the tests have no parameter %q", name).Try("Check its spelling, or leave it out.")
		}
	}
	return nil
}

// tagged keeps the tests that the tags choose, and a file that can't be read, whose tags are unknown.
func (l loader) tagged(tests []Test) ([]Test, error) {
	var known []string
	for _, t := range tests {
		known = append(known, t.Tags...)
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	wanted, skipped := spelling.Keywords(strings.Join(l.Tags, ",")), spelling.Keywords(strings.Join(l.Skip, ","))
	unread := func(t Test) bool { return t.Broken != nil && t.File != "" && l.read(t.File).err != nil }
	for _, tag := range wanted {
		if !slices.Contains(known, tag) && !slices.ContainsFunc(tests, unread) {
			return nil, mistake("no test has the tag %q", tag).Try("%s", spelling.Suggest(tag, known))
		}
	}
	tests = slices.DeleteFunc(tests, func(t Test) bool {
		has := func(tag string) bool { return slices.Contains(t.Tags, tag) }
		chosen := len(wanted) == 0 || slices.ContainsFunc(wanted, has) || unread(t)
		return !chosen || slices.ContainsFunc(skipped, has)
	})
	if len(tests) == 0 {
		return nil, mistake("there is no test to run").Try("Check the tags, and that the files aren't all listed as procedures.")
	}
	return tests, nil
}
