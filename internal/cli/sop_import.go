package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/manual"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

func (a *app) sopImportCommand() *cobra.Command {
	var model string
	var localOnly *bool
	var dryRun, pages bool
	cmd := &cobra.Command{
		Use:   "import MANUAL",
		Short: "Store the procedures of a manual: PDF, EPUB, HTML, Markdown or text",
		Long: `Find the procedures in a manual, and store them as SOPs. An imported SOP guides the planner and can be
run by name. It is matched to instructions only after it has worked once.`,
		Example: "  tapir sop import guide.pdf --dry-run\n  tapir sop import help.html -m builtin --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, path := cmd.Context(), args[0]
			if pages {
				return manual.WritePages(a.out, path)
			}
			o := manual.Options{Notify: a.notify}
			if self, err := os.Executable(); err == nil {
				o.Isolate = []string{self, "sop", "import", "--pages", "--"}
			}
			reader, err := a.sopModel(ctx, model, localOnly)
			if err != nil {
				return err
			}
			o.Model, o.Traits = reader.Model, reader.Traits
			found, err := manual.Read(ctx, path, o)
			if err == nil && !dryRun {
				err = storeProcedures(ctx, filepath.Base(path), found)
			}
			if err != nil {
				return err
			}
			return a.printProcedures(found, dryRun)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&model, "model", "m", "", "the `model` that reads the manual; builtin for none")
	switchVar(flags, &localOnly, "local-only", "refuse remote models")
	flags.BoolVar(&dryRun, "dry-run", false, "show the procedures, and store nothing")
	flags.BoolVar(&pages, "pages", false, "print the lines of a PDF's pages; import runs this as a process of its own")
	flags.Lookup("pages").Hidden = true
	return cmd
}

// importModel puts the planner's model in o, if there is one. Only a model that
// the command line names has to answer, since an import works without.
// sopModel reaches the planner's model, or the one that is named. The zero value means that there is none.
func (a *app) sopModel(ctx context.Context, named string, localOnly *bool) (modelchoice.Client, error) {
	_, settings, err := home.Load("")
	if err != nil {
		return modelchoice.Client{}, err
	}
	choice := modelchoice.Choose(settings, modelchoice.Flags{Model: named, LocalOnly: localOnly}).Picked(ctx)
	found, err := choice.Lookup(choice.Planner)
	if found == nil {
		return modelchoice.Client{}, err
	}
	model, err := found.Connect(ctx, nil)
	switch {
	case err == nil:
		return model, nil
	case named == "" && ctx.Err() == nil && !errors.Is(err, modelchoice.ErrRemote):
		a.notify("Going on without the model: " + err.Error())
		err = nil
	}
	return modelchoice.Client{}, err
}

func storeProcedures(ctx context.Context, source string, found []manual.Procedure) error {
	return withMemory(ctx, func(store *memory.Store) error {
		for i, p := range found {
			note := "from " + source
			if p.Page > 0 {
				note += fmt.Sprintf(", page %d", p.Page)
			}
			stored, err := store.SaveSOP(ctx, memory.Stored{SOP: p.SOP, Origin: memory.Imported, Unverified: true, Note: note}, memory.SaveOptions{})
			if err != nil {
				return err
			}
			found[i].SOP.Name = stored.SOP.Name
		}
		return nil
	})
}

func (a *app) printProcedures(found []manual.Procedure, dryRun bool) error {
	if len(found) == 0 {
		fmt.Fprintln(a.errOut, "No procedure was found. One is a numbered list of things to do, or a path such as Settings > Display.")
	}
	switch {
	case a.json:
		list := make([]sop.SOP, len(found))
		for i, p := range found {
			list[i] = p.SOP
		}
		return a.printJSON(list)
	case len(found) == 0:
		return nil
	case dryRun:
		for _, p := range found {
			fmt.Fprintf(a.out, "%s: ", paint(a.out, strong, p.SOP.Name))
			printSOP(a.out, p.SOP)
			fmt.Fprintln(a.out)
		}
		_, err := fmt.Fprintf(a.out, "Found %s, and stored none.\n", present.Count(len(found), "procedure"))
		return err
	}
	rows := [][]string{{"NAME", "STEPS", "NEED A MODEL", "INSTRUCTION"}}
	for _, p := range found {
		rows = append(rows, []string{p.SOP.Name, strconv.Itoa(len(p.SOP.Steps)), strconv.Itoa(p.Words), p.SOP.Instruction})
	}
	if err := printTable(a.out, rows); err != nil {
		return err
	}
	_, err := fmt.Fprintf(a.out, "\nStored %s as unverified. Try one with: tapir sop run %s\n", present.Count(len(found), "procedure"), found[0].SOP.Name)
	return err
}
