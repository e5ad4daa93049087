package phone

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/lowlevel"
)

// resident is a helper that stays running on the phone. After any error it is
// closed, and stock commands take over.
type resident interface {
	// tree waits at most settle for the screen to go quiet after the last input,
	// and returns it as uiautomator's XML, or nil if there is no window just now.
	tree(ctx context.Context, settle time.Duration) (dump []byte, busy bool, err error)
	// image may be scaled down, and is nil if the screen can't be captured.
	image(ctx context.Context) (image.Image, error)
	// touch makes a gesture, whose Duration is filled in.
	touch(ctx context.Context, a lowlevel.Action) error
	key(ctx context.Context, code int) error
	// setText replaces the focused field's text, unless the field refuses.
	setText(ctx context.Context, text string) (ok bool, err error)
	// labels maps packages to their labels.
	labels(ctx context.Context) (map[string]string, error)
	close()
}

// errNotSent marks a resident's error after which the input is known not to have happened.
var errNotSent = errors.New("the input was not sent")

const (
	helperSettle = 2 * time.Second
	helperGrudge = 7 * 24 * time.Hour // one bad moment shouldn't slow a phone for good
)

// resident returns the helper, starting it at its first use in a run, or nil.
// Outside a run another process may hold the phone's one UiAutomation slot.
func (p *Phone) resident(ctx context.Context) resident {
	if p.helperTried || p.release == nil {
		return p.helper
	}
	p.helperTried = true
	failed := p.memory.Helper
	switch {
	case p.options.Helper == "off":
		p.helperWhyNot = "it is turned off"
	case p.options.Helper == "auto" && failed != nil && failed.Build == p.info.Build && time.Since(failed.When) < helperGrudge:
		p.helperWhyNot = failed.Why + " (remembered; --helper on tries again)"
	default:
		bounded, cancel := context.WithTimeout(ctx, p.limits.command/3)
		defer cancel()
		helper, err := p.launchHelper(bounded, p.runner, p.info)
		if err != nil {
			p.abandonHelper(ctx, err)
			break
		}
		if p.helper = helper; failed != nil {
			p.memory.Helper = nil
			p.remember(ctx)
		}
	}
	return p.helper
}

// errNoHelper is what viaHelper returns when stock commands are in use.
var errNoHelper = errors.New("no helper is running")

// viaHelper makes one bounded call to the helper, and gives the helper up if it fails.
func (p *Phone) viaHelper(ctx context.Context, call func(context.Context, resident) error) error {
	helper := p.resident(ctx)
	if helper == nil {
		return errNoHelper
	}
	bounded, cancel := context.WithTimeout(ctx, p.limits.command/2)
	defer cancel()
	err := call(bounded, helper)
	if err != nil {
		p.abandonHelper(ctx, err)
	}
	return err
}

func (p *Phone) abandonHelper(ctx context.Context, cause error) {
	zerolog.Ctx(ctx).Debug().Err(cause).Msg("going on without the helper")
	p.stopHelper()
	p.helperWhyNot = cause.Error()
	if ctx.Err() != nil || dropped(cause) {
		return // not its fault, so it may start again
	}
	p.helperTried = true
	p.memory.Helper = &helperFailure{Build: p.info.Build, Why: p.helperWhyNot, When: time.Now()}
	p.remember(ctx)
}

func (p *Phone) stopHelper() {
	if p.helper != nil {
		p.helper.close()
	}
	p.helper, p.helperTried = nil, false
}
