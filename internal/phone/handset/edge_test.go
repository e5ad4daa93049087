//go:build edge && linux

package handset_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/testenv"
)

// edge is the binary of "make edge", on a virtual phone that shows its terminal.
type edge struct {
	*simtest.Phone
	t    *testing.T
	qemu []string
}

func newEdge(t *testing.T, way simtest.Way) edge {
	const loader = "/usr/aarch64-linux-gnu/lib/ld-linux-aarch64.so.1"
	root := t.TempDir()
	linker := filepath.Join(root, "system/bin/linker64")
	if err := errors.Join(os.MkdirAll(filepath.Dir(linker), 0o700), os.Symlink(loader, linker)); err != nil {
		t.Fatal(err)
	}
	state := apps.Seed(time.Now())
	state.UI.Front = apps.TerminalApp
	e := edge{simtest.Direct(t, android.Options{Serial: "localhost:41234", Display: apps.New(state, apps.Options{Terminal: true})}), t,
		[]string{testenv.Program(t, "qemu-aarch64"), "-L", root, filepath.Join(testenv.Root(t), "bin/android-arm64/tapir")}}
	helper.Install(e.Phone.Phone, helper.Options{})
	e.Inside(t, way)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TAPIR_HOME", t.TempDir())
	return e
}

func (e edge) command(args ...string) *exec.Cmd {
	return exec.CommandContext(e.t.Context(), e.qemu[0], append(e.qemu[1:], args...)...)
}

func (e edge) want(exit int, words string, args ...string) {
	e.t.Helper()
	cmd := e.command(args...)
	if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != exit || !strings.Contains(string(out), words) {
		e.t.Fatalf("%q: %v\n%s", args, err, out)
	}
}

func TestUnderQemuATaskIsDoneByEachWay(t *testing.T) {
	for _, way := range []simtest.Way{simtest.AsShell, simtest.ByShizuku, simtest.ByWireless} {
		t.Run(string(way), func(t *testing.T) {
			e := newEdge(t, way)
			e.want(0, `"outcome":"done"`, "run", "-d", "local", "-m", "builtin", "--json", "turn on dark theme")
			if !e.Apps.State().Settings.DarkTheme {
				t.Error("dark theme is off")
			}
		})
	}
}

func TestUnderQemuTheTerminalIsRefusedAndTheRefusalKept(t *testing.T) {
	e := newEdge(t, simtest.AsShell)
	e.want(3, "own terminal", "do", "-m", "builtin", "--allow", "all", "press enter")
	if inputs := e.Inputs(); len(inputs) > 0 {
		t.Errorf("the phone got %v", inputs)
	}
	e.want(0, "own terminal", "audit", "--json")
	e.want(0, "kept from the agent: com.termux", "doctor", "-m", "builtin")
}

// The app sandbox kills a process for these, which Go's Linux port calls.
var forbidden = regexp.MustCompile(`faccessat2|Unknown syscall 439|fchmodat2|Unknown syscall 452`)

func TestUnderQemuFindingAProgramMakesNoForbiddenCall(t *testing.T) {
	e := newEdge(t, simtest.ByShizuku)
	cmd := e.command("apps", "-d", "local")
	cmd.Env = append(os.Environ(), "QEMU_STRACE=1")
	trace, err := cmd.CombinedOutput()
	if call := forbidden.Find(trace); err != nil || call != nil || !strings.Contains(string(trace), "usr/rish") {
		t.Errorf("got %v, and the call %q", err, call)
	}
}

func TestUnderQemuAPaymentWaitsForAYesInTheTerminal(t *testing.T) {
	e := newEdge(t, simtest.ByShizuku)
	keys, terminal := openTerminal(t)
	cmd := e.command("do", "-m", "builtin", "open Shop", `tap "Desk lamp"`, `tap "Buy now"`)
	cmd.Stdin = terminal
	stderr, err := cmd.StderrPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	if asked, err := bufio.NewReader(stderr).ReadString('?'); err != nil || !strings.Contains(asked, "$24.99") {
		t.Fatalf("got %v after:\n%s", err, asked)
	}
	s := e.Apps.State()
	if len(s.Notices) != 1 || len(s.Effects) > 0 {
		t.Fatalf("the notifications are %+v, and the effects %+v", s.Notices, s.Effects)
	}
	e.Use(func(d display.Display, now time.Time) { d.Start(now, display.Intent{Component: s.Notices[0].Opens}) })
	if front := e.Apps.State().UI.Front; front != apps.TerminalApp {
		t.Fatalf("the notification opens %s", front)
	}
	fmt.Fprintln(keys, "y")
	rest, _ := io.ReadAll(stderr)
	err = cmd.Wait()
	if s := e.Apps.State(); err != nil || len(s.Effects) != 1 || s.Effects[0].Amount != 2499 || s.UI.Front != apps.ShopApp {
		t.Errorf("got %v, with %+v in %s:\n%s", err, s.Effects, s.UI.Front, rest)
	}
}

func openTerminal(t *testing.T) (keys, terminal *os.File) {
	keys, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { keys.Close() })
	var n uint32 // 0 unlocks it, and then its number is read
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} {
		if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, keys.Fd(), request, uintptr(unsafe.Pointer(&n))); errno != 0 {
			t.Fatal(errno)
		}
	}
	if terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|syscall.O_NOCTTY, 0); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close() })
	return keys, terminal
}
