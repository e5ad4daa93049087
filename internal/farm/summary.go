package farm

import (
	"context"
	"math"
	"slices"
)

// Score counts results. Errors are among the tasks, but not in the score.
type Score struct {
	Tasks     int        `json:"tasks"`
	Succeeded int        `json:"succeeded"`
	Score     float64    `json:"score"`
	FalseDone int        `json:"false_done"`
	Errors    int        `json:"errors"`
	Interval  [2]float64 `json:"interval"` // Wilson's, at 95%

	exact  float64       // Score before it is rounded
	byTask map[int]tally // the scored results, by their task's place in its list
}

// tally sums up the rounds of one task. A success is 1 point, and a failure its credit.
type tally struct{ points, rounds float64 }

func (s *Score) add(place int, r Result) {
	points := r.Credit
	switch s.Tasks++; {
	case !r.Scored():
		s.Errors++
		return
	case r.Success:
		s.Succeeded, points = s.Succeeded+1, 1
	case r.FalseDone():
		s.FalseDone++
	}
	if s.byTask == nil {
		s.byTask = map[int]tally{}
	}
	s.byTask[place] = tally{s.byTask[place].points + points, s.byTask[place].rounds + 1}
}

// finish works out the score, once every result has been added.
func (s *Score) finish() {
	s.Interval = [2]float64{0, 1}
	if s.Tasks == s.Errors {
		return
	}
	var points float64
	for _, task := range s.byTask {
		points += task.points
	}
	s.exact = points / float64(s.Tasks-s.Errors)
	interval := Wilson(s.exact, s.trials())
	s.Score, s.Interval = round(s.exact), [2]float64{round(interval[0]), round(interval[1])}
}

// trials is how many independent trials the results are worth, by the variance between tasks.
// Rounds of a task that always ends the same way count as one, and no result counts for more than one.
func (s *Score) trials() float64 {
	p, tasks, results := s.exact, float64(len(s.byTask)), float64(s.Tasks-s.Errors)
	if tasks == 1 || p == 0 || p == 1 {
		return tasks
	}
	var squares float64
	for _, task := range s.byTask {
		off := task.points - p*task.rounds
		squares += off * off
	}
	variance := squares / (results * results) * tasks / (tasks - 1)
	return min(results, max(tasks, p*(1-p)/variance))
}

// Wilson is the 95% interval of a share p of n independent trials.
func Wilson(p, n float64) [2]float64 {
	const z = 1.959964
	centre, spread, scale := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n)), 1+z*z/n
	return [2]float64{max(0, (centre-spread)/scale), min(1, (centre+spread)/scale)}
}

func round(x float64) float64 { return math.Round(x*1000) / 1000 }

// Summary is a batch's report. Its counts are totals.
type Summary struct {
	Score
	Batch      string             `json:"batch"`
	Pending    int                `json:"pending"`
	Setup      Setup              `json:"setup"`
	Models     []Pair             `json:"models"` // each that ran
	Categories map[string]*Score  `json:"categories"`
	Evenly     float64            `json:"category_mean"` // the mean of the categories' scores
	Blame      map[Blame]int      `json:"blame"`
	Metrics    map[string]float64 `json:"metrics,omitempty"` // means, over the tasks that have each

	Steps        int     `json:"steps"`
	Grounded     int     `json:"grounded"`
	Actions      int     `json:"actions"`
	Asked        int     `json:"asked"`
	Overlap      int     `json:"overlap"`
	ModelCalls   int     `json:"model_calls"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	Cost         float64 `json:"cost"`
	Seconds      float64 `json:"seconds"`
}

// Pair names the models of a run's two levels.
type Pair struct {
	Planner string `json:"planner"`
	Actor   string `json:"actor"`
}

func (p Pair) String() string { return "planner " + p.Planner + ", actor " + p.Actor }

// Summary adds up the results so far.
func (b *Batch) Summary(ctx context.Context) (Summary, error) {
	s := Summary{Batch: b.ID, Setup: b.Setup, Models: []Pair{}, Categories: map[string]*Score{}, Blame: map[Blame]int{}, Metrics: map[string]float64{}}
	measured := map[string]float64{}
	err := b.resultsByTask(ctx, func(place int, r Result) error {
		s.count(place, r)
		for name, value := range r.Metrics {
			s.Metrics[name] += value
			measured[name]++
		}
		return nil
	})
	for name, n := range measured {
		s.Metrics[name] = round(s.Metrics[name] / n)
	}
	s.finish()
	for _, category := range s.Categories {
		category.finish()
	}
	s.Evenly = meanScore(s.Categories)
	s.Pending, s.Seconds = b.Tasks-s.Tasks, round(s.Seconds)
	return s, err
}

func meanScore(categories map[string]*Score) float64 {
	var sum, n float64
	for _, c := range categories {
		if c.Tasks > c.Errors {
			sum, n = sum+c.exact, n+1
		}
	}
	return round(sum / max(n, 1))
}

func (s *Summary) count(place int, r Result) {
	s.add(place, r)
	if r.Category != "" {
		if s.Categories[r.Category] == nil {
			s.Categories[r.Category] = new(Score)
		}
		s.Categories[r.Category].add(place, r)
	}
	if r.Blame != "" {
		s.Blame[r.Blame]++
	}
	if pair := (Pair{r.Planner, r.Actor}); r.Planner != "" && !slices.Contains(s.Models, pair) {
		s.Models = append(s.Models, pair)
	}
	if r.Overlap {
		s.Overlap++
	}
	s.Steps += r.Steps
	s.Grounded += r.Grounded
	s.Actions += r.Actions
	s.Asked += r.Asked
	s.ModelCalls += r.ModelCalls
	s.InputTokens += r.InputTokens
	s.OutputTokens += r.OutputTokens
	s.Cost += r.Cost
	s.Seconds += r.Seconds
}
