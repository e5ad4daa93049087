package phone

import (
	"context"
	"errors"
	"image"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/perception"
)

// shot is one attempt at an image.
type shot struct {
	image  image.Image
	err    error
	began  time.Time
	moving bool
}

func (p *Phone) shoot(ctx context.Context) *shot { return p.shootFor(ctx, perception.Want{}) }

func (p *Phone) shootFor(ctx context.Context, want perception.Want) *shot {
	s := &shot{began: time.Now()}
	switch s.image = p.imageByHelper(ctx); {
	case s.image == nil:
		s.image, s.err = p.capture(ctx, want.Baseline)
	case black(s.image):
		s.image, s.err = nil, errBlack
	}
	return s
}

// addImage fails only if the screen is then left with neither a tree nor an image.
func addImage(screen perception.Screen, shot *shot) (perception.Screen, error) {
	screen.Image, screen.Busy = shot.image, screen.Busy || shot.moving
	why, isMissing := errors.AsType[missing](shot.err)
	switch {
	case errors.Is(shot.err, errSlow) && screen.Readable():
		screen.Notes = append(screen.Notes, "no image: the capture took too long")
	case isMissing:
		screen.Notes = append(screen.Notes, string(why))
		if screen.Tree == nil && why != errBlack {
			return screen, problem.New(problem.Device, "%w (%s)", errBlind, strings.Join(screen.Notes, "; ")).
				Try("Stop other automation tools, and restart the phone if this goes on.")
		}
	case shot.err != nil:
		return screen, shot.err
	}
	return screen, nil
}
