//go:build unix && !linux

package emulator

import "syscall"

// attributes keep Ctrl-C from the emulator, which would look like a fault.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
