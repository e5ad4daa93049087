package simtest

import (
	"os/exec"
	"testing"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/realadb"
	"github.com/tapir/tapir/internal/sim/wire"
	"github.com/tapir/tapir/internal/test/testenv"
)

// Real is With, but always through the installed adb.
func Real(t testing.TB, o android.Options) *Phone {
	t.Helper()
	server, err := realadb.Start(testenv.Program(t, "adb"), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return (&Server{t: t, addr: server.Addr, real: server}).add(o)
}

func (s *Server) connect(d wire.Device) (serial string) {
	s.t.Helper()
	daemon, err := wire.ListenDaemon("127.0.0.1:0", d)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { daemon.Close() })
	if err := s.real.Connect(s.t.Context(), daemon.Addr()); err != nil {
		s.t.Fatal(err)
	}
	return daemon.Addr()
}

// ADB returns the installed adb command, aimed at this phone on either server.
func (p *Phone) ADB(args ...string) *exec.Cmd {
	t := p.Server.t
	return realadb.Command(t.Context(), testenv.Program(t, "adb"), t.TempDir(), p.Addr, append([]string{"-s", p.Serial}, args...)...)
}
