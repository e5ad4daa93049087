// Package testenv finds what a test needs from outside the repository. What is
// missing skips the test, or fails it in CI.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the repository's root folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatal("no go.mod above the working directory")
		}
		dir = filepath.Dir(dir)
	}
}

// Data returns a path in the recordings of real phones, which lie in
// ../shared/data beside the repository. They are other people's, and not distributed,
// so without that folder even CI skips the test.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	folder := filepath.Join(Root(t), "..", "shared", "data")
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("needs the recordings in %s", folder)
	}
	path := filepath.Join(folder, filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the recorded data in "+path)
	}
	return path
}

// Program returns the path of an installed program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// Missing ends a test that lacks something. CI installs everything, so there a
// skip would hide a broken set-up.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("TAPIR_TEST_ALL") != "" {
		t.Fatalf("needs %s, and TAPIR_TEST_ALL forbids skipping", what)
	}
	t.Skipf("needs %s", what)
}
