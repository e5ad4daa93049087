package report

import (
	"context"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/secret/keyring"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// censor decides what a report shows of one run.
type censor struct {
	home.Redactor
	shared bool // it shows by allow-list
}

// secretsIn asks the system's keyring once, however many censors there are.
func secretsIn(dir string) secret.Store { return keyring.Store{Home: dir}.Cached() }

func newCensor(o Options, secrets secret.Store) (censor, error) {
	redactor, err := home.NewRedactor(o.Home, secrets, nil)
	if err != nil {
		return censor{}, err
	}
	return censor{redactor, !o.Unredacted}, redactor.Load()
}

// given returns what may be shown of the user's own words.
func (c censor) given(text string) string {
	if text = c.ExtractSecrets(text); c.shared {
		return c.Hide(text)
	}
	return c.Scrub(text)
}

// run takes out of a run all that its report may not show. It returns what does
// the same for any other message about the run.
func (c censor) run(ctx context.Context, r *Run) (message func(string) string, err error) {
	instruction := c.ExtractSecrets(r.summary.Instruction) // an earlier Tapir stored its passwords
	for i, s := range r.screens {
		if c.Policy.BarsAny(redact.AppsOn(s.Screen, nil)) {
			r.screens[i] = screen{Screen: redact.Blank(s.Screen, ""), note: "This app is off limits."}
		}
		// A number may be known for a code only by a later screen.
		c.LearnScreen(r.screens[i].Screen)
	}
	r.summary.Instruction, r.redacted = c.given(instruction), c.shared
	if c.shared {
		return r.keepAllowed(r.allowList(c, instruction)), nil
	}
	for i, f := range r.frames {
		hasScreens := f.before >= 0 && f.after >= 0
		if hasScreens && (r.screens[f.before].Tree == nil || r.screens[f.after].Tree == nil) {
			r.frames[i].Change = "" // it quotes an app that is off limits
		}
	}
	for _, text := range r.texts() {
		*text = c.Scrub(*text)
	}
	for i, s := range r.screens {
		if err := r.screens[i].keep(c.ScrubScreen(ctx, s.pictured())); err != nil {
			return nil, err
		}
	}
	return c.Scrub, nil
}

func (r *Run) allowList(c censor, instruction string) *redact.AllowList {
	var screens []perception.Screen
	for _, s := range r.screens {
		screens = append(screens, s.Screen)
	}
	allowed := c.AllowList(instruction, screens)
	for _, f := range r.frames {
		allowed.Name(f.Subgoal, f.people)
		allowed.Private(f.Value)
	}
	for _, said := range r.saidByModel {
		allowed.Private(said)
	}
	return allowed
}

// keepAllowed rebuilds the run from the parts that are known to be safe, or can be made so.
func (r *Run) keepAllowed(allowed *redact.AllowList) (message func(string) string) {
	message = func(text string) string {
		// A model's own words may retell anything that it saw.
		for _, said := range r.saidByModel {
			text = strings.Replace(text, said, "the planner said "+fold.Quote(said, 0), 1)
		}
		if own, said, ok := strings.Cut(text, "the action model "); ok && strings.Contains(said, ": ") {
			what, why, _ := strings.Cut(said, ": ")
			text = own + "the action model " + what + ": " + fold.Quote(why, 0)
		}
		return allowed.Message(text)
	}
	for i, s := range r.screens {
		r.screens[i] = screen{Screen: allowed.Screen(s.Screen), note: s.note}
	}
	s := &r.summary
	s.Device, s.Reason, s.Answer = "", message(s.Reason), allowed.Text(s.Answer)
	s.SOP, s.Repaired = allowed.Text(strings.ReplaceAll(s.SOP, "-", " ")), rewrite.Each(s.Repaired, allowed.Step)
	for i, f := range r.frames {
		r.frames[i] = frame{
			Screen: f.Screen, Step: f.Step, Subgoal: allowed.Step(f.Subgoal), Notices: rewrite.Each(f.Notices, message),
			Action: message(f.Action), At: f.At, To: f.To, ByModel: f.ByModel,
			Change: r.allowedChange(f), Value: allowed.Text(f.Value), Failure: message(f.Failure), Skipped: f.Skipped,
			Time: f.Time, InputTokens: f.InputTokens, OutputTokens: f.OutputTokens,
		}
		if slices.ContainsFunc(f.Gates, func(d privacy.Decision) bool { return slices.Contains(d.Kinds, lowlevel.Secret) }) && strings.HasPrefix(f.Action, "tap") {
			r.frames[i].Subgoal, r.frames[i].Action, r.frames[i].At = "tap "+redact.Gap, "tap", nil // the keys of a PIN pad spell the PIN
		}
		for _, d := range f.Gates {
			q := privacy.Question{Kinds: d.Kinds, Amount: allowed.Text(d.Amount), Recipient: allowed.Text(d.Recipient), Text: allowed.Text(d.Text), Warning: message(d.Warning)}
			r.frames[i].Gates = append(r.frames[i].Gates, privacy.Decision{Question: q, Allowed: d.Allowed, ByHand: d.ByHand, By: d.By, Why: message(d.Why)})
		}
	}
	return message
}

// allowedChange words a step's change anew, from its screens as they are shown.
func (r *Run) allowedChange(f frame) string {
	if f.Change == "" || f.Change == (perception.Change{}).String() {
		return f.Change
	} else if f.before < 0 || f.after < 0 {
		return ""
	}
	change := perception.Compare(r.screens[f.before].Screen, r.screens[f.after].Screen)
	empty := func(label string) bool { return personal.Key(label) == "" }
	change.Added, change.Removed = slices.DeleteFunc(change.Added, empty), slices.DeleteFunc(change.Removed, empty)
	if len(change.Added)+len(change.Removed)+len(change.Altered) == 0 && change.App == "" {
		return "the screen changed"
	}
	return change.String()
}

// texts points to every text of the run that came from a model or the phone.
func (r *Run) texts() []*string {
	s := &r.summary
	all := []*string{&s.Reason, &s.Answer, &s.SOP}
	add := func(texts []string) {
		for i := range texts {
			all = append(all, &texts[i])
		}
	}
	add(s.Repaired)
	for i := range r.frames {
		f := &r.frames[i]
		all = append(all, &f.Subgoal, &f.Action, &f.Change, &f.Value, &f.Failure)
		add(f.Thoughts)
		add(f.Notices)
		for j := range f.Gates {
			d := &f.Gates[j]
			all = append(all, &d.Action, &d.Amount, &d.Recipient, &d.Text, &d.Warning, &d.Why)
		}
	}
	return all
}
