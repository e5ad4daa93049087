package farm

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/textfile"
)

// instructionKeys are what lists call the instruction, in order of preference.
var instructionKeys = [...]string{"instruction", "goal", "task"}

// ReadList reads a file of tasks, of at most textfile.MaxSize: CSV or TSV with a
// header, JSON Lines, or else one instruction a line.
func ReadList(path string) ([]Task, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	tasks, err := parseList(text, strings.ToLower(filepath.Ext(path)))
	if err != nil {
		return nil, problem.New(problem.Usage, "%s: %w", path, err).
			Try("Give one instruction a line, or CSV or JSON Lines with an instruction, and optionally an id, a category and max_actions.")
	}
	return tasks, nil
}

type list struct {
	tasks []Task
	lines map[string]int // by ID
}

func parseList(text, extension string) ([]Task, error) {
	l := list{lines: map[string]int{}}
	var err error
	switch {
	case extension == ".csv" || extension == ".tsv":
		err = l.readTable(text)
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

func (l *list) add(line int, fields map[string]string) (err error) {
	task := Task{ID: cmp.Or(fields["id"], strconv.Itoa(len(l.tasks)+1)), Category: fields["category"]}
	for _, key := range instructionKeys {
		task.Instruction = cmp.Or(task.Instruction, strings.TrimSpace(fields[key]))
	}
	// A column with gaps comes out of pandas as 10.0.
	limit := fields[plainKey("max_actions")]
	switch task.MaxActions, err = strconv.Atoi(cmp.Or(strings.TrimSuffix(limit, ".0"), "0")); {
	case task.Instruction == "":
		return fmt.Errorf("line %d has no instruction", line)
	case err != nil || task.MaxActions < 0:
		return fmt.Errorf("line %d: max_actions is %q, which is not a count", line, limit)
	case l.lines[task.ID] > 0:
		return fmt.Errorf("line %d has the id %q, as line %d does", line, task.ID, l.lines[task.ID])
	}
	l.tasks, l.lines[task.ID] = append(l.tasks, task), line
	return nil
}

// plainKey makes one name of max_actions, Max Actions and maxActions.
func plainKey(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return unicode.IsSpace(r) || r == '_' || r == '-' }), "")
}

func (l *list) readLines(text string, read func(string) (map[string]string, error)) error {
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line == "#" || strings.HasPrefix(line, "# ") {
			continue
		}
		fields, err := read(line)
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
		if err := l.add(i+1, fields); err != nil {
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
		key = plainKey(key)
		if json.Unmarshal(raw, &text) != nil && !slices.Contains(instructionKeys[:], key) {
			text = string(raw) // such as a number for an id
		}
		fields[key] = text
	}
	return fields, nil
}

func (l *list) readTable(text string) error {
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1 // counted below, where a blank line is let through
	// Excel writes semicolons where the decimal mark is a comma.
	first, _, _ := strings.Cut(text, "\n")
	if i := strings.IndexAny(first, ",;\t"); i >= 0 {
		reader.Comma = rune(first[i])
	}
	header, err := reader.Read()
	for i := range header {
		header[i] = plainKey(header[i])
	}
	if err == nil && !slices.ContainsFunc(header, func(name string) bool { return slices.Contains(instructionKeys[:], name) }) {
		return errors.New(`its first line names no "instruction" column`)
	}
	for err == nil {
		var cells []string
		if cells, err = reader.Read(); err != nil || strings.TrimSpace(strings.Join(cells, "")) == "" {
			continue
		}
		line, _ := reader.FieldPos(0)
		if len(cells) != len(header) {
			return fmt.Errorf("line %d has %d cells, and the header %d; quote a cell that holds %q", line, len(cells), len(header), reader.Comma)
		}
		fields := map[string]string{}
		for i, cell := range cells {
			fields[header[i]] = strings.TrimSpace(cell)
		}
		err = l.add(line, fields)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
