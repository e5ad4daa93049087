package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/suite"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

func (a *app) sopCheckCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:     "check FILE|FOLDER...",
		Short:   "Find the mistakes in SOP files, with no phone",
		Example: "  tapir sop check tests/ --strict",
		Args:    cobra.MinimumNArgs(1),
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "count a step that needs a model as a mistake")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var stored []sop.SOP
		err := withMemory(cmd.Context(), func(store *memory.Store) error {
			all, err := store.SOPs(cmd.Context())
			for _, s := range all {
				stored = append(stored, s.SOP)
			}
			return err
		})
		if err != nil {
			return err
		}
		findings, files, err := suite.Check(args, stored)
		if err != nil {
			return err
		}
		mistakes, lines := 0, ""
		for _, f := range findings {
			if lines += fmt.Sprintln(f); strict || !f.NeedsModel {
				mistakes++
			}
		}
		err = a.printOne(append([]suite.Finding{}, findings...), "%s%s in %s.", lines, present.Count(mistakes, "mistake"), present.Count(files, "file"))
		if err == nil && mistakes > 0 {
			return exit(2)
		}
		return err
	}
	return cmd
}
