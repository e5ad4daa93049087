package cli

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/aitw"
	"github.com/tapir/tapir/internal/lab/digirl"
	"github.com/tapir/tapir/internal/lab/offline"
	"github.com/tapir/tapir/internal/problem"
)

func (a *app) benchAitWCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "aitw LIST...",
		Short: "Android in the Wild on live emulators, judged by a model as in DigiRL",
		Long: "Android in the Wild on live emulators, judged by a model as in DigiRL. LIST is one of DigiRL's, such as general_test.txt.\n" +
			"The score is DigiRL's. The measure called strict also needs the agent to say that it is done.",
		Example: "  tapir bench aitw general_test.txt --avd aitw --emulators 8 --judge gemini:gemini-2.5-pro -m ollama:qwen3-vl:8b-instruct",
		Args:    cobra.MinimumNArgs(1),
	}
	flags, devices, emulators := addBenchFlags(cmd, 0), addDeviceList(cmd), addEmulatorFlags(cmd)
	emulators.Disposable = true
	var suite digirl.Suite
	limit := cmd.Flags().Int("limit", digirl.TestSize, "take only this many lines, from the top of each list; 0 for all")
	subset := cmd.Flags().String("subset", "", "general or webshop, for a list whose name doesn't begin with it")
	cmd.Flags().StringVar(&suite.Judge, "judge", "", "the vision `model` that says whether a screen shows success")
	cmd.Flags().DurationVar(&suite.Settle, "settle", digirl.Settle, "wait this long after each action")
	cmd.RunE = func(cmd *cobra.Command, lists []string) (err error) {
		if err := flags.forWorkers(cmd, "judge", "settle"); err != nil {
			return err
		}
		lacksJudge := suite.Judge == "" && !flags.list && !flags.coordinates(cmd)
		if lacksJudge || *limit < 0 || suite.Settle < 0 {
			return problem.New(problem.Usage, "--judge must name a vision model, and --limit and --settle can't be negative")
		}
		job := farmJob{name: "aitw", source: sources(lists)}
		for _, list := range lists {
			tasks, err := digirl.List(list, *subset, *limit)
			if err != nil {
				return err
			}
			job.tasks = append(job.tasks, tasks...)
		}
		if emulators.AVD != "" {
			suite.Rest = digirl.Rest
		}
		if job.pool, err = emulators.pool(cmd.Context(), *devices, flags.virtual); err != nil {
			return err
		}
		job.suite = suite
		return a.runBench(cmd, flags, job)
	}
	return cmd
}

func (a *app) benchAitWOfflineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "aitw-offline PATH...",
		Short: "Android in the Wild's recorded steps, by its official action matching",
		Long: "Android in the Wild's recorded steps, by its official action matching. PATH is a shard, an episode of AITZ, or a folder of them.\n" +
			"The score is the share of steps matched, averaged over episodes. The measure called strict also checks text and direction.",
		Example: "  tapir bench aitw-offline aitw/general --splits standard.json --limit 500 -m ollama:qwen3-vl:8b-instruct\n" +
			"  tapir bench aitw-offline aitz/test --planner none --actor ui-tars",
		Args: cobra.MinimumNArgs(1),
	}
	flags := addOfflineFlags(cmd)
	limit := cmd.Flags().Int("limit", 0, "take only this many episodes, from the first; 0 for all")
	splits := cmd.Flags().String("splits", "", "a JSON `file` of the episodes in each split")
	split := cmd.Flags().String("split", "test", "the part of --splits to take")
	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		var only map[string]bool
		if *splits != "" {
			only, err = aitw.ReadSplit(*splits, *split)
		}
		if *limit < 0 || *splits == "" && cmd.Flags().Changed("split") {
			err = problem.New(problem.Usage, "--split needs --splits, and --limit can't be negative")
		}
		if err != nil {
			return err
		}
		if flags.fleet.worker { // it is told its episodes, and needn't read through them all first
			only, *limit = nil, 1
		}
		tasks, err := offline.ListAitW(cmd.Context(), paths, only, *limit)
		if err != nil {
			return err
		}
		suite := &offline.AitW{Roots: paths}
		err = a.runBench(cmd, flags, farmJob{name: "aitw-offline", source: sources(paths), suite: suite, tasks: tasks, pool: farm.Desks(max(flags.maxCalls, 1))})
		return cmp.Or(err, suite.Close())
	}
	return cmd
}

func (a *app) benchScreenSpotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "screenspot PATH...",
		Short:   "ScreenSpot-v2: whether the action model points at the right thing",
		Long:    "ScreenSpot-v2: whether the action model points at the right thing. PATH is one of its JSON files, or their folder.",
		Example: "  tapir bench screenspot ScreenSpot-v2 --actor ollama:qwen3-vl:8b-instruct",
		Args:    cobra.MinimumNArgs(1),
	}
	flags := addOfflineFlags(cmd, "planner", "always-ask-actor")
	var spots offline.Spots
	cmd.Flags().StringVar(&spots.Images, "images", "", "the `folder` of the images (default: screenspotv2_image beside the JSON)")
	cmd.Flags().BoolVar(&spots.Corners, "corners", false, "each bbox is two corners, not x, y, width and height")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		spots.Paths = paths
		tasks, err := spots.List()
		if err != nil {
			return err
		}
		return a.runBench(cmd, flags, farmJob{name: "screenspot", source: sources(paths), suite: offline.ScreenSpot{Roots: spots.Roots()}, tasks: tasks, pool: farm.Desks(max(flags.maxCalls, 1))})
	}
	return cmd
}

// offlineCalls is how many tasks a suite of fixed screens works on at once, by default.
const offlineCalls = 4

// addOfflineFlags is for a suite that makes no run on a phone.
func addOfflineFlags(cmd *cobra.Command, unused ...string) *farmFlags {
	flags := addBenchFlags(cmd, 0)
	calls := cmd.Flags().Lookup("max-calls")
	flags.maxCalls, calls.DefValue, calls.Usage = offlineCalls, strconv.Itoa(offlineCalls), "have this many model calls in flight"
	withoutFlags(cmd, append(unused, "virtual", "edge", "record", "memory", "allow", "helper", "screenshots", "max-steps", "max-tokens", "max-cost", "timeout")...)
	return flags
}

func sources(paths []string) string {
	var whole []string
	for _, path := range paths {
		path, _ = filepath.Abs(path)
		whole = append(whole, path)
	}
	return strings.Join(whole, " ")
}
