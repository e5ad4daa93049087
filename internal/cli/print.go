package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/text/fold"
)

// printJSON writes one value as one line. It escapes the controls that JSON
// allows as they are, since the line may end up on a terminal.
func (a *app) printJSON(v any) error {
	var plain, safe strings.Builder
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	for _, r := range plain.String() {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(a.out, safe.String())
	return err
}

// printOne writes a value with --json, and otherwise a sentence about it.
func (a *app) printOne(v any, format string, args ...any) error {
	if a.json {
		return a.printJSON(v)
	}
	_, err := fmt.Fprintln(a.out, cleanLines(fmt.Sprintf(format, args...)))
	return err
}

func (a *app) printErased(n int, noun string) error {
	return a.printOne(map[string]int{"erased": n}, "Erased %s.", present.Count(n, noun))
}

// notify writes a message that is not part of the output.
func (a *app) notify(text string) { fmt.Fprintln(a.errOut, "tapir:", cleanLines(text)) }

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

func colourful(w io.Writer) bool { return os.Getenv("NO_COLOR") == "" && isCapable(w) }

// isCapable reports whether w is a terminal that takes escape sequences.
func isCapable(w io.Writer) bool { return os.Getenv("TERM") != "dumb" && isTerminal(w) }

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
