package phone

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/gofrs/flock"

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

// reserve keeps other runs off the phone. The lock lies outside Tapir's home,
// which two runs may not share, and the system frees it if this process dies.
func (r route) reserve() (release func(), err error) {
	l := r.link
	server, err := l.client.ResolveAddr()
	if err != nil {
		return nil, explainServer(err)
	}
	if r.host != nil {
		server = "" // every way leads to the one phone
	}
	key := sha256.Sum256([]byte(server + "\n" + hardware(r.name())))
	path := filepath.Join(lockFolder(), fmt.Sprintf("tapir-phone-%x.lock", key[:8]))
	for {
		lock := flock.New(path, flock.SetPermissions(0o644))
		held, err := lock.TryLock()
		if errors.Is(err, fs.ErrPermission) { // another user's file, which Linux won't open with O_CREATE
			lock = flock.New(path, flock.SetFlag(os.O_RDONLY))
			held, err = lock.TryLock()
		}
		switch {
		case err != nil:
			return nil, problem.New(problem.Device, "can't reserve the phone: %w", err).Try("Point TMPDIR at a folder that you can write to.")
		case !held:
			return nil, problem.New(problem.Device, "the phone %s is in use by another run", l.serial).
				Try("Wait for that run to end or stop it, or choose another phone with -d.")
		case !removed(lock):
			return func() {
				os.Remove(path)
				_ = lock.Unlock() // at worst it lasts until this process exits
			}, nil
		}
		_ = lock.Unlock()
	}
}

// lockFolder must be the same for every process. On macOS a login has a TMPDIR
// of its own, which cron, ssh and the servers that apps start may lack.
func lockFolder() string {
	if runtime.GOOS == "darwin" {
		return "/tmp"
	}
	return os.TempDir()
}

// removed reports whether the last holder removed the file just as it was being locked.
func removed(lock *flock.Flock) bool {
	locked, err := lock.Stat()
	if err != nil {
		return false
	}
	current, err := os.Stat(lock.Path())
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(locked, current)
}
