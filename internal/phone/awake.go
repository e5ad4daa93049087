package phone

import (
	"context"
	"io"
	"time"

	"github.com/tapir/tapir/internal/pause"
)

const (
	nudgeEvery = 7 * time.Second // Android's shortest time-out is 15 s, and the screen dims before that
	// forsaken is how long a run may leave the phone alone. After that nobody is
	// answering its question, and the phone should lock as its owner has set it to.
	forsaken = 15 * time.Minute
)

// keepAwake holds off the screen's time-out until stop is called. It sends the key
// KEYCODE_UNKNOWN, which counts as the user's activity, means nothing to an app
// and doesn't wake a phone that was put to sleep. No setting is changed, so a
// killed run leaves nothing behind.
func (p *Phone) keepAwake(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for pause.For(ctx, nudgeEvery) == nil {
			if time.Since(time.Unix(p.usedAt.Load(), 0)) < forsaken {
				p.nudge(ctx)
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

// nudge ignores a failure, which the run's next command will meet and explain.
func (p *Phone) nudge(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, nudgeEvery)
	defer cancel()
	if proc, err := p.runner.start(ctx, keyCommand(keyUnknown), plainly); err == nil {
		_, _ = io.Copy(io.Discard, proc)
		proc.Close()
	}
}
