package journal

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/xml"
	"html"
	"regexp"
	"strings"

	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/internal/redact/rewrite"
)

// Redact passes every text of a run through f, and erases the old ones from the
// file. A screenshot goes if the tree beside it had anything to redact.
func (s *Store) Redact(ctx context.Context, run string, f func(string) string) error {
	r, err := s.Run(ctx, run)
	if err != nil {
		return err
	}
	r.Instruction, r.Reason, r.Answer = f(r.Instruction), f(r.Reason), f(r.Answer)
	for i, text := range r.Repaired {
		r.Repaired[i] = f(text)
	}
	if err := s.SaveRun(ctx, r); err != nil {
		return err
	}
	err = s.db.Write(ctx, func(tx *sql.Tx) error {
		if err := redactEntries(ctx, tx, r.ID, f); err != nil {
			return err
		}
		return redactAudit(ctx, tx, r.ID, f)
	})
	if err != nil {
		return err
	}
	return s.db.Purge(ctx)
}

// pair is a row's id and two of its columns.
type pair struct {
	id   int64
	a, b []byte
}

func scanPair(rows *sql.Rows, p *pair) error { return rows.Scan(&p.id, &p.a, &p.b) }

func redactEntries(ctx context.Context, tx *sql.Tx, run string, f func(string) string) error {
	entries, err := database.All(ctx, tx, scanPair, `SELECT id, data, tree FROM entries WHERE run = ?`, run)
	if err != nil {
		return err
	}
	for _, e := range entries {
		tree, err := inflate(e.b)
		if err != nil {
			return err
		}
		if clean := redactXML(tree, f); !bytes.Equal(clean, tree) {
			if e.b, err = deflate(clean); err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, `DELETE FROM images WHERE entry = ?`, e.id); err != nil {
				return err
			}
		}
		if _, err := tx.ExecContext(ctx, `UPDATE entries SET data = ?, tree = ? WHERE id = ?`, redactJSON(e.a, f), e.b, e.id); err != nil {
			return err
		}
	}
	return nil
}

func redactAudit(ctx context.Context, tx *sql.Tx, run string, f func(string) string) error {
	records, err := database.All(ctx, tx, scanPair, `SELECT id, decision, sent FROM audit WHERE run = ?`, run)
	if err != nil {
		return err
	}
	for _, r := range records {
		if _, err := tx.ExecContext(ctx, `UPDATE audit SET decision = ?, sent = ? WHERE id = ?`, redactJSON(r.a, f), redactJSON(r.b, f), r.id); err != nil {
			return err
		}
	}
	return nil
}

var xmlText = regexp.MustCompile(`\s(?:text|content-desc|hint)="[^"]*"`)

func redactJSON(data []byte, f rewrite.Func) string { return string(f.JSON(data)) }

func redactXML(tree []byte, f func(string) string) []byte {
	return xmlText.ReplaceAllFunc(tree, func(attribute []byte) []byte {
		name, escaped, _ := strings.Cut(string(attribute[:len(attribute)-1]), `"`)
		text := html.UnescapeString(escaped)
		if f(text) == text {
			return attribute
		}
		b := bytes.NewBufferString(name + `"`)
		_ = xml.EscapeText(b, []byte(f(text))) // A buffer can't fail.
		return append(b.Bytes(), '"')
	})
}
