// Package realadb runs a private copy of the installed adb server, with a port
// and keys of its own. It looks for no emulator and no USB or mDNS device.
package realadb

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/test/daemon"
)

const patience = 30 * time.Second

// Server is a running adb server.
type Server struct {
	*daemon.Server
	program, home string
}

// Start runs program as a server that keeps its files in home. It waits by the
// port alone: a client that came first would start a second server, and leave it running.
func Start(program, home string) (*Server, error) {
	server, err := daemon.Start(daemon.Options{Command: func(addr string) *exec.Cmd {
		return Command(context.Background(), program, home, addr, "nodaemon", "server")
	}})
	if err != nil {
		return nil, err
	}
	return &Server{server, program, home}, nil
}

// Close ends the server.
func (s *Server) Close() { s.Stop() }

// Connect attaches the adbd at addr, whose serial that then is.
func (s *Server) Connect(ctx context.Context, addr string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	out, _ := Command(ctx, s.program, s.home, s.Addr, "connect", addr).CombinedOutput()
	if !strings.HasPrefix(string(out), "connected to") {
		return fmt.Errorf("adb connect %s: %q", addr, out)
	}
	return nil
}

// Disconnect forgets a phone, if the server still knows it.
func (s *Server) Disconnect(ctx context.Context, addr string) {
	_ = Command(ctx, s.program, s.home, s.Addr, "disconnect", addr).Run()
}

// Command is adb, aimed at the server on a loopback address.
func Command(ctx context.Context, program, home, addr string, args ...string) *exec.Cmd {
	_, port, _ := net.SplitHostPort(addr)
	cmd := exec.CommandContext(ctx, program, append([]string{"-P", port}, args...)...)
	cmd.Env = []string{"HOME=" + home, "TMPDIR=" + home, "ADB_EMU=0", "ADB_MDNS=0", "ADB_USB=0"}
	return cmd
}
