// Package wire serves virtual phones over ADB's two protocols: the one that
// clients speak to the ADB server, and the one that the server speaks to a
// phone's adbd. It shares no code with our client, so each checks the other.
package wire

import (
	"context"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/tapir/tapir/internal/sim/shell"
)

// Device is a phone as its adbd sees it.
type Device interface {
	Identity() Identity
	// Run carries out a shell command line, and returns its exit code.
	Run(ctx context.Context, line string, streams shell.Streams) int
	Files() *shell.FS
}

// Identity is what a phone says of itself when it is connected.
type Identity struct {
	Product, Model, Device string
	Features               []string
}

// A service talks with one client until either has finished. The caller then
// closes the stream, and does so early if ctx ends.
type service func(ctx context.Context, stream io.ReadWriter)

// findService returns nil for a service that the phone would refuse.
func findService(d Device, request string) service {
	name, line, _ := strings.Cut(request, ":")
	options := strings.Split(name, ",")
	// Without a choice, only a shell with no command gets a terminal.
	pty := slices.Contains(options, "pty") || line == "" && !slices.Contains(options, "raw")
	switch {
	case name == "sync":
		return func(_ context.Context, stream io.ReadWriter) { serveSync(d.Files(), stream) }
	case name == "exec":
		return command{device: d, line: line, tty: true}.plain
	case options[0] != "shell":
		return nil
	case slices.Contains(options, "v2") && slices.Contains(d.Identity().Features, "shell_v2"):
		return command{device: d, line: line, tty: pty, cooked: pty}.framed
	}
	// Before shell_v2, every shell had a terminal, which turns \n into \r\n.
	return command{device: d, line: line, tty: true, cooked: pty || !slices.Contains(d.Identity().Features, "shell_v2")}.plain
}

type command struct {
	device      Device
	line        string
	tty, cooked bool
}

// The packets of the shell protocol.
const (
	packetStdin = iota
	packetStdout
	packetStderr
	packetExit
	packetCloseStdin
)

// maxPacket is the most that adbd takes in one packet or message.
const maxPacket = 1 << 20

// plain has both outputs in one stream, and no exit code.
func (c command) plain(ctx context.Context, stream io.ReadWriter) {
	out := &output{mu: new(sync.Mutex), w: stream}
	c.run(ctx, out, out, func(stdin io.WriteCloser) {
		if _, err := io.Copy(stdin, stream); err != nil {
			_, _ = io.Copy(io.Discard, stream)
		}
	})
}

func (c command) framed(ctx context.Context, stream io.ReadWriter) {
	mu := new(sync.Mutex)
	packets := func(id byte) io.Writer { return &output{mu: mu, w: stream, framed: true, id: id} }
	code := c.run(ctx, packets(packetStdout), packets(packetStderr), func(stdin io.WriteCloser) {
		for {
			var header [5]byte
			if _, err := io.ReadFull(stream, header[:]); err != nil {
				return
			}
			size := binary.LittleEndian.Uint32(header[1:])
			if size > maxPacket {
				return
			}
			data := make([]byte, size)
			if _, err := io.ReadFull(stream, data); err != nil {
				return
			}
			switch header[0] {
			case packetStdin:
				_, _ = stdin.Write(data) // the command needn't read it
			case packetCloseStdin:
				stdin.Close()
			}
		}
	})
	_, _ = packets(packetExit).Write([]byte{byte(code)})
}

// run hangs the command up when feed returns, which it does once the client
// has closed its side.
func (c command) run(ctx context.Context, stdout, stderr io.Writer, feed func(stdin io.WriteCloser)) int {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	in := newInbox()
	context.AfterFunc(ctx, func() { in.Close() })
	streams, stdin := shell.Streams{Stdin: in, Stdout: stdout, Stderr: stderr}, io.WriteCloser(in)
	if c.cooked {
		streams.Stdout = crlf{stdout}
		stdin = &lineEditor{WriteCloser: in, echo: streams.Stdout}
	}
	if c.tty {
		streams.Stderr, streams.TTY = streams.Stdout, streams.Stdout
	}
	go func() {
		defer hangUp()
		feed(stdin)
	}()
	return c.device.Run(ctx, c.line, streams)
}

// An output is one of a command's, which its background jobs share.
type output struct {
	mu     *sync.Mutex
	w      io.Writer
	framed bool
	id     byte
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.framed {
		return o.w.Write(data)
	}
	var packet []byte
	for chunk := range slices.Chunk(data, 64<<10) {
		packet = binary.LittleEndian.AppendUint32(append(packet[:0], o.id), uint32(len(chunk)))
		packet = append(packet, chunk...)
		if _, err := o.w.Write(packet); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
