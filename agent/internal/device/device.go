// Package device is the phone behind an agent's gate: one that it opens by name, or the
// caller's own, which can only look and act.
package device

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// Options say which phone to use.
type Options struct {
	phone.Options // its Notify is ignored

	Own      privacy.Phone // in place of the one that those name; may be nil
	OwnFacts Facts
	Wrap     func(privacy.Phone) privacy.Phone // may be nil
}

// Device is an open phone.
type Device struct {
	Name   string
	Notify func(string) // tells the run in progress of a long wait; may be nil

	options Options
	phone   privacy.Phone
	bare    privacy.Phone     // without the caller's wrapping
	android *target.Phone     // nil if the phone is the caller's own
	labels  map[string]string // as last read
}

// Facts are what a run learns about its phone before it starts.
type Facts struct {
	highlevel.Facts
	Emulator bool
	Labels   map[string]string // of apps, by package
}

// Open connects to the phone, and touches nothing on it.
func Open(ctx context.Context, o Options) (*Device, error) {
	d := &Device{options: o}
	if o.Own == nil {
		d.options.Notify = d.tell
		return d, d.connect(ctx)
	}
	d.use(o.Own, o.Serial)
	return d, nil
}

// GateOptions are those of a gate that depend on the phone.
func (d *Device) GateOptions() privacy.Options {
	o := privacy.Options{Phone: d.phone, Virtual: target.IsVirtual(d.bare) || target.IsVirtual(d.phone)}
	if d.android != nil {
		o.Showing = d.android.Showing
	}
	return o
}

func (d *Device) use(p privacy.Phone, name string) {
	d.bare = p
	if wrap := d.options.Wrap; wrap != nil {
		p = wrap(p)
	}
	d.phone, d.Name, d.labels = p, name, nil
}

// connect opens the phone that the options mean now, in place of any earlier one.
func (d *Device) connect(ctx context.Context) error {
	android, err := target.Open(ctx, d.options.Options)
	if err != nil {
		return err
	}
	err = d.Close()
	d.android = android
	d.use(android, android.Serial())
	return err
}

func (d *Device) tell(message string) {
	if d.Notify != nil {
		d.Notify(message)
	}
}

// Reconnect chooses again if nobody named the phone and another has taken its
// place, as when its Wi-Fi port changes. It is never called within a run.
func (d *Device) Reconnect(ctx context.Context) error {
	if d.android == nil || d.options.Serial != "" || !d.android.Replaced(ctx) {
		return nil
	}
	if err := d.connect(ctx); err != nil {
		return err
	}
	d.tell("The phone that was in use is gone: using the only one that is connected.")
	return nil
}

// Begin takes the phone for a run, until end is called.
func (d *Device) Begin(ctx context.Context, instruction string) (end func(), err error) {
	if d.android == nil {
		return func() {}, nil
	}
	if err := d.Reconnect(ctx); err != nil {
		return nil, err
	}
	d.android.Cue(instruction, d.tell)
	return d.android.BeginLooking(ctx)
}

// Facts reads the phone's clock, locale and apps.
func (d *Device) Facts(ctx context.Context) (Facts, error) {
	if d.android == nil {
		return d.options.OwnFacts, nil
	}
	info, err := d.android.Info(ctx)
	if err != nil {
		return Facts{}, err
	}
	// Walking the launcher for labels would leave the screen that the user may mean.
	apps, err := d.android.Apps(ctx, false)
	f := Facts{highlevel.Facts{Now: info.Now, Locale: info.Locale}, info.Emulator, map[string]string{}}
	for _, app := range apps {
		f.Apps = append(f.Apps, cmp.Or(app.Label, app.Package))
		f.Labels[app.Package] = app.Label
	}
	if err == nil {
		d.labels = f.Labels
	}
	return f, err
}

// AppLabels returns the labels of the apps by package, as last read.
func (d *Device) AppLabels(ctx context.Context) (map[string]string, error) {
	if d.labels != nil {
		return d.labels, nil
	}
	f, err := d.Facts(ctx)
	return f.Labels, err
}

// AddPeopleTo tells a redactor who the phone's contacts and accounts are.
func (d *Device) AddPeopleTo(ctx context.Context, r *redact.Redactor, f Facts) error {
	people, err := d.People(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	if err == nil || len(people.Accounts) > 0 {
		r.AddPeople(people.Contacts, people.Accounts, f.Apps)
	}
	return err
}

// People lists the contacts and accounts. The error is [errors.ErrUnsupported] if the phone has no way to.
func (d *Device) People(ctx context.Context) (phone.People, error) {
	book, ok := d.bare.(interface {
		People(context.Context) (phone.People, error)
	})
	if !ok {
		return phone.People{}, errors.ErrUnsupported
	}
	return book.People(ctx)
}

// SecureApps lists the apps on a screen that mark their window as secure. If the
// phone can't tell, the one in front counts as such.
func (d *Device) SecureApps(ctx context.Context, s perception.Screen) []string {
	if d.android == nil || s.Tree == nil && s.Image == nil {
		return nil
	}
	apps, err := d.android.SecureApps(ctx)
	if err != nil {
		return []string{s.App}
	}
	return slices.DeleteFunc(apps, func(app string) bool {
		return app != s.App && !slices.ContainsFunc(redact.Nodes(s.Tree), func(n *perception.Node) bool { return n.App == app })
	})
}

// CheckFree fails if another process has the phone, since a look would break that one's dumps.
func (d *Device) CheckFree() error {
	if d.android == nil {
		return nil
	}
	return d.android.Free()
}

// Alert posts a notification of a question, if Tapir runs on the phone and its terminal is out of sight.
func (d *Device) Alert(ctx context.Context, question string) (dismiss func(resume bool)) {
	if d.android == nil {
		return func(bool) {}
	}
	return d.android.Summon(ctx, question)
}

// Close releases the phone.
func (d *Device) Close() error {
	if d.android == nil {
		return nil
	}
	return d.android.Close()
}

// Crashes reads the phone's crash log. Missing says that it should have one, and gives none.
func (d *Device) Crashes(ctx context.Context) (crashes []phone.Crash, missing bool, err error) {
	if d.android == nil {
		return nil, false, nil
	}
	crashes, ok, err := d.android.Crashes(ctx)
	return crashes, err == nil && !ok, err
}
