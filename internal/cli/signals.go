package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilSignalled returns a context that ends when the user stops the command.
func (a *app) untilSignalled() (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, stopSignals()...)
	go func() {
		defer signal.Stop(signals) // the next Ctrl-C kills
		for {
			select {
			case s := <-signals:
				a.heed(s, stop)
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, stop
}

// heed gives a Ctrl-C to a conversation's run, if one has yet to be stopped.
func (a *app) heed(s os.Signal, stopCommand context.CancelFunc) {
	if stopTurn := a.stopTurn.Swap(nil); stopTurn != nil && s == os.Interrupt {
		(*stopTurn)()
		return
	}
	stopCommand()
}

// stopSignals leaves out a hang-up that nohup has asked to be ignored.
func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}
