package farm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"

	"github.com/oklog/ulid/v2"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sqlite"
)

const (
	schemaVersion = 1
	schema        = `
		CREATE TABLE IF NOT EXISTS batches (id TEXT PRIMARY KEY, digest TEXT NOT NULL, setup TEXT NOT NULL);
		CREATE TABLE IF NOT EXISTS tasks (
			batch TEXT NOT NULL, n INTEGER NOT NULL, id TEXT NOT NULL, task TEXT NOT NULL,
			tainted INTEGER NOT NULL DEFAULT 0, result TEXT,
			PRIMARY KEY (batch, n), UNIQUE (batch, id));
		PRAGMA user_version = 1`
)

// Store keeps batches and their results, in a folder of the home that only the user can enter.
type Store struct {
	db  *sql.DB
	dir string
}

// OpenStore opens or creates the store. One from a newer Tapir is refused untouched.
func OpenStore(ctx context.Context, home string) (*Store, error) {
	dir, err := filepath.Abs(filepath.Join(home, "farm"))
	s := &Store{dir: dir}
	if err == nil {
		err = s.open(ctx)
	}
	if err != nil {
		return nil, problem.New(problem.Usage, "cannot open the farm's results in %s: %w", dir, err).
			Try("Check that you can write there. If the folder is damaged, move it aside, and Tapir will start a new one.")
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) (err error) {
	// Each commit is synced, or a power cut could lose the note that a task has paid.
	if s.db, err = sqlite.Open(filepath.Join(s.dir, "results.db"), `PRAGMA synchronous = FULL`); err != nil {
		return err
	}
	s.db.SetMaxOpenConns(1)
	if err = s.migrate(ctx); err != nil {
		s.db.Close()
	}
	return err
}

func (s *Store) migrate(ctx context.Context) error {
	var version int
	if err := s.db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil || version == schemaVersion {
		return err
	}
	if version > schemaVersion {
		return errors.New("they are from a newer Tapir")
	}
	if err := sqlite.UseWAL(ctx, s.db); err != nil {
		return err
	}
	_, err := s.db.ExecContext(ctx, schema)
	return err
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// Setup is what a batch's numbers depend on: the suite, the models, the limits and the like.
type Setup map[string]string

// Begin takes up the unfinished batch that has this set-up and these tasks, unless
// fresh is set, and otherwise starts one. It reads tasks twice.
func (s *Store) Begin(ctx context.Context, setup Setup, tasks iter.Seq[Task], fresh bool) (*Batch, error) {
	// A password could be guessed from its hash, so the digest is of the tasks as they are
	// stored. An earlier Tapir's batch has one of the tasks as they were given.
	asStored, asGiven, given := sha256.New(), sha256.New(), map[string]Task{}
	fmt.Fprintln(io.MultiWriter(asStored, asGiven), encode(setup))
	for task := range tasks {
		stored := task.stored()
		fmt.Fprintln(asStored, encode(stored))
		fmt.Fprintln(asGiven, encode(task))
		if stored != task {
			given[string([]rune(task.ID))] = task
		}
	}
	digest := hex.EncodeToString(asStored.Sum(nil))
	if !fresh {
		batch, err := s.resume(ctx, digest, hex.EncodeToString(asGiven.Sum(nil)))
		if batch != nil {
			batch.given = given
		}
		if batch != nil || err != nil {
			return batch, err
		}
	}
	batch := &Batch{ID: ulid.Make().String(), Setup: setup, store: s, given: given}
	if _, err := batch.hold(); err != nil {
		return nil, err
	}
	if err := batch.insert(ctx, digest, tasks); err != nil {
		return nil, errors.Join(err, batch.Close())
	}
	return batch, nil
}

// resume looks only at the latest batch of its kind, so that one that was given up for a fresh start stays so.
func (s *Store) resume(ctx context.Context, digest, earlierDigest string) (*Batch, error) {
	batches, err := s.batches(ctx, `WHERE digest IN (?, ?) ORDER BY id DESC LIMIT 1`, digest, earlierDigest)
	if err != nil || len(batches) == 0 || batches[0].Ended == batches[0].Tasks {
		return nil, err
	}
	if held, err := batches[0].hold(); !held {
		return nil, cmp.Or[error](err, problem.New(problem.Usage, "another process is running these tasks, as the batch %s", batches[0].ID).
			Try("To give it more phones, stop it first. To run every task a second time, add --fresh."))
	}
	return batches[0], nil
}

// GivenUp returns the unfinished batch that this one is a fresh start of. It is nil
// if there is none, or if some process is still working on it.
func (b *Batch) GivenUp(ctx context.Context) (*Batch, error) {
	earlier, err := b.store.batches(ctx, `WHERE id < ?1 AND digest = (SELECT digest FROM batches WHERE id = ?1) ORDER BY id DESC LIMIT 1`, b.ID)
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	if last := earlier[0]; last.Ended < last.Tasks && !last.Running() {
		return last, nil
	}
	return nil, nil
}

// Batches lists the batches, newest first.
func (s *Store) Batches(ctx context.Context) ([]*Batch, error) {
	return s.batches(ctx, `ORDER BY id DESC`)
}

// Batch finds a batch by its ID, or by "last".
func (s *Store) Batch(ctx context.Context, id string) (*Batch, error) {
	batches, err := s.batches(ctx, `WHERE id = upper(?1) OR ?1 = 'last' ORDER BY id DESC LIMIT 1`, id)
	if err != nil {
		return nil, err
	}
	if len(batches) == 0 {
		return nil, problem.New(problem.Usage, "there is no batch %q", id).Try("See which there are: tapir farm status")
	}
	return batches[0], nil
}

// FaultOf says why a batch took a run for no success. It is empty for any other run.
func FaultOf(ctx context.Context, home, run string) (fault string, err error) {
	s, err := OpenStore(ctx, home)
	if err != nil {
		return "", err
	}
	defer s.Close()
	err = s.db.QueryRowContext(ctx, `SELECT coalesce(max(result ->> 'fault'), '') FROM tasks WHERE result ->> 'run' = ?`, run).Scan(&fault)
	return fault, err
}

func (s *Store) batches(ctx context.Context, clause string, args ...any) (batches []*Batch, err error) {
	rows, err := s.db.QueryContext(ctx, `SELECT id, setup,
		(SELECT count(*) FROM tasks WHERE batch = b.id), (SELECT count(result) FROM tasks WHERE batch = b.id)
		FROM batches b `+clause, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		b := &Batch{store: s}
		if err := rows.Scan(&b.ID, decoder{&b.Setup}, &b.Tasks, &b.Ended); err != nil {
			return nil, err
		}
		batches = append(batches, b)
	}
	return batches, rows.Err()
}

func encode(plain any) string {
	data, _ := json.Marshal(plain) // strings and finite numbers can't fail
	return string(data)
}

// decoder scans a column of JSON.
type decoder struct{ into any }

func (d decoder) Scan(column any) error {
	return json.Unmarshal(fmt.Appendf(nil, "%s", column), d.into)
}
