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
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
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

	Secrets Secrets           // nil for none
	Apps    map[string]string // the phone's app labels by package, without which the policy knows only packages

	// After is the gate of the run before, if one model will see both. This gate
	// takes over its placeholders and what was read where, but no consent except to unreviewed
	// and to showing a secure app.
	After *Gate

	// Seen are the screens of a run that this one carries on. What was read on them is followed as if it were read now.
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
	trail    trail
	consent  consent
	now      func() time.Time

	last     view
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
	g := &Gate{options: o, policy: rules, redactor: newRedactor(o, rules), now: time.Now, consent: newConsent(), trail: newTrail(), history: newHistory()}
	if o.After != nil {
		g.follow(o.After)
	}
	g.Given(o.Instruction)
	for app, texts := range o.Wrote {
		for _, text := range texts {
			g.history.written[textIn(app, text)] = true
		}
	}
	for _, screen := range o.Seen {
		g.trail.sawAll(g.redactor.Study(screen))
	}
	return g, nil
}

func (g *Gate) follow(earlier *Gate) {
	g.options.After = nil // or every gate would keep all those before it
	g.consent.unreviewed, g.consent.secure = earlier.consent.unreviewed, earlier.consent.secure
	g.trail = earlier.trail
	g.trail.given = nil
}

// Do judges an action, asks the user if it must, and makes it. A refusal is an
// error, and so is every Do after it; a [Correction] declines this action alone. If the screen is no longer the one that
// the action was chosen on, Do returns the new one with [lowlevel.ErrStale].
func (g *Gate) Do(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (perception.Screen, Decision, error) {
	if g.refusal != nil {
		return perception.Screen{}, Decision{}, g.refusal
	}
	want.Again = false // the gate's second look must be a real one
	a, err := g.spellOut(a)
	if err != nil {
		return g.last.shown, Decision{}, err
	}
	m, err := g.examine(ctx, a, on, want)
	if err != nil {
		return g.last.shown, Decision{}, err
	}
	if g.needsAdmission(a, m) {
		d, asked, err := g.admit(ctx, a, m)
		if d.ByHand && err == nil {
			d.Kinds = m.question.Kinds
			_, err = g.Look(ctx, want)
		}
		if err != nil || !d.Allowed {
			return g.last.shown, d, err
		}
		if asked {
			g.last.at = time.Time{} // the screen may have moved on meanwhile
			return g.Do(ctx, a, on, want)
		}
	}
	d, err := g.settle(ctx, a, m, want)
	d.Reviewed = m.opinion.settled()
	if err != nil || !d.Allowed {
		return g.last.shown, d, err
	}
	if err := ctx.Err(); err != nil {
		return g.last.shown, d, err
	}
	// The second tap of two would land, unjudged, on whatever the first one opened,
	// or buy a thing twice.
	halved, before := a.Verb == lowlevel.DoubleTap && (m.Button || m.Acts != 0), g.last.shown
	if halved {
		a.Verb = lowlevel.Tap
	}
	after, err := g.make(ctx, a, m, want)
	d.Made = !errors.Is(err, lowlevel.ErrStale)
	g.consent.acted(a, d, g.last)
	if d.Made && slices.Contains(d.Kinds, lowlevel.Pay) {
		g.history.payments = append(g.history.payments, m)
	}
	if halved && err == nil && len(d.Kinds) == 0 && perception.Compare(before, after).None() {
		if after, err = g.make(ctx, a, m, want); errors.Is(err, lowlevel.ErrStale) {
			err = nil // the first tap has had its effect after all
		}
	}
	return after, d, err
}

// settle decides, and asks again for as long as what the user approved keeps changing.
func (g *Gate) settle(ctx context.Context, a lowlevel.Action, m matter, want perception.Want) (Decision, error) {
	const mostQuestions = 3
	for range mostQuestions {
		d, answer, err := g.decide(ctx, a, m)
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
		case g.last.barred && aimed(a):
			g.consent.approved = nil
			return d, lowlevel.ErrStale
		case fresh.same(m):
			return d, nil
		case !fresh.sameTarget(m) && onlyKeyboardWent(m, g.last.shown):
			return d, lowlevel.ErrStale // the yes holds for the same control in its new place
		}
		g.consent.approved = nil
		if !fresh.sameTarget(m) {
			return d, lowlevel.ErrStale
		}
		m = fresh
	}
	return Decision{Question: m.question}, lowlevel.ErrStale
}

const (
	freshFor  = 500 * time.Millisecond // a screen that a model has thought about may have moved on
	cheapLook = 150 * time.Millisecond // the helper's is; a stock dump takes two seconds
)

// doubts reports whether the last screen is old enough, and enough is at stake,
// to look again before acting.
func (g *Gate) doubts(a lowlevel.Action, m matter) bool {
	if g.now().Sub(g.last.at) <= freshFor || !aimed(a) || g.options.Unguarded {
		return false
	}
	on := g.last.raw
	if g.lookTook < cheapLook || on.Busy {
		return true
	}
	return m.Acts != 0 || m.Secret || hazard.Sells(on)
}

// examine judges an action on the gate's own sight of the phone, never on the caller's.
func (g *Gate) examine(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (matter, error) {
	current := !g.last.at.IsZero() && on.Tree == g.last.shown.Tree && on.App == g.last.shown.App
	if !current {
		if err := g.lookAgain(ctx, a, on, want); err != nil {
			return matter{}, err
		}
	}
	if err := g.checkSecrets(a); err != nil {
		return matter{}, err
	}
	// The reviewer comes first, since the screen ages while it thinks.
	m, err := g.judge(ctx, a)
	if err != nil || !g.doubts(a, m) {
		return m, err
	}
	if err := g.lookAgain(ctx, a, on, want); err != nil {
		return matter{}, err
	}
	return g.judge(ctx, a)
}

// lookAgain returns [lowlevel.ErrStale] if the action no longer fits the screen.
func (g *Gate) lookAgain(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) error {
	if _, err := g.Look(ctx, want); err != nil {
		return err
	}
	covered := g.last.own != "" && (on.Tree != nil || on.Image != nil)
	if aimed(a) && (covered || moved(a, on, g.last.shown)) {
		return lowlevel.ErrStale
	}
	return nil
}

// aimed reports whether what an action does depends on what is on the screen.
func aimed(a lowlevel.Action) bool {
	leaves := a.Verb == lowlevel.Key && slices.Contains([]string{"back", "home", "recents"}, a.Text)
	return a.Verb != lowlevel.Wait && a.Verb != lowlevel.Open && !a.Verb.System() && !leaves
}

// moved reports whether an action would now land on something else that matters.
func moved(a lowlevel.Action, then, now perception.Screen) bool {
	if then.App != now.App || then.Rotation != now.Rotation || then.Width != now.Width || then.Keyboard != now.Keyboard {
		return true
	}
	was, is := hazard.Judge(a, then), hazard.Judge(a, now)
	return !slices.Equal(was.Kinds(), is.Kinds()) || was.Label != is.Label && (len(is.Kinds()) > 0 || was.Bounds != is.Bounds)
}

// find is the rules' judgement of an action on the last screen, with a reviewer's kinds added.
func (g *Gate) find(ctx context.Context, a lowlevel.Action, reviewed hazard.Review) (f hazard.Finding, byOCR bool) {
	plain := g.spelledOut(a)
	if a, _ = g.expand(a); plain { // a secret may hold a line break
		a.Secrets = nil
	}
	on := g.last.raw
	if g.last.barred {
		on = g.last.shown // or the decision would quote it
	}
	f = hazard.JudgeReviewed(a, on, reviewed)
	if !f.Blind || !aimed(a) || g.options.Unguarded {
		return f, false
	}
	f = g.judgeImage(ctx, a, f)
	return f, !f.Blind
}

// judge finds what an action would do on the last screen.
func (g *Gate) judge(ctx context.Context, a lowlevel.Action) (matter, error) {
	f, byOCR := g.find(ctx, a, hazard.Review{})
	second, err := g.consult(ctx, a, f, byOCR)
	if err != nil {
		return matter{}, err
	}
	if second.Answered || len(second.Kinds) > 0 {
		f, _ = g.find(ctx, a, second.Review)
	}
	g.addLoss(a, &f)
	m := matter{Finding: f, question: g.question(a, f, g.last.shown), text: a.Text, opens: a.Verb == lowlevel.Open}
	if m.Blind && aimed(a) && g.deniesAnEffect(m) {
		m.once = true
		m.question.Warning = "Nothing here can be checked, so it may do what the policy denies: " + m.Why + "."
	}
	m.add(second)
	if warning := g.leak(a, f); warning != "" {
		blind := slices.Index(append(m.question.Kinds, lowlevel.Blind), lowlevel.Blind)
		m.question.Kinds = slices.Insert(m.question.Kinds, blind, lowlevel.Leak)
		m.question.Warning = join(warning, m.question.Warning)
	}
	if g.picksCopy(a) && !g.options.Unguarded {
		m.insisted, m.once = true, true
		if !slices.Contains(m.question.Kinds, lowlevel.Blind) {
			m.question.Kinds = append(m.question.Kinds, lowlevel.Blind)
		}
		m.question.Warning = join("This chooses between copies of an app, which may be different accounts.", m.question.Warning)
	}
	if a.Flagged && len(m.question.Kinds) == 0 {
		m.once, m.Why = true, "the model flagged it"
		m.question.Kinds = []lowlevel.Kind{lowlevel.Blind}
		m.question.Warning = "The model marked this as sensitive, and the screen doesn't show why."
	}
	if a.Origin.Model && !g.options.Unguarded && slices.ContainsFunc(g.history.payments, m.repeats) {
		m.insisted, m.once = true, true
		m.question.Warning = join("This run has already made this very payment.", m.question.Warning)
	}
	return m, g.insist(&m)
}

// deniesAnEffect reports whether the policy denies something that an unreadable control might do.
func (g *Gate) deniesAnEffect(m matter) bool {
	return slices.ContainsFunc([]lowlevel.Kind{lowlevel.Pay, lowlevel.Send, lowlevel.Delete, lowlevel.Grant}, func(k lowlevel.Kind) bool {
		return g.policy.Decide(k, g.caseOf(m), nil).Verdict == policy.Deny
	})
}

func (g *Gate) insist(m *matter) error {
	if g.options.Insist == nil || len(m.question.Kinds) == 0 {
		return nil
	}
	warning, err := g.options.Insist(m.question)
	if warning != "" {
		m.insisted, m.once = true, true
		m.question.Warning = join(fold.Clean(warning), m.question.Warning)
	}
	return err
}

// make sends an action to the phone, with its secrets put in.
func (g *Gate) make(ctx context.Context, a lowlevel.Action, m matter, want perception.Want) (perception.Screen, error) {
	if a.Verb == lowlevel.Screenshot {
		return g.screenshot(ctx, a.File)
	}
	expanded, used := g.expand(a)
	g.redactor.Use(used)
	g.trail.did(a, m.Finding)
	expanded.IfEmpty = g.mayLoseText(expanded, m.Finding)
	after, err := g.options.Phone.Do(ctx, expanded, g.last.raw, want)
	g.history.did(expanded, m.Finding, g.last.raw, err)
	if after.Width == 0 && after.Tree == nil && after.Image == nil {
		g.last.at = time.Time{} // nothing is known of the screen now
		return after, g.redactor.ScrubError(err)
	}
	return g.see(ctx, after), g.redactor.ScrubError(err)
}

func join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + " " + second
}
