// Package target opens the phone that a --device string names.
package target

import (
	"context"
	"errors"
	"fmt"

	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/sim"
	"github.com/tapir/tapir/privacy"
)

// Phone is an open phone, real or virtual.
type Phone struct {
	*phone.Phone
	Virtual *sim.Virtual // nil unless this process serves it
}

// Open connects to the phone whose serial, or virtual name, is o.Serial.
func Open(ctx context.Context, o phone.Options) (*Phone, error) {
	var p Phone
	var err error
	if o.Server == "" && sim.IsVirtual(o.Serial) {
		if p.Virtual, err = sim.Open(ctx, o.Serial, o.Home); err != nil {
			return nil, err
		}
		o.Server, o.Serial = p.Virtual.Addr, p.Virtual.Serial
	}
	if p.Phone, err = phone.Open(ctx, o); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return &p, nil
}

// Close releases the phone, and saves the demo phone's state.
func (p *Phone) Close() error {
	var errs []error
	if p.Phone != nil {
		errs = append(errs, p.Phone.Close())
	}
	if p.Virtual != nil {
		errs = append(errs, p.Virtual.Close())
	}
	return errors.Join(errs...)
}

// Cue has a phone that plays recordings begin the one of an instruction. It says so if there is none.
func (p *Phone) Cue(instruction string, notify func(string)) {
	if p.Virtual == nil || p.Virtual.Player == nil {
		return
	}
	if player := p.Virtual.Player; !player.Begin(instruction) && instruction != "" {
		notify(fmt.Sprintf("No recording has this instruction: playing the one of %q.", player.Score().Episode.Instruction))
	}
}

// AsVirtual marks a virtual phone that was reached by its server's address, so that Open took it for a real one.
func AsVirtual(p privacy.Phone) privacy.Phone { return marked{p} }

type marked struct{ privacy.Phone }

// IsVirtual reports whether nothing that is done on a phone is real. No phone of another module's can claim that.
func IsVirtual(p privacy.Phone) bool {
	switch p := p.(type) {
	case *Phone:
		return p.Virtual != nil
	case marked:
		return true
	}
	return false
}
