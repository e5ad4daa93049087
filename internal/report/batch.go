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

	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/journal"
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

// failures keeps no more than can be listed.
type failures struct {
	falseDone, others []failure
	count             int
}

func (all *failures) add(r farm.Result) {
	if r.Success {
		return
	}
	kind := &all.others
	if r.FalseDone() {
		kind = &all.falseDone
	}
	if all.count++; len(*kind) < mostFailures {
		*kind = append(*kind, failure{Result: r})
	}
}

// worstFirst begins with the wrong claims of success.
func (all *failures) worstFirst() (listed []failure, unlisted int) {
	listed = slices.Concat(all.falseDone, all.others)[:min(all.count, mostFailures)]
	return listed, all.count - len(listed)
}

// Batch writes a batch as a page with plots, on which each failure leads to its run.
func Batch(ctx context.Context, w io.Writer, batch *farm.Batch, store *journal.Store, o Options) error {
	summary, err := batch.Summary(ctx)
	if err != nil {
		return err
	}
	v := batchView{Summary: summary, Redacted: !o.Unredacted, Rows: scoreRows(summary), Blames: blames(summary)}
	var steps, times []sample
	var failed failures
	err = batch.Results(ctx, func(r farm.Result) error {
		if r.Scored() {
			steps, times = append(steps, sample{float64(r.Steps), r.Success}), append(times, sample{r.Seconds, r.Success})
		}
		failed.add(r)
		return nil
	})
	if err != nil {
		return err
	}
	if len(steps) > 0 {
		v.Plots = []histogram{{"Tasks by steps", bin(steps, 1)}, {"Tasks by seconds", bin(times, 0.1)}}
	}
	v.Failures, v.Unlisted = failed.worstFirst()
	if err := v.hide(ctx, store, o); err != nil {
		return err
	}
	return writePage(w, "batch.html", v)
}

// hide censors all that came from the user's list, command line and phones.
func (v *batchView) hide(ctx context.Context, store *journal.Store, o Options) error {
	secrets := secretsIn(o.Home)
	c, err := newCensor(o, secrets)
	if err != nil {
		return err
	}
	v.Setup = maps.Clone(v.Setup)
	maps.DeleteFunc(v.Setup, func(name, value string) bool {
		return c.shared && !slices.Contains([]string{"planner", "actor", "reviewer"}, name) && isPlace(value)
	})
	// A benchmark's names are public, though some are long numbers. A list's are the user's.
	if v.Setup["suite"] == "list" {
		for i := range v.Rows {
			v.Rows[i].Name = c.given(v.Rows[i].Name)
		}
		for i := range v.Failures {
			v.Failures[i].ID = c.given(v.Failures[i].ID)
		}
	}
	for i := range v.Failures {
		if c, err = newCensor(o, secrets); err != nil {
			return err
		}
		if err := v.Failures[i].load(ctx, store, c, i < mostReplays); err != nil {
			return err
		}
	}
	return nil
}

// isPlace reports whether a setting is a path or an address, which may name the user.
func isPlace(value string) bool {
	_, err := strconv.ParseUint(value[strings.LastIndex(value, ":")+1:], 10, 16)
	return strings.ContainsAny(value, `/\`) || err == nil && strings.Contains(value, ":")
}

// load shows a failure by what is allowed for its own run.
func (f *failure) load(ctx context.Context, store *journal.Store, c censor, replay bool) error {
	run, err := read(ctx, store, f.Run)
	absent := f.Run == "" || errors.Is(err, database.ErrNotFound) // never begun, erased, or made on another host
	if absent {
		run = &Run{summary: journal.Run{Instruction: f.Instruction}}
		if f.ModelCalls > 0 && f.Reason != "" {
			run.saidByModel = []string{farm.Cause(f.Reason)}
		}
	} else if err != nil {
		return err
	}
	message, err := c.run(ctx, run)
	if err != nil {
		return err
	}
	if replay && !absent {
		f.Replay = new(run.view())
	}
	f.Instruction, f.Fault, f.Reason = c.given(f.Instruction), message(f.Fault), message(f.Reason)
	return nil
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
