package privacy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Who decided.
const (
	byUser   = "user"
	byPolicy = "policy"
	byNobody = "nobody"
)

// decide rules on an action, asking the user if nothing else settles it, and
// records the decision. The choice is the user's answer, or No if they weren't
// asked. A refusal is an error.
func (g *Gate) decide(ctx context.Context, a lowlevel.Action, j judgement) (Decision, Choice, error) {
	d, open, remedy := g.applyPolicy(a, j)
	var answer Answer
	switch {
	case len(open) == 0:
	case g.options.User == nil:
		d.By, d.Why = byNobody, "it needs a yes, and nobody can be asked"
		remedy = fmt.Sprintf("Run this in a terminal, or allow it with --allow %s.", policy.Join(open))
		if j.mustAsk {
			remedy = j.question.Warning + " Check on the phone, and run this in a terminal."
		}
	default:
		var err error
		if answer, err = g.ask(ctx, &d, j); err != nil {
			return d, No, err
		}
	}
	if len(d.Kinds) > 0 || !d.Allowed {
		if !d.Allowed && answer.Choice != Myself && answer.Choice != Correct {
			g.refusal = problem.New(problem.Declined, "Tapir did not %s: %s", describe(d.Question), d.Why).Try("%s", remedy)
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

// applyPolicy applies the policy, the flags and the user's earlier answers. It returns
// the kinds that are still open, or else a final decision.
func (g *Gate) applyPolicy(a lowlevel.Action, j judgement) (d Decision, open []lowlevel.Kind, remedy string) {
	const denied = "No flag overrides this. To see the policy, run: tapir policy"
	d.Question = j.question
	if own := g.reachesOwn(a, j); own != "" {
		d.By, d.Why = byPolicy, own
		return d, nil, "Nothing overrides this on the phone that Tapir runs on. Begin by opening an app, and leave split screen."
	}
	if barred := g.whyForbidden(a, j); barred != "" {
		d.By, d.Why = byPolicy, barred
		return d, nil, denied
	}
	c := g.caseOf(j)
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
		case j.mustAsk:
			open = append(open, kind)
		case r.Verdict == policy.Allow:
			d.By, reasons = r.By, append(reasons, r.Why)
		case kind == lowlevel.Blind && g.consent.blind[j.blindScope()]:
			d.By, reasons = byUser, append(reasons, "approved for this app earlier in the run")
		default:
			open = append(open, kind)
		}
	}
	if len(open) > 0 {
		why := g.consent.covers(j, g.last)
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

func (g *Gate) caseOf(j judgement) policy.Case {
	c := policy.Case{Label: j.Label, Amount: j.UpperBound}
	if !j.opens { // a link leads out of the app in front, so that app's rules don't apply
		c.App = g.app(j.question.App)
	}
	return c
}

func (g *Gate) app(pkg string) policy.App {
	return policy.App{Package: pkg, Label: g.options.Apps[pkg]}
}

// ask puts the question, and fills in the decision from the answer.
func (g *Gate) ask(ctx context.Context, d *Decision, j judgement) (Answer, error) {
	d.Choices = g.choices(j)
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
		g.consent.record(j, answer)
	}
	return answer, nil
}

func (g *Gate) choices(j judgement) []Choice {
	choices, kinds := []Choice{Yes, No}, j.question.Kinds
	if !j.disclosure {
		choices = append(choices, Myself)
	}
	if g.options.Corrections && !j.disclosure {
		choices = append(choices, Correct)
	}
	if slices.Contains(kinds, lowlevel.Pay) || j.askEachTime || j.disclosure && j.Blind {
		return choices
	}
	if !j.Blind && !j.unreviewedApp && !j.disclosure {
		choices = append(choices, Times)
	}
	// A applyPolicy that says to ask would overrule the one that "always" adds.
	insisted := slices.ContainsFunc(kinds, func(k lowlevel.Kind) bool {
		r := g.policy.Decide(k, g.caseOf(j), nil)
		return r.Verdict == policy.Ask && r.By != ""
	})
	if g.options.Home != "" && j.question.App != "" && !j.opens && !insisted {
		choices = append(choices, Always)
	}
	return choices
}
