// Package simtest gives a test a virtual phone behind an ADB server, on a
// loopback port of its own.
//
// With TAPIR_TEST_ADB=real the server is the installed adb, isolated from the
// user's, and it reaches the phone through adbd's protocol.
package simtest

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/playback"
	"github.com/tapir/tapir/internal/sim/realadb"
	"github.com/tapir/tapir/internal/sim/wire"
)

// Phone is a served phone, which lasts until its test ends.
type Phone struct {
	*android.Phone
	Addr   string // the ADB server's
	Serial string
	Apps   *apps.Phone      // nil with another display
	Player *playback.Player // nil unless it plays recordings
	Server *Server
	// Dial reaches the server of [InMemory], and is otherwise nil.
	Dial func(ctx context.Context, network, addr string) (net.Conn, error)
}

// New serves a phone with the demo's apps.
func New(t testing.TB) *Phone {
	t.Helper()
	return With(t, android.Options{})
}

// Recorded serves a phone that plays the episode in dir, or those below it.
func Recorded(t testing.TB, dir string) *Phone {
	t.Helper()
	episodes, err := recording.LoadAll(dir)
	if err != nil {
		t.Fatal(err)
	}
	player, err := playback.New(episodes)
	if err != nil {
		t.Fatal(err)
	}
	return With(t, android.Options{Display: player})
}

// With serves a phone. Without a Display it has the demo's apps. A chosen
// Serial rules out the real server, which names phones by their addresses.
func With(t testing.TB, o android.Options) *Phone {
	t.Helper()
	if os.Getenv("TAPIR_TEST_ADB") == "real" && o.Serial == "" {
		return Real(t, o)
	}
	return Direct(t, o)
}

// Direct is With, but always on the virtual server, whose controls the test can use.
func Direct(t testing.TB, o android.Options) *Phone {
	t.Helper()
	virtual, err := wire.ListenServer("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { virtual.Close() })
	return (&Server{t: t, addr: virtual.Addr(), virtual: virtual}).add(o)
}

// InMemory is Direct with no socket, so that it can run on the clock of
// testing/synctest, where a wait of any length takes no time.
func InMemory(t testing.TB, o android.Options) *Phone {
	t.Helper()
	virtual := wire.NewServer()
	p := (&Server{t: t, addr: rand.Text(), virtual: virtual}).add(o) // the address keys the phone's lock
	p.Dial = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			virtual.Serve(t.Context(), far)
		}()
		return near, nil
	}
	return p
}

// Another adds a phone to the same server.
func (p *Phone) Another(o android.Options) *Phone {
	p.Server.t.Helper()
	return p.Server.add(o)
}

// Setenv points ADB clients in this process, and in those it starts, at the server.
func (p *Phone) Setenv() {
	p.Server.t.Setenv("ADB_SERVER_SOCKET", "tcp:"+p.Addr)
	p.Server.t.Setenv("ANDROID_SERIAL", "")
}

// DropLinkAfterInput makes the phone go offline once the next input has arrived,
// before its sender is answered. It returns after outage; if that is 0, only when
// the test sets its state or, for a wireless one, when it is connected afresh.
func (p *Phone) DropLinkAfterInput(outage time.Duration) {
	server := p.Server.controls()
	p.Inject(func(f *android.Faults) {
		f.AfterInput = func(android.Input) {
			p.Inject(func(f *android.Faults) { f.AfterInput = nil })
			server.SetState(p.Serial, "offline")
			if outage > 0 {
				time.AfterFunc(outage, func() { server.SetState(p.Serial, wire.Online) })
			}
		}
	})
}

// Rotate turns the screen of a phone with the demo's apps, in quarter turns.
func (p *Phone) Rotate(rotation int) {
	p.Apps.Edit(func(s *apps.State) { s.UI.Rotation = rotation })
}

// Server is the ADB server of a test's phones. Its controls are those of
// wire.Server. The real server has none, so there they skip the test: use Direct.
type Server struct {
	t       testing.TB
	addr    string
	virtual *wire.Server
	real    *realadb.Server
	phones  int
}

func (s *Server) add(o android.Options) *Phone {
	s.t.Helper()
	p := &Phone{Addr: s.addr, Server: s}
	if o.Display == nil {
		o.Display = apps.New(apps.Seed(time.Now()), apps.Options{})
	}
	p.Player, _ = o.Display.(*playback.Player)
	p.Apps, _ = o.Display.(*apps.Phone)
	if s.phones++; o.Serial == "" {
		o.Serial = "virtual-" + strconv.Itoa(s.phones)
	} else {
		s.controls()
	}
	if _, hashed := o.Display.(*apps.Phone); hashed {
		o.Album = &album
	}
	p.Phone, p.Serial = android.New(o), o.Serial
	if s.real != nil {
		p.Serial = s.connect(p.Phone)
	} else {
		s.virtual.Plug(p.Serial, p.Phone)
	}
	return p
}

// album saves the tests of one package from painting the same screens again.
var album android.Album

func (s *Server) controls() *wire.Server {
	if s.virtual == nil {
		s.t.Skip("needs the controls of the virtual ADB server")
	}
	return s.virtual
}

// Plug attaches a phone.
func (s *Server) Plug(serial string, d wire.Device) { s.controls().Plug(serial, d) }

// Offer puts a phone where "adb connect" can reach it.
func (s *Server) Offer(addr string, w wire.Wireless) { s.controls().Offer(addr, w) }

// Unplug takes a phone away.
func (s *Server) Unplug(serial string) { s.controls().Unplug(serial) }

// SetState changes what the server says of a phone.
func (s *Server) SetState(serial, state string) { s.controls().SetState(serial, state) }

// Requests returns what the server itself was asked.
func (s *Server) Requests() []string { return s.controls().Requests() }

// Close stops the server.
func (s *Server) Close() error { return s.controls().Close() }

// Restart drops every connection and listens again.
func (s *Server) Restart() error { return s.controls().Restart() }
