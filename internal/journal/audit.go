package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/privacy"
)

// Record is one line of the audit. It has a Decision or a Sent.
type Record struct {
	Run      string            `json:"run"`
	Time     time.Time         `json:"time"` // Record takes zero for now
	Decision *privacy.Decision `json:"decision,omitempty"`
	Sent     *Sent             `json:"sent,omitempty"`
}

// Sent is a request to a model, as it left this process.
type Sent struct {
	Model string `json:"model"`
	Role  string `json:"role"` // planner, actor or reviewer
	Local bool   `json:"local"`
	Text  string `json:"text"`  // the prompt, after the mask
	Image bool   `json:"image"` // a screenshot went with it

	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Record adds to the audit. A decision is on the disk when it returns, with the journal so
// far: a run that is resumed after a power cut must know what it may already have paid.
func (s *Store) Record(ctx context.Context, r Record) error {
	decision, err := json.Marshal(r.Decision)
	if err != nil {
		return err
	}
	sent, err := json.Marshal(r.Sent)
	if err != nil {
		return err
	}
	exec := s.db.Change
	if r.Decision != nil {
		exec = s.db.ChangeSynced
	}
	_, err = exec(ctx, `INSERT INTO audit (run, time, decision, sent) VALUES (?, ?, ?, ?)`,
		r.Run, database.Millis(r.Time), string(decision), string(sent))
	if err != nil {
		return fmt.Errorf("writing the audit: %w", err)
	}
	return nil
}

// Audit returns the records of the run with that id, or of every run for "", in
// order: the last limit of them, or all for 0.
func (s *Store) Audit(ctx context.Context, run string, limit int) ([]Record, error) {
	return database.All(ctx, s.db, func(rows *sql.Rows, r *Record) error {
		var at int64
		var decision, sent []byte
		if err := rows.Scan(&r.Run, &at, &decision, &sent); err != nil {
			return err
		}
		r.Time = time.UnixMilli(at)
		if err := json.Unmarshal(decision, &r.Decision); err != nil {
			return err
		}
		return json.Unmarshal(sent, &r.Sent)
	}, `SELECT run, time, decision, sent FROM
		(SELECT * FROM audit WHERE ?1 IN ('', run) ORDER BY id DESC LIMIT ?2) ORDER BY id`, run, atMost(limit))
}

// SentTo reports whether the audit has a request to the model of that name.
func (s *Store) SentTo(ctx context.Context, model string) (sent bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM audit WHERE sent ->> 'model' = ?)`, model).Scan(&sent)
	return sent, err
}
