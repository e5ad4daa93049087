package textfile

import (
	"bytes"
	"os"

	"github.com/natefinch/atomic"
)

// Replace writes a file that only its owner can read, so that neither a reader
// nor a power cut finds half of it. A link at path is replaced, and not followed.
func Replace(path string, data []byte) error {
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		return err
	}
	return os.Chmod(path, 0o600) // the library carries over the mode of the file that was there
}
