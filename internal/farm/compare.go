package farm

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
)

// Comparison is two batches, over the tasks that were scored in both.
type Comparison struct {
	Both      int      `json:"both"` // succeeded in both
	Neither   int      `json:"neither"`
	Gained    []Result `json:"gained"` // as the second batch has them
	Lost      []Result `json:"lost"`
	Unmatched int      `json:"unmatched"`
	P         float64  `json:"p"` // McNemar's exact test: how often chance alone would differ this much

	Used        [2]Used      `json:"used"` // by the first batch and by the second
	Differences []Difference `json:"differences"`
}

// Used is what some tasks took in all.
type Used struct {
	ModelCalls   int     `json:"model_calls"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	Cost         float64 `json:"cost"`
	Seconds      float64 `json:"seconds"`
}

func usedBy(r Result) Used {
	return Used{r.ModelCalls, r.InputTokens, r.OutputTokens, r.Cost, r.Seconds}
}

func (u *Used) add(more Used) {
	u.ModelCalls += more.ModelCalls
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.Cost += more.Cost
	u.Seconds = round(u.Seconds + more.Seconds)
}

// Difference is a setting that two batches don't share. It is empty in one that didn't have it.
type Difference struct {
	Setting string `json:"setting"`
	First   string `json:"first"`
	Second  string `json:"second"`
}

// ran is a batch's set-up, with the models that were picked for a level that it left open.
func (b *Batch) ran(ctx context.Context) (Setup, error) {
	summary, err := b.Summary(ctx)
	var planners, actors []string
	for _, pair := range summary.Models {
		planners, actors = append(planners, pair.Planner), append(actors, pair.Actor)
	}
	list := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	}
	setup := Setup{"planner": list(planners), "actor": list(actors)}
	maps.Copy(setup, b.Setup)
	return setup, err
}

func differences(ctx context.Context, first, second *Batch) ([]Difference, error) {
	a, err := first.ran(ctx)
	if err != nil {
		return nil, err
	}
	b, err := second.ran(ctx)
	either := maps.Clone(a)
	maps.Copy(either, b)
	found := []Difference{}
	for _, setting := range slices.Sorted(maps.Keys(either)) {
		if a[setting] != b[setting] {
			found = append(found, Difference{setting, a[setting], b[setting]})
		}
	}
	return found, err
}

// Compare pairs two batches' tasks by ID. Lists name theirs by line, so those need the same instruction too.
func Compare(ctx context.Context, first, second *Batch) (Comparison, error) {
	key := func(r Result) [2]string {
		if r.Ref != "" {
			return [2]string{r.ID}
		}
		return [2]string{r.ID, r.Instruction}
	}
	type earlier struct {
		succeeded bool
		used      Used
	}
	c, before := Comparison{Gained: []Result{}, Lost: []Result{}}, map[[2]string]earlier{}
	err := first.Results(ctx, func(r Result) error {
		if r.Scored() {
			before[key(r)] = earlier{r.Success, usedBy(r)}
		}
		return nil
	})
	if err != nil {
		return c, err
	}
	c.Unmatched = len(before)
	net := map[int]int{} // by task, the rounds gained less those lost
	err = second.resultsByTask(ctx, func(place int, r Result) error {
		was, paired := before[key(r)]
		switch {
		case !r.Scored():
			return nil
		case !paired:
			c.Unmatched++
			return nil
		case was.succeeded && r.Success:
			c.Both++
		case was.succeeded:
			c.Lost = append(c.Lost, r)
			net[place]--
		case r.Success:
			c.Gained = append(c.Gained, r)
			net[place]++
		default:
			c.Neither++
		}
		c.Unmatched--
		c.Used[0].add(was.used)
		c.Used[1].add(usedBy(r))
		return nil
	})
	if err != nil {
		return c, err
	}
	c.P = signTest(net)
	c.Differences, err = differences(ctx, first, second)
	return c, err
}

// signTest is the chance that fair tosses split at least as unevenly as the tasks that did better
// and worse. A task is one toss however often it was repeated, since its rounds tend to go together.
func signTest(net map[int]int) float64 {
	var better, worse int
	for _, change := range net {
		if change > 0 {
			better++
		} else if change < 0 {
			worse++
		}
	}
	n, tail := better+worse, 0.0
	logChance := -float64(n) * math.Ln2
	for k := range min(better, worse) + 1 {
		tail += math.Exp(logChance)
		logChance += math.Log(float64(n-k) / float64(k+1))
	}
	return min(1, 2*tail)
}
