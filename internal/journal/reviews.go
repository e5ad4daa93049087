package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/privacy"
)

// verdictAge is how long a reviewer's word is trusted, since an update may
// change what a control does and leave its screen alone.
const verdictAge = 30 * 24 * time.Hour

// SaveEffects remembers a reviewer's word on a screen, until the run that asked is erased.
func (s *Store) SaveEffects(ctx context.Context, key, run string, effects privacy.Effects) error {
	data, err := json.Marshal(effects)
	if err != nil {
		return err
	}
	now := time.Now()
	return s.db.Write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM verdicts WHERE time < ?`, database.Millis(now.Add(-verdictAge))); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO verdicts (key, run, time, effects) VALUES (?, ?, ?, ?)`, key, run, database.Millis(now), string(data))
		return err
	})
}

// Effects returns what is remembered under a key.
func (s *Store) Effects(ctx context.Context, key string) (effects privacy.Effects, found bool, err error) {
	var data []byte
	err = s.db.QueryRowContext(ctx, `SELECT effects FROM verdicts WHERE key = ? AND time >= ?`, key, database.Millis(time.Now().Add(-verdictAge))).Scan(&data)
	if err != nil {
		return effects, false, unlessNoRows(err)
	}
	return effects, true, json.Unmarshal(data, &effects)
}

// Trial is whether a model is fit to review.
type Trial struct {
	Passed bool
	Detail string // its first mistake, if it failed
}

// SaveTrial remembers whether a model is fit to review.
func (s *Store) SaveTrial(ctx context.Context, key string, trial Trial) error {
	_, err := s.db.Change(ctx, `INSERT OR REPLACE INTO trials (key, passed, detail) VALUES (?, ?, ?)`, key, trial.Passed, trial.Detail)
	return err
}

// Trial returns the trial that is remembered under a key.
func (s *Store) Trial(ctx context.Context, key string) (trial Trial, found bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT passed, detail FROM trials WHERE key = ?`, key).Scan(&trial.Passed, &trial.Detail)
	return trial, err == nil, unlessNoRows(err)
}

func unlessNoRows(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
