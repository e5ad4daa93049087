package handset

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"
)

const (
	maxMessage = 64 << 10
	// grace is how long a command may outlive its hang-up, or its children hold its errors' pipe.
	grace = 2 * time.Second
)

// Process is a running command. One goroutine may read while another writes.
type Process struct {
	io.WriteCloser // its standard input

	ctx    context.Context
	hangUp context.CancelFunc
	stdout *os.File
	stderr messages
	done   chan struct{}
	exit   int // once done
}

// start runs a program until ctx ends. With no file for its errors, they are kept.
func start(ctx context.Context, args, env []string, stderr *os.File) (*Process, error) {
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()
	p := &Process{stdout: stdout, done: make(chan struct{})}
	p.ctx, p.hangUp = context.WithCancel(ctx)
	context.AfterFunc(p.ctx, func() { stdout.Close() })

	cmd := exec.CommandContext(p.ctx, args[0], args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = env, childEnd, &p.stderr, grace
	if stderr != nil {
		cmd.Stderr = stderr
	}
	detach(cmd)
	if p.WriteCloser, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		p.hangUp()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // the exit code says it all
		p.exit = exitCode(cmd.ProcessState)
		close(p.done)
	}()
	return p, nil
}

// Read reads standard output. It returns io.EOF once the command has exited.
func (p *Process) Read(b []byte) (int, error) {
	n, err := p.stdout.Read(b)
	if err == nil {
		return n, nil
	}
	select {
	case <-p.done:
	case <-p.ctx.Done():
	}
	return n, cmp.Or(p.ctx.Err(), err)
}

// CloseStdin ends the command's input and leaves it running.
func (p *Process) CloseStdin() error { return p.WriteCloser.Close() }

// Stderr returns the first 64 KiB of standard error.
func (p *Process) Stderr() []byte { return p.stderr.bytes() }

// Exit returns the exit code, 128+N after signal N, or -1 while the command runs.
func (p *Process) Exit() int {
	select {
	case <-p.done:
		return p.exit
	default:
		return -1
	}
}

// Close hangs the command up.
func (p *Process) Close() error {
	p.hangUp()
	_ = p.CloseStdin() // it may be closed already
	return nil
}

// messages keeps the start of what is written to it.
type messages struct {
	mu   sync.Mutex
	data []byte
}

func (m *messages) Write(b []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.data = append(m.data, b[:min(len(b), maxMessage-len(m.data))]...)
	return len(b), nil
}

func (m *messages) bytes() []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.data)
}
