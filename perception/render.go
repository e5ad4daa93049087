package perception

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/text/fold"
)

const defaultBudget = 6000

// Render is the screen as a model reads it, in at most budget bytes (0 for the
// default of 6,000). An element is one line, and an app's words appear only in
// quotes. To fit, long labels are shortened, then lines are left out, plain text
// first; the last line says so.
func (s Screen) Render(budget int) string {
	if budget <= 0 {
		budget = defaultBudget
	}
	head := s.heading()
	lines := make([]string, len(s.Elements))
	size := 0
	for _, limit := range []int{400, 120, 60} {
		size = len(head)
		for i, e := range s.Elements {
			lines[i] = s.line(e, limit)
			size += len(lines[i])
		}
		if size <= budget {
			return head + strings.Join(lines, "")
		}
	}
	var controls, texts int
	note := func() string { return fmt.Sprintf("(left out to fit: %d controls, %d texts)\n", controls, texts) }
	room := budget - len(note()) - 2*len(strconv.Itoa(len(lines)))
	for _, i := range s.leastNeededFirst() {
		if size <= room {
			break
		}
		size, lines[i] = size-len(lines[i]), ""
		if s.Elements[i].Control() {
			controls++
		} else {
			texts++
		}
	}
	if size > room {
		return note()[:min(budget, len(note()))]
	}
	return head + strings.Join(lines, "") + note()
}

func (s Screen) leastNeededFirst() []int {
	const headings = 5 // the first texts say what page this is
	need := func(i int) int {
		switch e := s.Elements[i]; {
		case e.Role == Field || e.Focused:
			return 3
		case e.Label != "" && (e.Control() || i < headings):
			return 2
		case e.Control() || e.Role == List:
			return 1
		}
		return 0
	}
	order := make([]int, len(s.Elements))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(need(a)-need(b), b-a) })
	return order
}

func (s Screen) heading() string {
	head := "app " + cmp.Or(identifier(s.App, 80), "unknown")
	if s.Keyboard {
		head += ", keyboard showing"
	}
	if s.Busy {
		head += ", still changing"
	}
	head += "\n"
	for _, note := range s.Notes {
		head += "(" + fold.Clip(fold.Clean(note), 200) + ")\n"
	}
	if len(s.Elements) == 0 {
		head += "(no elements can be read)\n"
	}
	return head
}

func (s Screen) line(e Element, limit int) string {
	words := []string{strconv.Itoa(e.N), string(e.Role)}
	add := func(holds bool, word string) {
		if holds {
			words = append(words, word)
		}
	}
	id := identifier(e.ID, 40)
	add(e.Label != "", fold.Quote(e.Label, limit))
	add(id != "" && (e.Label == "" || e.Role == Field), "#"+id)
	namelessControl := e.Label == "" && id == "" && e.Control()
	if namelessControl && s.Width > 0 && s.Height > 0 {
		words = append(words, fmt.Sprintf("at %d,%d", e.Point.X*1000/s.Width, e.Point.Y*1000/s.Height))
	}
	if e.Value != "" && fold.Clean(e.Value) != e.Label {
		words = append(words, "=", fold.Quote(e.Value, limit))
	}
	add(e.Role == Field && e.Value == "", "empty")
	add(e.Checkable && e.Checked, "on")
	add(e.Checkable && !e.Checked, "off")
	add(e.Selected, "selected")
	add(e.Password, "password")
	add(e.Focused && e.Role == Field, "focused")
	add(e.Disabled, "disabled")
	add(s.Keyboard && e.Control() && e.Point.In(s.KeyboardArea), "under keyboard")
	return strings.Join(words, " ") + "\n"
}

// identifier makes one word of an id. A web page's ids can be any text.
func identifier(s string, limit int) string {
	return fold.Clip(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, s), limit)
}
