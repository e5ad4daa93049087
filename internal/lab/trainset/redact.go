package trainset

import (
	"cmp"
	"context"
	"errors"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

var errOffLimits = errors.New("it shows an app that the policy puts off limits")

// redact hides what a remote model would not be shown, under the user's policy. One
// mask serves the whole trajectory, so a value has one placeholder in prompt and answer.
func (x *exporter) redact(ctx context.Context, t Trajectory) error {
	r, err := home.NewRedactor(x.Home, x.Secrets, nil)
	if err == nil {
		err = r.Load()
	}
	if err != nil {
		return err
	}
	stored := len(r.SecretNames())
	t.lockPasswords(r.Redactor)
	for _, screen := range t.screens() {
		if r.Policy.BarsAny(redact.AppsOn(*screen, t.Labels)) {
			return errOffLimits
		}
		*screen = r.ScrubScreen(ctx, *screen)
		r.LearnScreen(*screen)
	}
	names := r.SecretNames()
	for i := range t.Turns {
		phone := &t.Turns[i].State.Phone
		phone.Secrets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(phone.Secrets, names[:len(names)-stored]))))
	}
	// A value that only a later text gives away must be hidden in the earlier ones too.
	t.rewrite(func(text string) string { r.Learn(text); return text })
	painted := map[image.Image]image.Image{} // a turn's screen is also its first action's
	for _, screen := range t.screens() {
		if _, ok := painted[screen.Image]; !ok && screen.Image != nil {
			masked, unchecked := r.HidePicture(ctx, *screen)
			if painted[screen.Image] = masked.Image; unchecked != nil {
				painted[screen.Image] = nil
			}
		}
		screen.Image = painted[screen.Image]
	}
	t.rewrite(r.Hide)
	return ctx.Err()
}

// notePassword keeps what an action types, if that is a password or a code in plain text.
func (t *Trajectory) notePassword(a lowlevel.Action, on perception.Screen) {
	// One digit of a code in boxes tells nothing, and hiding it everywhere would garble the rest.
	plain := a.Verb == lowlevel.Type && len(a.Secrets) == 0 && len(a.Text) > 2 && !slices.Contains(t.typed, a.Text)
	if plain && slices.Contains(privacy.Kinds(a, on), lowlevel.Secret) {
		t.typed = append(t.typed, a.Text)
	}
}

// lockPasswords makes a secret of each that was typed or written out, as it should have been.
func (t Trajectory) lockPasswords(r *redact.Redactor) {
	r.ExtractSecrets(cmp.Or(t.written, t.Turns[0].State.Instruction)) // first, so that they get the names that a run gives them
	for _, turn := range t.Turns {
		for _, act := range turn.Acts {
			t.notePassword(act.Action, act.Screen)
		}
	}
	for _, password := range t.typed {
		if name := r.Adopt(password); strings.Trim(password, "•") == "" {
			// It is the journal's stand-in, which is also how such a field looks.
			t.rewrite(strings.NewReplacer(`type "`+password+`"`, `type "`+secret.Reference(name)+`"`).Replace)
		}
	}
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
	maps.Copy(t.Labels, f.Values(t.Labels))
}
