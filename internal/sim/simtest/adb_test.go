package simtest_test

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/testenv"
)

func TestTheRealADBCommandWorksThePhone(t *testing.T) {
	testenv.Program(t, "adb")
	for name, serve := range map[string]func(testing.TB, android.Options) *simtest.Phone{
		"through its own server": simtest.Real, "through the virtual server": simtest.Direct,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := serve(t, android.Options{})
			t.Run("shell", func(t *testing.T) { testShell(t, p) })
			t.Run("push and pull", func(t *testing.T) { testFiles(t, p) })
			t.Run("screen", func(t *testing.T) { testScreen(t, p) })
		})
	}
}

func adb(t *testing.T, p *simtest.Phone, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := p.ADB(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("adb %q: %v: %s%s", args, err, out, &stderr)
	}
	return out
}

func testShell(t *testing.T, p *simtest.Phone) {
	var stdout, stderr bytes.Buffer
	cmd := p.ADB("shell", "cat; echo err >&2; exit 7")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("in\n"), &stdout, &stderr
	_ = cmd.Run()
	if code := cmd.ProcessState.ExitCode(); code != 7 || stdout.String() != "in\n" || stderr.String() != "err\n" {
		t.Errorf("exit %d, stdout %q, stderr %q", code, &stdout, &stderr)
	}
	if list := string(adb(t, p, "devices", "-l")); !strings.Contains(list, p.Serial) || !strings.Contains(list, "model:Virtual_Phone") {
		t.Errorf("devices: %s", list)
	}
	cmd = p.ADB("shell", "-tt")
	cmd.Stdin = strings.NewReader("cd /sdcarx\x7fd\rwhoami\rexit\r")
	if out, err := cmd.Output(); err != nil || !bytes.Contains(out, []byte("tapir:/sdcard $ ")) || !bytes.Contains(out, []byte("shell\r\n")) {
		t.Errorf("interactive shell: %v: %q", err, out)
	}
}

func testFiles(t *testing.T, p *simtest.Phone) {
	data := make([]byte, 3<<20+17) // more than one message, and not a whole number of chunks
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	from, back := filepath.Join(t.TempDir(), "a,b.bin"), t.TempDir()
	if err := os.WriteFile(from, data, 0o600); err != nil {
		t.Fatal(err)
	}
	adb(t, p, "push", from, "/sdcard/new/folder/a,b.bin")
	if got, err := p.Files().ReadFile("/sdcard/new/folder/a,b.bin"); !bytes.Equal(got, data) {
		t.Fatalf("the phone has %d bytes of %d: %v", len(got), len(data), err)
	}
	adb(t, p, "pull", "/sdcard/new", back)
	if got, err := os.ReadFile(filepath.Join(back, "new", "folder", "a,b.bin")); !bytes.Equal(got, data) {
		t.Errorf("pulled %d bytes of %d: %v", len(got), len(data), err)
	}
	if out, err := p.ADB("push", from, "/system/x").CombinedOutput(); err == nil || !bytes.Contains(out, []byte("Read-only file system")) {
		t.Errorf("push to /system: %v: %s", err, out)
	}
	if out, err := p.ADB("pull", "/sdcard/none", back).CombinedOutput(); err == nil {
		t.Errorf("pull of a missing file: %s", out)
	}
}

func testScreen(t *testing.T, p *simtest.Phone) {
	adb(t, p, "shell", "am", "start", "-W", "com.android.settings")
	img, err := png.Decode(bytes.NewReader(adb(t, p, "exec-out", "screencap", "-p")))
	if err != nil || img.Bounds().Size() != image.Pt(1080, 2400) {
		t.Fatalf("screencap -p: %v", err)
	}
	if raw := adb(t, p, "exec-out", "screencap"); len(raw) != 16+1080*2400*4 {
		t.Errorf("the raw capture has %d bytes", len(raw))
	}
	const status = "UI hierchary dumped to: /dev/tty\n"
	if out := string(adb(t, p, "exec-out", "uiautomator", "dump", "/dev/tty")); !strings.Contains(out, `package="com.android.settings"`) ||
		!strings.HasSuffix(out, "</hierarchy>"+status) {
		t.Errorf("dump with a terminal: %.200s", out)
	}
	if out := string(adb(t, p, "shell", "uiautomator", "dump", "/dev/tty")); out != status {
		t.Errorf("dump without a terminal: %.200s", out)
	}
}
