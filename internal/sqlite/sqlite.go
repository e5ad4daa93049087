// Package sqlite opens database files that only the user can read, and that many
// processes may share. Without cgo it uses a driver in pure Go.
package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
)

// patience is how long a write waits for another process's.
const patience = 15 * time.Second

// Open makes the file and its folder if they are missing. Each connection begins with the pragmas.
func Open(path, pragmas string) (*sql.DB, error) {
	dsn, err := create(path)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector{dsn, fmt.Sprintf("PRAGMA busy_timeout = %d; %s", patience.Milliseconds(), pragmas)}), nil
}

// create makes the file before SQLite does, for its mode: the -wal and -shm
// files inherit it.
func create(path string) (dsn string, err error) {
	if path == "" {
		return "", errors.New("it has no path")
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// Closing any descriptor of a file drops the process's POSIX locks on it, so
	// the database itself is never opened here: an empty file is linked into place.
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := linkEmpty(path); err != nil {
			return "", err
		}
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "_txlock=immediate"}
	return uri.String(), nil
}

func linkEmpty(path string) error {
	empty, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(empty.Name())
	empty.Close()
	if err := os.Link(empty.Name(), path); err == nil || errors.Is(err, os.ErrExist) {
		return nil
	}
	// Android and FAT have no hard links.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// connector sets the pragmas by hand, because the two drivers spell them
// differently in a DSN.
type connector struct{ dsn, pragmas string }

func (connector) Driver() driver.Driver { return newDriver() }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := newDriver().Open(c.dsn)
	if err != nil {
		return nil, err
	}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, c.pragmas, nil); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// UseWAL switches a database to a write-ahead log. It retries by itself, because a
// change of journal mode ignores busy_timeout when two processes attempt it together.
func UseWAL(ctx context.Context, db *sql.DB) error {
	for deadline := time.Now().Add(patience); ; {
		_, err := db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
		if !Locked(err) || time.Now().After(deadline) {
			return err
		}
		if err := pause.For(ctx, 5*time.Millisecond); err != nil {
			return err
		}
	}
}

// turns has, for each database file, the turn to write among this process's connections.
var turns sync.Map

// Turn waits until nobody else in this process is writing to a database. SQLite's
// own wait is no queue: among a hundred runs, some would starve until they failed.
func Turn(ctx context.Context, path string) (done func(), err error) {
	value, _ := turns.LoadOrStore(path, semaphore.NewWeighted(1))
	turn := value.(*semaphore.Weighted)
	return func() { turn.Release(1) }, turn.Acquire(ctx, 1)
}

// Purge finishes a deletion. Freed pages and those that were once split keep stray
// copies of rows, and the log keeps old pages: so the file is rebuilt and the log emptied.
func Purge(ctx context.Context, db *sql.DB, path string) error {
	if _, err := db.ExecContext(ctx, `VACUUM`); err != nil {
		return fmt.Errorf("it is removed, but its traces are not yet erased: %w", err)
	}
	var busy, pages, moved int
	if err := db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &pages, &moved); err != nil {
		return err
	}
	if busy != 0 {
		return problem.New(problem.Unknown, "it is removed, but another process is reading %s, so traces remain in its log", path).
			Try("They go when the last Tapir process ends.")
	}
	return nil
}
