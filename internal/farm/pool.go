package farm

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/wire"
	"github.com/tapir/tapir/privacy"
)

// Pool has a slot for each of its devices. Pools of different kinds join with append.
type Pool []Slot

// Slot starts or finds one device. A sick one is restarted by closing it and calling its slot again.
type Slot func(context.Context) (Device, error)

// Device is a phone that the farm holds.
type Device interface {
	Address() Address
	// Ready comes before each task. It checks the device, and resets it if that can be done.
	Ready(context.Context) error
	Close() error
}

// Address is where an agent finds a device.
type Address struct {
	Server, Serial string
	// Disposable says that nothing done on it outlives the task, so any task may be run again.
	Disposable bool
	Virtual    bool // it is a demo phone or plays recordings
}

// Aim points an agent's options at the device.
func (a Address) Aim(o agent.Options) agent.Options {
	o.Server, o.Device = a.Server, a.Serial
	if a.Virtual {
		o.Own.WrapPhone = markVirtual(o.Own.WrapPhone)
	}
	return o
}

func markVirtual(wrap func(privacy.Phone) privacy.Phone) func(privacy.Phone) privacy.Phone {
	if wrap == nil {
		return target.AsVirtual
	}
	return func(p privacy.Phone) privacy.Phone { return target.AsVirtual(wrap(p)) }
}

// Attached is the phones with these serials on an ADB server. They are never reset.
func Attached(server string, serials ...string) (pool Pool) {
	for _, serial := range serials {
		pool = append(pool, func(context.Context) (Device, error) { return attached{server, serial}, nil })
	}
	return pool
}

type attached struct{ server, serial string }

func (a attached) Address() Address { return Address{Server: a.server, Serial: a.serial} }

func (attached) Close() error { return nil }

func (a attached) Ready(ctx context.Context) error {
	if a.serial == "" || a.serial == phone.Local || sim.IsVirtual(a.serial) {
		return nil // the agent finds or serves it
	}
	devices, err := phone.Devices(ctx, a.server)
	switch i := slices.IndexFunc(devices, func(d phone.Device) bool { return d.Serial == a.serial }); {
	case err != nil:
		return err
	case i < 0:
		return problem.New(problem.Device, "the phone %s is not connected", a.serial).Try("See which are: tapir devices")
	case devices[i].Remedy != "":
		return problem.New(problem.Device, "the phone %s is %s", a.serial, devices[i].State).Try("%s", devices[i].Remedy)
	}
	return nil
}

// Desks is n places to work on tasks that use no phone.
func Desks(n int) Pool { return Attached("", make([]string, n)...) }

// Virtuals is n virtual phones, each as new for every task.
func Virtuals(n int) (pool Pool) {
	for i := range n {
		pool = append(pool, func(context.Context) (Device, error) {
			server, err := wire.ListenServer("127.0.0.1:0")
			if err != nil {
				return nil, problem.New(problem.Device, "a virtual phone can't be served: %w", err)
			}
			return &Virtual{server: server, serial: fmt.Sprintf("virtual-%d", i+1)}, nil
		})
	}
	return pool
}

// Virtual is a virtual phone behind an ADB server of its own.
type Virtual struct {
	server *wire.Server
	serial string
}

// Address says where it is served.
func (v *Virtual) Address() Address {
	return Address{Server: v.server.Addr(), Serial: v.serial, Disposable: true, Virtual: true}
}

// Ready replaces the phone with a new one.
func (v *Virtual) Ready(context.Context) error {
	v.plug(apps.New(apps.Seed(time.Now()), apps.Options{}))
	return nil
}

func (v *Virtual) plug(screen display.Display) {
	v.server.Plug(v.serial, android.New(android.Options{Display: screen, Serial: v.serial}))
}

// Close stops serving it.
func (v *Virtual) Close() error { return v.server.Close() }

// Show puts a suite's own display on a device, which must be virtual.
func Show(device Device, screen display.Display) error {
	v, ok := device.(*Virtual)
	if !ok {
		return problem.New(problem.Usage, "this suite runs only on virtual phones, and %s is not one", device.Address().Serial)
	}
	v.plug(screen)
	return nil
}

// IsEmulator asks the phone at an address whether it is an emulator or a virtual phone.
func IsEmulator(ctx context.Context, address Address) (bool, error) {
	if address.Server == "" && sim.IsVirtual(address.Serial) {
		return true, nil
	}
	p, err := phone.Open(ctx, phone.Options{Server: address.Server, Serial: address.Serial})
	if err != nil {
		return false, err
	}
	defer p.Close()
	info, err := p.Info(ctx)
	return info.Emulator, err
}
