package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/androidworld"
	"github.com/tapir/tapir/internal/problem"
)

func (a *app) benchAndroidWorldCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "androidworld [TASK|CATEGORY...]",
		Short: "AndroidWorld's 116 tasks, set up and scored by its own server",
		Long: "AndroidWorld's 116 tasks, set up and scored by its own server.\n" +
			"Give each running server with its emulator's serial, or an image to start them from.\n" +
			"With no -d the phone is used through the server, which is slower and gives only images.",
		Example: "  tapir bench androidworld --server http://127.0.0.1:5000 -d emulator-5554 -m ollama:qwen3-vl:8b-instruct\n" +
			"  tapir bench androidworld --image android_world --containers 4 --undisturbed -m ollama:qwen3-vl:8b-instruct",
	}
	flags, serials := addBenchFlags(cmd, 0), addDeviceList(cmd)
	cmd.Flags().Lookup("device").Usage = "the `serial` of each server's emulator, in the same order"
	var choice androidworld.Choice
	containers := androidworld.Containers{Notify: func(news string) { fmt.Fprintln(a.errOut, "tapir:", cleanLines(news)) }}
	servers := cmd.Flags().StringArray("server", nil, "a running server's `URL`; give it once for each")
	count := cmd.Flags().Int("containers", 1, "start this many containers of --image")
	cmd.Flags().StringVar(&containers.Image, "image", "", "start servers from your own Docker image of AndroidWorld, by its `name`")
	cmd.Flags().StringVar(&choice.Family, "family", androidworld.Apps, "the `name` of the family of tasks: android_world, or miniwob for MiniWoB++'s 92 web pages")
	cmd.Flags().Uint64Var(&choice.Seed, "seed", androidworld.Seed, "choose the tasks' values")
	cmd.Flags().StringVar(&choice.Metadata, "metadata", "", "AndroidWorld's task_metadata.json `file`, to report by difficulty")
	cmd.Flags().BoolVar(&flags.agent.Undisturbed, "undisturbed", false, "never run uiautomator, which suspends AndroidWorld's accessibility service")
	cmd.MarkFlagsMutuallyExclusive("server", "image")
	cmd.MarkFlagsMutuallyExclusive("server", "containers")
	cmd.MarkFlagsMutuallyExclusive("device", "image")
	withoutFlags(cmd, "virtual")
	cmd.RunE = func(cmd *cobra.Command, names []string) (err error) {
		job := farmJob{name: "androidworld", suite: androidworld.Suite{}}
		if err := flags.forWorkers(cmd, "server", "image", "containers", "undisturbed"); err != nil {
			return err
		}
		switch {
		case len(*servers) > 0:
			if choice.Servers, job.source = *servers, "adb"; len(*serials) == 0 {
				job.source = "http"
			}
			job.pool, err = androidworld.Attached(*servers, "", *serials)
		case flags.list || flags.coordinates(cmd):
			job.pool = farm.Pool{}
		case cmd.Flags().Changed("image"):
			job.pool, err = containers.Pool(cmd.Context(), *count)
		default:
			err = problem.New(problem.Usage, "AndroidWorld needs its server").Try("Give --server URL for one that is running, or --image NAME to start some.")
		}
		if choice.Names = names; err == nil {
			job.tasks, err = androidworld.List(cmd.Context(), choice)
		}
		if err == nil { // the report's set-up then has the seed, even if it is the default
			err = cmd.Flags().Set("seed", strconv.FormatUint(choice.Seed, 10))
		}
		if err != nil {
			return err
		}
		return a.runBench(cmd, flags, job)
	}
	return cmd
}
