//go:build unix

package androidworld

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/androidworld/worldtest"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/realadb"
	"github.com/tapir/tapir/internal/sim/wire"
	"github.com/tapir/tapir/internal/test/testenv"
)

// standIn puts testdata's docker first on PATH, and requires at the end that no container is left.
func standIn(t *testing.T, w *world) (c Containers, notices *[]string) {
	testenv.Program(t, "bash")
	bin, _ := filepath.Abs(filepath.Join("testdata", "bin"))
	state := t.TempDir()
	for name, value := range map[string]string{"PATH": bin + ":" + os.Getenv("PATH"), "STATE": state, "HTTP": strings.TrimPrefix(w.URL, "http://"), "BOOT": "", "ADBD": ""} {
		t.Setenv(name, value)
	}
	t.Cleanup(func() {
		if left, _ := filepath.Glob(filepath.Join(state, "tapir-*")); len(left) > 0 {
			t.Errorf("%v were left running", left)
		}
	})
	notices = new([]string)
	return Containers{Image: "world", ADB: w.phone.Addr, Poll: time.Millisecond, Notify: func(s string) { *notices = append(*notices, s) }}, notices
}

func poolOf(t *testing.T, c Containers) farm.Pool {
	pool, err := c.Pool(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return pool
}

func TestTheRealADBReachesAContainersPhoneThroughTheRelay(t *testing.T) {
	w := newWorld(t, map[string]worldtest.Task{darkTask: dark(1)}, darken, darkened)
	c, notices := standIn(t, w)
	server, err := realadb.Start(testenv.Program(t, "adb"), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	daemon, err := wire.ListenDaemon("127.0.0.1:0", w.phone.Phone)
	if err != nil {
		t.Fatal(err)
	}
	defer daemon.Close()
	_, port, _ := net.SplitHostPort(daemon.Addr())
	t.Setenv("ADBD", port)
	c.ADB = server.Addr
	results, err := w.work(t, poolOf(t, c))
	if err != nil || len(results) != 1 || !results[0].Success || results[0].Metrics["over_http"] != 0 {
		t.Errorf("%v, %q: %+v", err, *notices, results)
	}
	if left, err := (adb.Client{Addr: server.Addr}).Devices(t.Context()); err != nil || len(left) != 0 {
		t.Errorf("%v: %v are still connected", err, left)
	}
}

func TestAContainerThatADBCannotReachIsUsedThroughItsServer(t *testing.T) {
	w := newWorld(t, nil)
	c, notices := standIn(t, w)
	d, err := poolOf(t, c)[0](t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	if d.Address().Serial != w.URL || !strings.Contains(strings.Join(*notices, ""), "ADB can't reach") {
		t.Errorf("%+v after %q", d.Address(), *notices)
	}
}

func TestAContainerThatDiesOrHangsIsRemovedWithTheReason(t *testing.T) {
	for boot, want := range map[string]string{"dies": "KVM is not there", "hangs": "did not answer in 300ms"} {
		c, _ := standIn(t, newWorld(t, nil))
		if t.Setenv("BOOT", boot); boot == "hangs" {
			c.Boot = 300 * time.Millisecond
		}
		if _, err := poolOf(t, c)[0](t.Context()); problem.ClassOf(err) != problem.Device || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", boot, err)
		}
	}
}

func TestAMissingImageIsRefusedAndNotPulled(t *testing.T) {
	c, _ := standIn(t, newWorld(t, nil))
	c.Image = "other"
	if _, err := c.Pool(t.Context(), 2); err == nil || !strings.Contains(err.Error(), "No such image: other") {
		t.Errorf("got %v", err)
	}
}
