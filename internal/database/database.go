// Package database opens tapir.db, the one SQLite file of a home, and keeps its schema
// up to date. The journal and memory each have their tables in it.
package database

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sqlite"
)

// ErrNotFound is in the chain of an error about a run, SOP or tip that isn't stored.
var ErrNotFound = errors.New("not found")

// DB is an open database. Many goroutines and processes may use one file at once.
type DB struct {
	*sql.DB // for reading
	Path    string
}

// With WAL, NORMAL commits without an fsync: a crash of the process loses
// nothing, and a power cut only what came after the last call of ChangeSynced.
const pragmas = `PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY`

// Open opens or creates the database in a folder, and brings its schema
// up to date. One from a newer Tapir is refused untouched.
func Open(ctx context.Context, home string) (*DB, error) {
	path := filepath.Join(home, "tapir.db")
	pool, err := sqlite.Open(path, pragmas)
	if err != nil {
		return nil, problem.New(problem.Usage, "cannot create the database %q: %w", path, err).
			Try("Set TAPIR_HOME to a folder that you can write to.")
	}
	db := &DB{pool, path}
	db.SetMaxOpenConns(4)
	if err = db.migrate(ctx); err == nil {
		return db, nil
	}
	db.Close()
	return nil, db.Unreadable(ctx, err)
}

// Unreadable gives a remedy to an error that came while the database was being opened, if it has none.
func (db *DB) Unreadable(ctx context.Context, err error) error {
	if ctx.Err() != nil || problem.ClassOf(err) != problem.Unknown {
		return err
	}
	return problem.New(problem.Usage, "cannot open the database %s: %w", db.Path, err).
		Try("If it is damaged, move it aside, and Tapir will start a new one.")
}

// Write runs f in a transaction that holds the write lock from its start.
func (db *DB) Write(ctx context.Context, f func(*sql.Tx) error) error {
	done, err := sqlite.Turn(ctx, db.Path)
	if err != nil {
		return err
	}
	defer done()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It fails after a commit, harmlessly.
	if err := f(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Change writes with one statement.
func (db *DB) Change(ctx context.Context, statement string, args ...any) (result sql.Result, err error) {
	err = db.Write(ctx, func(tx *sql.Tx) error {
		result, err = tx.ExecContext(ctx, statement, args...)
		return err
	})
	return result, err
}

// ChangeSynced is Change that waits for the disk. All earlier writes are then on it too, since they share the log.
func (db *DB) ChangeSynced(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	done, err := sqlite.Turn(ctx, db.Path)
	if err != nil {
		return nil, err
	}
	defer done()
	conn, err := db.Conn(ctx)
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

// Purge finishes a deletion, by taking its traces out of the file.
func (db *DB) Purge(ctx context.Context) error { return sqlite.Purge(ctx, db.DB, db.Path) }

// Querier is a database or a transaction.
type Querier interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

// All returns a query's rows, each read by scan. It is never nil, so that an
// empty listing is [] in JSON.
func All[T any](ctx context.Context, q Querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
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

// Missing is the error for something that is not stored.
func Missing(format string, args ...any) *problem.Error {
	return &problem.Error{Class: problem.Usage, Cause: notFound(fmt.Sprintf(format, args...))}
}

// Millis is t as stored; the zero time means now.
func Millis(t time.Time) int64 {
	if t.IsZero() {
		t = time.Now()
	}
	return t.UnixMilli()
}

// JSONList is a list as an argument of json_each.
func JSONList[T string | int64](list []T) string {
	data, _ := json.Marshal(list) // Strings and numbers can't fail.
	return string(data)
}
