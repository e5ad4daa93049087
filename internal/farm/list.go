package farm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/spelling"
	"github.com/tapir/tapir/internal/text/textfile"
)

// Limits on a list, beside textfile.MaxSize.
const (
	maxTasks = 200_000
	maxLine  = 1 << 20
)

// instructionKeys are what lists call the instruction, in order of preference.
var instructionKeys = [...]string{"instruction", "goal", "task"}

// stepsKey is the line that an SOP has, in YAML or in JSON, whatever its file is called.
var stepsKey = lazy.Regexp(`(?m)^(steps|[ \t]*"steps"):[ \t]*(\[|$)`)

// ReadList reads a file of tasks, of at most textfile.MaxSize: CSV or TSV with a
// header, JSON Lines, or else one instruction a line.
func ReadList(path string) ([]Task, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(path))
	if extension == ".yaml" || extension == ".yml" || stepsKey().MatchString(text) {
		return nil, problem.New(problem.Usage, "%s looks like an SOP or a test, and not a list of tasks", path).
			Try("Run it with: tapir sop run %s. That takes several phones too.", path)
	}
	tasks, err := parseList(text, extension)
	if err != nil {
		return nil, problem.New(problem.Usage, "%s: %w", path, err).
			Try("Give one instruction a line, or CSV or JSON Lines with an instruction, and optionally an id, a category, max_actions and the expected answer.")
	}
	return tasks, nil
}

type list struct {
	tasks []Task
	lines map[string]int // by ID
}

func parseList(text, extension string) ([]Task, error) {
	l := list{lines: map[string]int{}}
	err := checkLines(text)
	if err != nil {
		return nil, err
	}
	switch table := textfile.FindTable(text, instructionKeys[:], []string{"id", "category", "max_actions", "expected"}); {
	case extension == ".csv" || extension == ".tsv" || table.Line == 1 || table.Known > 1: // Excel's "Unicode Text" is a table in a .txt
		err = table.Rows(l.add)
	case strings.HasPrefix(extension, ".json") && strings.HasPrefix(strings.TrimSpace(text), "["):
		err = errors.New("it is a JSON array, not one object a line; jq -c '.[]' converts it")
	case strings.HasPrefix(extension, ".json") || extension == ".ndjson" || strings.HasPrefix(strings.TrimSpace(text), `{"`):
		err = l.readLines(text, jsonFields)
	default:
		err = l.readLines(text, func(line string) (map[string]string, error) { return map[string]string{"instruction": line}, nil })
	}
	if err == nil && len(l.tasks) == 0 {
		err = errors.New("it has no tasks")
	}
	return l.tasks, err
}

func checkLines(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		if number++; len(line) > maxLine {
			return fmt.Errorf("line %d is longer than %d MB", number, maxLine>>20)
		}
	}
	return nil
}

func (l *list) add(line int, fields map[string]string) error {
	task := Task{ID: cmp.Or(fields["id"], strconv.Itoa(len(l.tasks)+1)), Category: fields["category"], Expected: strings.TrimSpace(fields["expected"])}
	for _, key := range instructionKeys {
		task.Instruction = cmp.Or(task.Instruction, strings.TrimSpace(fields[key]))
	}
	limit, counts := fields["maxactions"], false
	switch task.MaxActions, counts = count(limit); {
	case len(l.tasks) == maxTasks:
		return fmt.Errorf("it has more than %d tasks", maxTasks)
	case task.Instruction == "":
		return fmt.Errorf("line %d has no instruction", line)
	case !counts:
		return fmt.Errorf("line %d: max_actions is %.60q, which is not a count in plain digits", line, limit)
	case l.lines[task.ID] > 0:
		return fmt.Errorf("line %d has the id %q, as line %d does", line, task.ID, l.lines[task.ID])
	}
	l.tasks, l.lines[task.ID] = append(l.tasks, task), line
	return nil
}

// count reads a whole number, which pandas may write as 10.0 and a spreadsheet as
// 1.2E+01. In 1.000 the dot could mark thousands.
func count(text string) (int, bool) {
	n, err := strconv.ParseFloat(cmp.Or(text, "0"), 64)
	_, decimals, _ := strings.Cut(text, ".")
	whole := n >= 0 && n <= math.MaxInt32 && n == math.Trunc(n)
	return int(n), err == nil && whole && len(decimals) != 3
}

// isAside reports whether a line is a comment, or the fence that a list was copied with.
func isAside(line string) bool {
	return line == "#" || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "```")
}

func (l *list) readLines(text string, read func(string) (map[string]string, error)) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSpace(line); line == "" || isAside(line) {
			continue
		}
		fields, err := read(line)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if err := l.add(number, fields); err != nil {
			return err
		}
	}
	return nil
}

func jsonFields(line string) (map[string]string, error) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(line), &object); err != nil {
		return nil, errors.New("it is not one whole JSON object")
	}
	fields := map[string]string{}
	for key, raw := range object {
		var text string
		key = spelling.Key(key)
		if json.Unmarshal(raw, &text) != nil && !slices.Contains(instructionKeys[:], key) {
			text = string(raw) // such as a number for an id
		}
		fields[key] = text
	}
	return fields, nil
}
