//go:build unix

package manual

import (
	"runtime"
	"syscall"
)

// peakMemory is the most bytes that this process has had resident.
func peakMemory() int64 {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	peak := int64(usage.Maxrss) //nolint:unconvert // it has 32 bits on some platforms
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
