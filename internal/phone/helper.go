package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/internal/phone/resident"
)

const (
	helperGrudge = 7 * 24 * time.Hour // one bad moment shouldn't slow a phone for good
	helperStarts = 3                  // in one run, after endings that were not its fault
)

// helperState is the resident helper's part in one run.
type helperState struct {
	running  *resident.Helper // nil while stock commands are in use
	lost     *resident.Helper // it couldn't be reached to be ended, and may still hold UiAutomation
	starting *job[startedHelper]
	starts   int
	whyNot   string
	sight    sight

	listsFlags bool // it is an agent's run, which may ask for the secure windows of each screen
	flags      earlyFlags
}

// errNoHelper means that stock commands must do it.
var errNoHelper = errors.New("no helper is running")

// resident returns the helper, starting it at its first use in a run, or nil.
// Outside a run another process may hold the phone's one UiAutomation slot.
func (p *Phone) resident(ctx context.Context) *resident.Helper {
	h := &p.helper
	if h.running != nil && h.running.Expired() {
		// The user may have taken long over a question, and its target is still to be checked.
		shown := h.sight.shown
		shown.version = -1 // none of the next helper's
		p.stopHelper(ctx)
		h.starts--
		defer func() {
			if h.running != nil {
				h.sight.shown = shown
			}
		}()
	}
	if ctx.Err() == nil && p.mayStartHelper() {
		p.launchHelper(ctx)
	}
	if h.starting != nil {
		p.awaitHelper(ctx)
	}
	return h.running
}

// mayStartHelper notes why not, where that is the user's choice or a remembered failure.
func (p *Phone) mayStartHelper() bool {
	h := &p.helper
	started := h.running != nil || h.starting != nil
	givenUp := h.lost != nil || h.starts >= helperStarts
	if started || givenUp || p.release == nil {
		return false
	}
	switch failed := p.memory.Helper; {
	case p.options.Helper == "off":
		h.whyNot = "it is turned off"
	case p.options.Helper == "auto" && failed != nil && failed.Build == p.helperBuild() && time.Since(failed.When) < helperGrudge:
		h.whyNot = failed.Why + " (remembered; --helper on tries again)"
	default:
		return true
	}
	return false
}

// helperBuild is what a failure is held against: this Android with this helper.
func (p *Phone) helperBuild() string { return p.info.Build + " " + resident.Version() }

// startedHelper is a helper that has passed its self-test, and the screen that it read then.
type startedHelper struct {
	helper *resident.Helper
	first  resident.Result
}

func (p *Phone) launchHelper(ctx context.Context) {
	p.helper.starts++
	options := resident.Options{Shell: p.startResident, Patience: p.limits.helper}
	options.Settling = func(version int) { p.listFlagsEarly(ctx, version) }
	p.helper.starting = inBackground(ctx, func(ctx context.Context) (startedHelper, error) {
		helper, first, err := resident.Start(ctx, options)
		return startedHelper{helper, first}, err
	})
}

func (p *Phone) awaitHelper(ctx context.Context) {
	started, err := p.helper.starting.wait(ctx)
	if p.helper.running, p.helper.starting = started.helper, nil; err == nil {
		p.listFlagsEarly(ctx, started.first.Version)
		_, err = p.helper.sight.see(started.first)
	}
	switch {
	case err != nil:
		p.abandonHelper(ctx, err)
	case p.memory.Helper != nil:
		p.memory.Helper = nil
		p.remember(ctx)
	}
}

func (p *Phone) startResident(ctx context.Context, command string) (resident.Process, error) {
	return p.runner.start(ctx, command, plainly)
}

// viaHelper makes one call to the helper, and gives the helper up if it fails.
// A refusal is not a failure.
func (p *Phone) viaHelper(ctx context.Context, call func(*resident.Helper) error) error {
	helper := p.resident(ctx)
	if helper == nil {
		return cmp.Or(ctx.Err(), errNoHelper)
	}
	err := call(helper)
	if err != nil && !refused(err) {
		p.abandonHelper(ctx, err)
	}
	return err
}

func refused(err error) bool {
	_, ok := errors.AsType[*resident.Refusal](err)
	return ok
}

func (p *Phone) abandonHelper(ctx context.Context, cause error) {
	zerolog.Ctx(ctx).Debug().Err(cause).Msg("going on without the helper")
	p.stopHelper(ctx)
	p.helper.whyNot = cause.Error()
	if ctx.Err() != nil || dropped(cause) || errors.Is(cause, resident.ErrUnreachable) {
		return // not its fault, so it may start again
	}
	p.helper.starts = helperStarts
	if refusal, ok := errors.AsType[*resident.Refusal](cause); ok && refusal.Code != resident.Unsupported {
		return // another tool or a dark screen says nothing about the next run
	}
	p.memory.Helper = &helperFailure{Build: p.helperBuild(), Why: p.helper.whyNot, When: time.Now()}
	p.remember(ctx)
}

func (p *Phone) stopHelper(ctx context.Context) {
	h := &p.helper
	if h.starting != nil {
		h.starting.cancel()
		started, _ := h.starting.wait(ctx) // one that failed has ended itself
		h.running, h.starting = started.helper, nil
	}
	h.flags = earlyFlags{} // the next helper numbers its screens afresh
	ending := cmp.Or(h.running, h.lost)
	if h.running, h.lost, h.sight = nil, nil, (sight{}); ending == nil {
		return
	}
	if err := ending.Close(); err != nil {
		zerolog.Ctx(ctx).Debug().Err(err).Msg("the helper will be ended when the phone is back")
		h.lost = ending
	}
}

// endLostHelper frees UiAutomation for uiautomator, once the link is back.
func (p *Phone) endLostHelper(ctx context.Context) error {
	if p.helper.lost == nil {
		return nil
	}
	if _, err := p.query(ctx, "true"); err != nil {
		return err
	}
	p.stopHelper(ctx)
	p.helper.lost = nil // if even that failed, the dump will say that the slot is taken
	return nil
}

// askLabels learns every label from the helper, if there is one.
func (p *Phone) askLabels(ctx context.Context) {
	if p.helper.starting != nil {
		if p.skimWhileHelperStarts(ctx); len(p.unlabelled()) == 0 {
			return
		}
	}
	_ = p.viaHelper(ctx, func(helper *resident.Helper) error { // other sources follow
		found, err := helper.Labels(ctx)
		p.learnIcons(ctx, found)
		return err
	})
}

// skimWhileHelperStarts uses the wait to read labels from APKs, which is enough where only a few are unknown.
func (p *Phone) skimWhileHelperStarts(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func(starting *job[startedHelper]) {
		if <-starting.done; starting.err == nil {
			stop()
		}
	}(p.helper.starting)
	p.skimLabels(ctx, p.untried())
}

// errHelperUnconfirmed is an action that the helper took and never answered.
var errHelperUnconfirmed = fmt.Errorf("the helper stopped: %w", errUnconfirmed)
