package journal

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/internal/problem"
)

// Hold marks a run as live, so that it isn't erased, until release or the end of this process.
func (s *Store) Hold(run string) (release func(), err error) {
	lock := flock.New(s.lockPath(run))
	if err = os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err == nil {
		err = lock.Lock()
	}
	return func() {
		_ = lock.Close() // at worst it lasts until this process exits
		os.Remove(lock.Path())
	}, err
}

func (s *Store) lockPath(run string) string {
	return filepath.Join(filepath.Dir(s.db.Path), "live", filepath.Base(run)+".lock")
}

// Live reports whether some process holds a run. One that was killed is not live.
func (s *Store) Live(run string) bool {
	lock := flock.New(s.lockPath(run), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// HasRunBefore reports whether any run began before a time.
func (s *Store) HasRunBefore(ctx context.Context, t time.Time) (has bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM runs WHERE started < ?)`, t.UnixMilli()).Scan(&has)
	return has, err
}

// CheckEnded refuses to have runs erased if one of them is live.
func (s *Store) CheckEnded(ids ...string) error {
	if i := slices.IndexFunc(ids, s.Live); i >= 0 {
		return problem.New(problem.Usage, "the run %s is still going, so it can't be erased", ids[i]).Try("Wait for it, or stop it.")
	}
	return nil
}

// RemoveRuns erases runs from the file, with their entries, their audit and
// their verdicts: all of them, or none if one is live.
func (s *Store) RemoveRuns(ctx context.Context, ids ...string) error {
	if err := s.CheckEnded(ids...); err != nil {
		return err
	}
	err := s.db.Write(ctx, func(tx *sql.Tx) error {
		for _, table := range []string{"runs WHERE id", "audit WHERE run", "verdicts WHERE run"} {
			if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` IN (SELECT value FROM json_each(?))`, database.JSONList(ids)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, id := range ids {
		os.Remove(s.lockPath(id)) // a run that was killed leaves it
	}
	return s.db.Purge(ctx)
}
