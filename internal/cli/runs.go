package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/erase"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
)

const minute = "2006-01-02 15:04"

func (a *app) runsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "Read and erase the journal of runs",
		Long:  `A run is named by its id, by a start of it that no other shares, or by "last".`,
	}
	cmd.AddCommand(
		a.runsListCommand(),
		a.runsShowCommand(),
		a.runsReportCommand(),
		a.runsRemoveCommand(),
	)
	return cmd
}

func (a *app) runsListCommand() *cobra.Command {
	var limit uint32
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List runs, the newest first",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withJournal(cmd.Context(), func(store *journal.Store) error {
				runs, err := store.Runs(cmd.Context(), int(limit))
				if err != nil {
					return err
				}
				return printList(a, runs, "RUN\tSTARTED\tOUTCOME\tSTEPS\tCALLS\tINSTRUCTION", "No runs yet.", func(r journal.Run) []string {
					return []string{r.ID, r.Started.Format(minute), cmp.Or(r.Outcome, "unfinished"), strconv.Itoa(r.Steps),
						strconv.Itoa(r.ModelCalls), fold.Clip(r.Instruction, 60)}
				})
			})
		},
	}
	cmd.Flags().Uint32VarP(&limit, "limit", "n", 20, "list the last `N` runs; 0 for all")
	return cmd
}

func (a *app) runsShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show [RUN]",
		Short: "Show a run step by step; by default the last",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withJournal(cmd.Context(), func(store *journal.Store) error {
				run, err := store.Run(cmd.Context(), append(args, "last")[0])
				if err != nil {
					return err
				}
				entries, err := store.Entries(cmd.Context(), run.ID)
				if err != nil {
					return err
				}
				if a.json {
					return a.printJSON(present.RunOf(run, entries))
				}
				return a.printRun(run, entries)
			})
		},
	}
}

// printRun shows a run as it was shown live.
func (a *app) printRun(run journal.Run, entries []journal.Entry) error {
	fmt.Fprintln(a.out, paint(a.out, strong, fold.Clean(run.Instruction)))
	fmt.Fprintln(a.out, paint(a.out, faint, fold.Clean(fmt.Sprintf("%s, %s, on %s", run.ID, run.Started.Format(minute), cmp.Or(run.Device, "a phone")))))
	view := &liveView{app: &app{out: a.out, errOut: a.out}}
	for _, entry := range entries {
		e, err := present.Event(entry)
		if err != nil {
			return err
		}
		view.show(e)
	}
	if view.showFailure(); run.Outcome == "" {
		fmt.Fprintln(a.out, "The run has not ended: it is still going, or its process was killed.")
	}
	return nil
}

func (a *app) runsRemoveCommand() *cobra.Command {
	var all bool
	var olderThan string
	cmd := &cobra.Command{
		Use:   "rm RUN... | --all | --older-than AGE",
		Short: "Erase runs everywhere",
		Long: "Erase runs with their screens, audit and verdicts, their texts in the farm's results, and their values in learned SOPs.\n" +
			"A learned SOP that depends on such a value is removed. To erase old runs all along, set runs.keep_days in config.yaml.",
		Example: "  tapir runs rm last\n  tapir runs rm --older-than 30d",
		RunE: func(cmd *cobra.Command, args []string) error {
			byAge := cmd.Flags().Changed("older-than")
			if len(slices.DeleteFunc([]bool{all, byAge, len(args) > 0}, func(given bool) bool { return !given })) != 1 {
				return problem.New(problem.Usage, "say which runs to erase").Try("Give one of: their ids, --all, or --older-than.")
			}
			dir, err := home.Dir()
			cutoff := time.Now().AddDate(100, 0, 0) // a clock may have been wrong
			if byAge && err == nil {
				cutoff, err = ago(olderThan)
			}
			if err != nil {
				return err
			}
			return withJournal(cmd.Context(), func(store *journal.Store) error {
				if len(args) > 0 {
					return a.eraseNamed(cmd.Context(), dir, store, args)
				}
				return a.eraseBefore(cmd.Context(), dir, store, cutoff)
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "erase every run")
	cmd.Flags().StringVar(&olderThan, "older-than", "", "erase the runs that began more than this `age` ago, such as 30d or 12h")
	return cmd
}

// ago returns the time that lies an age back. Go's own durations have no days.
func ago(age string) (time.Time, error) {
	number, inDays := strings.CutSuffix(age, "d")
	if days, err := strconv.ParseUint(number, 10, 16); inDays && err == nil {
		return time.Now().AddDate(0, 0, -int(days)), nil
	}
	if d, err := time.ParseDuration(age); err == nil && d > 0 {
		return time.Now().Add(-d), nil
	}
	return time.Time{}, problem.New(problem.Usage, "%q is no age", age).Try("Give days, hours or minutes, such as 30d, 12h or 90m.")
}

func (a *app) eraseBefore(ctx context.Context, dir string, store *journal.Store, cutoff time.Time) error {
	erased, live, err := erase.Before(ctx, dir, store, cutoff)
	if err != nil {
		return err
	}
	if len(live) > 0 {
		return problem.New(problem.Usage, "erased %s, but not %s, which is still going", present.Count(erased, "run"), strings.Join(live, ", ")).
			Try("Wait for it or stop it, then run this again.")
	}
	return a.printErased(erased, "run")
}

func (a *app) eraseNamed(ctx context.Context, dir string, store *journal.Store, refs []string) error {
	var ids []string
	for _, ref := range refs {
		run, err := store.Run(ctx, strings.TrimSpace(ref))
		if err != nil {
			return err
		}
		if !slices.Contains(ids, run.ID) {
			ids = append(ids, run.ID)
		}
	}
	if err := erase.Runs(ctx, dir, store, ids...); err != nil {
		return err
	}
	return a.printErased(len(ids), "run")
}
