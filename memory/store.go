// Package memory is what Tapir keeps between runs, in one SQLite file: the
// journal, SOPs, tips and the audit.
package memory

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sqlite"
)

// ErrNotFound is in the chain of an error about a run, SOP or tip that isn't stored.
var ErrNotFound = errors.New("not found")

// Options set up a store.
type Options struct {
	Path string // the database file; it and its folder are made if missing

	ImageAge   time.Duration // how long screenshots are kept: 0 for 14 days, negative to keep none
	ImageBytes int64         // how much they may take in all: 0 for 256 MiB
}

// Store is an open database. Many goroutines and processes may use one file at once.
type Store struct {
	db      *sql.DB
	options Options
}

// With WAL, NORMAL commits without an fsync: a crash of the process loses
// nothing, and a power cut only what came after the last call of execSynced.
const pragmas = `PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY`

// Open opens or creates a database, brings its schema up to date, and drops
// expired screenshots. One from a newer Tapir is refused untouched.
func Open(ctx context.Context, o Options) (*Store, error) {
	o.ImageAge = cmp.Or(o.ImageAge, 14*24*time.Hour)
	o.ImageBytes = cmp.Or(o.ImageBytes, 256<<20)
	db, err := sqlite.Open(o.Path, pragmas)
	if err != nil {
		return nil, problem.New(problem.Usage, "cannot create the database %q: %w", o.Path, err).
			Try("Set TAPIR_HOME to a folder that you can write to.")
	}
	s := &Store{db: db, options: o}
	s.db.SetMaxOpenConns(4)
	if err = s.migrate(ctx); err == nil {
		err = s.expireImages(ctx)
	}
	if err == nil {
		return s, nil
	}
	s.db.Close()
	if ctx.Err() != nil || problem.ClassOf(err) != problem.Unknown {
		return nil, err
	}
	return nil, problem.New(problem.Usage, "cannot open the database %s: %w", o.Path, err).
		Try("If it is damaged, move it aside, and Tapir will start a new one.")
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// write runs f in a transaction that holds the write lock from its start.
func (s *Store) write(ctx context.Context, f func(*sql.Tx) error) error {
	done, err := sqlite.Turn(ctx, s.options.Path)
	if err != nil {
		return err
	}
	defer done()
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It fails after a commit, harmlessly.
	if err := f(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// exec writes with one statement.
func (s *Store) exec(ctx context.Context, statement string, args ...any) (result sql.Result, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		result, err = tx.ExecContext(ctx, statement, args...)
		return err
	})
	return result, err
}

// execSynced is exec that waits for the disk. All earlier writes are then on it too, since they share the log.
func (s *Store) execSynced(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	done, err := sqlite.Turn(ctx, s.options.Path)
	if err != nil {
		return nil, err
	}
	defer done()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, `PRAGMA synchronous = FULL`); err != nil {
		return nil, err
	}
	defer conn.ExecContext(ctx, `PRAGMA synchronous = NORMAL`) //nolint:errcheck // At worst, later writes are slower.
	return conn.ExecContext(ctx, statement, args...)
}

// erase finishes a deletion.
func (s *Store) erase(ctx context.Context) error { return sqlite.Purge(ctx, s.db, s.options.Path) }

type querier interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

// all returns a query's rows, each read by scan. It is never nil, so that an
// empty listing is [] in JSON.
func all[T any](ctx context.Context, q querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	list := []T{}
	for rows.Next() {
		var item T
		if err := scan(rows, &item); err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, rows.Err()
}

// notFound reads as its own text, and is an ErrNotFound.
type notFound string

func (n notFound) Error() string { return string(n) }
func (notFound) Unwrap() error   { return ErrNotFound }

func missing(format string, args ...any) *problem.Error {
	return &problem.Error{Class: problem.Usage, Cause: notFound(fmt.Sprintf(format, args...))}
}

// millis is t as stored; the zero time means now.
func millis(t time.Time) int64 {
	if t.IsZero() {
		t = time.Now()
	}
	return t.UnixMilli()
}

// atMost turns a limit of 0 into SQLite's "no limit".
func atMost(limit int) int { return cmp.Or(limit, -1) }
