package cli

import "golang.org/x/sys/unix"

func flushInput(terminal uintptr) error {
	return unix.IoctlSetInt(int(terminal), unix.TCFLSH, unix.TCIFLUSH)
}
