package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/tapir/tapir/internal/fold"
)

// printJSON writes one value as one line.
func (a *app) printJSON(v any) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// printList writes a listing: an array with --json, else a table under the
// tab-separated header, or whenEmpty.
func printList[T any](a *app, items []T, header, whenEmpty string, row func(T) []string) error {
	if a.json {
		return a.printJSON(append([]T{}, items...))
	}
	if len(items) == 0 {
		_, err := fmt.Fprintln(a.out, whenEmpty)
		return err
	}
	rows := [][]string{strings.Split(header, "\t")}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return printTable(a.out, rows)
}

// printTable aligns cells by their width on a terminal. The first row is the header.
func printTable(w io.Writer, rows [][]string) error {
	widths := map[int]int{}
	for _, row := range rows {
		for i := range row {
			row[i] = fold.Clean(row[i])
			widths[i] = max(widths[i], lipgloss.Width(row[i]))
		}
	}
	for n, row := range rows {
		var b strings.Builder
		for i, cell := range row {
			b.WriteString(cell + strings.Repeat(" ", widths[i]-lipgloss.Width(cell)+2))
		}
		line := strings.TrimRight(b.String(), " ")
		if n == 0 {
			line = paint(w, faint, line)
		}
		if _, err := fmt.Fprintln(w, line); err != nil {
			return err
		}
	}
	return nil
}

// cleanLines makes text safe for a terminal, and keeps its lines and their indents.
func cleanLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		lines[i] = line[:indent] + fold.Clean(line)
	}
	return strings.Join(lines, "\n")
}

type tone int

const (
	faint tone = iota
	strong
	good
	warning
	bad
)

// paint styles one line, if w is a terminal that takes colour.
func paint(w io.Writer, t tone, text string) string {
	if !colourful(w) {
		return text
	}
	style := lipgloss.NewStyle()
	return [...]lipgloss.Style{
		faint:   style.Faint(true),
		strong:  style.Bold(true),
		good:    style.Foreground(lipgloss.Green),
		warning: style.Foreground(lipgloss.Yellow),
		bad:     style.Foreground(lipgloss.Red),
	}[t].Render(text)
}

func colourful(w io.Writer) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(w)
}
