package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/farm/temporal"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim"
)

func (a *app) farmCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "farm", Short: "Run many tasks on many phones"}
	cmd.AddCommand(
		a.farmRunCommand(),
		a.farmWorkerCommand(),
		a.farmStatusCommand(),
		a.farmReportCommand(),
		a.farmCompareCommand(),
	)
	return cmd
}

func (a *app) farmRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run TASKS",
		Short: "Spread a file of instructions over phones",
		Long: "Spread a file of instructions over phones: one a line, or CSV, or JSON Lines.\n" +
			"If it is stopped, the same command carries on where it was. Nobody is asked anything: see --allow.",
		Example: "  tapir farm run tasks.txt -d emulator-5554 -d emulator-5556\n  tapir farm run tasks.csv --virtual 8 --repeat 5 --record episodes",
		Args:    cobra.ExactArgs(1),
	}
	flags := addFarmFlags(cmd, 0)
	devices, emulators := addDeviceList(cmd), addEmulatorFlags(cmd)
	flags.addBatch(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		tasks, err := farm.ReadList(args[0])
		if err != nil {
			return err
		}
		pool, err := emulators.pool(cmd.Context(), *devices, flags.virtual)
		if err != nil {
			return err
		}
		path, _ := filepath.Abs(args[0])
		return a.runFarm(cmd, flags, farmJob{name: "list", source: path, suite: farm.Instructions{}, tasks: tasks, pool: pool})
	}
	return cmd
}

// addDeviceList replaces -d with one that may be given many times.
func addDeviceList(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArrayP("device", "d", nil, "a phone's `serial`, demo for a virtual one, or all; give it once for each")
}

// choosePool with nothing named is the one phone that "tapir run" would use.
func choosePool(ctx context.Context, names []string, virtual int) (farm.Pool, error) {
	var serials []string
	for _, name := range names {
		switch name {
		case sim.Demo:
			virtual++
		case "all":
			all, err := phone.Serials(ctx, "")
			if err != nil {
				return nil, err
			}
			serials = append(serials, all...)
		default:
			serials = append(serials, name)
		}
	}
	if len(names) == 0 && virtual == 0 {
		serials = []string{""}
	}
	slices.Sort(serials)
	return append(farm.Attached("", slices.Compact(serials)...), farm.Virtuals(virtual)...), nil
}

// farmFlags are the flags of every command that runs a batch.
type farmFlags struct {
	agent                     *agentFlags
	virtual, repeat, maxCalls int
	record                    string
	fresh, list               bool
	fleet                     fleetFlags
}

// addFarmFlags adds those of a host that has phones.
func addFarmFlags(cmd *cobra.Command, virtual int) *farmFlags {
	f := &farmFlags{agent: addAgentFlags(cmd), repeat: 1, fleet: fleetFlags{inFlight: temporal.DefaultInFlight}}
	flags := cmd.Flags()
	flags.IntVar(&f.virtual, "virtual", virtual, "use this many virtual phones")
	flags.IntVar(&f.maxCalls, "max-calls", 0, "have at most this many model calls in flight")
	flags.StringVar(&f.record, "record", "", "keep every episode, with its images, replies and score, under this `folder`")
	flags.StringVar(&f.fleet.address, "temporal", "", "work across hosts, through the Temporal server at this `address`")
	flags.StringVar(&f.fleet.queue, "queue", "tapir", "the `name` that joins a batch to its workers")
	return f
}

// addBatch adds those of a command that starts a batch.
func (f *farmFlags) addBatch(flags *pflag.FlagSet) {
	flags.IntVar(&f.repeat, "repeat", f.repeat, "run each task this many times")
	flags.BoolVar(&f.fresh, "fresh", false, "start again, even if the same command was stopped part of the way")
	flags.BoolVar(&f.list, "list", false, "list the tasks, and run nothing")
	flags.IntVar(&f.fleet.inFlight, "in-flight", f.fleet.inFlight, "with --temporal, offer the workers this many tasks at once")
}

func (f *farmFlags) runner(job farmJob) (farm.Runner, error) {
	options, err := f.agent.options("")
	if f.maxCalls > 0 {
		options.Own.WrapModel = farm.LimitCalls(f.maxCalls)
	}
	return farm.Runner{Suite: job.suite, Agent: options}, err
}

func makeRecordFolder(dir string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return problem.New(problem.Usage, "episodes can't be recorded: %w", err).Try("Give --record a folder that you can write to.")
	}
	return nil
}

// farmJob is what a command asks of the farm.
type farmJob struct {
	name, source string // the suite's, and its file or folder if it has one
	suite        farm.Suite
	tasks        []farm.Task
	pool         farm.Pool
}

// deviceRest lets a loose cable or a restarting adb recover before a phone is tried again.
const deviceRest = 2 * time.Second

func (a *app) runFarm(cmd *cobra.Command, flags *farmFlags, job farmJob) error {
	ctx := cmd.Context()
	switch {
	case flags.repeat < 1 || flags.virtual < 0 || flags.maxCalls < 0:
		return problem.New(problem.Usage, "--repeat must be at least 1, and --virtual and --max-calls can't be negative")
	case a.device != "" && a.device != sim.Demo:
		return problem.New(problem.Usage, "this suite runs only on its own virtual phones").Try("Leave out -d; --virtual says how many.")
	case flags.list:
		return printList(a, job.tasks, "TASK\tCATEGORY\tINSTRUCTION", "", func(t farm.Task) []string { return []string{t.ID, t.Category, t.Instruction} })
	case flags.fleet.wanted(cmd):
		return a.runFleet(cmd, flags, job)
	}
	runner, err := flags.runner(job)
	if err != nil {
		return err
	}
	if err := makeRecordFolder(flags.record); err != nil {
		return err
	}
	return withFarmStore(ctx, func(store *farm.Store, settings config.Config) error {
		setup := describeAgent(runner.Agent, settings)
		maps.Copy(setup, describeBatch(cmd, job))
		batch, err := store.Begin(ctx, setup, farm.Repeat(job.tasks, flags.repeat), flags.fresh)
		if err != nil {
			return err
		}
		defer batch.Close()
		if flags.record != "" {
			runner.Record = filepath.Join(flags.record, batch.ID)
		}
		return a.follow(ctx, batch, func(p *progress) error {
			return farm.Farm{Pool: job.pool, Run: runner.Run, Rest: deviceRest, OnResult: p.result, OnNotice: p.notice}.Work(ctx, batch)
		})
	})
}

func withFarmStore(ctx context.Context, use func(*farm.Store, config.Config) error) error {
	dir, settings, err := home.Load("")
	if err != nil {
		return err
	}
	store, err := farm.OpenStore(ctx, dir)
	if err != nil {
		return err
	}
	return cmp.Or(use(store, settings), store.Close())
}

// describeBatch is what the numbers depend on, as far as the command line says. It leaves
// out how many phones there are, and the like, which may change when a batch is taken up again.
func describeBatch(cmd *cobra.Command, job farmJob) farm.Setup {
	aside := append([]string{"device", "virtual", "max-calls", "in-flight", "fresh", "json", "verbose", "model", "server", "containers"}, emulatorUpkeep...)
	setup := farm.Setup{"suite": job.name, "tapir": version()}
	if job.source != "" {
		setup["source"] = job.source
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if !slices.Contains(aside, f.Name) {
			setup[f.Name] = f.Value.String()
		}
	})
	return setup
}

// describeAgent is the rest: the models, and what config.yaml says in place of flags, under the flags' names.
func describeAgent(o agent.Options, c config.Config) farm.Setup {
	names := modelchoice.Choose(c, modelchoice.Flags{Model: o.Model, Planner: o.Planner, Actor: o.Actor, Reviewer: o.Reviewer, Edge: o.Edge})
	setup := farm.Setup{}
	for name, value := range map[string]any{
		"planner": names.Planner, "actor": names.Actor, "reviewer": names.Reviewer,
		"planner-effort": c.Models[names.Planner].Effort, "actor-effort": c.Models[names.Actor].Effort, "reviewer-effort": c.Models[names.Reviewer].Effort,
		"memory": cmp.Or(o.Memory, c.Memory, "on"), "edge": c.Edge, "always-ask-actor": c.AlwaysAskActor,
		"allow": strings.Join(c.Allow, ","), "max-steps": c.MaxSteps, "timeout": c.Timeout, "max-tokens": c.MaxTokens, "max-cost": c.MaxCost,
	} {
		if !reflect.ValueOf(value).IsZero() {
			setup[name] = fmt.Sprint(value)
		}
	}
	return setup
}
