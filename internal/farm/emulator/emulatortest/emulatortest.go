// Package emulatortest stands in for the SDK's emulator program. The test
// binary plays the program, and has a virtual phone on the test's ADB server
// for as long as it lives.
package emulatortest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/internal/sim/wire"
)

// AVD is the only one that the stand-in has.
const AVD = "pixel"

// Variable tells the stand-in where its Host is.
const Variable = "TAPIR_TEST_EMULATOR"

// Fate is how one start of the program goes.
type Fate int

// The fates.
const (
	Boots  Fate = iota
	Slowly      // says twice that Android is not up yet
	Hangs       // never finishes booting, and ignores being asked to stop
	Dies        // exits at once, as without KVM
)

type hello struct {
	Port int
	Args []string
}

// Main is the program. It returns the exit code.
func Main() int {
	args := os.Args[1:]
	if slices.Contains(args, "-list-avds") {
		fmt.Println("INFO    | Storing crashdata in: /tmp/android/emu-crash.db\n" + AVD)
		return 0
	}
	if err := play(args); err != nil {
		fmt.Println("ERROR   |", err, "\nINFO    | Goodbye")
		return 1
	}
	return 0
}

func play(args []string) error {
	port, err := strconv.Atoi(args[slices.Index(args, "-port")+1])
	if err != nil {
		return err
	}
	for _, p := range []int{port, port + 1} {
		l, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(p))
		if err != nil {
			return err
		}
		defer l.Close()
	}
	conn, err := net.Dial("tcp", os.Getenv(Variable))
	if err != nil {
		return err
	}
	defer conn.Close()
	var fate Fate
	if err := json.NewEncoder(conn).Encode(hello{port, args}); err != nil {
		return err
	}
	if err := json.NewDecoder(conn).Decode(&fate); err != nil {
		return err
	}
	switch fate {
	case Dies:
		return fmt.Errorf("this user doesn't have permissions to use KVM (/dev/kvm)")
	case Hangs:
		signal.Ignore(syscall.SIGTERM)
	}
	_, err = io.Copy(io.Discard, conn)
	return err
}

// Host is the machine that the stand-ins run on.
type Host struct {
	Addr      string // for Variable
	Server    *wire.Server
	FirstPort int // of a run that was free

	mu     sync.Mutex
	fates  []Fate
	starts []*Start
}

// Start is one start of the program.
type Start struct {
	Args   []string
	Serial string
	Phone  *android.Phone
	Apps   *apps.Phone
	Ended  chan struct{} // closed once the process has gone

	conn net.Conn
}

// Crash makes the program exit.
func (s *Start) Crash() { s.conn.Close() }

// NewHost gives the first starts these fates. Later ones boot.
func NewHost(t testing.TB, fates ...Fate) *Host {
	t.Helper()
	server, err := wire.ListenServer("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	// Below the ports that the system hands out, and apart from other tests'.
	h := &Host{Addr: l.Addr().String(), Server: server, FirstPort: 10000 + l.Addr().(*net.TCPAddr).Port%500*32, fates: fates}
	t.Cleanup(func() {
		l.Close()
		for _, s := range h.Starts() {
			s.Crash()
		}
		server.Close()
	})
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go h.serve(conn)
		}
	}()
	return h
}

// Starts returns every start so far, oldest first.
func (h *Host) Starts() []*Start {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.starts)
}

func (h *Host) serve(conn net.Conn) {
	defer conn.Close()
	var said hello
	if json.NewDecoder(conn).Decode(&said) != nil {
		return
	}
	s := &Start{Args: said.Args, Serial: "emulator-" + strconv.Itoa(said.Port), Ended: make(chan struct{}), conn: conn}
	s.Apps = apps.New(apps.Seed(time.Now()), apps.Options{})
	s.Phone = android.New(android.Options{Display: s.Apps, Serial: s.Serial})
	if json.NewEncoder(conn).Encode(h.add(s)) == nil {
		_, _ = io.Copy(io.Discard, conn) // any end is the process's
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.latest(s.Serial) == s {
		h.Server.Unplug(s.Serial)
	}
	close(s.Ended)
}

func (h *Host) add(s *Start) (fate Fate) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if n := len(h.starts); n < len(h.fates) {
		fate = h.fates[n]
	}
	h.starts = append(h.starts, s)
	if fate != Dies {
		h.Server.Plug(s.Serial, &booting{Phone: s.Phone, fate: fate})
	}
	return fate
}

func (h *Host) latest(serial string) *Start {
	for _, s := range slices.Backward(h.starts) {
		if s.Serial == serial {
			return s
		}
	}
	return nil
}

// booting is a phone whose adbd is up before Android is. Until then its commands do nothing.
type booting struct {
	*android.Phone
	fate  Fate
	asked atomic.Int32
}

func (b *booting) Run(ctx context.Context, line string, streams shell.Streams) int {
	if b.fate == Hangs || b.fate == Slowly && b.asked.Add(1) <= 2 {
		return 0
	}
	return b.Phone.Run(ctx, line, streams)
}
