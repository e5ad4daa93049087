package privacy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// Who decided.
const (
	byUser   = "user"
	byPolicy = "policy"
	byNobody = "nobody"
)

// decide rules on a matter, asking the user if nothing else settles it, and
// records the decision. The choice is what the user has just answered, if
// anything but no. A refusal is an error.
func (g *Gate) decide(ctx context.Context, a lowlevel.Action, m matter) (Decision, Choice, error) {
	d, open, remedy := g.rule(a, m)
	var answer Answer
	switch {
	case len(open) == 0:
	case g.options.User == nil:
		d.By, d.Why = byNobody, "it needs a yes, and nobody can be asked"
		remedy = fmt.Sprintf("Run this in a terminal, or allow it with --allow %s.", policy.Join(open))
		if m.insisted {
			remedy = m.question.Warning + " Check on the phone, and run this in a terminal."
		}
	default:
		var err error
		if answer, err = g.ask(ctx, &d, m); err != nil {
			return d, No, err
		}
	}
	if len(d.Kinds) > 0 || !d.Allowed {
		if !d.Allowed && answer.Choice != Myself && answer.Choice != Correct {
			g.refusal = problem.New(problem.Declined, "%s was not done: %s", describe(d.Question), d.Why).Try("%s", remedy)
		}
		if err := g.record(ctx, d); err != nil {
			d.Allowed = false
			return d, No, cmp.Or(g.refusal, err)
		}
	}
	if answer.Choice == Correct {
		return d, No, Correction{Action: describe(d.Question), Text: answer.Text}
	}
	return d, answer.Choice, g.refusal
}

func describe(q Question) string {
	text := q.Action
	if q.Amount != "" {
		text += " for " + q.Amount
	}
	if app := cmp.Or(q.AppLabel, q.App); app != "" && !strings.HasPrefix(q.Action, "open ") {
		text += " in " + app
	}
	if len(q.Kinds) > 0 {
		text += " (" + policy.Join(q.Kinds) + ")"
	}
	return text
}

func (g *Gate) record(ctx context.Context, d Decision) error {
	if g.options.Record == nil {
		return nil
	}
	d.Screen = perception.Screen{}
	if err := g.options.Record(ctx, d); err != nil {
		return fmt.Errorf("the action was not made, because its decision can't be recorded: %w", err)
	}
	return nil
}

// rule applies the policy, the flags and the user's earlier answers. It returns
// the kinds that are still open, or else a final decision.
func (g *Gate) rule(a lowlevel.Action, m matter) (d Decision, open []lowlevel.Kind, remedy string) {
	const denied = "No flag overrides this. To see the policy, run: tapir policy"
	d.Question = m.question
	if own := g.reachesOwn(a, m); own != "" {
		d.By, d.Why = byPolicy, own
		return d, nil, "Nothing overrides this on the phone that Tapir runs on. Begin by opening an app, and leave split screen."
	}
	if barred := g.barred(a, m); barred != "" {
		d.By, d.Why = byPolicy, barred
		return d, nil, denied
	}
	c := g.caseOf(m)
	if r, ok := g.policy.Forbids(c); ok {
		d.By, d.Why = r.By, r.Why
		return d, nil, denied
	}
	var reasons []string
	for _, kind := range d.Kinds {
		r := g.policy.Decide(kind, c, g.options.Allow)
		switch {
		case r.Verdict == policy.Deny:
			d.By, d.Why = r.By, r.Why
			return d, nil, denied
		case m.insisted:
			open = append(open, kind)
		case r.Verdict == policy.Allow:
			d.By, reasons = r.By, append(reasons, r.Why)
		case kind == lowlevel.Blind && g.consent.unseen[m.blindSpot()]:
			d.By, reasons = byUser, append(reasons, "approved for this app earlier in the run")
		default:
			open = append(open, kind)
		}
	}
	if len(open) > 0 {
		why := g.consent.covers(m, g.last)
		if why == "" {
			return d, open, ""
		}
		d.By, reasons = byUser, append(reasons, why)
	}
	d.Allowed, d.Why = true, strings.Join(slices.Compact(reasons), "; ")
	if g.options.Unguarded && len(d.Kinds) > 0 {
		d.Why = "a benchmark on an emulator"
	}
	return d, nil, ""
}

func (g *Gate) caseOf(m matter) policy.Case {
	c := policy.Case{Label: m.Label, Amount: m.Most}
	if !m.opens { // a link leads out of the app in front, so that app's rules don't vouch for it
		c.App = g.app(m.question.App)
	}
	return c
}

func (g *Gate) app(pkg string) policy.App {
	return policy.App{Package: pkg, Label: g.options.Apps[pkg]}
}

// ask puts the question, and fills in the decision from the answer.
func (g *Gate) ask(ctx context.Context, d *Decision, m matter) (Answer, error) {
	d.Choices = g.choices(m)
	q := d.Question
	q.Kinds, q.Choices = slices.Clone(q.Kinds), slices.Clone(q.Choices)
	answer, err := g.options.User.Ask(ctx, q)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Answer{}, err
	}
	answer.Text = strings.TrimSpace(answer.Text)
	incomplete := answer.Choice == Times && answer.N < 1 || answer.Choice == Correct && answer.Text == ""
	if !slices.Contains(d.Choices, answer.Choice) || incomplete {
		answer = Answer{}
	}
	d.By, d.Allowed = byUser, slices.Contains([]Choice{Yes, Times, Always}, answer.Choice)
	switch answer.Choice {
	case No:
		d.Why = "the user said no"
	case Correct:
		d.Why = "the user gave a correction"
	case Myself:
		d.Why, d.ByHand, d.Made = "the user did it by hand", true, true
	case Yes:
		d.Why = "the user said yes"
	case Times:
		d.Why = fmt.Sprintf("the user said yes to %d of these", answer.N)
	case Always:
		d.Why = "the user said always for this app"
		if err := g.policy.Remember(g.options.Home, d.App, d.Kinds); err != nil {
			d.Allowed = false
			return Answer{}, fmt.Errorf("the answer can't be kept: %w", err)
		}
	}
	if d.Allowed {
		g.consent.give(m, answer)
	}
	return answer, nil
}

func (g *Gate) choices(m matter) []Choice {
	choices, kinds := []Choice{Yes, No}, m.question.Kinds
	if !m.picture {
		choices = append(choices, Myself)
	}
	if g.options.Corrections && !m.picture {
		choices = append(choices, Correct)
	}
	if slices.Contains(kinds, lowlevel.Pay) || m.once || m.picture && m.Blind {
		return choices
	}
	if !m.Blind && !m.admission && !m.picture {
		choices = append(choices, Times)
	}
	// A rule that says to ask would overrule the one that "always" adds.
	insisted := slices.ContainsFunc(kinds, func(k lowlevel.Kind) bool {
		r := g.policy.Decide(k, g.caseOf(m), nil)
		return r.Verdict == policy.Ask && r.By != ""
	})
	if g.options.Home != "" && m.question.App != "" && !m.opens && !insisted {
		choices = append(choices, Always)
	}
	return choices
}

// barred says why an action can't be made whatever anyone answers, if it can't.
func (g *Gate) barred(a lowlevel.Action, m matter) string {
	for _, name := range secretNames(a) {
		if s, _ := g.redactor.Secret(name); s.App != "" && !g.app(m.question.App).IsSurely(s.App) {
			return fmt.Sprintf("the secret %s is only for %s", s.Name, s.App)
		}
	}
	if g.last.barred && aimed(a) {
		return "an app on the screen is off limits"
	}
	if a.Verb.System() {
		if reaches(a, func(pkg string) bool { return g.policy.Bars(g.app(pkg)) }) {
			return "that app is off limits"
		}
		return ""
	}
	launches := a.Verb == lowlevel.Open && !hazard.IsLink(a.Text) && a.Intent == nil
	if launches && g.names(a.Text, true, g.policy.Bars) || a.Verb != lowlevel.Type && platform.IsLauncher(m.question.App) && g.names(m.Label, false, g.policy.Bars) {
		return "that app is off limits"
	}
	if aimed(a) && g.choosesBarred(m.Label) {
		return "that app is off limits"
	}
	return ""
}

// names reports whether a name is that of an app that is barred. The
// phone minds neither spaces nor punctuation in a name, and opens an app by some
// words of its label or package too, unless another has just that name.
func (g *Gate) names(name string, loosely bool, barred func(policy.App) bool) bool {
	if barred(policy.App{Package: name}) {
		return true
	}
	key, partly := personal.Key(name), false
	for pkg, label := range g.options.Apps {
		bars := barred(g.app(pkg))
		if key != "" && personal.Key(label) == key || pkg == name {
			if bars {
				return true
			}
			loosely = false
		}
		known := personal.Key(cmp.Or(label, pkg))
		partly = partly || bars && key != "" && !slices.ContainsFunc(strings.Fields(name), func(word string) bool {
			return !strings.Contains(known, personal.Key(word))
		})
	}
	return loosely && partly
}
