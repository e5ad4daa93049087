//go:build !unix

package handset

import (
	"os"
	"os/exec"
)

const noControl = 0

func detach(*exec.Cmd) {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
