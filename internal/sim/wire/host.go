package wire

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
)

const (
	serverVersion = "0029"
	keptRequests  = 2000
)

// A refusal is the text of a FAIL reply.
type refusal string

func (r refusal) Error() string { return string(r) }

const unauthorized refusal = `device unauthorized.
This adb server's $ADB_VENDOR_KEYS is not set
Try 'adb kill-server' if that seems wrong.
Otherwise check for a confirmation dialog on your device.`

func readRequest(r io.Reader) (string, error) {
	var header [4]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return "", err
	}
	size, err := strconv.ParseUint(string(header[:]), 16, 16)
	if err != nil {
		return "", err
	}
	request := make([]byte, size)
	_, err = io.ReadFull(r, request)
	return string(request), err
}

func counted(text string) string { return fmt.Sprintf("%04x%s", len(text), text) }

// Serve answers one client. The caller then closes the connection.
func (s *Server) Serve(ctx context.Context, conn net.Conn) {
	// The buffer is thrown away: adb too loses what is sent before it has answered.
	request, err := readRequest(bufio.NewReader(conn))
	if err != nil {
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests[max(0, len(s.requests)-keptRequests+1):], request)
	s.mu.Unlock()

	which, name := route(request)
	switch {
	case strings.HasPrefix(name, "track-devices"):
		s.track(ctx, conn, name == "track-devices-l")
	case name == "transport", name == "tport":
		err = s.relay(ctx, conn, which, name == "tport")
	default:
		var text string
		if text, err = s.answer(which, name); err == nil {
			_, _ = io.WriteString(conn, "OKAY"+counted(text))
		}
	}
	if why, ok := errors.AsType[refusal](err); ok {
		_, _ = io.WriteString(conn, "FAIL"+counted(string(why)))
	}
}

// A choice names a phone by serial or transport id. The zero one is "any".
type choice struct{ serial, id string }

func route(request string) (which choice, name string) {
	prefix, rest, _ := strings.Cut(request, ":")
	if prefix == "host-serial" || prefix == "host-transport-id" {
		// A serial may hold colons, and none of the services that take one does.
		at := strings.LastIndexByte(rest, ':')
		if prefix == "host-serial" {
			return choice{serial: rest[:max(at, 0)]}, rest[at+1:]
		}
		return choice{id: rest[:max(at, 0)]}, rest[at+1:]
	}
	if prefix != "host" {
		return choice{}, ""
	}
	switch verb, arg, _ := strings.Cut(rest, ":"); verb {
	case "transport":
		return choice{serial: arg}, verb
	case "transport-id":
		return choice{id: arg}, "transport"
	case "transport-any":
		return choice{}, "transport"
	case "tport":
		if arg == "any" {
			return choice{}, verb
		}
		return choice{serial: strings.TrimPrefix(arg, "serial:")}, verb
	}
	return choice{}, rest
}

func (s *Server) choose(which choice) (*attachment, error) {
	matches := slices.DeleteFunc(slices.Clone(s.attached), func(a *attachment) bool {
		return which != choice{} && a.serial != which.serial && strconv.FormatUint(a.id, 10) != which.id
	})
	switch {
	case len(matches) > 1:
		return nil, refusal("more than one device/emulator")
	case len(matches) == 0 && which == choice{}:
		return nil, refusal("no devices/emulators found")
	case len(matches) == 0 && which.id != "":
		return nil, refusal("no device with transport id '" + which.id + "'")
	case len(matches) == 0:
		return nil, refusal("device '" + which.serial + "' not found")
	}
	switch state := matches[0].state; {
	case state == Online:
		return matches[0], nil
	case state == "unauthorized":
		return nil, unauthorized
	case state == "authorizing", state == "connecting":
		return nil, refusal("device still " + state)
	case strings.HasPrefix(state, "no permissions"):
		return nil, refusal("insufficient permissions for device" + strings.TrimPrefix(state, "no permissions"))
	}
	return nil, refusal("device offline")
}

// relay hands the connection to one of a phone's services.
func (s *Server) relay(ctx context.Context, conn net.Conn, which choice, withID bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.mu.Lock()
	a, err := s.choose(which)
	if err != nil {
		s.mu.Unlock()
		return err
	}
	a.clients[conn] = cancel
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(a.clients, conn)
	}()

	reply := []byte("OKAY")
	if withID {
		reply = binary.LittleEndian.AppendUint64(reply, a.id)
	}
	if _, err := conn.Write(reply); err != nil {
		return err
	}
	request, err := readRequest(conn)
	if err != nil {
		return err
	}
	serve := findService(a.device, request)
	if serve == nil {
		return refusal("closed")
	}
	if _, err := io.WriteString(conn, "OKAY"); err != nil {
		return err
	}
	serve(ctx, conn)
	// Closing with input unread would reset the connection, and the client could
	// lose the end of the reply.
	if tcp, ok := conn.(*net.TCPConn); ok && tcp.CloseWrite() == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
	return nil
}

func (s *Server) answer(which choice, name string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch verb, arg, _ := strings.Cut(name, ":"); verb {
	case "version":
		return serverVersion, nil
	case "host-features":
		return "shell_v2,cmd", nil
	case "devices", "devices-l":
		return s.list(verb == "devices-l"), nil
	case "connect":
		return s.connect(withPort(arg)), nil
	case "disconnect":
		return s.disconnect(arg)
	case "pair":
		return s.pair(arg), nil
	case "features", "get-state", "get-serialno":
		a, err := s.choose(which)
		if err != nil {
			return "", err
		}
		return map[string]string{
			"features": strings.Join(a.device.Identity().Features, ","), "get-state": a.state, "get-serialno": a.serial,
		}[verb], nil
	}
	return "", refusal("unknown host service")
}

func (s *Server) list(long bool) string {
	var b strings.Builder
	for _, a := range s.attached {
		if !long {
			fmt.Fprintf(&b, "%s\t%s\n", a.serial, a.state)
			continue
		}
		fmt.Fprintf(&b, "%-22s %s", a.serial, a.state)
		if !overNetwork(a.serial) && !strings.HasPrefix(a.serial, "emulator-") {
			fmt.Fprintf(&b, " usb:1-%d", a.id)
		}
		if a.state == Online {
			id := a.device.Identity()
			fmt.Fprintf(&b, " product:%s model:%s device:%s", id.Product, strings.ReplaceAll(id.Model, " ", "_"), id.Device)
		}
		fmt.Fprintf(&b, " transport_id:%d\n", a.id)
	}
	return b.String()
}

func (s *Server) track(ctx context.Context, conn net.Conn, long bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, conn)
	}()
	for prefix := "OKAY"; ; prefix = "" {
		s.mu.Lock()
		list, changed := s.list(long), s.changed
		s.mu.Unlock()
		if _, err := io.WriteString(conn, prefix+counted(list)); err != nil {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func overNetwork(serial string) bool {
	return strings.Contains(serial, ":") || strings.Contains(serial, "._adb-tls-connect._tcp")
}

func withPort(addr string) string {
	if overNetwork(addr) {
		return addr
	}
	return addr + ":5555"
}

// connect, like pair, reports a failure only in its text.
func (s *Server) connect(addr string) string {
	switch w := s.wireless[addr]; {
	case s.find(addr) != nil:
		return "already connected to " + addr // even if it is offline
	case w == nil:
		return "failed to connect to '" + addr + "': Connection refused"
	case w.PairCode != "" && !w.paired:
		return "failed to authenticate to " + addr
	default:
		s.attach(addr, w.Device)
		return "connected to " + addr
	}
}

func (s *Server) disconnect(addr string) (string, error) {
	if addr == "" {
		for serial := range s.wireless {
			s.detach(serial)
		}
		return "disconnected everything", nil
	}
	if s.find(withPort(addr)) == nil {
		return "", refusal("no such device '" + withPort(addr) + "'")
	}
	s.detach(withPort(addr))
	return "disconnected " + addr, nil
}

func (s *Server) pair(arg string) string {
	code, addr, _ := strings.Cut(arg, ":")
	for _, w := range s.wireless {
		if w.PairAddr != addr || w.PairCode == "" {
			continue
		}
		if w.PairCode != code {
			return "Failed: Wrong password or connection was dropped."
		}
		w.paired = true
		return "Successfully paired to " + addr + " [guid=adb-TAPIR-virtual]"
	}
	return "Failed: Unable to start pairing client."
}
