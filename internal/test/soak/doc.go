// Package soak has only tests. They make seeded runs on a virtual phone, with
// faults at random points, and judge each by the phone's true state. See
// docs/evaluation.md.
package soak
