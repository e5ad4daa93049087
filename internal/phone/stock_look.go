package phone

import (
	"cmp"
	"context"
	"errors"
	"image"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/perception"
)

// readByStock returns a shot too, if it took one that matches the tree.
func (p *Phone) readByStock(ctx context.Context, want perception.Want) (perception.Screen, *shot, error) {
	if p.options.NoDump {
		return perception.Screen{}, p.shootStill(ctx), errNoDump
	}
	if shot, err := p.skipDump(ctx); shot != nil || err != nil {
		return perception.Screen{}, shot, cmp.Or(err, error(errRestless))
	}
	screen, shot, err := p.dumpAndShoot(ctx, want)
	if _, ok := errors.AsType[missing](err); ok {
		shot = p.shootStill(ctx) // no dump has waited for the screen to settle
	}
	if errors.Is(err, errRestless) {
		p.restless = restless{pending: true, image: shot.image, patience: max(4, 2*p.restless.patience)}
	} else {
		p.restless = restless{}
	}
	return screen, shot, err
}

// quiet is how long uiautomator lets the screen be still before it reads it.
const quiet = time.Second

// dumpAndShoot takes the image while the dump runs. One taken as the dump
// starts would catch the last action's animation, so it is timed, from the last
// dump's length, to fall in the quiet second, and dropped if it didn't.
func (p *Phone) dumpAndShoot(ctx context.Context, want perception.Want) (perception.Screen, *shot, error) {
	if !want.Image || p.dumper.took < quiet {
		screen, err := p.dump(ctx)
		return screen, nil, err
	}
	shooting, abandon := context.WithCancel(ctx)
	defer abandon()
	dumped, taken := make(chan struct{}), make(chan *shot)
	due := time.After(p.dumper.took - quiet*3/4)
	go func() {
		select {
		case <-due:
		case <-dumped:
		}
		s := &shot{began: time.Now()}
		s.image, s.err = p.capture(shooting, false)
		taken <- s
	}()
	screen, err := p.dump(ctx)
	ended := time.Now()
	if err != nil {
		abandon()
	}
	close(dumped)
	if s := <-taken; err == nil && ended.Sub(s.began) <= quiet {
		return screen, s, nil
	}
	return screen, nil, err
}

// shootStill takes images until two agree. It gives up soon, since a video never does.
func (p *Phone) shootStill(ctx context.Context) *shot {
	const cursor = 0.001 // a blinking one is not movement
	last := p.shoot(ctx)
	for began := time.Now(); last.err == nil; {
		if err := pause.For(ctx, 2*p.limits.poll-time.Since(last.began)); err != nil {
			return &shot{err: err}
		}
		next := p.shoot(ctx)
		next.moving = next.err == nil && difference(last.image, next.image) > cursor
		if last = next; !last.moving || time.Since(began) > 8*p.limits.poll {
			break
		}
	}
	return last
}

// restless is a window on which uiautomator waited ten seconds for nothing.
type restless struct {
	window   string
	pending  bool        // the window is yet to be read
	image    image.Image // how it looked then
	skipped  int
	patience int // still images to let pass before paying for another try
}

// skipDump returns a shot in place of a dump that would most likely fail again.
func (p *Phone) skipDump(ctx context.Context) (*shot, error) {
	if p.restless.window == "" {
		return nil, nil
	}
	s := p.shootStill(ctx)
	w, err := p.window(ctx)
	if err != nil || w.id != p.restless.window {
		p.restless = restless{}
		return nil, err
	}
	if s.moving {
		return s, nil
	}
	const anotherPage = 0.1 // more than a ticking clock changes
	moved := (s.image != nil || p.restless.image != nil) && difference(s.image, p.restless.image) > anotherPage
	if p.restless.skipped++; moved || p.restless.skipped > p.restless.patience {
		return nil, nil
	}
	return s, nil
}
