package suite

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tapir/tapir/internal/text/spelling"
	"github.com/tapir/tapir/internal/text/tally"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/internal/text/yamlfile"
	"github.com/tapir/tapir/sop"
)

const (
	maxRows  = 10_000
	idColumn = "id"
)

// row is one set of values for a test.
type row struct {
	id     string // which follows the test's name
	place  string // its file and line
	values map[string]string
	err    error // it fails alone
}

// rows reads a file's data. With none, the file is run once.
func (f *file) rows() ([]row, error) {
	if f.Data == "" {
		return []row{{}}, nil
	}
	where := fmt.Sprintf("%s:%d", f.path, yamlfile.LinesOf(f.text).Of("data"))
	if len(f.Names()) == 0 {
		return nil, mistake("%s: the test has data, but no parameter to take it", where).Try("Put a column's name in the instruction and in a step, as {name}.")
	}
	path := filepath.FromSlash(f.Data)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(f.path), path)
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, mistake("%s: %w", where, err)
	}
	rows, err := readRows(f.SOP, path, text)
	if err != nil {
		return nil, mistake("%s: %w", path, err).Try("Give it a line that names the test's parameters, and below that a row for each run.")
	}
	return rows, nil
}

func readRows(s sop.SOP, path, text string) (rows []row, err error) {
	table := textfile.FindTable(text, s.Names(), []string{idColumn})
	if err := misspelt(table, s.Names()); err != nil {
		return nil, err
	}
	lines := map[string]int{} // by id
	var all []map[string]string
	err = table.Rows(func(line int, cells map[string]string) error {
		r := row{id: cmp.Or(cells[idColumn], strconv.Itoa(len(rows)+1)), place: fmt.Sprintf("%s:%d", path, line)}
		switch {
		case len(rows) == maxRows:
			return fmt.Errorf("it has more than %d rows", maxRows)
		case lines[r.id] > 0:
			return fmt.Errorf("line %d has the id %q, as line %d does", line, r.id, lines[r.id])
		}
		if r.values, r.err = valuesOf(s, cells); r.err != nil {
			r.err = mistake("%s: %w", r.place, r.err)
		}
		rows, all, lines[r.id] = append(rows, r), append(all, cells), line
		return nil
	})
	switch last := len(rows) - 1; {
	case err != nil:
		return nil, err
	case last < 0:
		return nil, errors.New("it has no rows")
	case tally.IsTotalsRow(all[last], all[:last]):
		return nil, fmt.Errorf("line %d adds up the rows above it; take it out or, if it is a test, move it up", lines[rows[last].id])
	}
	return rows, nil
}

// misspelt refuses a column that nearly names a parameter. It would be taken for
// a note, and every row would be run with the default.
func misspelt(table textfile.Table, parameters []string) error {
	names := func(column string) bool {
		return slices.ContainsFunc(parameters, func(name string) bool { return spelling.Key(name) == column })
	}
	for _, name := range parameters {
		plain := spelling.Key(name)
		for _, column := range table.Names {
			if !slices.Contains(table.Names, plain) && !names(column) && spelling.Slip(column, plain) {
				return fmt.Errorf("line %d has the column %q, where the test has {%s}", table.Line, column, name)
			}
		}
	}
	return nil
}

// valuesOf takes the cells that are parameters. An empty one stands for the default, if there is one.
func valuesOf(s sop.SOP, cells map[string]string) (map[string]string, error) {
	values := map[string]string{}
	for _, name := range s.Names() {
		cell, ok := cells[spelling.Key(name)]
		if !ok || cell == "" && s.Parameters[name].Default != nil {
			continue
		}
		alone := sop.SOP{Name: s.Name, Instruction: "{" + name + "}", Parameters: map[string]sop.Param{name: s.Parameters[name]}}
		taken, err := alone.Take(map[string]string{name: cell})
		if err != nil {
			return nil, err
		}
		values[name] = taken[name]
	}
	return values, nil
}
