//go:build unix

package handset

import (
	"os"
	"os/exec"
	"syscall"
)

// noControl keeps a terminal that is opened from becoming this process's own.
const noControl = syscall.O_NOCTTY

// detach gives a command a session of its own, as adbd does. It then can't open
// the user's terminal, Ctrl-C doesn't cut its clean-up short, and a hang-up
// reaches its children too.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGHUP) }
}

func exitCode(state *os.ProcessState) int {
	if state == nil {
		return -1
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
