package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/report"
)

type reportFlags struct {
	report.Options
	out string
}

func addReportFlags(cmd *cobra.Command, usage string) *reportFlags {
	var f reportFlags
	cmd.Flags().StringVarP(&f.out, "out", "o", "", usage)
	cmd.Flags().BoolVar(&f.Unredacted, "unredacted", false, "show all text and pictures, for your own use")
	return &f
}

// settle finds the policy's folder, and returns the output's extension.
func (f *reportFlags) settle(extensions ...string) (extension string, err error) {
	if f.Home, err = home.Dir(); err != nil || f.out == "" || f.out == "-" {
		return "", err
	}
	for _, extension := range extensions {
		if strings.EqualFold(filepath.Ext(f.out), extension) {
			return extension, nil
		}
	}
	return "", problem.New(problem.Usage, "%s is not a name for this report", f.out).Try("End it in %s.", strings.Join(extensions, " or "))
}

func (a *app) runsReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [RUN]",
		Short: "Write a run as a page or an animation, redacted; by default the last",
		Long: "Write a run as one HTML file or an animated GIF. It shows the layout, the steps, the instruction's words and the labels that the steps name.\n" +
			"With --unredacted it shows all text, and the pictures of a run that was made with --screenshots.",
		Example: "  tapir runs report\n  tapir runs report last -o run.gif",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := addReportFlags(cmd, "write this .html or .gif `file`, or - for HTML on stdout (default run-ID.html)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		extension, err := flags.settle(".html", ".gif")
		if err != nil {
			return err
		}
		return withJournal(cmd.Context(), func(store *journal.Store) error {
			run, err := report.Load(cmd.Context(), store, append(args, "last")[0], flags.Options)
			if err != nil {
				return err
			}
			write := run.HTML
			if extension == ".gif" {
				write = run.GIF
			}
			return a.saveReport(flags, "run-"+run.ID()+".html", write)
		})
	}
	return cmd
}

func (a *app) farmReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "report [BATCH]",
		Short:   "Write a batch as a page with plots and its failures; by default the last",
		Example: "  tapir bench demo && tapir farm report -o demo.html",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := addReportFlags(cmd, "write this .html `file`, or - for stdout (default batch-ID.html)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := flags.settle(".html"); err != nil {
			return err
		}
		ctx := cmd.Context()
		return withFarmStore(ctx, func(batches *farm.Store, _ config.Config) error {
			batch, err := batches.Batch(ctx, append(args, "last")[0])
			if err != nil {
				return err
			}
			return a.saveReport(flags, "batch-"+batch.ID+".html", func(w io.Writer) error {
				return withJournal(ctx, func(store *journal.Store) error { return report.Batch(ctx, w, batch, store, flags.Options) })
			})
		})
	}
	return cmd
}

// saveReport touches the file only once the whole report is made.
func (a *app) saveReport(f *reportFlags, usualName string, write func(io.Writer) error) error {
	if f.out == "-" {
		return write(a.out)
	}
	var whole bytes.Buffer
	if err := write(&whole); err != nil {
		return err
	}
	path := cmp.Or(f.out, usualName)
	if err := os.WriteFile(path, whole.Bytes(), 0o600); err != nil {
		return problem.New(problem.Usage, "can't write the report: %w", err).Try("Give --out a file that you can write to.")
	}
	if a.json {
		return a.printJSON(map[string]any{"file": path, "bytes": whole.Len(), "redacted": !f.Unredacted})
	}
	caution := "It shows only the instruction, the steps and the labels that they name. For your own use, add --unredacted."
	if f.Unredacted {
		caution = "It is not redacted."
	}
	_, err := fmt.Fprintf(a.out, "Wrote %s (%d kB).\n%s\n", path, (whole.Len()+999)/1000, paint(a.out, faint, caution))
	return err
}
