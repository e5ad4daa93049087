package database

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sqlite"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOtherDatabasesAreRefusedUntouched(t *testing.T) {
	for script, want := range map[string]string{
		`CREATE TABLE future (x); PRAGMA user_version = 999`: "newer Tapir",
		`CREATE TABLE recipes (x)`:                           "another program's",
		``:                                                   "damaged",
	} {
		path := filepath.Join(t.TempDir(), "tapir.db")
		if script == "" {
			check(t, os.WriteFile(path, bytes.Repeat([]byte("not a database "), 100), 0o600))
		} else {
			db, err := sqlite.Open(path, pragmas)
			check(t, err)
			_, err = db.ExecContext(t.Context(), script)
			check(t, errors.Join(err, db.Close()))
		}
		before, _ := os.ReadFile(path)
		_, err := Open(t.Context(), filepath.Dir(path))
		if problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s: the file changed", want)
		}
	}
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "a #1 100% folder"))
	check(t, err)
	defer db.Close()
	for _, path := range []string{filepath.Dir(db.Path), db.Path, db.Path + "-wal", db.Path + "-shm"} {
		info, err := os.Stat(path)
		check(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %v", path, info.Mode())
		}
	}
}
