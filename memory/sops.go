package memory

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/sop"
)

// Origin is where an SOP came from.
type Origin string

// The origins.
const (
	Learned  Origin = "learned" // from a verified run
	Written  Origin = "written" // from a file
	Taught   Origin = "taught"
	Imported Origin = "imported"
	Proposed Origin = "proposed" // by a guest, such as an MCP caller
)

// Stored is one version of an SOP, with the SOP's record.
type Stored struct {
	SOP    sop.SOP `json:"sop"`
	Origin Origin  `json:"origin"`
	Note   string  `json:"note"` // why this version was made

	// Unverified keeps it from being matched: a learned one until it is proved or
	// approved, a proposed one until it is approved, and any other until it has had a success.
	Unverified bool `json:"unverified"`

	// File is the SOP's file as the user wrote it. It is kept if it has comments, which a changed SOP takes over.
	File string `json:"-"`

	// The store sets the rest. Leave them as they were read to change that version.
	Version   int       `json:"version"`
	Saved     time.Time `json:"saved"`
	Successes int       `json:"successes"`
	Failures  int       `json:"failures"`
	Retired   bool      `json:"retired"` // it kept failing, and is matched no more until it is mended or succeeds
}

// YAML is the SOP's file, with the user's comments.
func (s Stored) YAML() []byte {
	if s.File != "" {
		return []byte(s.File)
	}
	return s.SOP.YAML()
}

// AwaitsApproval reports whether a guest proposed it, and the user has yet to agree.
// No instruction recalls such an SOP, even as a guide.
func (s Stored) AwaitsApproval() bool { return s.Origin == Proposed && s.Unverified }

// retireAfter is how many failures in a row retire an SOP.
const retireAfter = 3

const selectSOPs = `SELECT body, file, origin, note, unverified, v.version, time, successes, failures, streak
	FROM sops JOIN sop_versions v ON v.sop = sops.id `

const current = `WHERE v.version = sops.version `

func scanSOP(rows *sql.Rows, s *Stored) error {
	var body []byte
	var saved int64
	var streak int
	if err := rows.Scan(&body, &s.File, &s.Origin, &s.Note, &s.Unverified, &s.Version, &saved, &s.Successes, &s.Failures, &streak); err != nil {
		return err
	}
	s.Saved, s.Retired = time.UnixMilli(saved), streak >= retireAfter
	return json.Unmarshal(body, &s.SOP)
}

// SOPs returns the current version of each SOP, by name.
func (s *Store) SOPs(ctx context.Context) ([]Stored, error) {
	return database.All(ctx, s.db, scanSOP, selectSOPs+current+`ORDER BY name`)
}

// SOP returns the versions of one SOP, the current one first.
func (s *Store) SOP(ctx context.Context, name string) ([]Stored, error) {
	versions, err := database.All(ctx, s.db, scanSOP, selectSOPs+`WHERE name = ? ORDER BY v.version DESC`, name)
	if err == nil && len(versions) == 0 {
		return nil, noSOP(name)
	}
	return versions, err
}

func noSOP(name string) error {
	return database.Missing("there is no SOP %q", name).Try("See them with: tapir sop list")
}

// SaveOptions say what becomes of a stored SOP that has the same name.
type SaveOptions struct {
	// Replace makes the SOP that one's next version. Otherwise its name is taken
	// as made up: a stored SOP of the same origin and wording is superseded,
	// and failing that it gets a free name.
	// A proposed SOP does none of these: a name that is taken is an error.
	Replace bool

	// Renames names a stored SOP that this one replaces under its new name, keeping its versions and its record.
	Renames string
}

// SaveSOP stores an SOP, and returns it as it was stored. One that has a Version
// is a change to that version: the error is an [ErrNotFound] if the SOP has since
// been changed or removed.
func (s *Store) SaveSOP(ctx context.Context, stored Stored, o SaveOptions) (saved Stored, err error) {
	err = s.db.Write(ctx, func(tx *sql.Tx) error {
		switch {
		case stored.Version != 0:
			err = stillCurrent(ctx, tx, stored)
		case stored.Origin == Proposed:
			err = nameIsFree(ctx, tx, stored.SOP.Name)
		case o.Renames != "":
			_, err = tx.ExecContext(ctx, `UPDATE sops SET name = ? WHERE name = ?`, stored.SOP.Name, o.Renames)
		case !o.Replace:
			stored, err = place(ctx, tx, stored)
		}
		if err == nil {
			saved, err = saveSOP(ctx, tx, stored)
		}
		return err
	})
	return saved, err
}

// nameIsFree keeps a guest from replacing even its own SOP, which the user may have read and be about to approve.
func nameIsFree(ctx context.Context, tx *sql.Tx, name string) error {
	holders, err := database.All(ctx, tx, scanSOP, selectSOPs+current+`AND name = ?`, name)
	if err == nil && len(holders) > 0 {
		return problem.New(problem.Usage, "there is already an SOP named %s", name).Try("Choose another name. Only the user can replace or remove one.")
	}
	return err
}

// stillCurrent compares the time too, as an SOP that is removed and added again counts its versions afresh.
func stillCurrent(ctx context.Context, tx *sql.Tx, stored Stored) error {
	now, err := database.All(ctx, tx, scanSOP, selectSOPs+current+`AND name = ?`, stored.SOP.Name)
	same := func(s Stored) bool {
		return s.Version == stored.Version && (stored.Saved.IsZero() || s.Saved.Equal(stored.Saved))
	}
	if err == nil && !slices.ContainsFunc(now, same) {
		return database.Missing("version %d of the SOP %s is no longer the current one", stored.Version, stored.SOP.Name).Try("Read it again, and make the change there.")
	}
	return err
}

func saveSOP(ctx context.Context, tx *sql.Tx, stored Stored) (Stored, error) {
	if err := stored.SOP.Check(); err != nil {
		return Stored{}, err
	}
	stored.SOP.Format = 1
	body, err := json.Marshal(stored.SOP)
	if err != nil {
		return Stored{}, err
	}
	stored.File = stored.commentedFile()
	same, err := database.All(ctx, tx, scanSOP, selectSOPs+current+`AND name = ? AND body = ? AND file = ? AND streak < ?`, stored.SOP.Name, string(body), stored.File, retireAfter)
	if err != nil {
		return Stored{}, err
	} else if len(same) > 0 && (stored.Unverified || !same[0].Unverified) {
		return same[0], nil
	}
	var id int64
	err = tx.QueryRowContext(ctx, `INSERT INTO sops (name, origin, unverified, version, outline) VALUES (?1, ?2, ?3, 1, '')
		ON CONFLICT DO UPDATE SET name = ?1, origin = ?2, unverified = ?3, version = version + 1, streak = 0
		RETURNING id, version, successes, failures`,
		stored.SOP.Name, string(stored.Origin), stored.Unverified).Scan(&id, &stored.Version, &stored.Successes, &stored.Failures)
	if err != nil {
		return Stored{}, err
	}
	stored.Saved, stored.Retired = time.UnixMilli(time.Now().UnixMilli()), false
	_, err = tx.ExecContext(ctx, `INSERT INTO sop_versions (sop, version, time, note, body, file) VALUES (?, ?, ?, ?, ?, ?)`, id, stored.Version, database.Millis(stored.Saved), stored.Note, string(body), stored.File)
	if err != nil {
		return Stored{}, err
	}
	if stored.AwaitsApproval() {
		return stored, nil // Recall finds only what is in the index.
	}
	return stored, index(ctx, tx, id, stored.SOP)
}

// place finds where an SOP with a made-up name belongs, without taking another's place by accident.
func place(ctx context.Context, tx *sql.Tx, stored Stored) (Stored, error) {
	base := []rune(stored.SOP.Name)
	for n := 2; ; n++ {
		holders, err := database.All(ctx, tx, scanSOP, selectSOPs+current+`AND name = ?`, stored.SOP.Name)
		if err != nil || len(holders) == 0 || slices.ContainsFunc(holders, stored.supersedes) {
			return stored, err
		}
		stored.SOP.Name = fmt.Sprintf("%s-%d", string(base[:min(len(base), 70)]), n)
	}
}

// supersedes reports whether s is a newer SOP for old's very wording, and no worse.
func (s Stored) supersedes(old Stored) bool {
	if old.Origin != s.Origin || old.SOP.Instruction != s.SOP.Instruction {
		return false
	}
	if s.Origin != Learned {
		return s.Unverified == old.Unverified
	}
	return old.Retired || old.SOP.GuideOnly != "" || s.ready()
}

func (s Stored) ready() bool { return !s.Unverified && !s.Retired && s.SOP.GuideOnly == "" }

// ApproveSOP makes an SOP ready on the user's word, as its next version. Its steps keep their authors.
func (s *Store) ApproveSOP(ctx context.Context, stored Stored) (Stored, error) {
	stored.SOP, stored.Unverified, stored.Note = stored.SOP.Approved(), false, "approved"
	return s.SaveSOP(ctx, stored, SaveOptions{})
}

// CountSOP enters a run of an SOP in its record. A success verifies one that
// wasn't learned or proposed, and three failures in a row retire it.
func (s *Store) CountSOP(ctx context.Context, name string, success bool) error {
	change := `failures = failures + 1, streak = streak + 1`
	if success {
		change = `successes = successes + 1, streak = 0, unverified = unverified AND origin IN ('learned', 'proposed')`
	}
	_, err := s.db.Change(ctx, `UPDATE sops SET `+change+` WHERE name = ?`, name)
	return err
}

// RemoveSOPs erases SOPs with all their versions: all of them, or none.
func (s *Store) RemoveSOPs(ctx context.Context, names ...string) error {
	err := s.db.Write(ctx, func(tx *sql.Tx) error {
		for _, name := range names {
			if err := tx.QueryRowContext(ctx, `SELECT id FROM sops WHERE name = ?`, name).Scan(new(int64)); errors.Is(err, sql.ErrNoRows) {
				return noSOP(name)
			} else if err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM sops WHERE name IN (SELECT value FROM json_each(?))`, database.JSONList(names))
		return err
	})
	if err != nil {
		return err
	}
	return s.db.Purge(ctx)
}
