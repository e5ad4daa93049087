package phone

import (
	"context"
	"image"
	"time"
)

// restless is a window on which uiautomator waited in vain for a quiet second. A video does
// that, and so does a page that looks still but keeps sending accessibility events.
type restless struct {
	window, app string
	current     bool        // the last look found it so
	image       image.Image // how it looked then
	skipped     int
	patience    int // still images to let pass before paying for another try
}

// noteRestless remembers the window in front, on which a dump has just failed.
func (p *Phone) noteRestless(ctx context.Context, looks image.Image) error {
	w, err := p.askWindow(ctx)
	p.restless = restless{window: w.id, app: w.app, current: true, image: looks, patience: max(4, 2*p.restless.patience)}
	return err
}

// noteCalm follows any other dump. A window that was restless is kept in mind while the run is on other pages of its app.
func (p *Phone) noteCalm() {
	if w := p.reported.window; w.id == p.restless.window || w.app != p.restless.app {
		p.restless = restless{}
	}
	p.restless.current, p.restless.patience = false, 0
}

// avoidLongWait comes before a dump. Where that would most likely fail again, it returns a shot to use in its
// place. Where it may, and the screen looks still, it returns a bound: a dump that can succeed then has nothing to wait for.
func (p *Phone) avoidLongWait(ctx context.Context) (instead *shot, bound time.Duration, err error) {
	const anotherPage = 0.1 // more than a ticking clock changes
	r := &p.restless
	if r.window == "" {
		return nil, 0, nil
	}
	w, err := p.askWindow(ctx)
	sameWindow := w.id == r.window
	if suspect := sameWindow || r.current && w.app == r.app; err != nil || !suspect {
		return nil, 0, err
	}
	s := p.shootStill(ctx)
	again := sameWindow && r.current
	switch {
	case s.moving && again:
		return s, 0, nil
	case s.moving:
		return nil, 0, nil // it may only be loading
	}
	samePage := s.image == nil && r.image == nil || difference(s.image, r.image) <= anotherPage
	if r.skipped++; again && samePage && r.skipped <= r.patience {
		return s, 0, nil
	}
	return nil, p.briefDump(), nil
}

// briefDump is how long a dump of a still screen may take: a second more than the slowest that has worked.
func (p *Phone) briefDump() time.Duration {
	const untimed = 4 * time.Second // twice the usual
	if p.dumper.longest == 0 {
		return untimed
	}
	return (max(p.dumper.longest, 2*quiet) + quiet).Round(time.Millisecond)
}
