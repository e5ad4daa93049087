package packaging_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tapir/tapir/internal/test/testenv"
)

func TestInstallTakesATildeForTheHomeFolder(t *testing.T) {
	home, checkout := t.TempDir(), t.TempDir()
	script, err := os.ReadFile("install.sh") // here, so that Go's test cache sees a change
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(testenv.Program(t, "sh"), "-c", string(script), "install.sh", testenv.Program(t, "echo"), "~/my apps")
	cmd.Dir, cmd.Env = checkout, append(os.Environ(), "HOME="+home)
	if said, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	for _, file := range []string{"bin/tapir", "share/zsh/site-functions/_tapir"} {
		if _, err := os.Stat(filepath.Join(home, "my apps", file)); err != nil {
			t.Error(err)
		}
	}
	if left, _ := os.ReadDir(checkout); len(left) > 0 {
		t.Errorf("it made %v in the working folder", left)
	}
}
