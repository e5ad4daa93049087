// Package memory is what Tapir has learned or been told, kept between runs: SOPs and tips.
package memory

import (
	"context"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/database"
)

// ErrNotFound is in the chain of an error about something that isn't stored.
var ErrNotFound = database.ErrNotFound

// Store is the memory of one home. Many goroutines and processes may use it at once.
type Store struct{ db *database.DB }

// Open opens the memory in a home's folder, which is made if it is missing.
// With no folder it is the user's own, as for the command.
func Open(ctx context.Context, dir string) (_ *Store, err error) {
	if dir == "" {
		if dir, err = home.Dir(); err != nil {
			return nil, err
		}
	}
	db, err := database.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	return &Store{db}, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }
