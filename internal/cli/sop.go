package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/suite"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

func (a *app) sopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sop",
		Short: "Manage and run procedures that need no model",
		Long:  "A verified run becomes an SOP, which is replayed when an instruction fits it. SOPs can also be written by hand.",
	}
	cmd.AddCommand(
		a.sopListCommand(),
		a.sopShowCommand(),
		a.sopRunCommand(),
		a.sopCheckCommand(),
		a.sopApproveCommand(),
		a.sopAddCommand(),
		a.sopExportCommand(),
		a.sopImportCommand(),
		a.sopTeachCommand(),
		a.sopRemoveCommand(),
	)
	return cmd
}

func (a *app) sopListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the stored SOPs",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withMemory(cmd.Context(), func(store *memory.Store) error {
				stored, err := store.SOPs(cmd.Context())
				if err != nil {
					return err
				}
				const none = "No SOPs yet. A run that succeeds becomes one."
				return printList(a, present.SOPs(stored), "NAME\tSTATUS\tVERSION\tWORKED\tINSTRUCTION", none, func(s present.SOP) []string {
					return []string{s.Name, s.Status, strconv.Itoa(s.Version), fmt.Sprintf("%d of %d", s.Successes, s.Successes+s.Failures), s.Instruction}
				})
			})
		},
	}
}

// findSOP returns the stored SOP that NAME or NAME@VERSION means, and all its versions.
func findSOP(ctx context.Context, store *memory.Store, ref string) (memory.Stored, []memory.Stored, error) {
	name, version, pinned := strings.Cut(ref, "@")
	versions, err := store.SOP(ctx, name)
	if err != nil {
		return memory.Stored{}, nil, err
	}
	at := slices.IndexFunc(versions, func(s memory.Stored) bool { return !pinned || strconv.Itoa(s.Version) == version })
	if at < 0 {
		return memory.Stored{}, nil, problem.New(problem.Usage, "the SOP %s has no version %q", name, version).Try("It has 1 to %d.", versions[0].Version)
	}
	return versions[at], versions, nil
}

func (a *app) sopShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show NAME[@VERSION]",
		Short: "Show an SOP's steps, record and versions",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withMemory(cmd.Context(), func(store *memory.Store) error {
				s, versions, err := findSOP(cmd.Context(), store, args[0])
				if err != nil {
					return err
				}
				if a.json {
					return a.printJSON(present.SOPOf(s))
				}
				fmt.Fprintf(a.out, "%s: %s, %s, worked in %d of %s\n", paint(a.out, strong, s.SOP.Name), s.Origin, present.SOPOf(s).Status,
					s.Successes, present.Count(s.Successes+s.Failures, "run"))
				printSOP(a.out, s.SOP)
				rows := [][]string{{"VERSION", "SAVED", "WHY"}}
				for _, v := range versions {
					rows = append(rows, []string{strconv.Itoa(v.Version), v.Saved.Format(minute), v.Note})
				}
				fmt.Fprintln(a.out)
				return printTable(a.out, rows)
			})
		},
	}
}

// printSOP writes an SOP's wordings and steps, without what it knows of their screens.
func printSOP(w io.Writer, s sop.SOP) {
	lines := []string{s.Instruction}
	for _, wording := range s.Also {
		lines = append(lines, "or: "+wording)
	}
	if s.GuideOnly != "" {
		lines = append(lines, "It only guides the planner: "+s.GuideOnly+".")
	}
	lines = append(lines, "")
	for i, st := range s.Steps {
		line := fmt.Sprintf("%3d. %s", i+1, st.Do)
		if st.Optional {
			line += " (optional)"
		}
		if st.Untried {
			line += " (no run has come here)"
		}
		if len(st.Kinds) > 0 {
			line += fmt.Sprintf(" %v", st.Kinds)
		}
		lines = append(lines, line)
	}
	fmt.Fprintln(w, cleanLines(strings.Join(lines, "\n")))
}

func (a *app) sopApproveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "approve NAME",
		Short: "Let a guide, or an unverified or retired SOP, be replayed as it is",
		Long:  "Make an SOP ready on your word. Read it first with tapir sop show: nothing has shown that its steps suit another day.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withMemory(cmd.Context(), func(store *memory.Store) error {
				s, _, err := findSOP(cmd.Context(), store, args[0])
				if err != nil {
					return err
				}
				if s, err = store.ApproveSOP(cmd.Context(), s); err != nil {
					return err
				}
				if a.json {
					return a.printJSON(present.SOPOf(s))
				}
				printSOP(a.out, s.SOP)
				fmt.Fprintf(a.out, "\nApproved %s, version %d.\n", s.SOP.Name, s.Version)
				return nil
			})
		},
	}
}

func (a *app) sopAddCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "add FILE|FOLDER...",
		Short: "Store SOP files; one whose name is taken becomes its next version",
		Long: `Store SOP files. One whose name is taken becomes that SOP's next version. A file looks like this:

  format: 1
  name: add-contact
  instruction: add {name} to my contacts with number {number}
  steps:
    - open Contacts
    - do: tap "Not now"
      optional: true
    - tap "Create contact"
    - type "{name}" into "Name"
    - type "{number}" into "Phone"
    - tap "Save"
    - expect "{name}"`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			files, err := readDistinctSOPs(args)
			if err != nil {
				return err
			}
			return withMemory(cmd.Context(), func(store *memory.Store) error {
				var added []present.SOP
				for _, file := range files {
					s, err := store.SaveSOP(cmd.Context(), memory.Stored{SOP: file.SOP, File: file.text, Origin: memory.Written, Note: "from " + filepath.Base(file.path)}, memory.SaveOptions{Replace: true})
					if err != nil {
						return err
					}
					if added = append(added, present.SOPOf(s)); !a.json {
						fmt.Fprintf(a.out, "Stored %s, version %d.\n", s.SOP.Name, s.Version)
					}
				}
				if a.json {
					return a.printJSON(added)
				}
				return nil
			})
		},
	}
}

func (a *app) sopExportCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:     "export [NAME[@VERSION]...]",
		Short:   "Print an SOP's file, or write SOPs to a folder",
		Example: "  tapir sop export add-contact > add-contact.yaml\n  tapir sop export --out sops",
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == "" && len(args) != 1 {
				return problem.New(problem.Usage, "only one SOP can be printed").Try("Name one, or give --out FOLDER.")
			}
			if suite.IsYAML(out) {
				return problem.New(problem.Usage, "--out takes a folder").Try("For one file, use: tapir sop export NAME > %s", out)
			}
			return withMemory(cmd.Context(), func(store *memory.Store) error {
				chosen, err := chooseSOPs(cmd.Context(), store, args)
				switch {
				case err != nil:
					return err
				case out != "":
					return a.writeSOPs(out, chosen)
				case a.json:
					return a.printJSON(chosen[0].SOP)
				}
				_, err = a.out.Write(chosen[0].YAML())
				return err
			})
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "write NAME.yaml in this `folder`, for the SOPs named or for all")
	return cmd
}

// chooseSOPs returns the SOPs named, or all if none is.
func chooseSOPs(ctx context.Context, store *memory.Store, refs []string) (chosen []memory.Stored, err error) {
	if len(refs) == 0 {
		return store.SOPs(ctx)
	}
	for _, ref := range refs {
		s, _, err := findSOP(ctx, store, ref)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, s)
	}
	return chosen, nil
}

func (a *app) sopRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rm NAME...",
		Short: "Erase SOPs, with all their versions",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withMemory(cmd.Context(), func(store *memory.Store) error {
				if err := store.RemoveSOPs(cmd.Context(), args...); err != nil {
					return err
				}
				erased := map[string]bool{}
				for _, name := range args {
					erased[strings.ToLower(name)] = true
				}
				return a.printErased(len(erased), "SOP")
			})
		},
	}
}
