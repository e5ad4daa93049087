//go:build unix

package emulator

import "syscall"

// end signals the emulator's whole group.
func end(pid int, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	_ = syscall.Kill(-pid, signal) // the caller watches for the exit
}
