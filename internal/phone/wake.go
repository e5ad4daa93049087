package phone

import (
	"context"
	"regexp"

	"github.com/tapir/tapir/internal/problem"
)

var (
	asleepLine = regexp.MustCompile(`mWakefulness=(Asleep|Dozing|Dreaming)`)
	lockedLine = regexp.MustCompile(`mShowingLockscreen=true|mIsShowing=true|(?m)^ *showing=true`)
	// Android 10 and later leave this one true after an unlock.
	oldLockedLine = regexp.MustCompile(`mDreamingLockscreen=true`)
	unlockedLine  = regexp.MustCompile(`mIsShowing=false|(?m)^ *showing=false`)
)

func parsePower(text string) (asleep, locked bool) {
	locked = lockedLine.MatchString(text) || oldLockedLine.MatchString(text) && !unlockedLine.MatchString(text)
	return asleepLine.MatchString(text), locked
}

func (p *Phone) power(ctx context.Context) (asleep, locked bool, err error) {
	out, err := p.query(ctx, together(grep("dumpsys power", "mWakefulness="), grep("dumpsys window policy", "Lockscreen=|mIsShowing=|showing=")))
	asleep, locked = parsePower(string(out.Stdout))
	return asleep, locked, err
}

// wake lights the screen and dismisses a lock screen that has no PIN, and
// reports whether it had to. Outside a run it touches nothing, and only says what is wrong.
func (p *Phone) wake(ctx context.Context) (woke bool, err error) {
	asleep, locked, err := p.power(ctx)
	if err != nil || !asleep && !locked {
		return false, err
	}
	if p.release != nil {
		if asleep {
			if err := p.input(ctx, keyCommand(keyWakeUp)); err != nil {
				return false, err
			}
		}
		_, err = until(ctx, p.limits.unlock, 4*p.limits.poll, func() (bool, error) {
			if locked {
				if _, err := p.query(ctx, "wm dismiss-keyguard"); err != nil {
					return false, err
				}
			}
			asleep, locked, err = p.power(ctx)
			return !asleep && !locked, err
		})
	}
	switch {
	case err != nil:
		return false, err
	case locked:
		return false, problem.New(problem.Device, "the phone %s is locked", p.link.serial).
			Try(`Unlock it, then run this again. Developer options > "Stay awake" keeps it unlocked while it charges.`)
	case asleep:
		return false, problem.New(problem.Device, "the screen of the phone %s is off", p.link.serial).
			Try("Press its power button, then run this again.")
	}
	return true, nil
}
