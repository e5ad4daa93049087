package sim

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
)

func open(t *testing.T, home string) *Virtual {
	t.Helper()
	v, err := Open(t.Context(), Demo, home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { v.Close() })
	return v
}

func inSettings(v *Virtual) bool {
	return strings.HasPrefix(v.Phone.Frame().Focus, "com.android.settings/")
}

func TestTheDemoKeepsItsStateUntilItIsReset(t *testing.T) {
	home := t.TempDir()
	v := open(t, home)
	v.Phone.Shell("am start com.android.settings; settings put global kept yes")
	v.Close()
	if v = open(t, home); !inSettings(v) || v.Phone.Settings()["global/kept"] != "yes" {
		t.Errorf("reopened in %s with %v", v.Phone.Frame().Focus, v.Phone.Settings())
	}
	v.Close()
	if err := Reset(t.Context(), home); err != nil || inSettings(open(t, home)) {
		t.Errorf("not reset: %v", err)
	}
}

func TestTheDemoLosesNoInputToAKill(t *testing.T) {
	home, copied := t.TempDir(), t.TempDir()
	open(t, home).Phone.Shell("am start com.android.settings")
	if err := os.CopyFS(copied, os.DirFS(home)); err != nil {
		t.Fatal(err)
	}
	if !inSettings(open(t, copied)) {
		t.Error("the launch was lost")
	}
}

func TestASecondCommandSharesTheDemoButCannotResetIt(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	first := open(t, home)
	reset := make(chan error)
	go func() { reset <- Reset(t.Context(), home) }()
	if second := open(t, home); second.Addr != first.Addr || second.Phone != nil {
		t.Errorf("the second has a phone of its own, at %s", second.Addr)
	}
	if err := <-reset; problem.ClassOf(err) != problem.Device {
		t.Errorf("reset while in use: %v", err)
	}
}

func TestDamagedStateIsLeftAloneAndNamesTheRemedy(t *testing.T) {
	for _, text := range []string{`{"format":1,"apps":{`, `{"format":2,"apps":{}}`, `{"format":1}`} {
		home := t.TempDir()
		open(t, home).Close()
		path := filepath.Join(home, Demo, stateFile)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Open(t.Context(), Demo, home)
		if left, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "tapir sim --reset") || string(left) != text {
			t.Errorf("%s: %v, leaving %.40s", text, err, left)
		}
		if err := Reset(t.Context(), home); err != nil {
			t.Error(err)
		}
	}
}

// BenchmarkMemory reports what each of 64 phones keeps once it has been used.
func BenchmarkMemory(b *testing.B) {
	heap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc)
	}
	for b.Loop() {
		before, phones := heap(), make([]*Virtual, 64)
		for i := range phones {
			v, err := Serve(android.Options{Display: apps.New(apps.Seed(time.Now()), apps.Options{})})
			if err != nil {
				b.Fatal(err)
			}
			phones[i] = v
			v.Phone.Shell("am start com.android.settings; uiautomator dump; screencap -p >/dev/null")
		}
		b.ReportMetric((heap()-before)/float64(len(phones))/1e6, "MB/phone")
		for _, v := range phones {
			v.Close()
		}
	}
}
