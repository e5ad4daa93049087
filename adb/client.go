// Package adb speaks the ADB server's socket protocol: it lists phones, runs
// commands on them and moves files, with no process spawned per command. USB,
// RSA and TLS stay with the real server.
package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"
)

// Client talks to one ADB server. The zero value finds the server as the adb
// command does. It is safe for concurrent use.
type Client struct {
	// Addr is the server's HOST:PORT, or localfilesystem:PATH. If it is empty,
	// the address comes from ADB_SERVER_SOCKET, or ANDROID_ADB_SERVER_ADDRESS and
	// ANDROID_ADB_SERVER_PORT, and a local server is started if none runs.
	Addr string

	// Timeout bounds the wait for the server to accept a request; 0 means 20
	// seconds. Only its context bounds how long a command runs.
	Timeout time.Duration

	// Dial, if set, opens each connection to the server, such as through an SSH
	// tunnel. No server is then started.
	Dial func(ctx context.Context, network, addr string) (net.Conn, error)
}

// fileSocket starts the address of a server that listens on a file, which keeps
// out other users, and on Android other apps.
const fileSocket = "localfilesystem:"

// ResolveAddr returns Addr or, if that is empty, the address that the
// environment gives. It fails with [ErrAddress].
func (c Client) ResolveAddr() (string, error) {
	if c.Addr != "" {
		return c.Addr, nil
	}
	host := cmp.Or(os.Getenv("ANDROID_ADB_SERVER_ADDRESS"), "127.0.0.1")
	port := cmp.Or(os.Getenv("ANDROID_ADB_SERVER_PORT"), "5037")
	source := "ANDROID_ADB_SERVER_PORT"
	if socket := os.Getenv("ADB_SERVER_SOCKET"); socket != "" {
		if strings.HasPrefix(socket, fileSocket) {
			return socket, nil
		}
		rest, ok := strings.CutPrefix(socket, "tcp:")
		if !ok {
			return "", fmt.Errorf("%w: ADB_SERVER_SOCKET is %q, not tcp:HOST:PORT or localfilesystem:PATH", ErrAddress, socket)
		}
		host, port, source = "127.0.0.1", rest, "ADB_SERVER_SOCKET"
		if h, p, err := net.SplitHostPort(rest); err == nil {
			host, port = cmp.Or(h, host), p
		}
	}
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return "", fmt.Errorf("%w: the port in %s is %q, not a number from 1 to 65535", ErrAddress, source, port)
	}
	if host == "localhost" {
		host = "127.0.0.1" // the server doesn't listen on ::1
	}
	return net.JoinHostPort(host, port), nil
}

// Listing is a phone as the server lists it.
type Listing struct {
	Serial string
	State  string // "device" when usable; else "offline", "unauthorized", "no permissions", "recovery"…
	Model  string // empty unless the phone has said
}

// Devices lists the phones that the server knows, usable or not.
func (c Client) Devices(ctx context.Context) ([]Listing, error) {
	text, err := c.query(ctx, "host:devices-l")
	return parseListings(text), err
}

// Track calls changed with the whole list, at once and after every change,
// until changed returns false or ctx ends. Models are not included.
func (c Client) Track(ctx context.Context, changed func([]Listing) bool) error {
	conn, err := c.open(ctx, "host:track-devices")
	if err != nil {
		return err
	}
	defer conn.Close()
	for {
		text, err := conn.readString()
		if err != nil {
			return err
		}
		if !changed(parseListings(text)) {
			return nil
		}
	}
}

// Connect attaches the phone that listens at addr, a host or host:port.
func (c Client) Connect(ctx context.Context, addr string) error {
	return c.expect(ctx, "host:connect:"+addr, "connected to", "already connected to")
}

// Disconnect detaches the one phone that Connect attached at addr.
func (c Client) Disconnect(ctx context.Context, addr string) error {
	if addr == "" {
		return errors.New("adb: no phone to disconnect was named") // the server would drop them all
	}
	return c.expect(ctx, "host:disconnect:"+addr, "disconnected")
}

// Pair makes a phone with wireless debugging trust this computer.
func (c Client) Pair(ctx context.Context, addr, code string) error {
	if code == "" || strings.Contains(code, ":") {
		return errors.New("adb: the pairing code is empty or holds a colon")
	}
	return c.expect(ctx, "host:pair:"+code+":"+addr, "Successfully paired")
}

// expect makes a request that the server answers with OKAY even when it failed.
func (c Client) expect(ctx context.Context, request string, successes ...string) error {
	text, err := c.query(ctx, request)
	if err != nil {
		return err
	}
	for _, s := range successes {
		if strings.HasPrefix(text, s) {
			return nil
		}
	}
	return &Refusal{Message: text}
}

func (c Client) query(ctx context.Context, request string) (string, error) {
	conn, err := c.open(ctx, request)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	return conn.readString()
}

var states = []string{
	"device", "offline", "unauthorized", "authorizing", "connecting", "bootloader",
	"recovery", "rescue", "sideload", "host", "detached", "unknown", "no permissions",
}

func parseListings(text string) []Listing {
	var list []Listing
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		at, state := findState(words)
		l := Listing{Serial: strings.Join(words[:at], " "), State: state}
		for _, w := range words[at:] {
			if model, ok := strings.CutPrefix(w, "model:"); ok {
				l.Model = strings.ReplaceAll(model, "_", " ")
			}
		}
		list = append(list, l)
	}
	return list
}

// findState looks for the state, because a serial may hold spaces: mDNS names
// a phone that it sees twice "adb-x-y (2)._adb-tls-connect._tcp".
func findState(words []string) (int, string) {
	for i := 1; i < len(words); i++ {
		rest := strings.Join(words[i:min(i+2, len(words))], " ")
		for _, state := range states {
			if words[i] == state || strings.TrimRight(rest, ";") == state {
				return i, state
			}
		}
	}
	return 1, words[1]
}
