// Package cli is the tapir command. It parses, prints and sets the exit code;
// the work is done elsewhere.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"charm.land/lipgloss/v2"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/handset"
	"github.com/tapir/tapir/internal/problem"
)

// app is what every command shares.
type app struct {
	in          *lineReader
	out, errOut io.Writer
	interactive bool // a person is at the keyboard

	device  string
	json    bool
	verbose bool
	parsed  bool // the command line was accepted
}

// Main runs a command line, and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	lipgloss.EnableLegacyWindowsANSI(os.Stdout)
	lipgloss.EnableLegacyWindowsANSI(os.Stderr)

	a := &app{in: newLineReader(os.Stdin), out: os.Stdout, errOut: os.Stderr, interactive: isTerminal(os.Stdin)}
	root := a.rootCommand()
	root.SetArgs(args)
	if h, onPhone := handset.Find(); onPhone {
		if err := h.Prepare(ctx); err != nil {
			return a.report(err)
		}
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.parsed {
		remedy := "See: " + cmd.CommandPath() + " --help"
		if cmd == root && slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, " ") }) {
			remedy = `An instruction goes after run, as in: tapir run "turn on dark theme"`
		}
		err = problem.New(problem.Usage, "%w", err).Try("%s", remedy)
	}
	if err != nil && ctx.Err() != nil {
		return exitCode(agent.Cancelled)
	}
	return a.report(err)
}

// stopSignals leaves out a hang-up that nohup has asked to be ignored.
func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "tapir",
		Short:         "Operate an Android phone from a plain instruction",
		Example:       `  tapir run -d demo "turn on dark theme"` + "\n  tapir doctor",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			// Cobra would check these only after this hook.
			if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}
			a.parsed = true
			if a.verbose {
				log := zerolog.New(zerolog.ConsoleWriter{Out: a.errOut, TimeFormat: "15:04:05", NoColor: !colourful(a.errOut)})
				cmd.SetContext(log.With().Timestamp().Logger().WithContext(cmd.Context()))
			}
			return nil
		},
	}
	root.SetOut(a.out)
	root.SetErr(a.errOut)
	flags := root.PersistentFlags()
	flags.StringVarP(&a.device, "device", "d", "", "the phone: a serial, local, demo or recorded:DIR (default: the only usable one)")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "log to stderr")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			refuseUnknown(command)
			root.AddCommand(command)
		}
	}
	group("Operate a phone",
		a.runCommand(),
		a.doCommand(),
		a.screenCommand(),
		a.serveCommand(),
		a.mcpCommand(),
	)
	group("Phones",
		a.devicesCommand(),
		a.appsCommand(),
		a.connectCommand(),
		a.pairCommand(),
		a.doctorCommand(),
		a.simCommand(),
	)
	group("Memory",
		a.sopCommand(),
		a.runsCommand(),
		a.tipCommand(),
	)
	group("Privacy",
		a.policyCommand(),
		a.secretCommand(),
		a.auditCommand(),
	)
	group("Research",
		a.benchCommand(),
		a.farmCommand(),
		a.trainCommand(),
	)
	root.AddCommand(a.versionCommand())
	root.Version = version()
	addCompletions(root)
	return root
}

// refuseUnknown makes a mistyped subcommand an error, where cobra would print
// the help and exit 0.
func refuseUnknown(command *cobra.Command) {
	if command.HasSubCommands() && !command.Runnable() {
		command.Args = cobra.NoArgs
		command.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
}

// exit is the error of a command that has already said what went wrong.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

func (a *app) report(err error) int {
	if code, ok := errors.AsType[exit](err); ok || err == nil {
		return int(code)
	}
	fmt.Fprintln(a.errOut, "tapir:", cleanLines(strings.TrimSpace(err.Error())))
	return codeOf(err)
}

func codeOf(err error) int {
	if problem.ClassOf(err) == problem.Usage {
		return 2
	}
	return exitCode(agent.OutcomeOf(err))
}

func exitCode(outcome agent.Outcome) int {
	switch outcome {
	case agent.Done:
		return 0
	case agent.Declined:
		return 3
	case agent.DeviceError:
		return 4
	case agent.ModelError:
		return 5
	case agent.Cancelled:
		return 130
	}
	return 1
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
