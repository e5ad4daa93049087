package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [INSTRUCTION | --resume [RUN]]",
		Short: "Carry out an instruction; with none, take one after another",
		Example: `  tapir run -d demo "turn on dark theme"
  tapir run "open Clock, tap Timer, then press back"
  tapir run -m ollama:qwen3-vl:8b-instruct "text Alice that I'm late"
  tapir run --resume`,
	}
	flags := addAgentFlags(cmd)
	resume := cmd.Flags().Bool("resume", false, "carry on a run that was stopped, by default the last, with its phone and its model")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *resume {
			return a.resume(cmd.Context(), flags, args)
		}
		if len(args) == 0 && a.interactive {
			return a.converse(cmd.Context(), flags)
		}
		return a.runOnce(cmd.Context(), flags, agent.Task{Instruction: strings.Join(args, " ")})
	}
	return cmd
}

// resume carries on a run. What the command line leaves open is as that run had it, except what it was allowed.
func (a *app) resume(ctx context.Context, flags *agentFlags, args []string) error {
	if len(args) > 1 {
		return problem.New(problem.Usage, "--resume takes one run, and no instruction").Try("See the runs with: tapir runs list")
	}
	var run journal.Run
	err := withJournal(ctx, func(store *journal.Store) (err error) {
		run, err = store.Run(ctx, append(args, "last")[0])
		return err
	})
	if err != nil {
		return err
	}
	if os.Getenv("ANDROID_SERIAL") == "" {
		a.device = cmp.Or(a.device, run.Device)
	}
	if hadModel := run.Planner != config.Builtin && run.Planner != config.None && run.Planner != "own"; hadModel && flags.Model+flags.Planner+flags.Actor == "" {
		flags.Planner, flags.Actor = run.Planner, run.Actor
	}
	return a.runOnce(ctx, flags, agent.Task{Resume: run.ID})
}

func (a *app) doCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "do SUBGOAL...",
		Short:   "Carry out exactly these subgoals",
		Example: `  tapir do 'open Settings' 'tap "Display"' 'turn on "Dark theme"'`,
		Args:    cobra.MinimumNArgs(1),
	}
	flags := addAgentFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.runOnce(cmd.Context(), flags, agent.Task{Subgoals: args})
	}
	return cmd
}

// runOnce opens an agent for one task, and turns the result into the exit code.
func (a *app) runOnce(ctx context.Context, flags *agentFlags, task agent.Task) error {
	if err := task.Check(); err != nil {
		return err
	}
	ag, err := a.openAgent(ctx, flags)
	if err != nil {
		return a.failedToStart(err)
	}
	result, err := a.runLive(ctx, ag, task)
	return cmp.Or(err, ag.Close(), exitFor(result))
}

// runLive runs a task and shows it as it happens.
func (a *app) runLive(ctx context.Context, ag *agent.Agent, task agent.Task) (agent.Result, error) {
	view := &liveView{app: a}
	defer view.rest()
	task.OnEvent = view.show
	result, err := ag.Run(ctx, task)
	if err != nil {
		err = a.failedToStart(err)
	}
	return result, err
}

// failedToStart keeps the promise that --json ends on a result. Bad usage is no
// run, and has none.
func (a *app) failedToStart(err error) error {
	if a.json && problem.ClassOf(err) != problem.Usage {
		return errors.Join(err, a.printJSON(agent.Event{Type: agent.EventResult, Result: new(present.Unstarted(err))}))
	}
	return err
}

// converse takes instructions until the input ends. Each knows those before it.
func (a *app) converse(ctx context.Context, flags *agentFlags) (err error) {
	ag, err := a.openAgent(ctx, flags)
	if err != nil {
		return a.failedToStart(err)
	}
	defer func() { err = cmp.Or(err, ag.Close()) }()
	fmt.Fprintln(a.errOut, paint(a.errOut, faint, "Say what to do on the phone. Ctrl-C stops a run, \"carry on\" resumes it, and Ctrl-D leaves."))
	var said present.Conversation
	for {
		fmt.Fprint(a.errOut, "\n"+paint(a.errOut, strong, ">")+" ")
		instruction, err := a.in.ReadLine(ctx)
		switch {
		case errors.Is(err, io.EOF), instruction == "exit", instruction == "quit":
			fmt.Fprintln(a.errOut)
			return nil
		case err != nil:
			return err
		case instruction == "":
			continue
		}
		task := said.Next(instruction)
		if err := withJournal(ctx, func(store *journal.Store) error { task.Earlier = said.Recap(ctx, store); return nil }); err != nil {
			return err
		}
		result, err := a.takeTurn(ctx, ag, task)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			a.complain(err)
			continue
		}
		said = said.With(result)
	}
}

// takeTurn runs a task that Ctrl-C stops without ending the command.
func (a *app) takeTurn(ctx context.Context, ag *agent.Agent, task agent.Task) (agent.Result, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	a.stopTurn.Store(&stop)
	defer a.stopTurn.Store(nil)
	return a.runLive(ctx, ag, task)
}
