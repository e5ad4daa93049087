package report

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/memory"
)

// These bound the page, however large the batch.
const (
	mostFailures = 1000
	mostReplays  = 50
	mostBins     = 12
)

type batchView struct {
	farm.Summary
	Redacted bool
	Rows     []scoreRow
	Blames   []bar
	Plots    []histogram
	Failures []failure
	Unlisted int
}

type scoreRow struct {
	Name string
	farm.Score
	Scored int
	Spread float64 // the interval's width
}

type bar struct {
	Label     string
	Good, Bad int
	// Up and Down are Good and Bad as shares of the plot's longest bar.
	Up, Down float64
}

// All is the bar's count.
func (b bar) All() int { return b.Good + b.Bad }

type histogram struct {
	Title string
	Bars  []bar
}

type failure struct {
	farm.Result
	Replay *runView
}

// Batch writes a batch as a page with plots, on which each failure leads to its run.
func Batch(ctx context.Context, w io.Writer, batch *farm.Batch, store *memory.Store, o Options) error {
	summary, err := batch.Summary(ctx)
	if err != nil {
		return err
	}
	v := batchView{Summary: summary, Redacted: !o.Unredacted, Rows: scoreRows(summary), Blames: blames(summary)}
	if v.Redacted {
		v.Setup = maps.Clone(v.Setup)
		maps.DeleteFunc(v.Setup, func(_, value string) bool { return isPlace(value) })
	}
	var steps, times []sample
	err = batch.Results(ctx, func(r farm.Result) error {
		if r.Scored() {
			steps, times = append(steps, sample{float64(r.Steps), r.Success}), append(times, sample{r.Seconds, r.Success})
		}
		if !r.Success && len(v.Failures) < mostFailures {
			v.Failures = append(v.Failures, failure{Result: r})
		} else if !r.Success {
			v.Unlisted++
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(steps) > 0 {
		v.Plots = []histogram{{"Tasks by steps", bin(steps, 1)}, {"Tasks by seconds", bin(times, 0.1)}}
	}
	// A wrong claim of success is the worst kind, so those come first.
	slices.SortStableFunc(v.Failures, func(a, b failure) int { return rank(a) - rank(b) })
	for i := range v.Failures {
		if err := v.Failures[i].load(ctx, store, o, i < mostReplays); err != nil {
			return err
		}
	}
	return writePage(w, "batch.html", v)
}

// isPlace reports whether a setting is a path or an address, which may name the user.
func isPlace(value string) bool {
	return strings.HasPrefix(value, "/") || strings.Contains(value, "://") || strings.Contains(value, `\`)
}

func rank(f failure) int {
	if f.FalseDone() {
		return 0
	}
	return 1
}

// load hides a failure's own texts with the mask of its run, which knows that run's codes.
func (f *failure) load(ctx context.Context, store *memory.Store, o Options, replay bool) error {
	c, err := newCensor(o)
	if err != nil {
		return err
	}
	run, err := read(ctx, store, f.Run, o)
	switch {
	case f.Run == "" || errors.Is(err, memory.ErrNotFound): // never begun, erased, or made on another host
		err = nil
	case err != nil:
		return err
	case replay:
		err = c.run(ctx, run)
		f.Replay = new(run.view())
	default:
		err = c.study(ctx, run)
	}
	c.hide(&f.Instruction, &f.Fault, &f.Reason)
	return err
}

func scoreRows(s farm.Summary) (rows []scoreRow) {
	add := func(name string, score farm.Score) {
		rows = append(rows, scoreRow{name, score, score.Tasks - score.Errors, score.Interval[1] - score.Interval[0]})
	}
	add("all", s.Score)
	for _, name := range slices.Sorted(maps.Keys(s.Categories)) {
		add(cmp.Or(name, "other"), *s.Categories[name])
	}
	return rows
}

func blames(s farm.Summary) (bars []bar) {
	for _, blame := range slices.Sorted(maps.Keys(s.Blame)) {
		bars = append(bars, bar{Label: string(blame), Bad: s.Blame[blame]})
	}
	return scaled(bars)
}

type sample struct {
	value   float64
	success bool
}

// bin counts samples in bins of a round width, no narrower than unit. A bin is labelled by where it starts.
func bin(samples []sample, unit float64) []bar {
	largest := slices.MaxFunc(samples, func(a, b sample) int { return cmp.Compare(a.value, b.value) }).value
	width := unit
	for i := 0; largest/width >= mostBins; i++ {
		width *= [...]float64{2, 2.5, 2}[i%3]
	}
	bars := make([]bar, int(max(0, largest)/width)+1)
	for i := range bars {
		bars[i].Label = strconv.FormatFloat(float64(i)*width, 'f', -1, 32)
	}
	for _, s := range samples {
		if b := &bars[int(max(0, s.value)/width)]; s.success {
			b.Good++
		} else {
			b.Bad++
		}
	}
	return scaled(bars)
}

func scaled(bars []bar) []bar {
	longest := 1
	for _, b := range bars {
		longest = max(longest, b.All())
	}
	for i := range bars {
		b := &bars[i]
		b.Up, b.Down = float64(b.Good)/float64(longest), float64(b.Bad)/float64(longest)
	}
	return bars
}
