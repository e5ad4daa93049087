package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/doctor"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
)

func (a *app) doctorCommand() *cobra.Command {
	var o doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check adb, the phone and the model, and say what to mend",
		Long: "Check adb, the phone and the model, and say what to mend. An actor's model is also calibrated on the virtual phone, and the reviewer is put through its trial.\n\n" +
			"With --full it also works the phone's Settings for about two minutes, changing nothing, and writes a file for a bug report.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("out") && !o.Full {
				return problem.New(problem.Usage, "only a full check writes a report").Try("Add --full.")
			}
			o.Device, o.Version = a.device, version()
			return a.doctor(cmd.Context(), o)
		},
	}
	cmd.Flags().BoolVar(&o.Full, "full", false, "also try scrolling, typing and the rest in the phone's Settings; leave the phone alone meanwhile")
	cmd.Flags().StringVarP(&o.Report, "out", "o", "tapir-doctor.json", "the file for the report of --full")
	addModelFlags(cmd, &o.Model, &o.Planner, &o.Actor)
	addReviewerFlag(cmd, &o.Reviewer)
	addHelperFlag(cmd, &o.Helper)
	return cmd
}

func (a *app) doctor(ctx context.Context, o doctor.Options) error {
	checks := []doctor.Check{}
	var firstErr error
	var by string
	err := doctor.Run(ctx, o, func(c doctor.Check) {
		checks, firstErr = append(checks, c), cmp.Or(firstErr, c.Err)
		if a.json {
			return
		}
		if c.By != by {
			if by = c.By; by == "" {
				fmt.Fprintln(a.out)
			} else {
				fmt.Fprintf(a.out, "\nIn Settings, by %s:\n", by)
			}
		}
		a.printCheck(c)
	})
	if err == nil && a.json {
		err = a.printJSON(checks)
	}
	if err == nil && firstErr != nil {
		return exit(codeOf(firstErr))
	}
	return err
}

func (a *app) printCheck(c doctor.Check) {
	mark, took := paint(a.out, good, "✓"), fmt.Sprintf("%.0f ms", c.Seconds*1000)
	if !c.OK {
		mark, took = paint(a.out, bad, "✗"), ""
	}
	if c.Skipped {
		mark, took = paint(a.out, faint, "-"), "skipped"
	}
	lines := slices.DeleteFunc(strings.Split(c.Detail+"\n"+c.Remedy, "\n"), func(line string) bool { return line == "" })
	head := fmt.Sprintf("%s %-11s %s  ", mark, c.Name, paint(a.out, faint, fmt.Sprintf("%8s", took)))
	for _, line := range lines {
		fmt.Fprintln(a.out, head+fold.Clean(line))
		head = strings.Repeat(" ", 24)
	}
}
