package cli

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/memory"
)

func (a *app) tipCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tip",
		Short: "Tell the planner facts about you or an app",
		Example: `  tapir tip add "Mum is Ada Lovelace"
  tapir tip add --app Notes "Save is under the keyboard"`,
	}
	cmd.AddCommand(a.tipAddCommand(), a.tipListCommand(), a.tipRemoveCommand())
	return cmd
}

func (a *app) tipAddCommand() *cobra.Command {
	var app string
	cmd := &cobra.Command{
		Use:   "add TEXT",
		Short: "Add a tip",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withMemory(cmd.Context(), func(store *memory.Store) error {
				tip, err := store.AddTip(cmd.Context(), memory.Tip{App: app, Text: strings.Join(args, " ")})
				if err != nil {
					return err
				}
				return a.printOne(tip, "Stored tip %d.", tip.ID)
			})
		},
	}
	cmd.Flags().StringVar(&app, "app", "", "show it only in this `app`, by label or package (default: in every app)")
	return cmd
}

func (a *app) tipListCommand() *cobra.Command {
	var apps []string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the tips",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withMemory(cmd.Context(), func(store *memory.Store) error {
				tips, err := store.Tips(cmd.Context(), apps...)
				if err != nil {
					return err
				}
				return printList(a, tips, "ID\tAPP\tTIP", `No tips. Add one with: tapir tip add "TEXT"`, func(t memory.Tip) []string {
					return []string{strconv.Itoa(t.ID), cmp.Or(t.App, "(all)"), t.Text}
				})
			})
		},
	}
	cmd.Flags().StringArrayVar(&apps, "app", nil, "only those that the screens of this `app` get, by label or package")
	return cmd
}

func (a *app) tipRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rm ID",
		Short: "Erase a tip",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := strconv.Atoi(args[0])
			if err != nil {
				return problem.New(problem.Usage, "%q is not a tip's id", args[0]).Try("See the ids with: tapir tip list")
			}
			return withMemory(cmd.Context(), func(store *memory.Store) error {
				if err := store.RemoveTip(cmd.Context(), id); err != nil {
					return err
				}
				return a.printErased(1, "tip")
			})
		},
	}
}
