package simtest

import (
	"context"
	"net"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/wire"
	"github.com/tapir/tapir/internal/testenv"
)

// A realServer is the installed adb, with a port and keys of its own. It looks
// for no emulator and no USB or mDNS device.
type realServer struct {
	program, port string
	env           []string
}

// Real is With, but always through the installed adb.
func Real(t testing.TB, o android.Options) *Phone {
	t.Helper()
	home := t.TempDir()
	r := &realServer{program: testenv.Program(t, "adb"), port: freePort(t), env: []string{
		"HOME=" + home, "TMPDIR=" + home, "ADB_EMU=0", "ADB_MDNS=0", "ADB_USB=0",
	}}
	server := r.command(context.Background(), "nodaemon", "server")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	// A client that came first would start a second server, and leave it running.
	addr := net.JoinHostPort("127.0.0.1", r.port)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		conn, err := net.Dial("tcp", addr)
		if err == nil {
			conn.Close()
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("adb did not start: %v", err)
		}
	}
	return (&Server{t: t, addr: addr, real: r}).add(o)
}

func freePort(t testing.TB) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	_, port, _ := net.SplitHostPort(l.Addr().String())
	return port
}

func (r *realServer) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.program, append([]string{"-P", r.port}, args...)...)
	cmd.Env = r.env
	return cmd
}

func (r *realServer) connect(t testing.TB, d wire.Device) (serial string) {
	t.Helper()
	daemon, err := wire.ListenDaemon("127.0.0.1:0", d)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { daemon.Close() })
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	out, err := r.command(ctx, "connect", daemon.Addr()).CombinedOutput()
	if err != nil || !strings.HasPrefix(string(out), "connected to") {
		t.Fatalf("adb connect: %v: %s", err, out)
	}
	return daemon.Addr()
}

// ADB returns the installed adb command, aimed at this phone on either server.
func (p *Phone) ADB(args ...string) *exec.Cmd {
	t, r := p.Server.t, p.Server.real
	if r == nil {
		_, port, _ := net.SplitHostPort(p.Addr)
		r = &realServer{program: testenv.Program(t, "adb"), port: port, env: []string{"HOME=" + t.TempDir()}}
	}
	return r.command(t.Context(), append([]string{"-s", p.Serial}, args...)...)
}
