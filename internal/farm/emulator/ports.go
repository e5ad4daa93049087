package emulator

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/problem"
)

const (
	firstPort       = 5554
	usualPorts      = 16 // as many as adb looks for
	maxPortVariable = "ADB_LOCAL_TRANSPORT_MAX_PORT"
)

// port is an emulator's console port. Its adbd has the next one.
type port struct {
	number int
	lock   *flock.Flock // an emulator binds its ports late, and frees them at each reset
}

func serial(port int) string { return "emulator-" + strconv.Itoa(port) }

func (o Options) ports() (ports []int) {
	raised, _ := strconv.Atoi(os.Getenv(maxPortVariable))
	last := min(max(o.FirstPort+2*usualPorts-1, raised), 1<<16-1)
	for p := o.FirstPort; p < last; p += 2 {
		ports = append(ports, p)
	}
	return ports
}

// claimPort passes over every emulator that is not ours, since a task must never reach one.
func (o Options) claimPort(ctx context.Context) (port, error) {
	// This also starts the ADB server, which must be up when the emulator announces itself.
	attached, err := phone.Devices(ctx, o.Server)
	if err != nil {
		return port{}, err
	}
	dir := filepath.Join(o.Home, "farm")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return port{}, problem.New(problem.Usage, "an emulator's port can't be reserved: %w", err)
	}
	ports := o.ports()
	for _, number := range ports {
		lock := flock.New(filepath.Join(dir, serial(number)+".lock"))
		held, err := lock.TryLock()
		if err != nil {
			return port{}, problem.New(problem.Usage, "an emulator's port can't be reserved: %w", err)
		}
		listed := slices.ContainsFunc(attached, func(d phone.Device) bool { return d.Serial == serial(number) })
		if held && !listed && free(number) && free(number+1) {
			return port{number, lock}, nil
		}
		lock.Close()
	}
	return port{}, problem.New(problem.Device, "every emulator port from %d to %d is in use", ports[0], ports[len(ports)-1]).
		Try("Stop some emulators, or choose other ports with --emulator-port.")
}

func free(port int) bool {
	l, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	return err == nil && l.Close() == nil
}
