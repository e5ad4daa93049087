package emulator

import "syscall"

// attributes keep Ctrl-C from the emulator, which would look like a fault, and
// end it if Tapir is killed outright.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
