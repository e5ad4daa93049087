// Package limits holds every reader of files to what docs/limits.md says: the
// forms that it takes, where it refuses, and how its cost grows. It has only tests.
package limits
