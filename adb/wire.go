package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"
)

const maxRequest = 0xffff // its length travels as four hex digits

// conn is one service's connection, which ends with its context.
type conn struct {
	socket net.Conn
	ctx    context.Context
	stop   func() bool
}

// open dials the server and makes the requests in turn. The server loses a
// request that is sent before the last one was accepted.
func (c Client) open(ctx context.Context, requests ...string) (*conn, error) {
	for _, r := range requests {
		if len(r) > maxRequest {
			return nil, fmt.Errorf("adb: a request of %d bytes is over the limit of %d", len(r), maxRequest)
		}
	}
	timeout := cmp.Or(c.Timeout, 20*time.Second)
	socket, err := c.dial(ctx, timeout)
	if err != nil {
		return nil, err
	}
	conn := &conn{socket: socket, ctx: ctx, stop: context.AfterFunc(ctx, func() { socket.Close() })}
	_ = socket.SetDeadline(time.Now().Add(timeout)) // fails only on a closed socket, as the next write will
	for _, r := range requests {
		if err := conn.request(r); err != nil {
			conn.Close()
			return nil, err
		}
	}
	_ = socket.SetDeadline(time.Time{})
	return conn, nil
}

func (c *conn) request(text string) error {
	if _, err := fmt.Fprintf(c, "%04x%s", len(text), text); err != nil {
		return err
	}
	var status [4]byte
	if err := c.readFull(status[:]); err != nil {
		return err
	}
	switch string(status[:]) {
	case "OKAY":
		return nil
	case "FAIL":
		message, err := c.readString()
		if err != nil {
			return err
		}
		return &Refusal{Message: message}
	}
	return fmt.Errorf("%w: something else is on its port, and said %q", ErrNoServer, status)
}

func (c *conn) readString() (string, error) {
	var digits [4]byte
	if err := c.readFull(digits[:]); err != nil {
		return "", err
	}
	n, err := strconv.ParseUint(string(digits[:]), 16, 16)
	if err != nil {
		return "", fmt.Errorf("%w: %q is not a length", ErrLost, digits)
	}
	text := make([]byte, n)
	if err := c.readFull(text); err != nil {
		return "", err
	}
	return string(text), nil
}

// readFull reads bytes that the protocol promises, so their absence is a loss.
func (c *conn) readFull(p []byte) error {
	_, err := io.ReadFull(c.socket, p)
	return c.explain(err)
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.socket.Read(p)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, c.explain(err)
}

func (c *conn) Write(p []byte) (int, error) {
	n, err := c.socket.Write(p)
	return n, c.explain(err)
}

func (c *conn) Close() error {
	c.stop()
	if err := c.socket.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

func (c *conn) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case c.ctx.Err() != nil:
		return c.ctx.Err()
	}
	// Not wrapped: an io.EOF in the chain would read as a clean end.
	return fmt.Errorf("%w (%s)", ErrLost, err.Error())
}
