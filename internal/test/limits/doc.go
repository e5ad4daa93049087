// Package limits holds every reader of files to what docs/reference/files.md says: the
// forms that it takes, where it refuses, and how its cost grows. It has only tests.
package limits
