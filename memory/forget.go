package memory

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/sop"
)

// ForgetRuns takes out of learned SOPs what some runs saw. It is called while the journal still has those runs.
func (s *Store) ForgetRuns(ctx context.Context, runs ...string) error {
	var written []Stored
	err := s.db.Write(ctx, func(tx *sql.Tx) (err error) {
		if written, err = database.All(ctx, tx, scanSOP, selectSOPs+current+writtenByRuns, database.JSONList(runs)); err != nil {
			return err
		}
		return forgetValues(ctx, tx, written)
	})
	if err != nil || len(written) == 0 {
		return err
	}
	return s.db.Purge(ctx)
}

// writtenByRuns finds the SOPs that have a version from one of the runs. When the last
// run goes, so do the values of those that were erased by an earlier Tapir.
const writtenByRuns = `AND (
	origin = 'learned' AND NOT EXISTS (SELECT 1 FROM runs WHERE id NOT IN (SELECT value FROM json_each(?1)))
	OR EXISTS (SELECT 1 FROM runs JOIN sop_versions old ON old.sop = sops.id
		WHERE runs.id IN (SELECT value FROM json_each(?1)) AND runs.sop = sops.name COLLATE NOCASE
		AND old.time BETWEEN runs.started AND runs.started + runs.seconds * 1000 + 1))`

// forgetValues leaves of each SOP only its current version, without what
// the runs saw. A learned one that can't do without that is removed.
func forgetValues(ctx context.Context, tx *sql.Tx, written []Stored) error {
	for _, stored := range written {
		if stored.Origin != Learned {
			continue // the user has since made it their own
		}
		bare, usable := stored.SOP.WithoutValues()
		if err := replaceHistory(ctx, tx, stored, bare, usable); err != nil {
			return err
		}
	}
	return nil
}

func replaceHistory(ctx context.Context, tx *sql.Tx, stored Stored, bare sop.SOP, usable bool) error {
	var id int64
	if err := tx.QueryRowContext(ctx, `SELECT id FROM sops WHERE name = ?`, stored.SOP.Name).Scan(&id); err != nil {
		return err
	}
	if !usable {
		_, err := tx.ExecContext(ctx, `DELETE FROM sops WHERE id = ?`, id)
		return err
	}
	body, err := json.Marshal(bare)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM sop_versions WHERE sop = ? AND version != ?`, id, stored.Version); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE sop_versions SET body = ?, note = 'learned, from a run that was erased' WHERE sop = ?`, string(body), id); err != nil {
		return err
	}
	return index(ctx, tx, id, bare)
}
