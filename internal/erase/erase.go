// Package erase takes runs out of every store in a home.
package erase

import (
	"cmp"
	"context"
	"time"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/memory"
)

// Runs erases runs from the journal, from learned SOPs and from the farm's results. It refuses one that is live.
func Runs(ctx context.Context, dir string, store *journal.Store, ids ...string) error {
	return everywhere(ctx, dir, store, ids, time.Time{})
}

// Before erases the runs that began before a time, and returns their number.
// It spares those that are live, and returns their ids.
func Before(ctx context.Context, dir string, store *journal.Store, cutoff time.Time) (erased int, live []string, err error) {
	runs, err := store.Runs(ctx, 0)
	if err != nil {
		return 0, nil, err
	}
	var ids []string
	for _, run := range runs {
		switch {
		case !run.Started.Before(cutoff):
		case store.Live(run.ID):
			live = append(live, run.ID)
		default:
			ids = append(ids, run.ID)
		}
	}
	return len(ids), live, everywhere(ctx, dir, store, ids, cutoff)
}

// everywhere ends with the journal, so that after a failure the runs can still be named.
func everywhere(ctx context.Context, dir string, store *journal.Store, ids []string, cutoff time.Time) error {
	if err := store.CheckEnded(ids...); err != nil {
		return err
	}
	if err := farm.Forget(ctx, dir, ids, cutoff); err != nil || len(ids) == 0 {
		return err
	}
	sops, err := memory.Open(ctx, dir)
	if err != nil {
		return err
	}
	if err := cmp.Or(sops.ForgetRuns(ctx, ids...), sops.Close()); err != nil {
		return err
	}
	return store.RemoveRuns(ctx, ids...)
}

// Expired erases the runs that are older than the config keeps them, if it says how long.
func Expired(ctx context.Context, dir string) error {
	dir, settings, err := home.Load(dir)
	if err != nil || settings.Runs.KeepDays == 0 {
		return nil //nolint:nilerr // Whatever needs the config says what is wrong with it.
	}
	store, err := journal.Open(ctx, dir, settings.Screenshots)
	if err != nil {
		return err
	}
	const mostDays = 100_000 // more would overflow
	cutoff := time.Now().AddDate(0, 0, -min(settings.Runs.KeepDays, mostDays))
	due, err := store.HasRunBefore(ctx, cutoff)
	if due {
		_, _, err = Before(ctx, dir, store, cutoff)
	}
	return cmp.Or(err, store.Close())
}
