package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/memory"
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
			return withStore(cmd.Context(), func(store *memory.Store) error {
				runs, err := store.Runs(cmd.Context(), int(limit))
				if err != nil {
					return err
				}
				return printList(a, runs, "RUN\tSTARTED\tOUTCOME\tSTEPS\tCALLS\tINSTRUCTION", "No runs yet.", func(r memory.Run) []string {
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
			return withStore(cmd.Context(), func(store *memory.Store) error {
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
func (a *app) printRun(run memory.Run, entries []memory.Entry) error {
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
	cmd := &cobra.Command{
		Use:   "rm RUN... | --all",
		Short: "Erase runs, with their screens and their audit",
		Long:  "Erase runs from the database file, with their screens and their audit. SOPs that were learned from them stay: see tapir sop rm.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if all == (len(args) > 0) {
				return problem.New(problem.Usage, "say which runs to erase").Try("Give their ids, or --all, but not both.")
			}
			return withStore(cmd.Context(), func(store *memory.Store) error {
				ids, err := runIDs(cmd.Context(), store, args)
				if err == nil {
					err = store.RemoveRuns(cmd.Context(), ids...)
				}
				if err != nil {
					return err
				}
				return a.printErased(len(ids), "run")
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "erase every run")
	return cmd
}

// runIDs returns the ids of the runs named, or of all if none is.
func runIDs(ctx context.Context, store *memory.Store, refs []string) (ids []string, err error) {
	var runs []memory.Run
	if len(refs) == 0 {
		runs, err = store.Runs(ctx, 0)
	}
	for _, ref := range refs {
		run, err := store.Run(ctx, strings.TrimSpace(ref))
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}
