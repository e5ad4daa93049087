package adb

import (
	"errors"
	"strings"
)

// Errors to test for with errors.Is. Only after ErrLost, a [Refusal] that says
// "closed", or the end of the context, can a command that failed have reached the phone.
var (
	ErrAddress      = errors.New("the ADB server's address is not valid")
	ErrNotInstalled = errors.New("adb is not installed")
	ErrNoServer     = errors.New("the ADB server doesn't answer")
	ErrNotFound     = errors.New("no such phone")
	ErrAmbiguous    = errors.New("more than one phone")
	ErrOffline      = errors.New("the phone is offline")
	ErrUnauthorized = errors.New("the phone has not authorised this computer")
	ErrLost         = errors.New("the connection broke before the reply ended")
)

// Refusal is a no from the server or the phone, in its own words. It matches
// ErrNotFound, ErrAmbiguous, ErrOffline or ErrUnauthorized where one applies.
type Refusal struct{ Message string }

// Error returns the message's first line.
func (r *Refusal) Error() string {
	first, _, _ := strings.Cut(strings.TrimSpace(r.Message), "\n")
	return "adb: " + first
}

// Is reports whether the message means target.
func (r *Refusal) Is(target error) bool {
	starts := func(s string) bool { return strings.HasPrefix(r.Message, s) }
	switch target {
	case ErrNotFound:
		return starts("no devices") || starts("no such device") || starts("device ") && strings.Contains(r.Message, "not found")
	case ErrAmbiguous:
		return starts("more than one")
	case ErrOffline:
		return starts("device offline") || starts("device still")
	case ErrUnauthorized:
		return starts("device unauthorized") || starts("failed to authenticate")
	}
	return false
}
