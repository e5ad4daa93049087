package textfile

import "os"

// Replace writes a private file so that a reader never finds half of it. The
// draft has one name, so that killed processes don't pile drafts up; two
// processes that may write different data at once need a lock.
func Replace(path string, data []byte) error {
	draft := path + ".draft"
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
