//go:build !unix

package manual

// peakMemory is not known here, so only time limits the reader.
func peakMemory() int64 { return 0 }
