package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/lab/trainset"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
)

// scorerFlags say how completions are scored.
type scorerFlags struct {
	data, actor, judge, weights string
	always                      bool
	distance                    float64
}

func addScorerFlags(cmd *cobra.Command) *scorerFlags {
	f, flags, w := new(scorerFlags), cmd.Flags(), trainset.DefaultWeights()
	flags.StringVar(&f.data, "data", "", "the `folder` that export wrote")
	flags.StringVar(&f.actor, "actor", "", "the frozen `model` that grounds a planner's subgoals where the tree can't")
	flags.BoolVar(&f.always, "always-ask-actor", false, "that model grounds every subgoal")
	flags.StringVar(&f.judge, "judge", "", "the `model` that says whether a subgoal is feasible (default: the tree)")
	flags.StringVar(&f.weights, "weights", fmt.Sprintf("format=%v,execution=%v,feasibility=%v", w.Format, w.Execution, w.Feasibility), "the `terms` of the planner's reward")
	flags.Float64Var(&f.distance, "distance", 0, "a tap this `share` of the screen from the recorded one agrees (default: 0.14 for AitW, else only its element)")
	_ = cmd.MarkFlagRequired("data")
	return f
}

// open returns a scorer, whose folder the caller closes.
func (f *scorerFlags) open(cmd *cobra.Command) (s *trainset.Scorer, err error) {
	s = &trainset.Scorer{Distance: trainset.SourceDistance, AlwaysAskActor: f.always}
	if cmd.Flags().Changed("distance") {
		if s.Distance = f.distance; !(f.distance >= 0 && f.distance <= 1) {
			return nil, problem.New(problem.Usage, "--distance must be from 0 to 1")
		}
	}
	if s.Weights, err = trainset.ParseWeights(f.weights); err != nil {
		return nil, err
	}
	if s.Actor, err = served(cmd.Context(), f.actor); err != nil {
		return nil, err
	}
	if f.always && s.Actor == nil {
		return nil, problem.New(problem.Usage, "--always-ask-actor needs a model").Try("Name one with --actor.")
	}
	if s.Judge, err = served(cmd.Context(), f.judge); err != nil {
		return nil, err
	}
	s.Folder, err = trainset.Open(f.data)
	return s, err
}

// served is nil for no name, and for builtin.
func served(ctx context.Context, name string) (*trainset.Served, error) {
	if name == "" {
		return nil, nil
	}
	_, settings, err := home.Load("")
	if err != nil {
		return nil, err
	}
	m, err := modelchoice.Choose(settings, modelchoice.Flags{}).Open(ctx, name)
	if m.Model == nil {
		return nil, err
	}
	options, err := m.Actor()
	return &options, err
}

func (a *app) trainRewardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reward --data DIR",
		Short: "Score completions from standard input, a line at a time",
		Long: `Score completions. Each line {"id","completion"} gets one line, {"id","reward","format","execution","feasibility"} or {"id","error"}.` + "\n" +
			"The actor's reward is agreement with the recorded action. The planner's is the weighted sum of the three terms.",
		Example: `  jq -c '{id, completion: .completion[0].content}' data/planner.jsonl | tapir train reward --data data`,
		Args:    cobra.NoArgs,
	}
	flags := addScorerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		scorer, err := flags.open(cmd)
		if err != nil {
			return err
		}
		defer scorer.Folder.Close()
		// A read of standard input can't be interrupted, but one of a pipe can.
		in, feed := io.Pipe()
		go func() { _, err := io.Copy(feed, cmd.InOrStdin()); feed.CloseWithError(err) }()
		defer context.AfterFunc(cmd.Context(), func() { feed.CloseWithError(context.Canceled) })()
		return scorer.Filter(cmd.Context(), in, a.out)
	}
	return cmd
}

func (a *app) trainEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval --data DIR --level LEVEL --model MODEL",
		Short: "Measure a model's step accuracy on held-out examples",
		Long:  "Measure a model's step accuracy. Each example is asked once, as a run would ask it. Intervals are 95%, and resample whole tasks.",
		Example: "  tapir train eval --data data --level planner --model ollama:untuned --save untuned.jsonl\n" +
			"  tapir train eval --data data --level planner --model ollama:tuned --against untuned.jsonl",
		Args: cobra.NoArgs,
	}
	scoring, flags := addScorerFlags(cmd), cmd.Flags()
	var exam trainset.Exam
	name := flags.StringP("model", "m", "", "the `model` to ask")
	flags.StringVar((*string)(&exam.Level), "level", "", "planner or actor")
	flags.StringVar((*string)(&exam.Split), "split", string(trainset.TestApp), "train, test-task or test-app")
	flags.IntVar(&exam.Limit, "limit", 0, "ask only this many examples")
	flags.Uint64Var(&exam.Seed, "seed", 0, "choose those of --limit")
	save := flags.String("save", "", "write each reply and its verdict to this `file`")
	against := flags.String("against", "", "compare, example by example, with a `file` from --save")
	_, _ = cmd.MarkFlagRequired("model"), cmd.MarkFlagRequired("level")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		scorer, err := scoring.open(cmd)
		if err != nil {
			return err
		}
		defer scorer.Folder.Close()
		examples, err := scorer.Folder.Questions(exam)
		if err != nil {
			return err
		}
		earlier, err := readAnswers(*against, examples)
		if err != nil {
			return err
		}
		answers, err := a.examine(cmd.Context(), scorer, examples, *name, *save)
		if err != nil {
			return err
		}
		summary := trainset.Summarise(answers)
		if earlier != nil {
			summary.Against, _ = trainset.Compare(answers, earlier) // readAnswers has seen that they pair
		}
		if a.json {
			return a.printJSON(summary)
		}
		return a.printExam(summary, *against)
	}
	return cmd
}

// readAnswers refuses a file that can't be compared before the exam, which may take an hour.
func readAnswers(path string, examples []trainset.Example) ([]trainset.Answer, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, problem.New(problem.Usage, "%w", err).Try("Give a file that tapir train eval --save wrote.")
	}
	defer file.Close()
	earlier, err := trainset.ReadAnswers(path, file)
	if err != nil {
		return nil, err
	}
	blank := make([]trainset.Answer, len(examples))
	for i, e := range examples {
		blank[i].ID = e.ID
	}
	_, err = trainset.Compare(blank, earlier)
	return earlier, err
}

// examine saves each answer as it comes, so that an exam which is stopped loses none.
func (a *app) examine(ctx context.Context, scorer *trainset.Scorer, examples []trainset.Example, name, save string) (answers []trainset.Answer, _ error) {
	model, err := served(ctx, name)
	if err != nil {
		return nil, err
	} else if model == nil {
		return nil, problem.New(problem.Usage, "--model must name a model, such as ollama:NAME")
	}
	saved := json.NewEncoder(io.Discard)
	if save != "" {
		file, err := os.OpenFile(save, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
		if err != nil {
			return nil, problem.New(problem.Usage, "the answers can't be saved: %w", err)
		}
		defer file.Close()
		saved = json.NewEncoder(file)
		saved.SetEscapeHTML(false)
	}
	progress := io.Discard
	if isTerminal(a.errOut) {
		progress = a.errOut
	}
	defer fmt.Fprint(progress, "\r\x1b[K")
	for i, e := range examples {
		fmt.Fprintf(progress, "\r%d of %d", i+1, len(examples))
		answer, err := scorer.Ask(ctx, e, *model)
		if err != nil {
			return nil, err
		}
		if err := saved.Encode(answer); err != nil {
			return nil, problem.New(problem.Usage, "the answers can't be saved: %w", err)
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

func (a *app) printExam(s trainset.Summary, against string) error {
	row := func(kind string, e trainset.Estimate) []string {
		return []string{kind, strconv.Itoa(e.Steps), strconv.Itoa(e.Tasks), fmt.Sprintf("%.1f%%", 100*e.Mean), fmt.Sprintf("%.1f to %.1f", 100*e.Interval[0], 100*e.Interval[1])}
	}
	rows := [][]string{{"KIND", "STEPS", "TASKS", "ACCURACY", "95% INTERVAL"}, row("all", s.Accuracy)}
	for _, kind := range slices.Sorted(maps.Keys(s.Kinds)) {
		rows = append(rows, row(kind, s.Kinds[kind]))
	}
	if err := printTable(a.out, rows); err != nil {
		return err
	}
	text := fmt.Sprintf("\nWell formed %.1f%%, feasible %.1f%%, mean reward %.3f, %.2f s a step.\n", 100*s.Format, 100*s.Feasibility, s.Reward, s.Seconds)
	if c := s.Against; c != nil {
		text += fmt.Sprintf("Against %s: %+.1f points (%+.1f to %+.1f) on %s; %d gained, %d lost.\n",
			against, 100*c.Gain.Mean, 100*c.Gain.Interval[0], 100*c.Gain.Interval[1], present.Count(c.Gain.Steps, "step"), c.Gained, c.Lost)
	}
	_, err := fmt.Fprint(a.out, cleanLines(text))
	return err
}
