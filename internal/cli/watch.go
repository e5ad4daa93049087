package cli

import (
	"cmp"
	"context"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/secret/keyring"
	"github.com/tapir/tapir/privacy"
)

// openPhone connects to the chosen phone, for commands that only look at it.
func (a *app) openPhone(ctx context.Context, helper string) (_ *target.Phone, dir string, err error) {
	dir, settings, err := home.Load("")
	if err != nil {
		return nil, "", err
	}
	p, err := target.Open(ctx, phone.Options{Serial: settings.Serial(a.device), Home: dir, Helper: cmp.Or(helper, settings.Helper, "auto"), Notify: a.notify})
	return p, dir, err
}

// watch holds a phone while look sees it through a gate, so that what is kept from
// a model is kept from here too. With allLabels, it first reads those of the apps that aren't yet known.
func watch(ctx context.Context, p *target.Phone, dir string, allLabels bool, look func(gate *privacy.Gate, labels map[string]string) error) error {
	end, err := p.Begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	apps, err := p.Apps(ctx, allLabels)
	if err != nil {
		return err
	}
	labels := map[string]string{}
	for _, app := range apps {
		labels[app.Package] = app.Label
	}
	gate, err := privacy.NewGate(privacy.Options{Phone: p, Showing: p.Showing, Home: dir, Apps: labels, Secrets: keyring.Store{Home: dir}, Virtual: p.Virtual != nil})
	if err != nil {
		return err
	}
	return look(gate, labels)
}
