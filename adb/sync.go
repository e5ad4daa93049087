package adb

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
)

const (
	maxChunk    = 64 << 10
	maxPath     = 1024
	regularFile = 0o100000
)

// Push writes what r holds to a file on the phone.
func (d Device) Push(ctx context.Context, r io.Reader, path string, perm fs.FileMode) error {
	conn, err := d.sync(ctx, "SEND", fmt.Sprintf("%s,%d", path, regularFile|uint32(perm.Perm())))
	if err != nil {
		return err
	}
	defer conn.Close()
	chunk := make([]byte, maxChunk)
	for {
		n, readErr := r.Read(chunk)
		if n > 0 {
			if err := conn.writeFrame("DATA", uint32(n), chunk[:n]); err != nil {
				return conn.reasonFor(err)
			}
		}
		if errors.Is(readErr, io.EOF) {
			break
		}
		if readErr != nil {
			return readErr
		}
	}
	if err := conn.writeFrame("DONE", uint32(time.Now().Unix()), nil); err != nil {
		return conn.reasonFor(err)
	}
	id, _, err := conn.readFrame()
	if err == nil && id != "OKAY" {
		return fmt.Errorf("%w: %q in place of OKAY", ErrLost, id)
	}
	return err
}

// Pull copies a file on the phone to w.
func (d Device) Pull(ctx context.Context, path string, w io.Writer) error {
	conn, err := d.sync(ctx, "RECV", path)
	if err != nil {
		return err
	}
	defer conn.Close()
	for {
		id, data, err := conn.readFrame()
		switch {
		case err != nil || id == "DONE":
			return err
		case id != "DATA":
			return fmt.Errorf("%w: %q in place of DATA", ErrLost, id)
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
}

func (d Device) sync(ctx context.Context, verb, path string) (*conn, error) {
	if len(path) > maxPath || strings.ContainsRune(path, 0) {
		return nil, fmt.Errorf("adb: a path on the phone has at most %d bytes, and no NUL", maxPath)
	}
	conn, err := d.open(ctx, "sync:")
	if err != nil {
		return nil, err
	}
	if err := conn.writeFrame(verb, uint32(len(path)), []byte(path)); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (c *conn) writeFrame(id string, n uint32, data []byte) error {
	_, err := c.Write(append(binary.LittleEndian.AppendUint32([]byte(id), n), data...))
	return err
}

func (c *conn) readFrame() (id string, data []byte, err error) {
	var header [8]byte
	if err := c.readFull(header[:]); err != nil {
		return "", nil, err
	}
	id, size := string(header[:4]), binary.LittleEndian.Uint32(header[4:])
	if id != "DATA" && id != "FAIL" {
		return id, nil, nil
	}
	if size > maxChunk {
		return "", nil, fmt.Errorf("%w: a frame claims %d bytes", ErrLost, size)
	}
	data = make([]byte, size)
	if err := c.readFull(data); err != nil {
		return "", nil, err
	}
	if id == "FAIL" {
		return "", nil, &Refusal{Message: string(data)}
	}
	return id, data, nil
}

// reasonFor prefers the phone's reason for hanging up to the write that failed.
func (c *conn) reasonFor(writeErr error) error {
	_, _, err := c.readFrame()
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	return writeErr
}
