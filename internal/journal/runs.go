package journal

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/internal/problem"
)

// Run is the journal's summary of one instruction carried out on one phone.
type Run struct {
	ID          string    `json:"run"`
	Instruction string    `json:"instruction"`
	Device      string    `json:"device"`
	Planner     string    `json:"planner"`
	Actor       string    `json:"actor"`
	Started     time.Time `json:"started"`

	Outcome      string   `json:"outcome"` // empty while it runs, and if its process was killed
	Reason       string   `json:"reason"`
	Answer       string   `json:"answer"`
	Steps        int      `json:"steps"`
	ModelCalls   int      `json:"model_calls"`
	InputTokens  int      `json:"input_tokens"`
	OutputTokens int      `json:"output_tokens"`
	Cost         float64  `json:"cost"`
	SOP          string   `json:"sop"`
	Repaired     []string `json:"repaired"` // the SOP's steps that no longer fitted
	Seconds      float64  `json:"seconds"`
}

// Entry is one event of a run.
type Entry struct {
	Run   string          `json:"run"`
	Seq   int             `json:"seq"`  // from 1; Append takes 0 for the next
	Time  time.Time       `json:"time"` // Append takes zero for now
	Event string          `json:"event"`
	Data  json.RawMessage `json:"data"`
	Image []byte          `json:"-"` // JPEG
	Tree  []byte          `json:"-"` // XML
}

const runColumns = `id, instruction, device, planner, actor, started, outcome, reason, answer,
	steps, model_calls, input_tokens, output_tokens, cost, sop, repaired, seconds`

// SaveRun stores a run, or updates it. A run is saved before its entries.
func (s *Store) SaveRun(ctx context.Context, r Run) error {
	repaired, err := json.Marshal(append([]string{}, r.Repaired...))
	if err != nil {
		return err
	}
	_, err = s.db.Change(ctx, `INSERT INTO runs (`+runColumns+`)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)
		ON CONFLICT DO UPDATE SET instruction = ?2, device = ?3, planner = ?4, actor = ?5, outcome = ?7, reason = ?8, answer = ?9,
			steps = ?10, model_calls = ?11, input_tokens = ?12, output_tokens = ?13, cost = ?14, sop = ?15, repaired = ?16, seconds = ?17`,
		r.ID, r.Instruction, r.Device, r.Planner, r.Actor, database.Millis(r.Started), r.Outcome, r.Reason, r.Answer,
		r.Steps, r.ModelCalls, r.InputTokens, r.OutputTokens, r.Cost, r.SOP, string(repaired), r.Seconds)
	if err != nil {
		return fmt.Errorf("saving the run: %w", err)
	}
	if r.Outcome == "" {
		return nil
	}
	return s.expireImages(ctx)
}

func scanRun(rows *sql.Rows, r *Run) error {
	var started int64
	var repaired []byte
	if err := rows.Scan(&r.ID, &r.Instruction, &r.Device, &r.Planner, &r.Actor, &started, &r.Outcome, &r.Reason, &r.Answer,
		&r.Steps, &r.ModelCalls, &r.InputTokens, &r.OutputTokens, &r.Cost, &r.SOP, &repaired, &r.Seconds); err != nil {
		return err
	}
	r.Started = time.UnixMilli(started)
	return json.Unmarshal(repaired, &r.Repaired)
}

// Runs returns the newest runs first: limit of them, or all for 0.
func (s *Store) Runs(ctx context.Context, limit int) ([]Run, error) {
	return database.All(ctx, s.db, scanRun, `SELECT `+runColumns+` FROM runs ORDER BY started DESC, rowid DESC LIMIT ?`, atMost(limit))
}

// Run returns a run by its id, a start of it that no other shares, or "last".
func (s *Store) Run(ctx context.Context, ref string) (Run, error) {
	var runs []Run
	var err error
	if ref == "last" {
		runs, err = s.Runs(ctx, 1)
	} else if ref != "" {
		runs, err = database.All(ctx, s.db, scanRun, `SELECT `+runColumns+` FROM runs
			WHERE substr(id, 1, length(?1)) = ?1 COLLATE NOCASE ORDER BY length(id), id LIMIT 2`, ref)
	}
	switch {
	case err != nil:
		return Run{}, err
	case len(runs) == 0 && ref == "last":
		return Run{}, database.Missing("there are no runs yet").Try(`Start one with: tapir run -d demo "turn on dark theme"`)
	case len(runs) == 0:
		return Run{}, database.Missing("there is no run %q", ref).Try("See them with: tapir runs list")
	case len(runs) > 1 && !strings.EqualFold(runs[0].ID, ref):
		return Run{}, problem.New(problem.Usage, "%q starts more than one run's id, such as %s and %s", ref, runs[0].ID, runs[1].ID).
			Try("Give more of it.")
	}
	return runs[0], nil
}

// Append adds an entry to a saved run.
func (s *Store) Append(ctx context.Context, e Entry) error {
	if len(e.Data) == 0 {
		e.Data = []byte("{}")
	}
	tree, err := deflate(e.Tree)
	if err != nil {
		return err
	}
	err = s.db.Write(ctx, func(tx *sql.Tx) error {
		added, err := tx.ExecContext(ctx, `INSERT INTO entries (run, seq, time, event, data, tree)
			VALUES (?1, coalesce(nullif(?2, 0), (SELECT max(seq) + 1 FROM entries WHERE run = ?1), 1), ?3, ?4, ?5, ?6)`,
			e.Run, e.Seq, database.Millis(e.Time), e.Event, string(e.Data), tree)
		if err != nil || len(e.Image) == 0 || s.imageAge <= 0 {
			return err
		}
		id, err := added.LastInsertId()
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO images VALUES (?, ?, ?, ?)`, id, database.Millis(e.Time), len(e.Image), e.Image)
		return err
	})
	if err != nil {
		return fmt.Errorf("writing the journal: %w", err)
	}
	return nil
}

// Entries returns a run's entries in order, with their images and trees.
func (s *Store) Entries(ctx context.Context, run string) ([]Entry, error) {
	return database.All(ctx, s.db, func(rows *sql.Rows, e *Entry) error {
		var at int64
		var data, tree []byte
		err := rows.Scan(&e.Seq, &at, &e.Event, &data, &tree, &e.Image)
		if err != nil {
			return err
		}
		e.Run, e.Time, e.Data = run, time.UnixMilli(at), data
		e.Tree, err = inflate(tree)
		return err
	}, `SELECT seq, entries.time, event, data, tree, jpeg FROM entries LEFT JOIN images ON entry = id WHERE run = ? ORDER BY seq`, run)
}

// expireImages drops screenshots that are too old, then the oldest until the
// rest fit. It takes the write lock only when there are some.
func (s *Store) expireImages(ctx context.Context) error {
	const expired = `SELECT entry FROM (SELECT entry, time, sum(size) OVER (ORDER BY time DESC, entry DESC) AS total FROM images)
		WHERE time < ?1 OR total > ?2`
	cutoff := time.Now().Add(-s.imageAge).UnixMilli()
	var due bool
	err := s.db.QueryRowContext(ctx, `SELECT coalesce(min(time) < ?1 OR sum(size) > ?2, 0) FROM images`, cutoff, s.imageBytes).Scan(&due)
	if err == nil && due {
		_, err = s.db.Change(ctx, `DELETE FROM images WHERE entry IN (`+expired+`)`, cutoff, s.imageBytes)
	}
	return err
}

// packers are kept, because each takes a megabyte to set up, and a tree is a few kilobytes.
var packers = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // only a bad level is an error
	return w
}}

func deflate(plain []byte) ([]byte, error) {
	if len(plain) == 0 {
		return nil, nil
	}
	var packed bytes.Buffer
	w := packers.Get().(*gzip.Writer)
	defer packers.Put(w)
	w.Reset(&packed)
	if _, err := w.Write(plain); err != nil {
		return nil, err
	}
	err := w.Close()
	return packed.Bytes(), err
}

func inflate(packed []byte) ([]byte, error) {
	if len(packed) == 0 {
		return nil, nil
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
