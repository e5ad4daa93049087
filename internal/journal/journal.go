// Package journal is the stored record of runs: their events and screens, the
// audit, and what reviewers have answered.
package journal

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/database"
)

// Store is an open journal. Many goroutines and processes may use one at once.
type Store struct {
	db *database.DB

	imageAge   time.Duration // how long screenshots are kept; 0 keeps none
	imageBytes int64         // how much they may take in all
}

// Open opens the journal of a home, and drops the screenshots that are beyond the limits.
func Open(ctx context.Context, home string, limits config.Screenshots) (*Store, error) {
	const (
		usualDays, usualMegabytes = 14, 256
		mostDays, mostMegabytes   = 100_000, 1 << 30 // a row of nines stands for no limit, and must not overflow
	)
	db, err := database.Open(ctx, home)
	if err != nil {
		return nil, err
	}
	days, megabytes := *cmp.Or(limits.KeepDays, new(usualDays)), cmp.Or(limits.MaxMegabytes, usualMegabytes)
	s := &Store{db: db, imageAge: time.Duration(min(days, mostDays)) * 24 * time.Hour, imageBytes: int64(min(megabytes, mostMegabytes)) << 20}
	if err := s.expireImages(ctx); err != nil {
		return nil, errors.Join(db.Unreadable(ctx, err), db.Close())
	}
	return s, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// atMost turns a limit of 0 into SQLite's "no limit".
func atMost(limit int) int { return cmp.Or(limit, -1) }
