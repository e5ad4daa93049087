package adb

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

// The packets of the shell protocol, version 2.
const (
	stdinPacket = iota
	stdoutPacket
	stderrPacket
	exitPacket
	closeStdinPacket
)

const (
	maxOutput = 128 << 20
	maxStderr = 64 << 10
	maxPacket = 4 << 20
	maxStdin  = 4<<10 - 5 // with its header, the buffer of the oldest adbd
)

// Result is what a command left.
type Result struct {
	Stdout []byte
	Stderr []byte // its first 64 KiB
	Exit   int    // 128+N after signal N
}

// Shell runs a command line, which needs Android 7 or later. A non-zero exit
// is not an error; more than 128 MiB of output is.
func (d Device) Shell(ctx context.Context, command string) (Result, error) {
	p, err := d.Start(ctx, command)
	if err != nil {
		return Result{}, err
	}
	defer p.Close()
	out, err := io.ReadAll(io.LimitReader(p, maxOutput+1))
	if len(out) > maxOutput {
		return Result{}, fmt.Errorf("adb: the command printed more than %d MiB", maxOutput>>20)
	}
	return Result{Stdout: out, Stderr: p.Stderr(), Exit: p.Exit()}, err
}

// Process is a running command. One goroutine may read while another writes.
type Process struct {
	conn *conn
	left int // of the stdout packet that is being read

	mu     sync.Mutex
	stderr []byte
	exit   int
}

// Start starts a command line. Close, or the end of ctx, hangs it up.
func (d Device) Start(ctx context.Context, command string) (*Process, error) {
	if command == "" {
		return nil, errors.New("adb: the command is empty") // which would ask for an interactive shell
	}
	conn, err := d.open(ctx, "shell,v2,raw:"+command)
	if err != nil {
		return nil, err
	}
	return &Process{conn: conn, exit: -1}, nil
}

// Read reads standard output. It returns io.EOF once the command has exited,
// and ErrLost if the stream ends before that.
func (p *Process) Read(b []byte) (int, error) {
	for p.left == 0 {
		if p.Exit() >= 0 {
			return 0, io.EOF
		}
		if err := p.nextPacket(); err != nil {
			return 0, err
		}
	}
	n, err := p.conn.socket.Read(b[:min(len(b), p.left)])
	p.left -= n
	return n, p.conn.explain(err)
}

func (p *Process) nextPacket() error {
	var header [5]byte
	if err := p.conn.readFull(header[:]); err != nil {
		return err
	}
	size := binary.LittleEndian.Uint32(header[1:])
	if size > maxPacket {
		return fmt.Errorf("%w: a packet claims %d bytes", ErrLost, size)
	}
	if header[0] == stdoutPacket {
		p.left = int(size)
		return nil
	}
	data := make([]byte, size)
	if err := p.conn.readFull(data); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case header[0] == stderrPacket:
		p.stderr = append(p.stderr, data[:min(len(data), maxStderr-len(p.stderr))]...)
	case header[0] == exitPacket && size > 0:
		p.exit = int(data[0])
	}
	return nil
}

// Write writes to standard input.
func (p *Process) Write(b []byte) (n int, err error) {
	for chunk := range slices.Chunk(b, maxStdin) {
		if err := p.send(stdinPacket, chunk); err != nil {
			return n, err
		}
		n += len(chunk)
	}
	return n, nil
}

// CloseStdin ends the command's input and leaves it running.
func (p *Process) CloseStdin() error { return p.send(closeStdinPacket, nil) }

func (p *Process) send(id byte, data []byte) error {
	packet := binary.LittleEndian.AppendUint32([]byte{id}, uint32(len(data)))
	_, err := p.conn.Write(append(packet, data...))
	return err
}

// Stderr returns the first 64 KiB of standard error that Read has come across.
func (p *Process) Stderr() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.stderr)
}

// Exit returns the exit code, or -1 until Read has reached it.
func (p *Process) Exit() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.exit
}

// Close hangs the command up.
func (p *Process) Close() error { return p.conn.Close() }
