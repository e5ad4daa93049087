package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/perception"
)

// Check is the result of trying one thing that runs depend on.
type Check struct {
	Name   string // local, helper, tree, image or typing
	Detail string // what was found, and what would improve it
	Took   time.Duration
	Err    error // with its remedy; nil if runs can work
}

// Checks tries the helper, the tree, the image and input, and changes nothing
// on the phone. It belongs in a run, outside which the helper doesn't start.
func (p *Phone) Checks(ctx context.Context) ([]Check, error) {
	if err := p.take(ctx); err != nil {
		return nil, err
	}
	defer p.give()
	var checks []Check
	try := func(name string, check func(context.Context) (string, error)) {
		began := time.Now()
		detail, err := check(ctx)
		if why, ok := errors.AsType[missing](err); ok {
			err = problem.New(problem.Device, "%w", why).Try("Go to the home screen, then run this again.")
		}
		checks = append(checks, Check{name, detail, time.Since(began), err})
	}
	if p.host != nil {
		try("local", p.checkHost)
	}
	try("helper", p.checkHelper)
	try("tree", p.checkTree)
	try("image", p.checkImage)
	try("typing", p.checkTyping)
	return checks, ctx.Err()
}

func (p *Phone) checkHelper(ctx context.Context) (string, error) {
	if p.resident(ctx) != nil {
		return "in use", nil
	}
	return strings.TrimSuffix("not in use, so stock commands are: "+p.helper.whyNot, ": "), nil
}

func (p *Phone) checkTree(ctx context.Context) (string, error) {
	screen, err := p.readByHelper(ctx)
	if errors.Is(err, errNoHelper) {
		screen, _, err = p.readByStock(ctx, perception.Want{})
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d elements in %s", len(screen.Elements), screen.App), nil
}

func (p *Phone) checkImage(ctx context.Context) (string, error) {
	s := p.shoot(ctx)
	if s.err != nil {
		return "", s.err
	}
	return fmt.Sprintf("%dx%d", s.image.Bounds().Dx(), s.image.Bounds().Dy()), nil
}

func (p *Phone) checkTyping(ctx context.Context) (string, error) {
	// A phone that forbids input refuses this key too, and one that is awake ignores it.
	if err := p.input(ctx, keyCommand(keyWakeUp)); err != nil {
		return "", err
	}
	if p.resident(ctx) != nil {
		return "any text, by the helper", nil
	}
	switch installed, err := p.listsADBKeyboard(ctx, true); {
	case err != nil:
		return "", err
	case installed:
		return "any text, by ADBKeyboard", nil
	}
	return "ASCII only; other text needs the helper or ADBKeyboard (github.com/senzhk/ADBKeyBoard)", nil
}

// Helped reports whether the helper is in use, and if it isn't, why not.
func (p *Phone) Helped(ctx context.Context) (inUse bool, whyNot string, err error) {
	if err := p.take(ctx); err != nil {
		return false, "", err
	}
	defer p.give()
	return p.resident(ctx) != nil, p.helper.whyNot, ctx.Err()
}

var lastActivity = regexp.MustCompile(`mLastUserActivityTime(?:\(excludingAttention\))?=(\d+)`)

// KeptAwake waits, touching nothing, for the run to put off the screen's time-out.
// The error is [errors.ErrUnsupported] if the phone doesn't say when it was last used.
func (p *Phone) KeptAwake(ctx context.Context) (bool, error) {
	var first string
	return until(ctx, 3*nudgeEvery, time.Second, func() (bool, error) {
		out, err := p.Shell(ctx, grep("dumpsys power", "mLastUserActivityTime"))
		now := group(lastActivity, out)
		if now == "" {
			return false, cmp.Or(err, errors.ErrUnsupported)
		}
		first = cmp.Or(first, now)
		return now != first, nil
	})
}
