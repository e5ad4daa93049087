package phone

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/perception"
)

// readByStock returns a shot too, if it took one that matches the tree.
func (p *Phone) readByStock(ctx context.Context, want perception.Want) (perception.Screen, *shot, error) {
	if p.options.NoDump {
		return perception.Screen{}, p.shootStill(ctx), errNoDump
	}
	instead, bound, err := p.avoidLongWait(ctx)
	if instead != nil || err != nil {
		return perception.Screen{}, instead, cmp.Or(err, error(errRestless))
	}
	screen, shot, err := p.dumpAndShoot(ctx, want, bound)
	if _, noTree := errors.AsType[missing](err); noTree && bound > 0 {
		shot = p.shoot(ctx) // it has just been seen to be still
	} else if noTree {
		shot = p.shootStill(ctx) // no dump has waited for the screen to settle
	}
	if errors.Is(err, errRestless) {
		return screen, shot, cmp.Or(p.noteRestless(ctx, shot.image), err)
	}
	p.noteCalm()
	return screen, shot, err
}

// quiet is how long uiautomator lets the screen be still before it reads it.
const quiet = time.Second

// untilQuietSecond guesses, from the quickest dump so far, how far into a dump its quiet second will have begun.
func (p *Phone) untilQuietSecond() time.Duration { return p.dumper.shortest - quiet*2/3 }

// dumpAndShoot takes the image while the dump runs. One taken as the dump
// starts would catch the last action's animation, so it is timed to fall in
// the quiet second, and dropped if it didn't.
func (p *Phone) dumpAndShoot(ctx context.Context, want perception.Want, bound time.Duration) (perception.Screen, *shot, error) {
	timed := p.dumper.shortest >= quiet
	if !want.Image || !timed {
		dump := p.dump
		if want.Baseline && timed && !p.camera.manyDisplays && p.host == nil {
			dump = p.dumpWithSpare
		}
		screen, err := dump(ctx, bound)
		return screen, nil, err
	}
	shooting, abandon := context.WithCancel(ctx)
	defer abandon()
	dumped, taken := make(chan struct{}), make(chan *shot)
	due := time.After(p.untilQuietSecond())
	go func() {
		select {
		case <-due:
		case <-dumped:
		}
		s := &shot{began: time.Now()}
		s.image, s.err = p.capture(shooting, false)
		taken <- s
	}()
	screen, err := p.dump(ctx, bound)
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
