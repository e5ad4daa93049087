package home

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/memory"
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

func TestHugeLimitsOnScreenshotsKeepThem(t *testing.T) {
	dir, days := t.TempDir(), 199999
	settings := config.Config{Screenshots: config.Screenshots{KeepDays: &days, MaxMegabytes: math.MaxInt}}
	for _, adds := range []bool{true, false} {
		store, err := Store(t.Context(), dir, settings)
		if err != nil {
			t.Fatal(err)
		}
		if adds {
			err = errors.Join(store.SaveRun(t.Context(), memory.Run{ID: "A", Started: time.Now()}),
				store.Append(t.Context(), memory.Entry{Run: "A", Event: "step", Data: []byte("{}"), Image: []byte("image")}))
		}
		entries, readErr := store.Entries(t.Context(), "A")
		if err := errors.Join(err, readErr, store.Close()); err != nil || len(entries) != 1 || len(entries[0].Image) == 0 {
			t.Fatalf("%+v, %v", entries, err)
		}
	}
}
