package wire

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
)

// Daemon is a phone's adbd on a TCP port, to which a real ADB server can
// connect. Like an emulator's, it asks for no key.
type Daemon struct{ listener *listener }

// ListenDaemon serves a phone at addr until it is closed.
func ListenDaemon(addr string, d Device) (*Daemon, error) {
	l, err := listen(addr, func(ctx context.Context, conn net.Conn) {
		(&transport{device: d, conn: conn, streams: map[uint32]*stream{}}).serve(ctx)
	})
	if err != nil {
		return nil, err
	}
	return &Daemon{l}, nil
}

// Addr is the address to give "adb connect".
func (d *Daemon) Addr() string { return d.listener.Addr().String() }

// Close takes the phone off the network.
func (d *Daemon) Close() error { return d.listener.Close() }

const protocolVersion = 0x01000001

type message struct {
	command    string
	arg0, arg1 uint32
	data       []byte
}

func readMessage(r io.Reader) (message, error) {
	var header [24]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return message{}, err
	}
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(header[4*i:]) }
	if word(5) != ^word(0) || word(3) > maxPacket {
		return message{}, errors.New("not an ADB message")
	}
	m := message{string(header[:4]), word(1), word(2), make([]byte, word(3))}
	_, err := io.ReadFull(r, m.data)
	return m, err
}

// A transport is one ADB server's connection, which carries many streams.
type transport struct {
	device  Device
	conn    net.Conn
	sending sync.Mutex
	busy    sync.WaitGroup

	// Only serve's goroutine uses these.
	payload int
	lastID  uint32

	mu      sync.Mutex
	streams map[uint32]*stream
}

func (t *transport) send(m message) {
	var sum uint32
	for _, b := range m.data {
		sum += uint32(b)
	}
	header := []byte(m.command)
	for _, word := range []uint32{m.arg0, m.arg1, uint32(len(m.data)), sum, ^binary.LittleEndian.Uint32(header)} {
		header = binary.LittleEndian.AppendUint32(header, word)
	}
	t.sending.Lock()
	defer t.sending.Unlock()
	if _, err := (&net.Buffers{header, m.data}).WriteTo(t.conn); err != nil {
		t.conn.Close() // which ends serve, and so every stream
	}
}

func (t *transport) serve(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer t.busy.Wait()
	defer t.conn.Close()
	defer cancel()
	for {
		m, err := readMessage(t.conn)
		if err != nil {
			return
		}
		t.mu.Lock()
		s := t.streams[m.arg1]
		t.mu.Unlock()
		switch {
		case m.command == "CNXN":
			t.payload = int(min(m.arg1, maxPacket))
			id := t.device.Identity()
			t.send(message{"CNXN", protocolVersion, maxPacket, fmt.Appendf(nil,
				"device::ro.product.name=%s;ro.product.model=%s;ro.product.device=%s;features=%s",
				id.Product, id.Model, id.Device, strings.Join(id.Features, ","))})
		case m.command == "OPEN" && t.payload > 0:
			t.open(ctx, m.arg0, string(bytes.TrimRight(m.data, "\x00")))
		case s != nil:
			s.receive(m)
		}
	}
}

func (t *transport) open(ctx context.Context, remote uint32, request string) {
	serve := findService(t.device, request)
	if serve == nil {
		t.send(message{command: "CLSE", arg1: remote})
		return
	}
	t.lastID++
	ctx, cancel := context.WithCancel(ctx)
	s := &stream{t: t, local: t.lastID, remote: remote, payload: t.payload, closed: ctx.Done(), close: cancel,
		inbox: make(chan []byte, 1), acks: make(chan struct{}, 1)}
	t.mu.Lock()
	t.streams[s.local] = s
	t.mu.Unlock()
	s.send("OKAY", nil)
	t.busy.Go(func() {
		serve(ctx, s)
		cancel()
		t.mu.Lock()
		delete(t.streams, s.local)
		t.mu.Unlock()
		s.send("CLSE", nil)
	})
}

// A stream is one service's conversation. Each side has one write in flight.
type stream struct {
	t             *transport
	local, remote uint32
	payload       int
	closed        <-chan struct{}
	close         context.CancelFunc
	inbox         chan []byte
	acks          chan struct{}
	unread        []byte
}

func (s *stream) send(command string, data []byte) {
	s.t.send(message{command, s.local, s.remote, data})
}

func (s *stream) receive(m message) {
	switch m.command {
	case "OKAY":
		select {
		case s.acks <- struct{}{}:
		default:
		}
	case "WRTE":
		select {
		case s.inbox <- m.data:
		default:
			s.close() // the server didn't wait for its last write to be acknowledged
		}
	case "CLSE":
		s.close()
	}
}

func (s *stream) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		select {
		case s.unread = <-s.inbox:
			s.send("OKAY", nil)
		case <-s.closed:
			return 0, io.EOF
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *stream) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, s.payload) {
		s.send("WRTE", chunk)
		select {
		case <-s.acks:
		case <-s.closed:
			return 0, io.ErrClosedPipe
		}
	}
	return len(data), nil
}
