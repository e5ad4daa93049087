// Package target opens the phone that a --device string names.
package target

import (
	"context"
	"errors"

	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/sim"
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
