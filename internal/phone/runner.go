package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
)

// runner is the way to a phone's shell.
type runner interface {
	// start starts a command line, which lives until ctx ends or it is closed.
	start(ctx context.Context, command string, how manner) (process, error)
}

// manner is how a command is run.
type manner int

const (
	plainly    manner = iota
	inTerminal        // its errors are mixed into its output, and it has no exit code
	privately         // it holds typed text, or a link
)

// process is a running command. Read returns io.EOF when it has exited.
type process interface {
	io.ReadWriteCloser
	CloseStdin() error
	Stderr() []byte
	Exit() int
}

type adbRunner struct{ device adb.Device }

func (r adbRunner) start(ctx context.Context, command string, how manner) (process, error) {
	switch how {
	case inTerminal:
		stream, err := r.device.Exec(ctx, command)
		return onTerminal{stream}, err
	case privately:
		return r.feed(ctx, command)
	}
	return r.device.Start(ctx, command)
}

// feed gives a shell the command as its input. Newer adbd writes every command
// line to the phone's log, from where it gets into bug reports.
func (r adbRunner) feed(ctx context.Context, command string) (process, error) {
	shell, err := r.device.Start(ctx, "sh")
	if err != nil {
		return nil, err
	}
	if _, err := io.WriteString(shell, command+"; exit\n"); err != nil {
		shell.Close()
		return nil, err
	}
	return shell, nil
}

type onTerminal struct{ io.ReadWriteCloser }

func (onTerminal) CloseStdin() error { return errors.ErrUnsupported }
func (onTerminal) Stderr() []byte    { return nil }
func (onTerminal) Exit() int         { return 0 }

const maxOutput = 96 << 20 // a raw capture of a 4K screen is 33 MiB

var (
	errSlow = errors.New("no answer in time")
	// errUnconfirmed is an action that may or may not have happened. The link is back.
	errUnconfirmed = errors.New("the link dropped during the action, which was not sent again")
	// errInterrupted is an action that never left. The link is back.
	errInterrupted = errors.New("the link dropped before the action")
)

// output is what a command left.
type output adb.Result

func (o output) text() string { return string(o.Stdout) + "\n" + string(o.Stderr) }

// run runs a command once.
func (p *Phone) run(ctx context.Context, command string, how manner) (out output, err error) {
	program := programOf(command)
	bounded, cancel := context.WithTimeout(ctx, p.limits.command)
	defer cancel()
	defer func(began time.Time) {
		if err != nil && ctx.Err() == nil && bounded.Err() != nil {
			err = problem.New(problem.Device, "the phone gave %w: %s ran for %s", errSlow, program, p.limits.command).
				Try("Check that the phone isn't frozen; reconnect or restart it if this goes on.")
		}
		zerolog.Ctx(ctx).Debug().Str("program", program).Dur("took", time.Since(began)).Err(err).Msg("phone command")
	}(time.Now())

	proc, err := p.runner.start(bounded, command, how)
	if err != nil {
		return output{}, err
	}
	defer proc.Close()
	stdout, err := io.ReadAll(io.LimitReader(proc, maxOutput+1))
	if len(stdout) > maxOutput {
		return output{}, problem.New(problem.Device, "%s printed more than %d MiB", program, maxOutput>>20)
	}
	return output{stdout, proc.Stderr(), proc.Exit()}, err
}

// query runs a command that is safe to repeat, riding out a dropped link.
func (p *Phone) query(ctx context.Context, command string) (output, error) {
	return p.repeat(ctx, command, plainly)
}

func (p *Phone) repeat(ctx context.Context, command string, how manner) (output, error) {
	for drops := 0; ; drops++ {
		out, err := p.run(ctx, command, how)
		if !dropped(err) || drops == 3 {
			return out, p.link.explain(err)
		}
		if err := p.reconnect(ctx, err); err != nil {
			return output{}, err
		}
	}
}

// send runs a command that acts, at most once.
func (p *Phone) send(ctx context.Context, command string, how manner) (output, error) {
	p.dropEarlyDump(ctx)
	p.helper.sight.unused, p.helper.sight.sent, p.secure = false, true, nil
	out, err := p.run(ctx, command, how)
	if !dropped(err) {
		return out, p.link.explain(err)
	}
	if err := p.reconnect(ctx, err); err != nil {
		return output{}, err
	}
	if errors.Is(err, adb.ErrLost) || closed(err) {
		return output{}, errUnconfirmed
	}
	return output{}, errInterrupted
}

// closed reports a link that died while a command was opening. The phone starts
// a command before it answers, so it may have run.
func closed(err error) bool {
	refusal, ok := errors.AsType[*adb.Refusal](err)
	return ok && refusal.Message == "closed"
}

func dropped(err error) bool {
	return closed(err) || errors.Is(err, adb.ErrLost) || errors.Is(err, adb.ErrOffline) ||
		errors.Is(err, adb.ErrNotFound) || errors.Is(err, adb.ErrNoServer)
}

func (p *Phone) reconnect(ctx context.Context, cause error) error {
	bound := p.limits.reconnect
	if !errors.Is(cause, adb.ErrLost) && !errors.Is(cause, adb.ErrOffline) && !wireless(p.link.serial) {
		bound = min(bound, p.limits.replug)
	}
	return p.link.await(ctx, bound, p.limits.poll, func() {
		p.notify(fmt.Sprintf("lost the phone %s; waiting up to %s for it", p.link.serial, bound))
	})
}

// until asks done again and again, and reports false if bound passes first.
func until(ctx context.Context, bound, every time.Duration, done func() (bool, error)) (bool, error) {
	for deadline := time.Now().Add(bound); ; {
		if ok, err := done(); ok || err != nil {
			return ok, err
		}
		left := time.Until(deadline)
		if left <= 0 {
			return false, nil
		}
		if err := pause.For(ctx, min(every, left)); err != nil {
			return false, err
		}
	}
}

// gist is the first line of a command's complaint, safe to print.
func gist(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.160q", cmp.Or(strings.TrimSpace(line), "nothing"))
}
