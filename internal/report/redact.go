package report

import (
	"context"
	"errors"
	"slices"

	"github.com/tapir/tapir/internal/gate/hazard"
	"github.com/tapir/tapir/internal/gate/keyring"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// censor passes a journal through a gate, as if it were a phone, so that a
// report's reader is shown no more than a remote model would be.
type censor struct {
	gate   *privacy.Gate
	still  *still
	redact bool
}

// still is a phone that shows one stored screen.
type still struct{ perception.Screen }

func (s *still) Look(context.Context, perception.Want) (perception.Screen, error) {
	return s.Screen, nil
}

func (*still) Do(context.Context, lowlevel.Action, perception.Screen, perception.Want) (perception.Screen, error) {
	return perception.Screen{}, errors.ErrUnsupported
}

// secretsIn asks the system's keyring once, however many censors there are.
func secretsIn(home string) privacy.Secrets { return keyring.Store{Home: home}.Cached() }

func newCensor(o Options, secrets privacy.Secrets) (c censor, err error) {
	c = censor{still: &still{}, redact: !o.Unredacted}
	c.gate, err = privacy.NewGate(privacy.Options{Phone: c.still, Home: o.Home, Secrets: secrets})
	return c, err
}

func (c censor) hide(texts ...*string) {
	for _, text := range texts {
		if c.redact {
			*text = c.gate.Mask().Hide(*text)
		} else {
			*text = c.gate.Scrub(*text)
		}
	}
}

// study reads all of a run before any of it is hidden, since a number may be
// known for a code only by a later screen or text.
func (c censor) study(ctx context.Context, r *Run) error {
	for _, s := range r.screens {
		if _, err := c.look(ctx, s.Screen); err != nil {
			return err
		}
	}
	for _, text := range r.texts() {
		c.gate.Given(*text)
	}
	return nil
}

func (c censor) run(ctx context.Context, r *Run) error {
	if err := c.study(ctx, r); err != nil {
		return err
	}
	r.redacted = c.redact
	c.hide(r.texts()...)
	for i := range r.screens {
		if err := c.screen(ctx, &r.screens[i]); err != nil {
			return err
		}
	}
	if !c.redact {
		return nil
	}
	r.summary.Device = "" // a serial or an address
	for i, f := range r.frames {
		// The journal's wording cuts long texts short, and half of a value isn't recognised.
		if f.Change != "" && f.before >= 0 && f.after >= 0 {
			r.frames[i].Change = ""
			if change := perception.Compare(r.screens[f.before].Screen, r.screens[f.after].Screen); !change.None() {
				r.frames[i].Change = change.String()
			}
		}
	}
	return nil
}

func (c censor) look(ctx context.Context, s perception.Screen) (perception.Screen, error) {
	c.still.Screen = s
	return c.gate.Look(ctx, perception.Want{})
}

// screen leaves an image in only if the tree can say what to paint over.
func (c censor) screen(ctx context.Context, s *screen) error {
	seen, err := c.look(ctx, s.pictured())
	if err != nil {
		return err
	}
	if seen.Tree == nil && s.Tree != nil {
		s.note = "This app is off limits."
	}
	if c.redact {
		mask := c.gate.Mask()
		// The journal doesn't say where the keyboard is, and its suggestions repeat what is typed.
		typing := slices.ContainsFunc(seen.Elements, func(e perception.Element) bool {
			return e.Focused && (e.Password || mask.Hide(e.Value) != e.Value)
		})
		if seen.Image != nil && (typing || hazard.Opaque(seen)) {
			seen.Image, s.note = nil, "The image is withheld."
		}
		if seen, err = mask.Picture(ctx, seen); err != nil {
			return err
		}
	}
	return s.keep(seen)
}

// texts points to every text of the run that came from the user, a model or the phone.
func (r *Run) texts() []*string {
	s := &r.summary
	all := []*string{&s.Instruction, &s.Reason, &s.Answer, &s.SOP}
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
