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
)

const patience = 30 * time.Second

// Server is a running adb server.
type Server struct {
	Addr          string
	program, home string
	process       *exec.Cmd
}

// Start runs program as a server that keeps its files in home.
func Start(program, home string) (*Server, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	free.Close()
	s := &Server{Addr: free.Addr().String(), program: program, home: home}
	s.process = Command(context.Background(), program, home, s.Addr, "nodaemon", "server")
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	// A client that came first would start a second server, and leave it running.
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		conn, err := net.Dial("tcp", s.Addr)
		if err == nil {
			conn.Close()
			return s, nil
		}
		if time.Now().After(deadline) {
			s.Close()
			return nil, fmt.Errorf("adb did not start: %w", err)
		}
	}
}

// Close ends the server.
func (s *Server) Close() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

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
