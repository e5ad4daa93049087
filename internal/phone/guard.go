package phone

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/tapir/tapir/lowlevel"
)

// An input is made only on the window that it was chosen on. The helper checks that itself. A
// stock command checks it in its own command line, which saves a round trip and leaves less
// time between the check and the input.

// windowToActOn is the last observation's window, without asking the phone, if
// the next input will check that it is still so.
func (p *Phone) windowToActOn(ctx context.Context) (window, error) {
	s := &p.helper.sight
	switch {
	case p.helper.running == nil && p.seen != (window{}) && p.seen == p.reported.window:
		p.checkDue = true
		return p.seen, nil
	case p.helper.running != nil && p.resident(ctx) != nil && s.shown.window.id != "" && s.shown.window == p.seen:
		s.latest = s.shown
		return p.seen, nil
	}
	return p.window(ctx)
}

// sendInput sends a command as [Phone.send] does. If a check of the window is due, it returns
// [lowlevel.ErrStale], with nothing done, when that fails.
func (p *Phone) sendInput(ctx context.Context, command string, how manner) (output, error) {
	if p.checkDue {
		line := fmt.Sprintf(`if [ "$(%s | sha256sum)" = '%x  -' ]; then %s; else echo %s; fi`,
			quietly(p.probe.command()), p.reported.digest, command, divider)
		out, err := p.send(ctx, line, how)
		heldBack := bytes.HasPrefix(out.Stdout, []byte(divider)) || errors.Is(err, errInterrupted)
		if !heldBack {
			p.checkDue = false
			return out, err
		}
	}
	// Other words may describe the same window, and some phones have no sha256sum.
	if err := p.checkWindow(ctx); err != nil {
		return output{}, err
	}
	return p.send(ctx, command, how)
}

// checkWindow makes a check that is due in a round trip of its own.
func (p *Phone) checkWindow(ctx context.Context) error {
	if !p.checkDue {
		return nil
	}
	p.checkDue = false
	w, err := p.askWindow(ctx)
	if err == nil && !w.sameAs(p.seen) {
		return lowlevel.ErrStale
	}
	return err
}

// sameAs reports whether an input that was chosen on one window may be made on another.
func (w window) sameAs(other window) bool {
	w.title, w.activity = other.title, other.activity
	return w == other
}
