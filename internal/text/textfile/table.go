package textfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/spelling"
)

const (
	maxPreamble = 20     // lines in which the header is looked for
	noSeparator = '\x1f' // for a table of one column, whose commas are text
)

// Table is CSV or TSV as people save it, with a line that names its columns.
type Table struct {
	Line  int      // of that header, from 1; 0 if there is none
	Names []string // as by [spelling.Key]
	Known int      // how many of them were looked for

	wanted []string
	first  string // of the main names, as it was given
	comma  rune
	rows   string // the text below the header
}

// FindTable takes the line and the separator that name the most columns, one at least of them
// among main. That passes over titles, notes on the export and Excel's "sep=;".
func FindTable(text string, main, others []string) Table {
	best := Table{first: main[0]}
	for _, name := range slices.Concat(main, others) {
		best.wanted = append(best.wanted, spelling.Key(name))
	}
	isMain := func(name string) bool { return slices.Contains(best.wanted[:len(main)], name) }
	for number := 1; number <= maxPreamble && text != ""; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		for _, comma := range []rune{noSeparator, ',', ';', '\t', '|'} {
			t := Table{Line: number, wanted: best.wanted, comma: comma, rows: text}
			t.Names, _ = t.reader(line).Read()
			for i, name := range t.Names {
				if t.Names[i] = spelling.Key(name); slices.Contains(t.wanted, t.Names[i]) {
					t.Known++
				}
			}
			if t.Known > best.Known && slices.ContainsFunc(t.Names, isMain) {
				best = t
			}
		}
	}
	return best
}

func (t Table) reader(text string) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.TrimLeadingSpace = t.comma, t.comma != '\t'
	r.FieldsPerRecord = -1 // counted by row, which lets a blank line through
	return r
}

// Rows visits each row that isn't empty, with its cells by their columns' names. Errors name their line.
func (t Table) Rows(visit func(line int, cells map[string]string) error) error {
	if t.Line == 0 {
		return fmt.Errorf(`its first %d lines name no %q column`, maxPreamble, t.first)
	}
	seen := map[string]bool{}
	for _, name := range t.Names {
		if seen[name] {
			return fmt.Errorf("line %d names the column %q twice", t.Line, name)
		}
		seen[name] = slices.Contains(t.wanted, name)
	}
	for reader := t.reader(t.rows); ; {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var line int
		if e, ok := errors.AsType[*csv.ParseError](err); ok {
			if line, cells = e.StartLine, t.typedRow(t.rows[start:reader.InputOffset()], e); cells == nil {
				return fmt.Errorf(`line %d: a cell that begins with " must end with one, and double those inside it`, t.Line+line)
			}
		} else {
			line, _ = reader.FieldPos(0)
		}
		if err := t.row(t.Line+line, cells, visit); err != nil {
			return err
		}
	}
}

// typedRow reads a row such as 1,tap "Save", whose quotes are text. It returns nil
// for a quote that is left open, which would swallow the cells after it.
func (t Table) typedRow(row string, e *csv.ParseError) []string {
	if !errors.Is(e, csv.ErrBareQuote) || e.StartLine != e.Line {
		return nil
	}
	r := t.reader(strings.TrimSuffix(row, "\n") + "\n")
	r.LazyQuotes = true
	cells, err := r.Read()
	if err != nil || strings.HasSuffix(cells[len(cells)-1], "\n") {
		return nil
	}
	return cells
}

func (t Table) row(line int, cells []string, visit func(int, map[string]string) error) error {
	switch {
	case strings.TrimSpace(strings.Join(cells, "")) == "", len(cells) == 1 && cells[0] == "```":
		return nil
	case slices.EqualFunc(cells, t.Names, func(cell, name string) bool { return spelling.Key(cell) == name }):
		return nil // the header again, where two files were joined
	case len(cells) != len(t.Names):
		return fmt.Errorf("line %d has %d cells, and the header %d; quote a cell that holds %q", line, len(cells), len(t.Names), t.comma)
	}
	fields := map[string]string{}
	for i, cell := range cells {
		fields[t.Names[i]] = strings.TrimSpace(cell)
	}
	return visit(line, fields)
}
