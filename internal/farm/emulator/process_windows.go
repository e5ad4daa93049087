package emulator

import (
	"os/exec"
	"strconv"
	"syscall"
)

// attributes keep Ctrl-C from the emulator, which would look like a fault.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// end takes the whole tree, since here QEMU is the emulator's child. A program
// with no window can't be asked, so it always uses force.
func end(pid int, _ bool) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(pid)).Run() // the caller watches for the exit
}
