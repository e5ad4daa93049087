package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/farm/emulator"
	"github.com/tapir/tapir/internal/problem"
)

// emulatorFlags are the flags of a command that can start emulators.
type emulatorFlags struct {
	emulator.Options
	cmd *cobra.Command
}

// emulatorUpkeep are those of them that a batch's numbers don't depend on.
var emulatorUpkeep = []string{"emulators", "emulator-port", "boot-timeout"}

func addEmulatorFlags(cmd *cobra.Command) *emulatorFlags {
	f := &emulatorFlags{cmd: cmd}
	flags := cmd.Flags()
	flags.StringVar(&f.AVD, "avd", "", "start headless emulators from the AVD with this `name`, as new for every task")
	flags.IntVar(&f.Count, "emulators", 1, "start this many of them")
	flags.StringArrayVar(&f.Args, "emulator-arg", nil, "pass this `word` to the emulator; give it once for each")
	flags.IntVar(&f.FirstPort, "emulator-port", 0, "the first `port` for emulators (default 5554)")
	flags.DurationVar(&f.Boot, "boot-timeout", emulator.DefaultBoot, "how long an emulator may take to boot")
	return f
}

// pool is choosePool with the emulators added. With --avd, no other phone is used unless it is named.
func (f *emulatorFlags) pool(ctx context.Context, names []string, virtual int) (pool farm.Pool, err error) {
	if given := f.cmd.Flags().Changed; !given("avd") {
		if slices.ContainsFunc(emulatorUpkeep, given) || f.Args != nil {
			return nil, problem.New(problem.Usage, "emulators need an AVD to start from").Try("Add --avd NAME; `emulator -list-avds` shows the names.")
		}
		return choosePool(ctx, names, virtual)
	}
	if f.Home, _, err = home.Load(""); err != nil {
		return nil, err
	}
	if pool, err = emulator.Pool(ctx, f.Options); err != nil || len(names) == 0 && virtual == 0 {
		return pool, err
	}
	others, err := choosePool(ctx, names, virtual)
	return append(pool, others...), err
}
