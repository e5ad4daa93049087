package androidworld

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
)

// device is an emulator with its server.
type device struct {
	server      client
	adb, serial string // with no serial, the phone is reached through the server
	emulator    bool
	littered    string       // a task that was not torn down
	stop        func() error // nil if it isn't ours to stop
}

// Attached pairs running servers with serials on an ADB server, in order. With no
// serials, each phone is reached through its server.
func Attached(servers []string, adb string, serials []string) (pool farm.Pool, err error) {
	if len(serials) > 0 && len(serials) != len(servers) {
		return nil, problem.New(problem.Usage, "--server and -d are given different numbers of times").
			Try("Give each server its emulator's serial, in the same order, or give no -d at all.")
	}
	var seen []string
	var checking sync.Mutex // two pairs that are crossed would pass if they were checked in step
	for i, address := range servers {
		d := device{adb: adb}
		if d.server, err = newClient(address); err != nil {
			return nil, err
		}
		if len(serials) > 0 {
			d.serial = serials[i]
		}
		for _, name := range []string{string(d.server), d.serial} {
			if name != "" && slices.Contains(seen, name) {
				return nil, problem.New(problem.Usage, "%s is given twice", name).Try("Each server has an emulator of its own.")
			}
			seen = append(seen, name)
		}
		paired := d.serial == ""
		pool = append(pool, func(ctx context.Context) (farm.Device, error) {
			fresh := d
			err := fresh.probe(ctx)
			if err == nil && !paired {
				checking.Lock()
				defer checking.Unlock()
				err = fresh.checkPair(ctx, pairPatience)
				paired = err == nil
			}
			return &fresh, err
		})
	}
	return pool, nil
}

func (d *device) Address() farm.Address {
	return farm.Address{Server: d.adb, Serial: cmp.Or(d.serial, string(d.server)), Disposable: d.emulator || d.serial == ""}
}

func (d *device) Ready(ctx context.Context) error {
	if err := d.server.health(ctx); err != nil {
		return err
	}
	if name := d.littered; name != "" {
		d.littered = ""
		if err := d.server.order(ctx, "POST /task/tear_down", instance(name), nil); err != nil {
			return err
		}
	}
	return d.probe(ctx)
}

// probe finds out what ADB reaches. The farm must know that before it gives a task, whose budget it cuts on a real phone.
func (d *device) probe(ctx context.Context) (err error) {
	if d.serial == "" {
		return nil
	}
	if d.emulator, err = farm.IsEmulator(ctx, d.Address()); problem.ClassOf(err) == problem.Device && d.stop == nil {
		return problem.New(problem.Device, "%w", err).Try("Or leave out -d, to reach the phone through AndroidWorld's server.")
	}
	return err
}

// Close never asks the server to close, which would leave it answering with no emulator.
func (d *device) Close() error {
	if d.stop == nil {
		return nil
	}
	return d.stop()
}
