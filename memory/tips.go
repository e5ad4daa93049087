package memory

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/internal/problem"
)

// Tip is a fact that the user wrote or accepted.
type Tip struct {
	ID   int    `json:"id"`
	App  string `json:"app"` // a package or a label; empty for every app
	Text string `json:"text"`
}

// Every tip costs tokens at each step in its app.
const maxTip = 500

// AddTip stores a tip as one line, and returns it with its id. Adding it again changes nothing.
func (s *Store) AddTip(ctx context.Context, t Tip) (Tip, error) {
	t.App, t.Text = strings.TrimSpace(t.App), strings.Join(strings.Fields(t.Text), " ")
	if n := utf8.RuneCountInString(t.Text); n == 0 || n > maxTip {
		return Tip{}, problem.New(problem.Usage, "a tip has 1 to %d characters, and this has %d", maxTip, n).
			Try("Write one short fact a tip.")
	}
	err := s.db.QueryRowContext(ctx, `INSERT INTO tips (app, text) VALUES (?, ?)
		ON CONFLICT DO UPDATE SET text = text RETURNING id`, t.App, t.Text).Scan(&t.ID)
	return t, err
}

// Tips returns the tips for every app and for the one known by these names (its
// package, its label). With no names it returns all tips.
func (s *Store) Tips(ctx context.Context, names ...string) ([]Tip, error) {
	tips, err := database.All(ctx, s.db, func(rows *sql.Rows, t *Tip) error { return rows.Scan(&t.ID, &t.App, &t.Text) },
		`SELECT id, app, text FROM tips ORDER BY app, id`)
	if len(names) == 0 {
		return tips, err
	}
	return slices.DeleteFunc(tips, func(t Tip) bool {
		return t.App != "" && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, t.App) })
	}), err
}

// RemoveTip erases a tip.
func (s *Store) RemoveTip(ctx context.Context, id int) error {
	removed, err := s.db.Change(ctx, `DELETE FROM tips WHERE id = ?`, id)
	if err != nil {
		return err
	}
	if n, _ := removed.RowsAffected(); n == 0 {
		return database.Missing("there is no tip %d", id).Try("See them with: tapir tip list")
	}
	return s.db.Purge(ctx)
}
