package trainset

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
)

const resamples = 4000

// Estimate is a mean over steps, with its 95% interval.
type Estimate struct {
	Steps    int        `json:"steps"`
	Tasks    int        `json:"tasks"`
	Mean     float64    `json:"mean"`
	Interval [2]float64 `json:"interval"`
}

// Summary is how a model did in an exam.
type Summary struct {
	Accuracy    Estimate            `json:"accuracy"`
	Kinds       map[string]Estimate `json:"kinds"`
	Format      float64             `json:"format"`
	Feasibility float64             `json:"feasibility"`
	Reward      float64             `json:"reward"`
	Seconds     float64             `json:"seconds"` // for a step
	Against     *Comparison         `json:"against,omitempty"`
}

// Comparison sets answers against another model's to the same examples.
type Comparison struct {
	Gain   Estimate `json:"gain"` // in accuracy
	Gained int      `json:"gained"`
	Lost   int      `json:"lost"`
}

// Summarise sums up answers, of which there must be some.
func Summarise(answers []Answer) Summary {
	s := Summary{Accuracy: accuracy(answers), Kinds: map[string]Estimate{}}
	kinds := map[string][]Answer{}
	for _, a := range answers {
		kinds[a.Kind] = append(kinds[a.Kind], a)
		s.Format, s.Feasibility, s.Reward, s.Seconds = s.Format+a.Format, s.Feasibility+a.Feasibility, s.Reward+a.Reward, s.Seconds+a.Seconds
	}
	n := float64(len(answers))
	s.Format, s.Feasibility, s.Reward, s.Seconds = s.Format/n, s.Feasibility/n, s.Reward/n, s.Seconds/n
	for kind, some := range kinds {
		s.Kinds[kind] = accuracy(some)
	}
	return s
}

// Compare pairs answers with earlier ones by their ids.
func Compare(answers, earlier []Answer) (*Comparison, error) {
	before := map[string]float64{}
	for _, a := range earlier {
		before[a.ID] = a.Execution
	}
	c := new(Comparison)
	var gains []Answer
	for _, a := range answers {
		if was, ok := before[a.ID]; ok {
			a.Execution -= was
			gains, c.Gained, c.Lost = append(gains, a), c.Gained+int(point(a.Execution > 0)), c.Lost+int(point(a.Execution < 0))
		}
	}
	if len(gains) == 0 {
		return nil, problem.New(problem.Usage, "the saved answers are to none of these examples").Try("Use the same --data, --level and --split for both.")
	}
	c.Gain = bootstrap(gains)
	return c, nil
}

// accuracy is never surer than Wilson's interval for independent steps, since
// resampling sees no doubt where all tasks did alike, as when every step is wrong.
func accuracy(answers []Answer) Estimate {
	e := bootstrap(answers)
	wilson := farm.Wilson(e.Mean, float64(e.Steps))
	e.Interval = [2]float64{min(e.Interval[0], wilson[0]), max(e.Interval[1], wilson[1])}
	return e
}

// bootstrap resamples whole tasks, since the steps of one go right or wrong together.
func bootstrap(answers []Answer) Estimate {
	type tally struct{ sum, steps float64 }
	byTask, total := map[string]tally{}, 0.0
	for _, a := range answers {
		byTask[a.Task], total = tally{byTask[a.Task].sum + a.Execution, byTask[a.Task].steps + 1}, total+a.Execution
	}
	var tasks []tally
	for _, name := range slices.Sorted(maps.Keys(byTask)) {
		tasks = append(tasks, byTask[name])
	}
	random, means := rand.New(rand.NewPCG(1, 2)), make([]float64, resamples)
	for i := range means {
		var drawn tally
		for range tasks {
			task := tasks[random.IntN(len(tasks))]
			drawn = tally{drawn.sum + task.sum, drawn.steps + task.steps}
		}
		means[i] = drawn.sum / drawn.steps
	}
	slices.Sort(means)
	return Estimate{len(answers), len(tasks), total / float64(len(answers)), [2]float64{means[resamples/40], means[resamples-1-resamples/40]}}
}
