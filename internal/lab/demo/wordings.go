package demo

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/textfile"
)

// Wordings are ways to ask for tasks, by the tasks' names.
type Wordings map[string][]string

// ReadWordings reads a file with a line [TASK] above each task's wordings. A
// wording must have the task's own {placeholders}, or the task could not be done from it.
func ReadWordings(path string) (Wordings, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	all := sections(text)
	if len(all) == 0 || len(all[""]) > 0 {
		return nil, problem.New(problem.Usage, "%s doesn't begin with a task and its wordings", path).
			Try("Write a line such as [timer], and below it one wording a line: count down {minutes} minutes")
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		task, err := named(name)
		if err != nil {
			return nil, err
		}
		for _, wording := range all[name] {
			if !slices.Equal(placeholders(wording), placeholders(task.Wordings[0])) {
				return nil, problem.New(problem.Usage, "%s: %q has other placeholders than the task %s", path, wording, name).
					Try("Use those of its own wording: %s", task.Wordings[0])
			}
		}
	}
	return all, nil
}

func placeholders(wording string) []string {
	return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(wording, -1))))
}

// sections reads lists of lines, each under its [name].
func sections(text string) map[string][]string {
	lists, name := map[string][]string{}, ""
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]"):
			name = strings.Trim(line, "[]")
		case line != "":
			lists[name] = append(lists[name], line)
		}
	}
	return lists
}
