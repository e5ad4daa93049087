package simtest

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tapir/tapir/internal/test/testenv"
)

// Way is how a program on the phone gets a shell's rights.
type Way string

// The ways.
const (
	AsShell    Way = "adb shell"
	ByShizuku  Way = "Shizuku"
	ByWireless Way = "wireless debugging"
)

// Inside makes this process, and those that it starts, seem to run on the phone:
// they find an Android whose shell is the phone's. But for AsShell they are in
// Termux, and their own shell has an app's rights. It returns that Android's root.
func (p *Phone) Inside(t *testing.T, way Way) (root string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can pass for Android")
	}
	root = t.TempDir()
	_, port, _ := net.SplitHostPort(p.Addr)
	shell := fmt.Sprintf(`exec %q -L tcp:%s -s %q shell -T "$2"`, testenv.Program(t, "adb"), port, p.Serial)
	install := func(name, script string) {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	p.Setenv()
	t.Setenv("ANDROID_ROOT", root) // which also keys the phone's lock
	t.Setenv("PATH", filepath.Join(root, "usr")+":/usr/bin:/bin")
	if way == AsShell {
		install("bin/sh", shell)
		return root
	}
	t.Setenv("TAPIR_TERMINAL", "com.termux")
	install("bin/sh", `case $2 in
"id -u") echo 10234 ;;
cat\ /proc/*|echo\ *) `+shell+` ;;
*) echo "Permission Denial" >&2; exit 1 ;;
esac`)
	if way == ByShizuku {
		// As in RishTerminal.java: errors are lost, and output strays unless they would go to a terminal.
		install("usr/rish", fmt.Sprintf("[ -t 2 ] || exec >&2\n%s 2>/dev/null", shell))
	}
	return root
}
