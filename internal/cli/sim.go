package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/sim/wire"
)

type simFlags struct {
	listen        string
	reset, delays bool
	faults        []string
	helper        float64
	options       android.Options
}

func faultNames() string {
	return strings.Join(slices.Sorted(maps.Keys(android.NamedFaults())), ", ")
}

func (a *app) simCommand() *cobra.Command {
	var f simFlags
	cmd := &cobra.Command{
		Use:     "sim",
		Short:   "Serve the virtual phone to adb, or reset it",
		Example: "  tapir sim\n  tapir sim -d recorded:DIR --delays\n  tapir sim --reset",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := home.Dir()
			if err != nil {
				return err
			}
			if f.reset {
				return a.resetSim(cmd.Context(), dir)
			}
			return a.serveSim(cmd.Context(), dir, f)
		},
	}
	flags := cmd.Flags()
	// Not 5555, which adb would also list as an emulator.
	flags.StringVar(&f.listen, "listen", "127.0.0.1:5655", "the `address` for adb connect; anyone who can reach it can use the phone")
	flags.BoolVar(&f.reset, "reset", false, "return the demo phone to how it first was, and exit")
	flags.BoolVar(&f.delays, "delays", false, "be about as slow as a real phone")
	flags.IntVar(&f.options.API, "api", 34, "the API `level` of its Android, 23 to 36")
	flags.BoolVar(&f.options.ADBKeyboard, "adb-keyboard", false, "have ADBKeyboard installed")
	flags.Float64Var(&f.helper, "model-helper", 0, "model the on-phone helper, at `N` times its assumed delays")
	flags.StringSliceVar(&f.faults, "fault", nil, "misbehave in these `ways`: "+faultNames())
	return cmd
}

func (a *app) resetSim(ctx context.Context, home string) error {
	if cmp.Or(a.device, sim.Demo) != sim.Demo {
		return problem.New(problem.Usage, "only the demo phone can be reset").Try("Leave out --device.")
	}
	if err := sim.Reset(ctx, home); err != nil {
		return err
	}
	return a.printOne(map[string]string{"reset": sim.Demo}, "The demo phone is as new.")
}

func (f simFlags) check() error {
	if api := f.options.API; api < 23 || api > 36 {
		return problem.New(problem.Usage, "there is no virtual phone with API level %d", api).Try("Give --api a number from 23 to 36.")
	}
	if !(f.helper >= 0 && f.helper <= 100) {
		return problem.New(problem.Usage, "--model-helper can't be %v", f.helper).Try("Give a factor up to 100, such as 1 or 5.")
	}
	for _, name := range f.faults {
		if android.NamedFaults()[name] == nil {
			return problem.New(problem.Usage, "%q is not a fault", name).Try("The faults are %s.", faultNames())
		}
	}
	return nil
}

func (a *app) serveSim(ctx context.Context, home string, f simFlags) (err error) {
	if err := f.check(); err != nil {
		return err
	}
	if f.delays {
		f.options.Delays = android.Typical()
	}
	virtual, err := sim.OpenWith(ctx, cmp.Or(a.device, sim.Demo), home, f.options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, virtual.Close()) }()
	if virtual.Phone == nil {
		return sim.InUse()
	}
	for _, name := range f.faults {
		virtual.Phone.Inject(android.NamedFaults()[name])
	}
	if f.helper > 0 {
		helper.Install(virtual.Phone, helper.Options{Delays: helper.Assumed(f.helper)})
	}
	daemon, err := wire.ListenDaemon(f.listen, virtual.Phone)
	if err != nil {
		return problem.New(problem.Usage, "the virtual phone can't be served: %w", err).
			Try("Give --listen a free HOST:PORT; 127.0.0.1:0 picks one.")
	}
	defer daemon.Close()
	err = a.printOne(map[string]string{"adbd": daemon.Addr(), "server": virtual.Addr, "serial": virtual.Serial},
		"The virtual phone is on until Ctrl-C. Reach it with either of:\n  adb connect %s\n  export ADB_SERVER_SOCKET=tcp:%s", daemon.Addr(), virtual.Addr)
	if err == nil {
		<-ctx.Done()
	}
	return err
}
