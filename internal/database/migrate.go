package database

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sqlite"
)

// A database's user_version is how many of these it has had, in name order.
//
//go:embed migrations/*.sql
var migrations embed.FS

// applicationID is "TAPR", in the file's header.
const applicationID = 0x54415052

func (db *DB) migrate(ctx context.Context) error {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	version, err := db.version(ctx, db.DB, len(names))
	if err != nil {
		return err
	}
	if err := sqlite.UseWAL(ctx, db.DB); err != nil || version == len(names) {
		return err
	}
	return db.Write(ctx, func(tx *sql.Tx) error {
		// Another process may have migrated while this one waited for the lock.
		version, err := db.version(ctx, tx, len(names))
		if err != nil {
			return err
		}
		for _, name := range names[version:] {
			script, err := migrations.ReadFile(name)
			if err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, string(script)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		_, err = tx.ExecContext(ctx, fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d`, applicationID, len(names)))
		return err
	})
}

// version reads the schema's version, and refuses a database that isn't ours to change.
func (db *DB) version(ctx context.Context, q Querier, newest int) (int, error) {
	type header struct{ version, application, tables int }
	rows, err := All(ctx, q, func(r *sql.Rows, h *header) error { return r.Scan(&h.version, &h.application, &h.tables) },
		`SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id`)
	if err != nil {
		return 0, err
	}
	switch h := rows[0]; {
	case h.version > newest:
		return 0, problem.New(problem.Usage, "%s was written by a newer Tapir (schema %d; this one knows %d)", db.Path, h.version, newest).
			Try("Upgrade Tapir, or set TAPIR_HOME to another folder. The file was not changed.")
	case h.application != applicationID && h != header{}, h.version < 0:
		return 0, problem.New(problem.Usage, "%s is another program's database", db.Path).
			Try("Move it, or set TAPIR_HOME to another folder. The file was not changed.")
	default:
		return h.version, nil
	}
}
