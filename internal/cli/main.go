// Package cli is the tapir command. It parses, prints and sets the exit code;
// the work is done elsewhere.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"charm.land/lipgloss/v2"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/phone/handset"
	"github.com/tapir/tapir/internal/problem"
)

// Main runs a command line, and returns its exit code.
func Main(args []string) int {
	lipgloss.EnableLegacyWindowsANSI(os.Stdout)
	lipgloss.EnableLegacyWindowsANSI(os.Stderr)

	a := &app{in: newLineReader(os.Stdin), out: os.Stdout, errOut: os.Stderr, interactive: isTerminal(os.Stdin), watched: isCapable(os.Stderr)}
	ctx, stop := a.untilSignalled()
	defer stop()
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	if !isTerminal(os.Stdout) {
		// SIGPIPE would kill a run in the middle of a step, with the phone's keyboard still swapped.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		a.out = output{os.Stdout, abandon}
	}
	err := a.execute(ctx, args)
	if lost, ok := errors.AsType[*fs.PathError](context.Cause(ctx)); ok && !errors.Is(lost, syscall.EPIPE) {
		a.notify("the output can't be written: " + lost.Err.Error())
	}
	if err != nil && ctx.Err() != nil {
		return exitCode(agent.Cancelled)
	}
	return a.complain(err)
}

func (a *app) execute(ctx context.Context, args []string) error {
	if h, onPhone := handset.Find(); onPhone {
		if err := h.Prepare(ctx); err != nil {
			return err
		}
	}
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil || a.parsed || problem.ClassOf(err) == problem.Usage {
		return err
	}
	return misused(cmd, args, err)
}

// output stops the command, as Ctrl-C would, once what it prints reaches nobody.
type output struct {
	to      io.Writer
	abandon context.CancelCauseFunc
}

func (o output) Write(p []byte) (int, error) {
	n, err := o.to.Write(p)
	if err != nil {
		o.abandon(fmt.Errorf("%w: %w", context.Canceled, err))
	}
	return n, err
}
