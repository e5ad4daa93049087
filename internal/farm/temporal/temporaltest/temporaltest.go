// Package temporaltest runs a real Temporal server for tests, in memory and on loopback ports of its own.
package temporaltest

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// Server is a running "temporal server start-dev".
type Server struct {
	Addr string
	cmd  *exec.Cmd
}

// Start returns once the default namespace can be used.
func Start(program string) (*Server, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l.Close()
	// None of the user's settings, which could name another server or a key.
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Env = []string{"HOME=" + os.TempDir()}
		return cmd
	}
	port := strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
	s := &Server{Addr: l.Addr().String(), cmd: command("server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port)}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if command("task-queue", "describe", "--task-queue", "ready", "--address", s.Addr).Run() == nil {
			return s, nil
		}
	}
	s.Stop()
	return nil, errors.New("the Temporal server did not start in a minute")
}

// Stop kills the server.
func (s *Server) Stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}
