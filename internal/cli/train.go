package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/lab/trainset"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/secret/keyring"
)

func (a *app) trainCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "train", Short: "Make training examples, and score models on them"}
	cmd.AddCommand(a.trainExportCommand(), a.trainRewardCommand(), a.trainEvalCommand())
	return cmd
}

func (a *app) trainExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export --out DIR",
		Short: "Turn tasks that were carried out into examples for each level",
		Long: "Turn tasks that were carried out into examples for each level: planner.jsonl, actor.jsonl and edge.jsonl.\n" +
			"Prompts are those of a run, with placeholders for personal data. An earlier export in the folder is replaced.",
		Example: "  tapir train export --recordings recordings/droidtask --test-app calendar,gallery --out data",
		Args:    cobra.NoArgs,
	}
	var o trainset.Options
	flags := cmd.Flags()
	flags.StringVarP(&o.Out, "out", "o", "", "the `folder` to write")
	flags.StringArrayVar(&o.Recordings, "recordings", nil, "take the episodes in this `folder`: people's, and the farm's successes")
	flags.BoolVar(&o.Runs, "runs", false, "take the journal's verified runs, and those that a benchmark scored as successes")
	flags.IntVar(&o.Demo, "demo", 0, "take each demo task, with this `many` draws of its values")
	flags.StringArrayVar(&o.AitW, "aitw", nil, "take the episodes at this `path`: a shard of AitW, an episode of AITZ, or a folder")
	flags.IntVar(&o.AitWLimit, "aitw-limit", 0, "take only this many of those")
	flags.StringArrayVar(&o.TestLists, "test-list", nil, "report the overlap with this `file`: a list of instructions, or AitW's splits")
	flags.StringSliceVar(&o.TestApps, "test-app", nil, "keep these `apps` out of training")
	flags.IntVar(&o.Plans, "plans", 0, "write this `many` whole plans of each demo task, for the edge planner")
	flags.IntVar(&o.Variants, "variants", 0, "add this `many` variants of each task in train: other labels, wordings and wrong steps")
	flags.BoolVar(&o.Constrain, "constrain", false, "write the short prompts and the choices of a constrained model, such as one under 3B on Ollama")
	flags.Float64Var(&o.TestShare, "test-share", 0.1, "keep this `share` of the other tasks out of training")
	flags.Uint64Var(&o.Seed, "seed", 0, "choose the test tasks, the demo tasks' values and the dates in prompts")
	flags.BoolVar(&o.Images, "images", false, "write the prompts of a vision model, with their images")
	flags.IntVar(&o.Context, "context", 8192, "fit prompts to a model that is served with this many `tokens`; 0 for ample")
	flags.BoolVar(&o.Unredacted, "unredacted", false, "redact nothing, as for public data")
	_ = cmd.MarkFlagRequired("out")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if o.Home, _, err = home.Load(""); err != nil {
			return err
		}
		o.Secrets = keyring.Store{Home: o.Home}.Cached()
		report, err := trainset.Export(cmd.Context(), o)
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(report)
		}
		return a.printExport(o.Out, report)
	}
	return cmd
}

func (a *app) printExport(dir string, r trainset.Report) error {
	rows := [][]string{{"LEVEL", "TRAIN", "TEST-TASK", "TEST-APP"}}
	for _, level := range trainset.Levels() {
		row := []string{string(level)}
		for _, split := range trainset.Splits() {
			row = append(row, strconv.Itoa(r.Examples[level][split]))
		}
		rows = append(rows, row)
	}
	if err := printTable(a.out, rows); err != nil {
		return err
	}
	text := fmt.Sprintf("\nWrote %s from %s. In plain words, for want of a label: %s.\n", dir, present.Count(r.Trajectories, "task"), present.Count(r.Described, "subgoal"))
	for _, o := range r.Overlaps {
		text += fmt.Sprintf("Overlap with %s: %d of %s are in train.\n", o.List, o.Trained, present.Count(o.Tasks, "task"))
	}
	const shown = 10
	for _, skip := range r.Skipped[:min(len(r.Skipped), shown)] {
		text += fmt.Sprintf("Left out of %s: %s.\n", skip.Name, skip.Reason)
	}
	if more := len(r.Skipped) - shown; more > 0 {
		text += fmt.Sprintf("And %d more, which export.json lists.\n", more)
	}
	_, err := fmt.Fprint(a.out, cleanLines(text))
	return err
}
