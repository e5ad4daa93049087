package adb

import (
	"context"
	"io"
	"strings"
)

// Device is one phone on a server. Every call is a connection of its own, so
// it is safe for concurrent use, and outlives the phone's reconnections.
type Device struct {
	client Client
	serial string
}

// Device returns the phone with a serial, or with "" the only one. It doesn't
// check that the phone is there.
func (c Client) Device(serial string) Device { return Device{c, serial} }

// Serial returns the serial that d was made with.
func (d Device) Serial() string { return d.serial }

// Exec starts a command on a raw terminal: its output is unbuffered and mixed
// with its errors, and there is no exit code. Closing the stream, or the end
// of ctx, hangs the command up.
func (d Device) Exec(ctx context.Context, command string) (io.ReadWriteCloser, error) {
	conn, err := d.open(ctx, "exec:"+command)
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (d Device) open(ctx context.Context, service string) (*conn, error) {
	if strings.ContainsRune(service, 0) {
		return nil, &Refusal{Message: "a command can't hold a NUL byte"} // the phone would run what precedes it
	}
	transport := "host:transport:" + d.serial
	if d.serial == "" {
		transport = "host:transport-any"
	}
	return d.client.open(ctx, transport, service)
}

// Quote makes a command line in which the phone's shell takes each argument
// for one literal word.
func Quote(args ...string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if arg == "" || strings.ContainsFunc(arg, special) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func special(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./", r)
}
