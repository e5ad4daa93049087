package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/report"
	"github.com/tapir/tapir/memory"
)

func (a *app) sopRunCommand() *cobra.Command {
	var junit string
	var strict bool
	cmd := &cobra.Command{
		Use:   "run NAME|FILE|FOLDER [PARAMETER=VALUE...]",
		Short: "Run an SOP, or every SOP in a folder",
		Example: `  tapir sop run add-contact name=Ada number=123
  tapir sop run tests/ --strict --junit report.xml`,
		Args: cobra.MinimumNArgs(1),
	}
	flags := addAgentFlags(cmd)
	cmd.Flags().StringVar(&junit, "junit", "", "write a JUnit report to this `file`")
	cmd.Flags().BoolVar(&strict, "strict", false, "fail at a step that no longer fits, instead of repairing it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		files, err := resolveSOPs(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		tasks, err := sopTasks(files, args[1:], strict)
		if err != nil {
			return err
		}
		// An empty report goes first: a bad path is found before the phone is touched, and no old report survives a crash.
		if err := writeJUnit(junit, nil, nil); err != nil {
			return err
		}
		results, err := a.runSOPs(cmd.Context(), flags, tasks)
		worst := slices.MaxFunc(results, func(a, b agent.Result) int { return exitCode(a.Outcome) - exitCode(b.Outcome) })
		return cmp.Or(writeJUnit(junit, files, results), err, exitFor(worst))
	}
	return cmd
}

// resolveSOPs reads what an argument means. A bare word is a stored SOP's name
// before it is a file's or a folder's.
func resolveSOPs(ctx context.Context, ref string) (files []sopFile, err error) {
	if strings.ContainsAny(ref, `/\.`) {
		return readSOPs(ref)
	}
	err = withStore(ctx, func(store *memory.Store) error {
		s, _, err := findSOP(ctx, store, ref)
		files = []sopFile{{SOP: s.SOP}}
		return err
	})
	if _, statErr := os.Stat(ref); errors.Is(err, memory.ErrNotFound) && statErr == nil {
		return readSOPs(ref)
	}
	return files, err
}

// sopTasks gives each SOP the values that it has parameters for.
func sopTasks(files []sopFile, pairs []string, strict bool) ([]agent.Task, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if _, twice := values[name]; !ok || name == "" || twice {
			return nil, problem.New(problem.Usage, "%q is not a value for a new parameter", pair).Try(`Give each once, as name=value or name="two words".`)
		}
		values[name] = value
	}
	var tasks []agent.Task
	for _, file := range files {
		own := maps.Clone(values)
		maps.DeleteFunc(own, func(name, _ string) bool {
			takes := func(f sopFile) bool { return slices.Contains(f.Names(), name) }
			return !takes(file) && slices.ContainsFunc(files, takes)
		})
		instruction, err := file.Fill(own)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, agent.Task{Instruction: instruction, SOP: &file.SOP, Values: own, Strict: strict})
	}
	return tasks, nil
}

// runSOPs returns a result for each task. One that wasn't reached has no outcome.
func (a *app) runSOPs(ctx context.Context, flags *agentFlags, tasks []agent.Task) (results []agent.Result, err error) {
	results = make([]agent.Result, len(tasks))
	ag, err := a.openAgent(ctx, flags)
	if err != nil {
		results[0] = present.Unstarted(err)
		return results, a.failedToStart(err)
	}
	defer func() { err = cmp.Or(err, ag.Close()) }()
	suite, done := len(tasks) > 1 && !a.json, 0
	for i, task := range tasks {
		if suite {
			fmt.Fprintln(a.out, paint(a.out, strong, task.SOP.Name))
		}
		if results[i], err = a.runLive(ctx, ag, task); err != nil {
			results[i] = present.Unstarted(err)
			return results, err
		}
		if results[i].Outcome == agent.Done {
			done++
		}
		if suite {
			fmt.Fprintln(a.out)
		}
		if results[i].Outcome == agent.Cancelled {
			break
		}
	}
	if suite {
		fmt.Fprintf(a.out, "%d of %s passed.\n", done, present.Count(len(tasks), "SOP"))
	}
	return results, nil
}

func writeJUnit(path string, files []sopFile, results []agent.Result) error {
	if path == "" {
		return nil
	}
	tests := make([]report.Test, len(results))
	for i, r := range results {
		tests[i] = report.Test{Name: files[i].Name, File: files[i].path, Result: r}
	}
	data, err := report.JUnit(tests)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		return problem.New(problem.Usage, "can't write the report: %w", err).Try("Give --junit a file that you can write to.")
	}
	return nil
}
