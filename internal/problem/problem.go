// Package problem is the error that a user reads: whose fault it is, the
// cause, and the remedy.
package problem

import (
	"errors"
	"fmt"
)

// Class says which part is at fault, and so decides a run's outcome and the
// command's exit code.
type Class int

// The classes. The zero value is an error that nobody classified.
const (
	Unknown  Class = iota
	Usage          // a bad command line or input file
	Declined       // the user or the policy said no, or nobody could be asked
	Device         // the phone, or the way to it
	Model          // a model or its server
)

// Error is a cause with its remedy.
type Error struct {
	Class  Class
	Cause  error
	Remedy string // whole sentences; may be empty
}

// New returns an error whose cause is formatted as by fmt.Errorf.
func New(class Class, format string, args ...any) *Error {
	return &Error{Class: class, Cause: fmt.Errorf(format, args...)}
}

// Try sets the remedy.
func (e *Error) Try(format string, args ...any) *Error {
	e.Remedy = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	if e.Remedy == "" {
		return e.Cause.Error()
	}
	return e.Cause.Error() + "\n  " + e.Remedy
}

func (e *Error) Unwrap() error { return e.Cause }

// ClassOf returns the class of the outermost Error in err's chain.
func ClassOf(err error) Class {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Class
	}
	return Unknown
}
