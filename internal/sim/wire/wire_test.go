package wire

import (
	"bytes"
	"context"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/sim/shell"
)

type phone struct {
	shell.Shell
	features []string
	ended    chan int
}

func newPhone() *phone {
	return &phone{shell.Shell{FS: shell.NewFS()}, []string{"shell_v2"}, make(chan int, 10)}
}

func (p *phone) Identity() Identity { return Identity{"p", "A B", "d", p.features} }
func (p *phone) Files() *shell.FS   { return p.FS }

func (p *phone) Run(ctx context.Context, line string, streams shell.Streams) int {
	code := p.Shell.Run(ctx, line, streams)
	p.ended <- code
	return code
}

func serve(t *testing.T) *Server {
	s, err := ListenServer("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// open sends requests, waiting for the OKAY of each but the last.
func open(t *testing.T, s *Server, requests ...string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", s.Addr())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	for i, request := range requests {
		if i > 0 {
			expect(t, conn, "OKAY")
		}
		if _, err := io.WriteString(conn, counted(request)); err != nil {
			t.Fatal(err)
		}
	}
	return conn
}

func expect(t *testing.T, conn net.Conn, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != want {
		t.Fatalf("got %q (%v), want %q", got, err, want)
	}
}

func rest(conn net.Conn) string {
	data, _ := io.ReadAll(conn)
	return string(data)
}

func TestTheServerAnswersAsADBDoes(t *testing.T) {
	s := serve(t)
	for _, serial := range []string{"good", "locked", "10.0.0.2:5555"} {
		s.Plug(serial, newPhone())
	}
	s.SetState("locked", "unauthorized")
	s.SetState("10.0.0.2:5555", "offline")
	s.Offer("10.0.0.3:4000", Wireless{Device: newPhone(), PairAddr: "10.0.0.3:4001", PairCode: "123456"})
	okay, fail := func(s string) string { return "OKAY" + counted(s) }, func(s string) string { return "FAIL" + counted(s) }
	for _, c := range [][2]string{
		{"host:version", "OKAY00040029"},
		{"host:devices-l", okay("good                   device usb:1-1 product:p model:A_B device:d transport_id:1\n" +
			"locked                 unauthorized usb:1-2 transport_id:2\n10.0.0.2:5555          offline transport_id:3\n")},
		{"host:transport-any", fail("more than one device/emulator")},
		{"host:transport:none", fail("device 'none' not found")},
		{"host:transport:locked", fail(string(unauthorized))},
		{"host:nonsense", fail("unknown host service")},
		{"host:connect:10.0.0.2", okay("already connected to 10.0.0.2:5555")},
		{"host-serial:10.0.0.2:5555:features", fail("device offline")},
		{"host:disconnect:10.0.0.2:5555", okay("disconnected 10.0.0.2:5555")},
		{"host:connect:10.0.0.2:5555", okay("connected to 10.0.0.2:5555")},
		{"host-serial:10.0.0.2:5555:features", okay("shell_v2")},
		{"host:connect:10.0.0.9:1", okay("failed to connect to '10.0.0.9:1': Connection refused")},
		{"host:connect:10.0.0.3:4000", okay("failed to authenticate to 10.0.0.3:4000")},
		{"host:pair:000000:10.0.0.3:4001", okay("Failed: Wrong password or connection was dropped.")},
		{"host:pair:123456:10.0.0.3:4001", okay("Successfully paired to 10.0.0.3:4001 [guid=adb-TAPIR-virtual]")},
		{"host:connect:10.0.0.3:4000", okay("connected to 10.0.0.3:4000")},
	} {
		if got := rest(open(t, s, c[0])); got != c[1] {
			t.Errorf("%s\n got %q\nwant %q", c[0], got, c[1])
		}
	}
}

func TestEachKindOfShellHasItsOwnQuirks(t *testing.T) {
	s, old := serve(t), newPhone()
	old.features = nil
	s.Plug("new", newPhone())
	s.Plug("old", old)
	const line = "echo a; echo b >&2; exit 3"
	for _, c := range [][3]string{
		{"new", "shell,v2,raw:" + line, "OKAY\x01\x01\x00\x00\x00a\x01\x01\x00\x00\x00\n\x02\x01\x00\x00\x00b\x02\x01\x00\x00\x00\n\x03\x01\x00\x00\x00\x03"},
		{"new", "exec:" + line, "OKAYa\nb\n"},
		{"old", "shell:" + line, "OKAYa\r\nb\r\n"},
		{"new", "localabstract:none", "FAIL0006closed"},
	} {
		if got := rest(open(t, s, "host:transport:"+c[0], c[1])); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[1], got, c[2])
		}
	}
}

func TestLosingTheLinkHangsACommandUpWithNoReply(t *testing.T) {
	for name, lose := range map[string]func(*Server, net.Conn){
		"unplugged":   func(s *Server, _ net.Conn) { s.Unplug("a") },
		"offline":     func(s *Server, _ net.Conn) { s.SetState("a", "offline") },
		"restarted":   func(s *Server, _ net.Conn) { _ = s.Restart() },
		"client left": func(_ *Server, conn net.Conn) { conn.Close() },
	} {
		s, p := serve(t), newPhone()
		s.Plug("a", p)
		conn := open(t, s, "host:transport:a", "shell,v2,raw:printf x; sleep 1000")
		expect(t, conn, "OKAY\x01\x01\x00\x00\x00x")
		lose(s, conn)
		if got, code := rest(conn), <-p.ended; got != "" || code != shell.HungUp {
			t.Errorf("%s: the client read %q, and the command's exit was %d", name, got, code)
		}
		expect(t, open(t, s, "host:version"), "OKAY")
	}
}

func TestTrackingSendsTheListAtEachChange(t *testing.T) {
	s := serve(t)
	conn := open(t, s, "host:track-devices")
	expect(t, conn, "OKAY0000")
	s.Plug("a", newPhone())
	expect(t, conn, counted("a\tdevice\n"))
	s.SetState("a", "offline")
	expect(t, conn, counted("a\toffline\n"))
	s.Unplug("a")
	expect(t, conn, "0000")
}

func TestTheDaemonDropsWhatIsNotADB(t *testing.T) {
	d, err := ListenDaemon("127.0.0.1:0", newPhone())
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	conn, err := net.Dial("tcp", d.Addr())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "GET / HTTP/1.1\r\nHost: x\r\n")
	if n, err := conn.Read(make([]byte, 1)); n != 0 || err == nil {
		t.Errorf("read %d bytes, %v", n, err)
	}
}

func FuzzSync(f *testing.F) {
	f.Add("SEND\x0f\x00\x00\x00/sdcard/a,33188DATA\x01\x00\x00\x00xDONE\x00\x00\x00\x00RECV\x09\x00\x00\x00/sdcard/a")
	f.Add("SEND\x0b\x00\x00\x00/sdcard/a,1DATA\xff\xff\xff\xff")
	f.Add("LIST\x01\x00\x00\x00/STAT\xff\xff\xff\xff")
	f.Fuzz(func(t *testing.T, frames string) {
		files := shell.NewFS()
		serveSync(files, struct {
			io.Reader
			io.Writer
		}{strings.NewReader(frames), io.Discard})
		if len(files.Paths()) > 0 && !strings.Contains(frames, "DONE") {
			t.Errorf("an unfinished push left %v", files.Paths())
		}
	})
}

func FuzzReadMessage(f *testing.F) {
	f.Add([]byte("OKAY\x01\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xb0\xb4\xbe\xa6"))
	f.Add([]byte("OKAY\x01\x00\x00\x00\x02\x00\x00\x00\xff\xff\xff\xff\x00\x00\x00\x00\xb0\xb4\xbe\xa6"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, _ := readMessage(bytes.NewReader(data)); len(m.data) > maxPacket {
			t.Errorf("set aside %d bytes", len(m.data))
		}
	})
}
