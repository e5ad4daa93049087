package lowlevel_test

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// A world is a page of lists that really scroll, on a screen of 1000 by 2000.
type world struct {
	t      *testing.T
	panes  []*pane
	over   []string // views laid over the lists
	dialog string   // if set, all that the dump has
	helper bool     // lists say where they can go
	coast  int      // how much further than the finger a list goes, in percent

	earlier []perception.Screen
	made    []lowlevel.Try
	actions []lowlevel.Action // of the last step
	tapped  []string          // the rows, each as its place and its first text
}

// A pane is one list. Each of a row's texts is a column.
type pane struct {
	box            image.Rectangle
	rows           [][]string
	height, offset int
	plain          bool // its rows take no taps
}

func newWorld(t *testing.T, rows [][]string) *world {
	return &world{t: t, panes: []*pane{{box: image.Rect(0, 200, 1000, 2000), rows: rows, height: 200}}}
}

// numberedRows are "Row 00, $0.50" and so on, each with any more texts.
func numberedRows(n int, more ...string) (rows [][]string) {
	for i := range n {
		rows = append(rows, append([]string{fmt.Sprintf("Row %02d", i), fmt.Sprintf("$%d.50", i)}, more...))
	}
	return rows
}

func (p *pane) room() int { return max(len(p.rows)*p.height-p.box.Dy(), 0) }

func (p *pane) dump(helper bool) string {
	clipped := func(what string, r image.Rectangle, children ...string) string {
		if r = r.Intersect(p.box); r.Empty() {
			return ""
		}
		return view(what, r.Min.X, r.Min.Y, r.Dx(), r.Dy(), children...)
	}
	var rows []string
	for i, texts := range p.rows {
		top, width := p.box.Min.Y+i*p.height-p.offset, p.box.Dx()/len(texts)
		var cells []string
		for j, text := range texts {
			left := p.box.Min.X + j*width
			cells = append(cells, clipped(`TextView text="`+text+`"`, image.Rect(left, top+p.height/4, left+width-30, top+p.height*3/4)))
		}
		rows = append(rows, clipped(fmt.Sprintf(`LinearLayout clickable="%t"`, !p.plain), image.Rect(p.box.Min.X, top, p.box.Max.X, top+p.height), cells...))
	}
	attrs := fmt.Sprintf(`RecyclerView scrollable="%t"`, p.room() > 0)
	if helper && p.room() > 0 {
		attrs += fmt.Sprintf(` can-scroll=%q`, cmp.Or(map[int]string{0: "forward", p.room(): "backward"}[p.offset], "both"))
	}
	return clipped(attrs, p.box, rows...)
}

func (w *world) look() perception.Screen {
	if w.dialog != "" {
		s, err := perception.Parse([]byte(`<hierarchy width="1000" height="2000">` + w.dialog + "</hierarchy>"))
		if err != nil {
			w.t.Fatal(err)
		}
		return s
	}
	views := []string{words("Page", 0, 50)}
	for _, p := range w.panes {
		views = append(views, p.dump(w.helper))
	}
	return layout(w.t, append(views, w.over...)...)
}

func (w *world) act(a lowlevel.Action) {
	w.actions = append(w.actions, a)
	for _, p := range w.panes {
		switch {
		case !a.At.In(p.box) || w.dialog != "":
		case a.Verb == lowlevel.Swipe:
			p.offset = min(max(p.offset+(a.At.Y-a.To.Y)*(100+w.coast)/100, 0), p.room())
		case a.Verb == lowlevel.Tap:
			i := (a.At.Y - p.box.Min.Y + p.offset) / p.height
			w.tapped = append(w.tapped, fmt.Sprint(i, " ", p.rows[i][0]))
		}
	}
}

// do pursues a step. Any error but a failure is the test's.
func (w *world) do(text string) (string, error) { return w.doAs(text, nil) }

func (w *world) doAs(text string, shown *perception.Screen) (string, error) {
	w.t.Helper()
	attempt := lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: text}.Bind(nil), Screen: w.look(), Earlier: slices.Clone(w.earlier), Made: w.made, Shown: shown}
	w.earlier = append(w.earlier, attempt.Screen)
	for w.actions = nil; len(w.actions) < 200; attempt.Screen = w.look() {
		move, err := lowlevel.NewActor(lowlevel.ActorOptions{}).Ground(w.t.Context(), attempt)
		if _, failed := errors.AsType[lowlevel.Failure](err); err != nil && !failed {
			w.t.Fatalf("%s: %v", text, err)
		}
		if move.Action != nil {
			w.act(*move.Action)
			attempt.Tried = append(attempt.Tried, lowlevel.Try{Action: *move.Action, Screen: attempt.Screen})
			w.made = append(w.made, attempt.Tried[len(attempt.Tried)-1])
		}
		if err != nil || move.Last {
			return move.Value, err
		}
	}
	w.t.Fatalf("%s never ends", text)
	return "", nil
}

func (w *world) gives(text, want string) {
	w.t.Helper()
	if got, err := w.do(text); err != nil || got != want {
		w.t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
	}
}

func (w *world) fails(text, saying string) {
	w.t.Helper()
	got, err := w.do(text)
	wantFailure(w.t, text, got, err, saying)
}
