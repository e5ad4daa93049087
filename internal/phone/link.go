package phone

import (
	"context"
	"errors"
	"net"
	"regexp"
	"slices"
	"time"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/problem"
)

// link is one phone's place on an ADB server.
type link struct {
	client adb.Client
	serial string
}

var mdnsName = regexp.MustCompile(`^adb-(.+)-[^-]+\._adb(?:-tls-connect)?\._tcp\.?$`)

func wireless(serial string) bool {
	_, _, err := net.SplitHostPort(serial)
	return err == nil || mdnsName.MatchString(serial)
}

// hardware is the serial that a phone has on USB, which its wireless name contains.
func hardware(serial string) string {
	if m := mdnsName.FindStringSubmatch(serial); m != nil {
		return m[1]
	}
	return serial
}

// state returns the server's word for the phone, or "" if it isn't listed.
func (l link) state(ctx context.Context) (string, error) {
	list, err := l.client.Devices(ctx)
	for _, d := range list {
		if d.Serial == l.serial {
			return d.State, nil
		}
	}
	return "", err
}

// Replaced reports whether the phone has left its ADB server, or is offline
// there, while another is usable. With no other, it is worth waiting for.
func (p *Phone) Replaced(ctx context.Context) bool {
	if p.host != nil {
		return false
	}
	list, _ := p.link.client.Devices(ctx) // the next command reports a server that is down
	there := slices.ContainsFunc(list, func(d adb.Listing) bool { return d.Serial == p.link.serial && d.State != "offline" })
	return !there && slices.ContainsFunc(list, func(d adb.Listing) bool { return d.State == usable })
}

// await waits for the phone to be usable, calling slow once if it isn't at first.
func (l link) await(ctx context.Context, bound, every time.Duration, slow func()) error {
	var (
		state     string
		serverErr error
		redialled time.Time
	)
	back, err := until(ctx, bound, every, func() (bool, error) {
		if state, serverErr = l.state(ctx); state == usable {
			return true, nil
		}
		if slow != nil {
			slow()
			slow = nil
		}
		if (state == "offline" || state == "") && wireless(l.serial) && time.Since(redialled) > 3*time.Second {
			l.redial(ctx)
			redialled = time.Now()
		}
		return false, ctx.Err()
	})
	switch {
	case back || err != nil:
		return err
	case serverErr != nil:
		return explainServer(serverErr)
	}
	return unusable(l.serial, state)
}

// redial revives a wireless phone, which can stay offline for good until it is
// disconnected. The listing tells whether that worked.
func (l link) redial(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_ = l.client.Disconnect(ctx, l.serial)
	_ = l.client.Connect(ctx, l.serial)
}

// explain gives an error of the adb package its class and remedy.
func (l link) explain(err error) error {
	switch {
	case errors.Is(err, adb.ErrNotFound):
		return unusable(l.serial, "")
	case errors.Is(err, adb.ErrOffline):
		return unusable(l.serial, "offline")
	case errors.Is(err, adb.ErrUnauthorized):
		return unusable(l.serial, "unauthorized")
	case errors.Is(err, adb.ErrLost):
		return problem.New(problem.Device, "the link to the phone %s keeps dropping", l.serial).
			Try("Try another cable or USB port, or move nearer to the Wi-Fi router.")
	case dropped(err) && !errors.Is(err, adb.ErrNoServer):
		return problem.New(problem.Device, "the phone %s refuses to run commands", l.serial).
			Try("Tapir needs Android 8 or later. If the phone has that, reconnect it.")
	}
	return explainServer(err)
}

func explainServer(err error) error {
	switch {
	case err == nil || problem.ClassOf(err) != problem.Unknown:
		return err
	case errors.Is(err, adb.ErrAddress):
		return problem.New(problem.Usage, "%w", err).Try("Correct that variable, or unset it.")
	case errors.Is(err, adb.ErrNotInstalled):
		return problem.New(problem.Device, "%w", err).Try("To try Tapir with no phone, add -d demo.")
	case errors.Is(err, adb.ErrNoServer), errors.Is(err, adb.ErrLost):
		return problem.New(problem.Device, "%w", err).
			Try("Start it with `adb start-server`, and check ADB_SERVER_SOCKET and ANDROID_ADB_SERVER_PORT.")
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	}
	return problem.New(problem.Device, "%w", err)
}
