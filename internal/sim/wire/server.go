package wire

import (
	"context"
	"net"
	"slices"
	"sync"
)

// Online is the state of a phone that takes commands.
const Online = "device"

// Server is an ADB server whose phones are all virtual. It dials nothing:
// "connect" reaches only the phones that it was told of.
type Server struct {
	addr string

	life     sync.Mutex
	listener *listener

	mu       sync.Mutex
	attached []*attachment
	wireless map[string]*Wireless
	lastID   uint64
	changed  chan struct{} // closed and replaced when the list changes
	requests []string
}

// An attachment is a row of "adb devices".
type attachment struct {
	serial, state string
	id            uint64
	device        Device
	clients       map[net.Conn]context.CancelFunc
}

// Wireless is a phone that "adb connect" can reach.
type Wireless struct {
	Device Device
	// PairAddr and PairCode, if set, must be given to "adb pair" first.
	PairAddr, PairCode string
	paired             bool
}

// NewServer returns a server with no phones and no port, for [Server.Serve].
func NewServer() *Server {
	return &Server{wireless: map[string]*Wireless{}, changed: make(chan struct{})}
}

// ListenServer starts a server with no phones at addr.
func ListenServer(addr string) (*Server, error) {
	s := NewServer()
	l, err := listen(addr, s.Serve)
	if err != nil {
		return nil, err
	}
	s.listener, s.addr = l, l.Addr().String()
	return s, nil
}

// Addr is where the server listens.
func (s *Server) Addr() string { return s.addr }

// Close stops the server, and hangs up the commands in progress.
func (s *Server) Close() error {
	s.life.Lock()
	defer s.life.Unlock()
	if s.listener == nil {
		return nil
	}
	l := s.listener
	s.listener = nil
	return l.Close()
}

// Restart drops every connection and listens again at the same address, after
// Close too. It waits for commands to end, so a command's hook can't call it.
func (s *Server) Restart() error {
	if err := s.Close(); err != nil {
		return err
	}
	s.life.Lock()
	defer s.life.Unlock()
	var err error
	s.listener, err = listen(s.addr, s.Serve)
	return err
}

// Plug attaches a phone, in place of any with that serial. If the serial is a
// network address, the phone can be disconnected and connected again.
func (s *Server) Plug(serial string, d Device) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if overNetwork(serial) {
		s.wireless[serial] = &Wireless{Device: d}
	}
	s.attach(serial, d)
}

// Offer puts a phone on the network at addr, without connecting it.
func (s *Server) Offer(addr string, w Wireless) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wireless[addr] = &w
}

// Unplug takes a phone away. Its commands in progress get no reply.
func (s *Server) Unplug(serial string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.wireless, serial)
	s.detach(serial)
}

// SetState changes what "adb devices" says of a phone, such as "offline" or
// "unauthorized". Unless it is Online, its commands in progress get no reply.
// A wireless phone keeps the state until it is disconnected and connected.
func (s *Server) SetState(serial, state string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.find(serial); a != nil {
		if a.state = state; state != Online {
			a.drop()
		}
		s.announce()
	}
}

// Requests returns the latest requests to the server itself, oldest first.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) attach(serial string, d Device) {
	s.detach(serial)
	s.lastID++
	s.attached = append(s.attached, &attachment{serial, Online, s.lastID, d, map[net.Conn]context.CancelFunc{}})
	s.announce()
}

func (s *Server) detach(serial string) {
	if a := s.find(serial); a != nil {
		a.drop()
		s.attached = slices.DeleteFunc(s.attached, func(other *attachment) bool { return other == a })
		s.announce()
	}
}

func (s *Server) find(serial string) *attachment {
	for _, a := range s.attached {
		if a.serial == serial {
			return a
		}
	}
	return nil
}

func (s *Server) announce() {
	close(s.changed)
	s.changed = make(chan struct{})
}

func (a *attachment) drop() {
	for conn, cancel := range a.clients {
		conn.Close()
		cancel()
	}
}
