package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/farm/temporal"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
)

// fleetFlags make a command that runs a batch the coordinator, or one worker, of a farm across hosts.
type fleetFlags struct {
	address, queue string
	inFlight       int
	worker         bool
}

// coordinatorFlags mean nothing to a worker.
var coordinatorFlags = []string{"repeat", "fresh", "list", "in-flight"}

func (a *app) farmWorkerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker --temporal ADDRESS",
		Short: "Lend this host's phones to a farm across hosts",
		Long: "Lend this host's phones to `tapir farm run --temporal`, until stopped.\n" +
			"The models, the limits and what is allowed are set here. A task can't change them.",
		Example: "  tapir farm worker --temporal localhost:7233 -d all -m ollama:qwen3-vl:8b-instruct",
		Args:    cobra.NoArgs,
	}
	flags := addFarmFlags(cmd, 0)
	devices, emulators := addDeviceList(cmd), addEmulatorFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		pool, err := emulators.pool(cmd.Context(), *devices, flags.virtual)
		if err != nil {
			return err
		}
		flags.fleet.worker = true
		return a.runFarm(cmd, flags, farmJob{name: "list", suite: farm.Instructions{}, pool: pool})
	}
	return cmd
}

// wanted reports whether any of the flags was given.
func (f *fleetFlags) wanted(cmd *cobra.Command) bool {
	return f.worker || slices.ContainsFunc([]string{"temporal", "queue", "in-flight"}, cmd.Flags().Changed)
}

// coordinates reports whether the command only hands tasks to workers on other hosts.
func (f *farmFlags) coordinates(cmd *cobra.Command) bool {
	return f.fleet.wanted(cmd) && !f.fleet.worker
}

// forWorkers refuses a suite's own flags where they would stand in the report, yet have no effect.
func (f *farmFlags) forWorkers(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if f.coordinates(cmd) && cmd.Flags().Changed(name) {
			return problem.New(problem.Usage, "with --temporal, --%s is for each worker to say", name).Try("Give it to: %s", workerCommand(cmd))
		}
	}
	return nil
}

// check refuses a flag on the side that would ignore it, so that nobody believes a limit holds when it doesn't.
func (f *fleetFlags) check(cmd *cobra.Command) (err error) {
	switch {
	case f.address == "":
		return problem.New(problem.Usage, "a farm across hosts needs a Temporal server").Try("Add --temporal HOST:PORT.")
	case f.inFlight < 1:
		return problem.New(problem.Usage, "--in-flight must be at least 1")
	case !regexp.MustCompile(`^[\w.-]+$`).MatchString(f.queue) || len(f.queue) > 100:
		return problem.New(problem.Usage, "a queue's name is up to 100 letters, digits, dots, dashes and underscores")
	}
	hosts := new(cobra.Command)
	addAgentFlags(hosts)
	addEmulatorFlags(hosts)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		forWorkers := hosts.Flags().Lookup(flag.Name) != nil || slices.Contains([]string{"device", "virtual", "max-calls", "record"}, flag.Name)
		switch {
		case f.worker && slices.Contains(coordinatorFlags, flag.Name):
			err = problem.New(problem.Usage, "--%s is not for a worker", flag.Name).Try("Give it to the command that starts the batch.")
		case !f.worker && forWorkers:
			err = problem.New(problem.Usage, "with --temporal, --%s is for each worker to say", flag.Name).Try("Give it to: %s", workerCommand(cmd))
		}
	})
	return err
}

func workerCommand(cmd *cobra.Command) string {
	if cmd.Parent().Name() == "farm" {
		return "tapir farm worker --temporal ADDRESS"
	}
	return cmd.CommandPath() + " --worker --temporal ADDRESS"
}

func (a *app) runFleet(cmd *cobra.Command, flags *farmFlags, job farmJob) error {
	if err := flags.fleet.check(cmd); err != nil {
		return err
	}
	ctx := cmd.Context()
	server, err := temporal.Dial(ctx, flags.fleet.address, os.Getenv)
	if err != nil {
		return err
	}
	defer server.Close()
	// A queue for each suite keeps a benchmark's tasks from a worker that has someone's phone.
	queue := flags.fleet.queue + ":" + job.name
	if flags.fleet.worker {
		return a.serveQueue(ctx, flags, job, temporal.Worker{Server: server, Queue: queue, Pool: job.pool, Rest: deviceRest})
	}
	return withFarmStore(ctx, func(store *farm.Store, _ config.Config) error {
		setup := describeBatch(cmd, job)
		setup["namespace"] = server.Namespace
		batch, err := store.Begin(ctx, setup, farm.Repeat(job.tasks, flags.repeat), flags.fresh)
		if err != nil {
			return err
		}
		defer batch.Close()
		return a.follow(ctx, batch, func(p *progress) error {
			return temporal.Coordinator{Server: server, Queue: queue, InFlight: flags.fleet.inFlight, OnResult: p.result, OnNotice: p.notice}.Work(ctx, batch)
		})
	})
}

// workerActions caps a task's own budget on a real phone, unless --max-steps or the config gives a number.
const workerActions = 50

func (a *app) serveQueue(ctx context.Context, flags *farmFlags, job farmJob, w temporal.Worker) error {
	runner, err := flags.runner(job)
	if err != nil {
		return err
	}
	_, settings, err := home.Load("")
	if err != nil {
		return err
	}
	if err := makeRecordFolder(flags.record); err != nil {
		return err
	}
	host, _ := os.Hostname()
	w.Host, w.MaxActions = cmp.Or(host, "worker"), cmp.Or(runner.Agent.MaxSteps, settings.MaxSteps, workerActions)
	w.Run = func(ctx context.Context, batch string, attempt farm.Attempt) (farm.Result, error) {
		runner := runner
		if flags.record != "" {
			runner.Record = filepath.Join(flags.record, batch)
		}
		return runner.Run(ctx, attempt)
	}
	p := &progress{app: a}
	w.OnNotice, w.OnResult = p.notice, func(r farm.Result) {
		p.show(fmt.Sprintf("%s  %s", paint(a.out, faint, fold.Clean(r.Device)), a.resultLine(r)), struct {
			Event string `json:"event"`
			farm.Result
		}{"task", r})
	}
	return w.Serve(ctx)
}
