package trainset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/personal"
	"github.com/tapir/tapir/internal/rewrite"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

var errOffLimits = errors.New("it shows an app that the policy puts off limits")

// still is a phone that shows one screen.
type still struct{ perception.Screen }

func (s *still) Look(context.Context, perception.Want) (perception.Screen, error) {
	return s.Screen, nil
}

func (s *still) Do(context.Context, lowlevel.Action, perception.Screen, perception.Want) (perception.Screen, error) {
	return s.Screen, errors.ErrUnsupported
}

// redact hides what a remote model would not be shown, under the user's policy. One
// mask serves the whole trajectory, so a value has one placeholder in prompt and answer.
func (x *exporter) redact(ctx context.Context, t Trajectory) error {
	phone := new(still)
	gate, err := privacy.NewGate(privacy.Options{Phone: phone, Home: x.Home, Secrets: x.Secrets, Apps: t.labels(), Instruction: t.Turns[0].State.Instruction})
	if err != nil {
		return err
	}
	for _, screen := range t.screens() {
		phone.Screen = *screen
		if *screen, err = gate.Look(ctx, perception.Want{}); err != nil {
			return err
		}
		if screen.Tree == nil && phone.Tree != nil {
			return errOffLimits
		}
	}
	names, lock := t.passwords()
	t.rewrite(lock)
	for i := range t.Turns {
		phone := &t.Turns[i].State.Phone
		phone.Secrets = slices.Concat(phone.Secrets, names)
	}
	mask := gate.Mask()
	hide := func(text string) string { return outsideSecrets(text, mask.Hide) }
	// A value that only a later text gives away must be hidden in the earlier ones too.
	t.rewrite(func(text string) string { hide(text); return text })
	for _, screen := range t.screens() {
		if screen.Image != nil {
			painted, _ := mask.Picture(ctx, *screen) // an image that can't be checked is left out
			screen.Image = painted.Image
		}
	}
	t.rewrite(hide)
	return ctx.Err()
}

// labels is what is known of the apps' names, which a policy may use.
func (t Trajectory) labels() map[string]string {
	labels := map[string]string{}
	if first := t.Turns[0].State; len(first.Phone.Apps) == 1 {
		labels[first.Screen.App] = first.Phone.Apps[0]
	}
	for i, turn := range t.Turns[:len(t.Turns)-1] {
		if did, _ := step.Parse(turn.Reply.Subgoal, nil); did.Verb == step.Open {
			labels[t.Turns[i+1].State.Screen.App] = did.Text
		}
	}
	return labels
}

// passwords finds those that were typed as plain text, and returns what turns
// each into a stored secret, as it should have been.
func (t Trajectory) passwords() (names []string, lock rewrite.Func) {
	var typed []string
	for _, turn := range t.Turns {
		for _, act := range turn.Acts {
			a := act.Action
			// One digit of a code in boxes tells nothing, and hiding it everywhere would garble the rest.
			plain := a.Verb == lowlevel.Type && len(a.Secrets) == 0 && len(a.Text) > 2 && !slices.Contains(typed, a.Text)
			if plain && slices.Contains(privacy.Kinds(a, act.Screen), lowlevel.Secret) {
				typed = append(typed, a.Text)
			}
		}
	}
	slices.SortStableFunc(typed, func(a, b string) int { return len(b) - len(a) }) // one may be part of another
	for i := range typed {
		names = append(names, strings.TrimSuffix(fmt.Sprint("PASSWORD_", i+1), "_1"))
	}
	return names, func(text string) string {
		for i, password := range typed {
			if strings.Trim(password, "•") == "" { // the journal's stand-in, which is also how every such field looks
				text = cmp.Or(map[string]string{password: reference(names[i])}[text], strings.ReplaceAll(text, `"`+password+`"`, `"`+reference(names[i])+`"`))
				continue
			}
			for _, form := range []string{step.Escape(password), password} {
				text = outsideSecrets(text, func(part string) string { return strings.ReplaceAll(part, form, reference(names[i])) })
			}
			text = outsideSecrets(text, func(part string) string { // a field may have put spaces in a card's number
				spans := personal.NewText(part).Locate(personal.Key(password), personal.Code, true)
				if strings.ContainsFunc(password, func(r rune) bool { return r > '9' }) {
					return part
				}
				return personal.Replace(part, spans, func(personal.Span) string { return reference(names[i]) })
			})
		}
		return text
	}
}

const secretOpens, secretCloses = "{{secret:PASSWORD", "}}"

func reference(name string) string { return "{{secret:" + name + secretCloses }

// outsideSecrets applies f to all of a text but the references that passwords made.
func outsideSecrets(text string, f func(string) string) string {
	before, rest, found := strings.Cut(text, secretOpens)
	number, after, closed := strings.Cut(rest, secretCloses)
	if !found || !closed || len(number) > 4 {
		return f(text)
	}
	return f(before) + secretOpens + number + secretCloses + outsideSecrets(after, f)
}

// rewrite passes every text through f. Images stay.
func (t Trajectory) rewrite(f rewrite.Func) {
	for i := range t.Turns {
		turn := &t.Turns[i]
		turn.State = f.State(turn.State, turn.State.Screen)
		turn.Reply.Subgoal, turn.Reply.Evidence, turn.Reply.Message = f(turn.Reply.Subgoal), f(turn.Reply.Evidence), f(turn.Reply.Message)
		turn.Step = f.Step(turn.Step)
		for j := range turn.Acts {
			act := &turn.Acts[j]
			if act.Action = f.Action(act.Action); act.Marks != nil {
				act.Marks.Action.Text = f(act.Marks.Action.Text)
			}
		}
	}
	for _, screen := range t.screens() {
		*screen = screen.Rewrite(f)
	}
}
