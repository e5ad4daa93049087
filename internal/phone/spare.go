package phone

import (
	"context"
	"image"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/perception"
)

// A spare is a screenshot that is taken during a dump's quiet second, when it costs no time, in case a baseline is asked for next.
type spare struct {
	capture     *job[output]
	due, dumped time.Time
}

// dumpWithSpare doesn't wait for the screenshot.
func (p *Phone) dumpWithSpare(ctx context.Context, bound time.Duration) (perception.Screen, error) {
	delay := p.untilQuietSecond()
	s := &spare{due: time.Now().Add(delay)}
	s.capture = inBackground(ctx, func(ctx context.Context) (output, error) {
		if err := pause.For(ctx, delay); err != nil {
			return output{}, err
		}
		return p.run(ctx, "screencap -p", plainly)
	})
	screen, err := p.dump(ctx, bound)
	p.spare, s.dumped = s, time.Now()
	if before := s.dumped.Sub(s.due); err != nil || before < 0 || before > quiet {
		p.dropSpare()
	}
	return screen, err
}

// takeSpare returns nil unless there is a spare that shows the screen as it was a moment ago.
func (p *Phone) takeSpare(ctx context.Context) image.Image {
	defer p.dropSpare()
	if p.spare == nil || time.Since(p.spare.dumped) > quiet {
		return nil
	}
	out, err := p.spare.capture.wait(ctx)
	if err != nil || len(out.Stderr) > 0 { // as when there are several displays
		return nil
	}
	return keepCompressed(out.Stdout)
}

func (p *Phone) dropSpare() {
	if p.spare != nil {
		p.spare.capture.cancel()
		p.spare = nil
	}
}
