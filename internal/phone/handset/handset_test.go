//go:build linux

package handset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/test/testenv"
)

// android is a /system with Android's own kind of shell, and these scripts for programs.
func android(t *testing.T, scripts map[string]string) Handset {
	h := Handset{filepath.Join(t.TempDir(), "system")}
	for name, script := range scripts {
		write(t, filepath.Join(h.Root, "bin", name), "#!/bin/sh\n"+script)
	}
	write(t, filepath.Join(h.Root, "bin", "true"), "")
	if err := os.Symlink(testenv.Program(t, "mksh"), filepath.Join(h.Root, "bin", "sh")); err != nil {
		t.Fatal(err)
	}
	return h
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
}

func TestACommandHasItsOwnStreamsAndNeitherSecretsNorOurTerminal(t *testing.T) {
	t.Setenv("TAPIR_SECRET_PIN", "1234")
	p, err := android(t, nil).Start(t.Context(), `cat; echo "$TAPIR_SECRET_PIN"; echo hi >/dev/tty; kill -9 $$`)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	fmt.Fprint(p, "in\x00")
	if err := p.CloseStdin(); err != nil {
		t.Fatal(err)
	}
	out, err := io.ReadAll(p)
	if err != nil || string(out) != "in\x00\n" || !strings.Contains(string(p.Stderr()), "/dev/tty") || p.Exit() != 128+9 {
		t.Errorf("got %q, %q, exit %d, %v", out, p.Stderr(), p.Exit(), err)
	}
}

func TestTheEndOfTheContextHangsACommandUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p, err := android(t, nil).Start(ctx, "exec sleep 600")
	if cancel(); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(p); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if <-p.done; p.Exit() <= 128 {
		t.Errorf("exit %d", p.Exit())
	}
}

func FuzzOutputEndsAtItsMark(f *testing.F) {
	f.Add("", "0 ")
	f.Add("a\036\036mar\036", "7 no\036mark")
	f.Fuzz(func(t *testing.T, output, trailer string) {
		const mark = "\036mark"
		if strings.Contains(output, mark) || len(trailer) > maxMessage {
			t.Skip()
		}
		m := marked{from: iotest.OneByteReader(strings.NewReader(output + mark + trailer)), mark: []byte(mark)}
		if got, err := io.ReadAll(&m); err != nil || string(got) != output || string(m.trailer.bytes()) != trailer {
			t.Errorf("got %q and %q, %v", got, m.trailer.bytes(), err)
		}
		if _, err := io.ReadAll(&marked{from: strings.NewReader(output), mark: []byte(mark)}); !errors.Is(err, errCutOff) {
			t.Errorf("without its mark: %v", err)
		}
	})
}

func TestTheTerminalIsKnownByItsFolderOrItsName(t *testing.T) {
	t.Setenv("PREFIX", "/data/user/10/org.example.shell/files/usr")
	t.Setenv("TAPIR_TERMINAL", "")
	t.Setenv("RISH_APPLICATION_ID", "org.example.files")
	got := Terminals([]string{"com.termux.api", "com.termuxish", "org.example", "org.example.shell", "org.example.files", ""})
	if want := []string{"com.termux.api", "org.example.shell", "org.example.files"}; !slices.Equal(got, want) || Terminal() != want[1] {
		t.Errorf("got %q, and %s", got, Terminal())
	}
	if err := (Handset{}).Prepare(t.Context()); problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), "make edge") {
		t.Errorf("a Linux build in an app: %v", err)
	}
}

func TestOnlyWhatIsUnsetGetsADefault(t *testing.T) {
	h, prefix := android(t, nil), t.TempDir()
	roots := filepath.Join(h.Root, "etc/security/cacerts")
	for _, file := range []string{roots + "/a.0", prefix + "/tmp/a", prefix + "/etc/tls/cert.pem"} {
		write(t, file, "")
	}
	type env = map[string]string
	for _, c := range [][2]env{
		{{"HOME": "/"}, {"HOME": shellFolder, "SSL_CERT_DIR": roots}},
		{
			{"HOME": "/h", "PREFIX": prefix, "SSL_CERT_DIR": "/mine"},
			{"TMPDIR": prefix + "/tmp", "SSL_CERT_FILE": prefix + "/etc/tls/cert.pem", "ADB_SERVER_SOCKET": "localfilesystem:" + prefix + "/tmp/tapir-adb"},
		},
		{{"HOME": "/h", "PREFIX": prefix, "TMPDIR": "/t", "SSL_CERT_FILE": "/f", "ANDROID_ADB_SERVER_PORT": "1"}, {"SSL_CERT_DIR": roots}},
	} {
		if got := h.defaults(func(name string) string { return c[0][name] }); !maps.Equal(got, c[1]) {
			t.Errorf("for %v: got %v", c[0], got)
		}
	}
}

func TestSharedStorageIsNoHome(t *testing.T) {
	link := filepath.Join(t.TempDir(), "shared") // as termux-setup-storage makes
	if err := os.Symlink("/mnt", link); err != nil {
		t.Fatal(err)
	}
	for folder, private := range map[string]bool{"/sdcard/tapir": false, "/data/../storage/emulated/0": false, link + "/a/b": false, shellFolder: true} {
		if err := checkPrivate(folder); (err == nil) != private {
			t.Errorf("%s: %v", folder, err)
		}
	}
}

func TestTheZoneIsThePhones(t *testing.T) {
	t.Setenv("TZ", "")
	for name, east := range map[string]int{"UTC": 0, "": 19800, "Asia/Nowhere": 19800} {
		h := android(t, map[string]string{"getprop": "echo " + name, "date": "echo +0530"})
		if _, got := time.Unix(0, 0).In(h.zone(t.Context())).Zone(); got != east {
			t.Errorf("%q is %d s east", name, got)
		}
	}
}

func TestNameServersComeFromTheUserOrTermuxOrThePhone(t *testing.T) {
	h := android(t, map[string]string{"dumpsys": "echo 'lp{{InterfaceName: wlan0 DnsAddresses: [ /fe80::1%wlan0,/192.0.2.1 ] Domains: lan'"})
	prefix := t.TempDir()
	t.Setenv("PREFIX", prefix)
	t.Setenv("TAPIR_DNS", "")
	want := func(want string) {
		t.Helper()
		if got := fmt.Sprint(h.nameServers(t.Context())); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	want("[[fe80::1%wlan0]:53 192.0.2.1:53]")
	write(t, prefix+"/etc/resolv.conf", "# nameserver 192.0.2.9\nnameserver 192.0.2.2\r\n")
	want("[192.0.2.2:53]")

	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	go answerAll(server)
	t.Setenv("TAPIR_DNS", server.LocalAddr().String())
	if found, err := h.resolver().LookupNetIP(t.Context(), "ip4", "models.example."); err != nil || fmt.Sprint(found) != "[192.0.2.7]" {
		t.Errorf("got %v, %v", found, err)
	}
	t.Setenv("TAPIR_DNS", "nonsense")
	if _, err := h.resolver().LookupHost(t.Context(), "models.example."); err == nil || !strings.Contains(err.Error(), "TAPIR_DNS") {
		t.Errorf("got %v", err)
	}
}

// answerAll is a name server by which every name is 192.0.2.7.
func answerAll(server net.PacketConn) {
	for query := make([]byte, 512); ; {
		n, from, err := server.ReadFrom(query)
		if err != nil {
			return
		}
		end := 12 + slices.Index(query[12:n], 0) + 5
		_, _ = server.WriteTo(slices.Concat(query[:2], []byte{0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0}, query[12:end],
			[]byte{0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 192, 0, 2, 7}), from)
	}
}
