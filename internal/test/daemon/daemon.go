// Package daemon runs another program's server on a loopback port of its own.
package daemon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"time"
)

const (
	// A port that was free can be taken before the program binds it, and some
	// programs choose further ports in the same way.
	tries    = 4
	patience = 45 * time.Second // for one try
	logBytes = 2000
)

// Server is a running program.
type Server struct {
	Addr string

	cmd    *exec.Cmd
	exited chan struct{}
	log    tail
}

// Options say how to start a server at a host:port, and how to know it.
type Options struct {
	Command func(addr string) *exec.Cmd
	// Ready is asked, once the port takes connections, until it returns nil.
	Ready func(ctx context.Context, addr string) error
}

// Start returns once the server is ready. If it exits or hangs before that, it
// is started again on another port. The error has the end of what it printed.
func Start(o Options) (*Server, error) {
	var errs []error
	for range tries {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		free.Close()
		s := &Server{Addr: free.Addr().String(), exited: make(chan struct{})}
		s.cmd = o.Command(s.Addr)
		s.cmd.Stdout, s.cmd.Stderr, s.cmd.WaitDelay = &s.log, &s.log, time.Second
		if err := s.cmd.Start(); err != nil {
			return nil, err
		}
		go func() { _ = s.cmd.Wait(); close(s.exited) }()
		if err = s.await(o.Ready); err == nil {
			return s, nil
		}
		s.Stop()
		errs = append(errs, fmt.Errorf("%s did not start at %s: %w\n%s", s.cmd.Path, s.Addr, err, bytes.TrimSpace(s.log)))
	}
	return nil, errors.Join(errs...)
}

func (s *Server) await(ready func(context.Context, string) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.Addr)
		if err == nil {
			conn.Close()
			if ready == nil {
				return nil
			}
			if err = ready(ctx, s.Addr); err == nil {
				return nil
			}
		}
		select {
		case <-s.exited:
			return fmt.Errorf("it ended with %s", s.cmd.ProcessState)
		case <-ctx.Done():
			return fmt.Errorf("it was not ready after %s: %w", patience, err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Stop kills the server.
func (s *Server) Stop() {
	_ = s.cmd.Process.Kill()
	<-s.exited
}

// Interrupt lets the server end its own children, and kills it if it is slow to.
func (s *Server) Interrupt() {
	if s.cmd.Process.Signal(os.Interrupt) == nil {
		select {
		case <-s.exited:
		case <-time.After(10 * time.Second):
		}
	}
	s.Stop()
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-logBytes):]
	return len(p), nil
}
