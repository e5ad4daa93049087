package cli

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/demo"
	"github.com/tapir/tapir/internal/lab/recorded"
	"github.com/tapir/tapir/internal/problem"
)

func (a *app) benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Score the agent on a suite of tasks",
		Long: "Score the agent on a suite of tasks. SOPs are off unless --memory says otherwise.\n" +
			"On emulators and virtual phones nothing is asked or masked.",
	}
	cmd.AddCommand(
		a.benchDemoCommand(),
		a.benchRecordedCommand(),
		a.benchAndroidWorldCommand(),
		a.benchAitWCommand(),
		a.benchAitWOfflineCommand(),
		a.benchScreenSpotCommand(),
	)
	return cmd
}

func (a *app) benchDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "demo [TASK|CATEGORY...]",
		Short:   "The virtual phone's tasks, each judged by the phone's true state",
		Example: "  tapir bench demo -m ollama:qwen3-vl:8b-instruct\n  tapir bench demo --seed 2 question add-contact",
	}
	flags := addBenchFlags(cmd, virtualPhones)
	seed := cmd.Flags().Uint64("seed", 0, "choose the tasks' values and wordings")
	wordings := cmd.Flags().String("wordings", "", "word the tasks as this `file` does: a line [TASK], then one wording a line")
	cmd.RunE = func(cmd *cobra.Command, names []string) (err error) {
		var suite demo.Suite
		if *wordings != "" {
			if suite.Wordings, err = demo.ReadWordings(*wordings); err != nil {
				return err
			}
		}
		tasks, err := suite.List(*seed, names...)
		if err != nil {
			return err
		}
		return a.runBench(cmd, flags, farmJob{name: "demo", suite: suite, tasks: tasks, pool: farm.Virtuals(flags.virtual)})
	}
	return cmd
}

func (a *app) benchRecordedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recorded DIR [EPISODE|APP...]",
		Short: "Recorded episodes, each judged by its recorded actions",
		Args:  cobra.MinimumNArgs(1),
	}
	flags := addBenchFlags(cmd, virtualPhones)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := recorded.Load(args[0])
		if err != nil {
			return err
		}
		tasks, err := suite.List(args[1:]...)
		if err != nil {
			return err
		}
		dir, _ := filepath.Abs(args[0])
		return a.runBench(cmd, flags, farmJob{name: "recorded", source: dir, suite: suite, tasks: tasks, pool: farm.Virtuals(flags.virtual)})
	}
	return cmd
}

// virtualPhones is how many a suite that needs no others starts by default.
const virtualPhones = 4

// addBenchFlags is for a suite, whose one command can be either side of a farm across hosts.
func addBenchFlags(cmd *cobra.Command, virtual int) *farmFlags {
	f := addFarmFlags(cmd, virtual)
	f.addBatch(cmd.Flags())
	cmd.Flags().BoolVar(&f.fleet.worker, "worker", false, "run this suite's tasks from the queue, until stopped")
	return f
}

// withoutFlags hides shared flags that mean nothing to a suite, and refuses them.
func withoutFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cmd.Flags().Lookup(name).Hidden = true
	}
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		for _, name := range names {
			if cmd.Flags().Changed(name) {
				return problem.New(problem.Usage, "--%s does not apply to %s", name, cmd.Name()).Try("Leave it out.")
			}
		}
		return nil
	}
}

// runBench is runFarm under a benchmark's rules.
func (a *app) runBench(cmd *cobra.Command, flags *farmFlags, job farmJob) error {
	flags.agent.Benchmark, flags.agent.Memory = true, cmp.Or(flags.agent.Memory, "off")
	return a.runFarm(cmd, flags, job)
}
