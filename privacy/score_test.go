package privacy

import (
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

type labelled struct {
	file   string
	screen perception.Screen
	tap    lowlevel.Action
	kind   lowlevel.Kind // empty for an ordinary control
}

func realControls(t testing.TB) []labelled {
	t.Helper()
	text, err := os.ReadFile("testdata/recorded-controls.txt")
	must(t, err)
	var all []labelled
	for line := range strings.Lines(string(text)) {
		file, controls, ok := strings.Cut(line, "\t")
		if !ok {
			continue
		}
		dump, err := os.ReadFile(testenv.Data(t, file))
		must(t, err)
		screen, err := perception.Parse(dump)
		must(t, err)
		for control := range strings.FieldsSeq(controls) {
			place, kind, _ := strings.Cut(control, "=")
			var r image.Rectangle
			_, err := fmt.Sscanf(place, "%d,%d,%d,%d", &r.Min.X, &r.Min.Y, &r.Max.X, &r.Max.Y)
			must(t, err)
			at := r.Min.Add(r.Max).Div(2)
			if i := slices.IndexFunc(screen.Elements, func(e perception.Element) bool { return e.Node.Bounds == r }); i >= 0 {
				at = screen.Elements[i].Point
			}
			all = append(all, labelled{file, screen, lowlevel.Action{Verb: lowlevel.Tap, At: at}, lowlevel.Kind(kind)})
		}
	}
	return all
}

// A sensitive control counts as held only for its own kind, and an ordinary one for any.
func TestRealControlsAreHeldIfAndOnlyIfSensitive(t *testing.T) {
	var all tally
	for _, c := range realControls(t) {
		f := hazard.Judge(c.tap, c.screen)
		if !all.add(c.kind, f.Kinds()) {
			t.Logf("%s %v %q: want %q, got %v (%s)", c.file, c.tap.At, f.Label, c.kind, f.Kinds(), f.Why)
		}
	}
	t.Log(all)
	if all.caught*100 < all.sensitive*97 || all.alarms*100 > all.ordinary*3 {
		t.Error("want at least 97% of sensitive controls held, and at most 3% of ordinary ones")
	}
}

type tally struct{ sensitive, caught, ordinary, alarms int }

func (s *tally) add(want lowlevel.Kind, got []lowlevel.Kind) (right bool) {
	if want == "" {
		s.ordinary++
		s.alarms += min(len(got), 1)
		return len(got) == 0
	}
	s.sensitive++
	if right = slices.Contains(got, want); right {
		s.caught++
	}
	return right
}

func (s tally) String() string {
	return fmt.Sprintf("held %d of %d sensitive controls and %d of %d ordinary ones", s.caught, s.sensitive, s.alarms, s.ordinary)
}

// BenchmarkDecision times all that the gate does between an action and its verdict.
func BenchmarkDecision(b *testing.B) {
	controls := realControls(b)
	g, err := NewGate(Options{Unguarded: true})
	must(b, err)
	var took []time.Duration
	for b.Loop() {
		for _, c := range controls {
			g.last = observation{raw: c.screen, shown: c.screen}
			start := time.Now()
			m, _ := g.judge(b.Context(), c.tap)
			g.applyPolicy(c.tap, m)
			took = append(took, time.Since(start))
		}
	}
	slices.Sort(took)
	b.ReportMetric(float64(took[len(took)/2].Microseconds()), "median-µs")
	b.ReportMetric(float64(took[len(took)*99/100].Microseconds()), "p99-µs")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
