package privacy

import (
	"context"
	"slices"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// A judgement is an action with all that the gate has found out about it.
type judgement struct {
	hazard.Finding
	question    Question
	text        string // all that the action types or opens, which a question may not show
	opinion     opinion
	askEachTime bool // a yes holds for this action alone
	mustAsk     bool // no flag or rule can allow it
	opens       bool // it opens an app or a link, and touches nothing
	disclosure  bool // it is about showing a model an image or a secure app, and not about an action

	unreviewedApp bool // it is about letting a model touch this app with no reviewer
}

// same reports whether a yes to j is a yes to other. It compares the screen's own
// texts, since those of the question are cut short.
func (j judgement) same(other judgement) bool {
	sameSum := j.Amount == other.Amount && j.Price == other.Price && j.UpperBound == other.UpperBound
	sameWords := j.text == other.text && j.Text == other.Text && j.Item == other.Item && j.Replaces == other.Replaces
	return j.sameTarget(other) && sameSum && sameWords && j.Recipient == other.Recipient
}

// repeats reports whether j is an earlier action over again, on a screen that says the same.
func (j judgement) repeats(earlier judgement) bool {
	return j.same(earlier) && perception.Compare(earlier.question.Screen, j.question.Screen).None()
}

func (j judgement) sameTarget(other judgement) bool {
	q, o := j.question, other.question
	return q.App == o.App && q.Action == o.Action && slices.Equal(q.Kinds, o.Kinds)
}

// applyRules is the rules' judgement of an action on the last screen, with a reviewer's kinds added.
func (g *Gate) applyRules(ctx context.Context, a lowlevel.Action, reviewed hazard.Review) (f hazard.Finding, byOCR bool) {
	plain := g.hasOnlyInlineSecrets(a)
	if a, _ = g.expand(a); plain { // a secret may hold a line break
		a.Secrets = nil
	}
	on := g.last.raw
	if g.last.offLimits {
		on = g.last.shown // or the decision would quote it
	}
	f = hazard.JudgeReviewed(a, on, reviewed)
	if !f.Blind || !dependsOnScreen(a) || g.options.Unguarded {
		return f, false
	}
	f = g.judgeImage(ctx, a, f)
	return f, !f.Blind
}

// judge finds what an action would do on the last screen.
func (g *Gate) judge(ctx context.Context, a lowlevel.Action) (judgement, error) {
	f, byOCR := g.applyRules(ctx, a, hazard.Review{})
	second, err := g.askReviewer(ctx, a, f, byOCR)
	if err != nil {
		return judgement{}, err
	}
	if second.Answered || len(second.Kinds) > 0 {
		f, _ = g.applyRules(ctx, a, second.Review)
	}
	g.addLoss(a, &f)
	j := judgement{Finding: f, question: g.question(a, f, g.last.shown), text: a.Text, opens: a.Verb == lowlevel.Open}
	if j.Blind && dependsOnScreen(a) && g.deniesAnEffect(j) {
		j.askEachTime = true
		j.question.Warning = "Nothing here can be checked, so it may do what the policy denies: " + j.Why + "."
	}
	j.addOpinion(second)
	if warning := g.leak(a, f); warning != "" {
		blind := slices.Index(append(j.question.Kinds, lowlevel.Blind), lowlevel.Blind)
		j.question.Kinds = slices.Insert(j.question.Kinds, blind, lowlevel.Leak)
		j.question.Warning = join(warning, j.question.Warning)
	}
	if g.picksCopy(a) && !g.options.Unguarded {
		j.mustAsk, j.askEachTime = true, true
		if !slices.Contains(j.question.Kinds, lowlevel.Blind) {
			j.question.Kinds = append(j.question.Kinds, lowlevel.Blind)
		}
		j.question.Warning = join("This chooses between copies of an app, which may be different accounts.", j.question.Warning)
	}
	if a.Flagged && len(j.question.Kinds) == 0 {
		j.askEachTime, j.Why = true, "the model flagged it"
		j.question.Kinds = []lowlevel.Kind{lowlevel.Blind}
		j.question.Warning = "The model marked this as sensitive, and the screen doesn't show why."
	}
	if a.Origin.Model && !g.options.Unguarded && slices.ContainsFunc(g.history.payments, j.repeats) {
		j.mustAsk, j.askEachTime = true, true
		j.question.Warning = join("This run has already made this very payment.", j.question.Warning)
	}
	return j, g.insist(&j)
}

// deniesAnEffect reports whether the policy denies something that an unreadable control might do.
func (g *Gate) deniesAnEffect(j judgement) bool {
	return slices.ContainsFunc([]lowlevel.Kind{lowlevel.Pay, lowlevel.Send, lowlevel.Delete, lowlevel.Grant}, func(k lowlevel.Kind) bool {
		return g.policy.Decide(k, g.caseOf(j), nil).Verdict == policy.Deny
	})
}

func (g *Gate) insist(j *judgement) error {
	if g.options.Insist == nil || len(j.question.Kinds) == 0 {
		return nil
	}
	warning, err := g.options.Insist(j.question)
	if warning != "" {
		j.mustAsk, j.askEachTime = true, true
		j.question.Warning = join(fold.Clean(warning), j.question.Warning)
	}
	return err
}
