package shell

import (
	"context"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// traps are what a shell does as it ends. The interpreter knows no signals, so
// they are kept here.
type traps struct {
	mu           sync.Mutex
	exit, hangUp string

	interrupted []*syntax.Stmt // what a hang-up has left undone
}

func (t *traps) set(args []string) {
	if len(args) < 2 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	action := args[0]
	if action == "-" {
		action = ""
	}
	for _, signal := range args[1:] {
		switch strings.TrimPrefix(signal, "SIG") {
		case "EXIT", "0":
			t.exit = action
		case "HUP", "1":
			t.hangUp = action
		}
	}
}

func (t *traps) leave(ctx context.Context, c *Call, runner *interp.Runner) {
	t.mu.Lock()
	onExit, onHangUp, hungUp := t.exit, t.hangUp, ctx.Err() != nil
	t.mu.Unlock()
	if hungUp && onHangUp == "" {
		return // a signal that isn't trapped kills the shell outright
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if hungUp {
		if t.evaluate(ctx, c, runner, onHangUp); !runner.Exited() {
			t.execute(ctx, c, runner, t.interrupted)
		}
	}
	t.evaluate(ctx, c, runner, onExit)
}
