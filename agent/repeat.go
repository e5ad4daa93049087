package agent

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// repeatsWhatIsInDoubt ends a run that would make another payment, send or
// deletion after one that may have gone through. A planner takes a failed step
// for one to try again, and --allow would let it.
func (r *run) repeatsWhatIsInDoubt(action lowlevel.Action, on perception.Screen) error {
	for _, kind := range r.inDoubt {
		if kind.Irreversible() && slices.Contains(privacy.Kinds(action, on), kind) {
			return problem.New(problem.Device, "the link dropped during an action that would %s, so it was not made a second time", kind).
				Try("Check on the phone whether the first went through.")
		}
	}
	return nil
}

// repeatsWhatIsPending fails a step that would press a control again whose
// payment, send or deletion has shown nothing so far: the app may only be slow.
// Steps that the user wrote are theirs to repeat.
func (r *run) repeatsWhatIsPending(action lowlevel.Action, on perception.Screen) error {
	if len(r.pending) == 0 || len(r.task.Subgoals) > 0 {
		return nil
	}
	kinds := privacy.Kinds(action, on)
	for _, first := range r.pending {
		sameControl := privacy.Target(first.Action, first.Screen) == privacy.Target(action, on) && first.Action.Text == action.Text
		if sameControl && slices.ContainsFunc(kinds, lowlevel.Kind.Irreversible) && showsNothing(kinds, first.Screen, on) {
			return lowlevel.Failure("that was done before and may still go through, so it was not done again; wait for its result")
		}
	}
	return nil
}

// checkRepeat compares an action with those of the run that this one carries on. Written steps
// skip what they have done, but a planner may choose any of it again.
func (r *run) checkRepeat(q privacy.Question) (warning string, err error) {
	if !r.planned && r.earlier.screenChanged && slices.ContainsFunc(q.Kinds, lowlevel.Kind.Irreversible) {
		warning = "The screen is not as the run left it."
	}
	if !r.planned && !r.earlier.mayMeetAct() {
		return warning, nil
	}
	for _, s := range r.earlier.steps {
		for _, act := range s.acts {
			if !mayRepeat(q, act.Question) {
				continue
			}
			// Two notes may have one title, and an app may ask twice before it deletes.
			sure := slices.Contains(q.Kinds, lowlevel.Pay) || slices.Contains(q.Kinds, lowlevel.Send) && q.Recipient+q.Text != ""
			if sure && sameAct(q, act.Question) {
				return "", lowlevel.Failure("that was done before the run was stopped, or may have been, so it was not done again; look for its result")
			}
			warning = "Before it was stopped, the run may already have done this: " + describeAct(act.Question) + "."
		}
	}
	return warning, nil
}

// describeAct quotes the app's texts, which tells them from Tapir's own in a report.
func describeAct(q privacy.Question) string {
	words := []string{q.Action}
	for _, text := range []string{q.Amount, q.Recipient, q.Text} {
		if text != "" {
			words = append(words, fold.Quote(text, 80))
		}
	}
	return strings.Join(words, ", ")
}

// mayRepeat reports whether nothing shows an action to be another than the earlier one.
// Another sum or wording is not enough: a retry may buy the same thing, or say it, in another way.
func mayRepeat(now, then privacy.Question) bool {
	shared := slices.DeleteFunc(slices.Clone(now.Kinds), func(k lowlevel.Kind) bool { return !hasEffect(k) || !slices.Contains(then.Kinds, k) })
	switch {
	case len(shared) == 0, differ(now.Recipient, then.Recipient):
		return false
	case !slices.ContainsFunc(shared, lowlevel.Kind.Irreversible):
		return sameAct(now, then)
	}
	return !slices.Contains(shared, lowlevel.Delete) || !differ(now.Text, then.Text)
}

func sameAct(now, then privacy.Question) bool {
	return now.App == then.App && now.Action == then.Action && now.Amount == then.Amount && !differ(now.Text, then.Text)
}

// differ is false if either text is unknown.
func differ(now, then string) bool {
	return now != "" && then != "" && !lacksCredential(then) && fold.Text(now) != fold.Text(then)
}

var countdown = lazy.Regexp(`(?i)\d+(?::\d\d)+|\d+ ?(?:s\b|se[ckg]|сек|秒|초)`)

// showsNothing reports whether a screen has stayed as it was through an irreversible action.
// Times are ignored, since a checkout's countdown runs on by itself. They count after a
// deletion, which may bring up a row that differs only by its time.
func showsNothing(kinds []lowlevel.Kind, before, after perception.Screen) bool {
	if !slices.Contains(kinds, lowlevel.Delete) {
		stop := func(text string) string { return countdown().ReplaceAllString(text, "0") }
		before, after = rewrite.Func(stop).Screen(before), rewrite.Func(stop).Screen(after)
	}
	return perception.Compare(before, after).None()
}
