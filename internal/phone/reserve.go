package phone

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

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
