// Package privacy is the gate that every action passes, and the mask that
// hides personal data from remote models.
package privacy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Phone is what a gate guards.
type Phone interface {
	// Look returns the settled screen.
	Look(context.Context, perception.Want) (perception.Screen, error)
	// Do makes an action that was chosen on the given screen, and returns the
	// settled screen after it. With a [lowlevel.Failure] or [lowlevel.ErrStale]
	// it returns the current screen too. A touch on a control that the keyboard
	// covers must not press a key: it is stale.
	Do(context.Context, lowlevel.Action, perception.Screen, perception.Want) (perception.Screen, error)
}

// Options set up a gate.
type Options struct {
	Phone       Phone           // required
	User        User            // nil if nobody can be asked
	Allow       []lowlevel.Kind // not asked about, though the policy's denials still hold
	Instruction string          // the user's words; see [Gate.Given]
	Home        string          // the folder of policy.yaml; empty for no policy

	Secrets secret.Store      // nil for none
	Apps    map[string]string // the phone's app labels by package, without which the policy knows only packages

	// Showing lists the apps that have a window on the screen, and reports whether notifications
	// show too. Without it, an image may show an off-limits app that the tree doesn't.
	Showing func(context.Context) (apps []string, notifications bool, err error)

	// Redactor is the caller's own, if both must give a value the same placeholder. It takes the place of Secrets.
	Redactor *redact.Redactor

	// After is the gate of the run before, if one model will see both. This gate remembers
	// which app showed which personal data. Of the user's answers it keeps only two: that a
	// model may touch an app unreviewed, and that it may see a secure one.
	After *Gate

	// Seen are the screens of the run that this one resumes. Their personal data is tracked as if it were read now.
	Seen []perception.Screen
	// Wrote is what that run typed, by app. It may be typed over, as this run's own text may.
	Wrote map[string][]string

	// Insist is told of each sensitive action before it is decided. With a warning the user is
	// asked, whatever is allowed. With an error the action isn't made.
	Insist func(Question) (warning string, err error)

	// Corrections offers the answer [Correct]. Set it only if a planner will hear the [Correction].
	Corrections bool

	// Review says what the controls of a screen would do. It is asked about a
	// model's touches. With none, they are unreviewed, unless the phone is Virtual.
	Review  func(context.Context, perception.Screen) (Effects, error)
	Virtual bool

	// Unguarded lets everything through unasked, for benchmarks on emulators.
	// Decisions still carry their kinds, and the policy's denials still hold.
	Unguarded bool

	// Record is told each decision on a sensitive action before the phone is.
	// If it fails, the action isn't made.
	Record func(context.Context, Decision) error
}

// Gate guards a phone for one run. It is not safe for concurrent use.
type Gate struct {
	options  Options
	policy   policy.Policy
	redactor *redact.Redactor
	history  history
	flow     dataFlow
	consent  consent
	now      func() time.Time

	last     observation
	lookTook time.Duration
	refusal  error // a no stands for the rest of the run
}

// NewGate returns a gate. A policy that doesn't parse, or that would protect nothing, is an error.
func NewGate(o Options) (*Gate, error) {
	rules, err := policy.Load(o.Home)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(rules.Resolves(o.Apps), rules.Fits(o.Apps, o.Virtual || o.Unguarded)); err != nil {
		return nil, err
	}
	if o.Unguarded {
		o.Allow = policy.AllKinds()
	}
	g := &Gate{
		options: o, policy: rules, redactor: newRedactor(o, rules), now: time.Now,
		consent: newConsent(), flow: newDataFlow(), history: newHistory(),
	}
	if o.After != nil {
		g.inherit(o.After)
	}
	g.Given(o.Instruction)
	for app, texts := range o.Wrote {
		for _, text := range texts {
			g.history.written[textIn(app, text)] = true
		}
	}
	for _, screen := range o.Seen {
		g.flow.noteScreen(g.redactor.LearnScreen(screen))
	}
	return g, nil
}

func (g *Gate) inherit(earlier *Gate) {
	g.options.After = nil // or every gate would keep all those before it
	g.consent.unreviewed, g.consent.secure = earlier.consent.unreviewed, earlier.consent.secure
	g.flow = earlier.flow
	g.flow.given = nil
}

// Do judges an action, asks the user if it must, and makes it. A refusal is an error, and
// so is every Do after it; a [Correction] declines this action alone. If the screen is no
// longer the one that the action was chosen on, Do returns the new one with [lowlevel.ErrStale].
func (g *Gate) Do(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (perception.Screen, Decision, error) {
	if g.refusal != nil {
		return perception.Screen{}, Decision{}, g.refusal
	}
	want.Again = false // the gate's second look must be a real one
	a, err := g.resolve(a)
	if err != nil {
		return g.last.shown, Decision{}, err
	}
	j, err := g.judgeCurrent(ctx, a, on, want)
	if err != nil {
		return g.last.shown, Decision{}, err
	}
	if g.needsUnreviewedConsent(a, j) {
		d, asked, err := g.decideUnreviewed(ctx, a, j)
		if d.ByHand && err == nil {
			d.Kinds = j.question.Kinds
			_, err = g.Look(ctx, want)
		}
		if err != nil || !d.Allowed {
			return g.last.shown, d, err
		}
		if asked {
			g.last.at = time.Time{} // the screen may have changed while the user thought
			return g.Do(ctx, a, on, want)
		}
	}
	d, err := g.decideUntilStable(ctx, a, j, want)
	d.Reviewed, d.SensitiveRows = j.opinion.complete(), j.opinion.sensitiveRows
	if err != nil || !d.Allowed {
		return g.last.shown, d, err
	}
	if err := ctx.Err(); err != nil {
		return g.last.shown, d, err
	}
	// A double tap on a button is made as one tap, and repeated only if nothing happened.
	// Otherwise its second half could land on whatever the first opened, or buy a thing twice.
	halved, before := a.Verb == lowlevel.DoubleTap && (j.Button || j.Acts != 0), g.last.shown
	if halved {
		a.Verb = lowlevel.Tap
	}
	after, err := g.perform(ctx, a, j, want)
	d.Made = !errors.Is(err, lowlevel.ErrStale)
	g.consent.noteAction(a, d, g.last)
	if d.Made && slices.Contains(d.Kinds, lowlevel.Pay) {
		g.history.payments = append(g.history.payments, j)
	}
	if halved && err == nil && len(d.Kinds) == 0 && perception.Compare(before, after).None() {
		if after, err = g.perform(ctx, a, j, want); errors.Is(err, lowlevel.ErrStale) {
			err = nil // the first tap has had its effect after all
		}
	}
	return after, d, err
}

// decideUntilStable decides, and asks again for as long as what the user approved keeps changing.
func (g *Gate) decideUntilStable(ctx context.Context, a lowlevel.Action, j judgement, want perception.Want) (Decision, error) {
	const mostQuestions = 3
	for range mostQuestions {
		d, answer, err := g.decide(ctx, a, j)
		if err != nil || answer == No {
			return d, err
		}
		if _, err := g.Look(ctx, want); err != nil || answer == Myself {
			return d, err
		}
		fresh, err := g.judge(ctx, a)
		switch {
		case err != nil:
			return Decision{}, err
		case g.last.offLimits && dependsOnScreen(a):
			g.consent.approved = nil
			return d, lowlevel.ErrStale
		case fresh.same(j):
			return d, nil
		case !fresh.sameTarget(j) && movedByKeyboard(j, g.last.shown):
			return d, lowlevel.ErrStale // the yes holds for the same control in its new place
		}
		g.consent.approved = nil
		if !fresh.sameTarget(j) {
			return d, lowlevel.ErrStale
		}
		j = fresh
	}
	return Decision{Question: j.question}, lowlevel.ErrStale
}

// perform sends an action to the phone, with its secrets put in.
func (g *Gate) perform(ctx context.Context, a lowlevel.Action, j judgement, want perception.Want) (perception.Screen, error) {
	if a.Verb == lowlevel.Screenshot {
		return g.screenshot(ctx, a.File)
	}
	expanded, used := g.expand(a)
	g.redactor.NoteUsed(used)
	g.flow.noteAction(a, j.Finding)
	expanded.IfEmpty = g.mayLoseText(expanded, j.Finding)
	after, err := g.options.Phone.Do(ctx, expanded, g.last.raw, want)
	g.history.noteAction(expanded, j.Finding, g.last.raw, err)
	if after.Width == 0 && after.Tree == nil && after.Image == nil {
		g.last.at = time.Time{} // nothing is known of the screen now
		return after, g.redactor.ScrubError(err)
	}
	return g.accept(ctx, after), g.redactor.ScrubError(err)
}

func join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + " " + second
}
