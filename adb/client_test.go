package adb

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTheEnvironmentNamesTheServer(t *testing.T) {
	for _, c := range []struct{ socket, host, port, want string }{
		{want: "127.0.0.1:5037"},
		{port: "15037", want: "127.0.0.1:15037"},
		{host: "lab", port: "1", want: "lab:1"},
		{socket: "tcp:lab:2", host: "other", port: "1", want: "lab:2"},
		{socket: "tcp:3", want: "127.0.0.1:3"},
		{socket: "tcp:[::1]:4", want: "[::1]:4"},
		{socket: "localfilesystem:/a", want: "localfilesystem:/a"},
		{socket: "localabstract:a"},
		{port: "70000"},
	} {
		t.Setenv("ADB_SERVER_SOCKET", c.socket)
		t.Setenv("ANDROID_ADB_SERVER_ADDRESS", c.host)
		t.Setenv("ANDROID_ADB_SERVER_PORT", c.port)
		if got, err := (Client{}).ResolveAddr(); got != c.want || errors.Is(err, ErrAddress) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

const listing = `R58M   device usb:1-1 product:p model:SM_G991B device:d transport_id:1
adb-x-y (2)._adb-tls-connect._tcp offline transport_id:2
0123	no permissions (user in plugdev group; are your udev rules wrong?); see [http://developer.android.com/tools/device.html] usb:1-2
`

func TestListingsWithSpacesParse(t *testing.T) {
	want := []Listing{{"R58M", "device", "SM G991B"}, {"adb-x-y (2)._adb-tls-connect._tcp", "offline", ""}, {"0123", "no permissions", ""}}
	if got := parseListings(listing); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func listen(t *testing.T) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

func TestASilentServerTimesOut(t *testing.T) {
	_, err := Client{Addr: listen(t).Addr().String(), Timeout: 20 * time.Millisecond}.Devices(t.Context())
	if !errors.Is(err, ErrLost) && !errors.Is(err, ErrNoServer) {
		t.Errorf("got %v", err)
	}
}

func TestAMissingServerIsStartedOrItsInstallationExplained(t *testing.T) {
	l, dir := listen(t), t.TempDir()
	l.Close()
	t.Setenv("ADB_SERVER_SOCKET", "tcp:"+l.Addr().String())
	for _, name := range []string{"PATH", "HOME", "USERPROFILE", "ANDROID_HOME", "ANDROID_SDK_ROOT", "LOCALAPPDATA"} {
		t.Setenv(name, dir)
	}
	if _, err := (Client{}).Devices(t.Context()); !errors.Is(err, ErrNotInstalled) || !strings.Contains(err.Error(), "Install it with") {
		t.Errorf("got %v", err)
	}
	if runtime.GOOS == "windows" {
		return
	}
	if err := os.WriteFile(filepath.Join(dir, "adb"), []byte("#!/bin/sh\necho \"$@\"\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(l.Addr().String())
	if _, err := (Client{}).Devices(t.Context()); !errors.Is(err, ErrNoServer) || !strings.Contains(err.Error(), "-L tcp:"+port+" start-server") {
		t.Errorf("got %v", err)
	}
	file := "localfilesystem:" + filepath.Join(dir, "s")
	t.Setenv("ADB_SERVER_SOCKET", file)
	if _, err := (Client{}).Devices(t.Context()); !errors.Is(err, ErrNoServer) || !strings.Contains(err.Error(), "-L "+file+" start-server") {
		t.Errorf("got %v", err)
	}
	if _, err := (Client{Addr: l.Addr().String()}).Devices(t.Context()); !errors.Is(err, ErrNoServer) || strings.Contains(err.Error(), "start-server") {
		t.Errorf("a server that the caller named was started: %v", err)
	}
}

// replayed is a connection that delivers some bytes, then ends.
type replayed struct {
	net.Conn
	data io.Reader
}

func (r replayed) Read(p []byte) (int, error) { return r.data.Read(p) }

func FuzzReplies(f *testing.F) {
	for _, seed := range []string{listing, "\x01\x02\x00\x00\x00hi\x03\x01\x00\x00\x00\x07", "\x01\x09\x00\x00\x00cut", "\x02\xff\xff\xff\xff", "DATA\xff\xff\xff\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		open := func() *conn {
			return &conn{socket: replayed{data: strings.NewReader(reply)}, ctx: context.Background()}
		}
		p := &Process{conn: open(), exit: -1}
		if _, err := io.ReadAll(p); (err == nil) != (p.Exit() >= 0) {
			t.Errorf("exit %d with %v", p.Exit(), err)
		}
		if _, data, _ := open().readFrame(); len(data) > maxChunk {
			t.Errorf("a frame of %d bytes", len(data))
		}
		if slices.ContainsFunc(parseListings(reply), func(l Listing) bool { return l.Serial == "" || l.State == "" }) {
			t.Error("a listing lacks its serial or state")
		}
	})
}
