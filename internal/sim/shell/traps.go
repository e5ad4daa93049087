package shell

import (
	"context"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/interp"
)

// traps are what a shell does as it ends. The interpreter knows no signals, so
// they are kept here.
type traps struct {
	mu           sync.Mutex
	exit, hangUp string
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
	actions := []string{t.exit}
	if ctx.Err() != nil {
		actions = []string{t.hangUp, t.exit}
	}
	t.mu.Unlock()
	if actions[0] == "" {
		return // a signal that isn't trapped kills the shell outright
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	for _, action := range actions {
		evaluate(ctx, c, runner, action)
	}
}
