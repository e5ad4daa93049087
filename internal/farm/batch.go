package farm

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"github.com/oklog/ulid/v2"

	"github.com/tapir/tapir/internal/problem"
)

// Batch is a list of tasks under one set-up, with the results so far.
type Batch struct {
	ID    string `json:"batch"`
	Setup Setup  `json:"setup"`
	Tasks int    `json:"tasks"`
	Ended int    `json:"ended"` // those that had a result when the batch was read

	store *Store
	lock  *flock.Flock
	given map[string]Task // by id, the tasks that are stored without their credentials
}

// Entry is a task in its place in a batch.
type Entry struct {
	Task
	N         int  // from 1
	Sensitive bool // it has begun something sensitive on a real phone, and must not be run again
}

// Started is when the batch was first begun.
func (b *Batch) Started() time.Time {
	id, _ := ulid.Parse(b.ID)
	return id.Timestamp()
}

// hold makes this process the batch's only worker, until Close or its death.
func (b *Batch) hold() (bool, error) {
	b.lock = flock.New(filepath.Join(b.store.dir, b.ID+".lock"))
	return b.lock.TryLock()
}

// Running reports whether some process is working on the batch.
func (b *Batch) Running() bool {
	lock := flock.New(filepath.Join(b.store.dir, b.ID+".lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Close lets another process take up a batch that came from Begin.
func (b *Batch) Close() error {
	left, err := b.Pending(context.Background(), 0, 1)
	if err = errors.Join(err, b.lock.Close()); err == nil && len(left) == 0 {
		os.Remove(b.lock.Path())
	}
	return err
}

func (b *Batch) insert(ctx context.Context, digest string, tasks iter.Seq[Task]) error {
	tx, err := b.store.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It fails after a commit, harmlessly.
	if _, err := tx.ExecContext(ctx, `INSERT INTO batches VALUES (?, ?, ?)`, b.ID, digest, encode(b.Setup)); err != nil {
		return err
	}
	for task := range tasks {
		b.Tasks++
		id := string([]rune(task.ID)) // as JSON gives it back, if it came from a file's name that isn't UTF-8
		added, err := changes(tx.ExecContext(ctx, `INSERT OR IGNORE INTO tasks (batch, n, id, task) VALUES (?, ?, ?, ?)`, b.ID, b.Tasks, id, encode(task.stored())))
		if err != nil {
			return fmt.Errorf("storing the task %q: %w", id, err)
		}
		if !added {
			return problem.New(problem.Usage, "two tasks have the id %q", id).Try("Give each file once, under a name of its own. --repeat adds #2, #3 and so on to the ids.")
		}
	}
	return tx.Commit()
}

// Pending returns up to limit tasks that have no result, from after the entry numbered after.
func (b *Batch) Pending(ctx context.Context, after, limit int) (entries []Entry, err error) {
	rows, err := b.store.db.QueryContext(ctx,
		`SELECT n, task, tainted FROM tasks WHERE batch = ? AND n > ? AND result IS NULL ORDER BY n LIMIT ?`, b.ID, after, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var e Entry
		if err := rows.Scan(&e.N, decoder{&e.Task}, &e.Sensitive); err != nil {
			return nil, err
		}
		if given, ok := b.given[e.ID]; ok {
			e.Instruction, e.Expected = given.Instruction, given.Expected
		}
		entries = append(entries, e)
	}
	return entries, rows.Err()
}

// MarkSensitive records that a task is about to do something sensitive on a real phone.
func (b *Batch) MarkSensitive(ctx context.Context, task Task) error {
	_, err := b.store.db.ExecContext(ctx, `UPDATE tasks SET tainted = 1 WHERE batch = ? AND id = ?`, b.ID, task.ID)
	return err
}

// Finish stores a task's result, and reports whether it is the first. A later one is dropped.
func (b *Batch) Finish(ctx context.Context, result Result) (first bool, err error) {
	result.Task = result.stored()
	data, err := json.Marshal(result)
	if err != nil {
		return false, err
	}
	return changes(b.store.db.ExecContext(ctx, `UPDATE tasks SET result = ? WHERE batch = ? AND id = ? AND result IS NULL`, string(data), b.ID, result.ID))
}

// changes reports whether a statement changed a row.
func changes(done sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := done.RowsAffected()
	return rows > 0, err
}

// Results visits the results in the order of their tasks. visit must not use the store.
func (b *Batch) Results(ctx context.Context, visit func(Result) error) error {
	return b.resultsByTask(ctx, func(_ int, r Result) error { return visit(r) })
}

// resultsByTask is Results with each task's place in its list, which all its rounds of [Repeat] share.
func (b *Batch) resultsByTask(ctx context.Context, visit func(place int, r Result) error) error {
	rounds, _ := strconv.Atoi(b.Setup["repeat"])
	listed := b.Tasks / max(rounds, 1)
	rows, err := b.store.db.QueryContext(ctx, `SELECT n, result FROM tasks WHERE batch = ? AND result IS NOT NULL ORDER BY n`, b.ID)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var n int
		var result Result
		if err := rows.Scan(&n, decoder{&result}); err != nil {
			return err
		}
		if err := visit((n-1)%listed, result); err != nil {
			return err
		}
	}
	return rows.Err()
}
