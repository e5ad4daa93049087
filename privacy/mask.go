package privacy

import (
	"context"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// Mask puts placeholders such as [PHONE_1] for personal data, the same ones
// throughout a run. Another spelling of that number is [PHONE_1b], so that each
// comes back exactly as it was.
type Mask struct{ gate *Gate }

// Mask returns the run's mask. It knows the policy's listed words, and the codes
// that only their captions gave away on any screen so far.
func (g *Gate) Mask() *Mask { return &Mask{g} }

// Hide replaces credentials and personal data with placeholders, and takes secrets out.
func (m *Mask) Hide(text string) string { return m.gate.redactor.Hide(text) }

// Restore turns placeholders back. One that the mask didn't make stays as it is.
func (m *Mask) Restore(text string) string { return m.gate.redactor.Restore(text) }

// Screen returns a screen with its texts hidden, and without its image.
func (m *Mask) Screen(s perception.Screen) perception.Screen { return m.gate.redactor.HideScreen(s) }

// Picture is Screen with the image, painted over wherever the tree or OCR finds
// personal data. An image that neither can account for is blind: it is sent as
// it is if the user allows that, once for each app, and a no ends the run.
func (m *Mask) Picture(ctx context.Context, s perception.Screen) (perception.Screen, error) {
	g := m.gate
	if lines, err := g.redactor.Read(ctx, s); err == nil {
		g.noteOCR(s.App, lines)
	}
	if err := ctx.Err(); err != nil {
		return perception.Screen{}, err
	}
	masked, unchecked := g.redactor.HidePicture(ctx, s)
	if unchecked != nil {
		if err := g.showUnmasked(ctx, s, unchecked); err != nil {
			return perception.Screen{}, err
		}
	}
	return masked, nil
}

// Admit decides whether a remote model may see an app that marks its window secure, or the names
// in a store of contacts that can't be listed. No pattern finds all of either, so it is a leak. A no ends the run.
func (m *Mask) Admit(ctx context.Context, app string) error {
	if app == platform.ContactsStore {
		return m.gate.disclose(ctx, app, "show a remote model your contacts' names",
			"The phone won't list its contacts, so their names can't be hidden, except those under hide in policy.yaml. "+
				"A yes holds until the run or session ends.")
	}
	return m.gate.disclose(ctx, app, "show a remote model the screens",
		"This app marks its window as secure. Credentials and personal data are hidden, but not balances or other text. "+
			"A yes holds for this app until the run or session ends.")
}

// disclose asks, once for each app, whether a remote model may see what the mask can't hide.
func (g *Gate) disclose(ctx context.Context, app, action, warning string) error {
	if g.consent.secure[app] {
		return nil
	} else if g.refusal != nil {
		return g.refusal
	}
	showing := judgement{disclosure: true, question: g.question(lowlevel.Action{}, hazard.Finding{App: app}, g.last.shown)}
	q := &showing.question
	q.Kinds, q.Action, q.Warning = []lowlevel.Kind{lowlevel.Leak}, action, warning
	_, _, err := g.decide(ctx, lowlevel.Action{Verb: lowlevel.Wait}, showing)
	g.consent.secure[app] = err == nil
	return err
}

func (g *Gate) showUnmasked(ctx context.Context, s perception.Screen, cause error) error {
	if g.refusal != nil {
		return g.refusal
	}
	j := judgement{disclosure: true, question: g.question(lowlevel.Action{}, hazard.Finding{Blind: true}, s)}
	j.question.Action = "show the screen's image to a remote model"
	j.question.Warning = "Nothing in it can be checked or hidden: it has no usable tree, and " + cause.Error() + ". A yes holds for this app until the run ends."
	_, _, err := g.decide(ctx, lowlevel.Action{Verb: lowlevel.Wait}, j)
	return err
}
