package home

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"

	"github.com/tapir/tapir/internal/config"
)

func TestHomeIsMadeForThisUserAlone(t *testing.T) {
	want := filepath.Join(t.TempDir(), "a", "b")
	t.Setenv("TAPIR_HOME", want)
	home, err := Dir()
	info, statErr := os.Stat(want)
	if home != want || err != nil || statErr != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Fatalf("got %s, %v, %v, %v", home, err, info, statErr)
	}
	if _, c, err := Load(home); err != nil || !reflect.DeepEqual(c, config.Config{}) {
		t.Errorf("with no file: %+v, %v", c, err)
	}
}
