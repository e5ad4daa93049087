package phone

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/tapir/tapir/internal/phone/handset"
	"github.com/tapir/tapir/internal/problem"
)

// reserve keeps other runs off the phone. The lock lies outside Tapir's home,
// which two runs may not share, and the system frees it if this process dies.
func (r route) reserve() (release func(), err error) {
	l := r.link
	server, err := l.client.ResolveAddr()
	if err != nil {
		return nil, explainServer(err)
	}
	if r.host != nil {
		own, _ := handset.Find()
		server = own.Root // every way leads to the one phone
	}
	key := sha256.Sum256([]byte(server + "\n" + hardware(r.name())))
	lock := lockFile
	if runtime.GOOS == "linux" || runtime.GOOS == "android" {
		lock = lockSocket
	}
	release, err = lock(fmt.Sprintf("tapir-phone-%x", key[:8]))
	if errors.Is(err, errReserved) {
		return nil, problem.New(problem.Device, "the phone %s is in use by another run", l.serial).
			Try("Wait for that run to end or stop it, or choose another phone with -d.")
	} else if err != nil {
		return nil, problem.New(problem.Device, "can't reserve the phone: %w", err)
	}
	return release, nil
}

var errReserved = errors.New("another process has the lock")

// lockSocket holds a name among Linux's abstract sockets. No folder would do: runs
// differ in TMPDIR, a service or a snap has a /tmp of its own, and Android has none.
func lockSocket(name string) (release func(), err error) {
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: "@" + name})
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, errReserved
	}
	return func() { socket.Close() }, err
}

func lockFile(name string) (release func(), err error) {
	path := filepath.Join(lockFolder(), name+".lock")
	for {
		lock := flock.New(path, flock.SetPermissions(0o644))
		held, err := lock.TryLock()
		switch {
		case err != nil:
			return nil, err
		case !held:
			return nil, errReserved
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
