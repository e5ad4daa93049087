// Package launcher knows a home screen by its package.
package launcher

import (
	"slices"
	"strings"
)

// Is reports whether a package is a launcher.
func Is(app string) bool {
	return slices.ContainsFunc(strings.Split(app, "."), func(part string) bool {
		return part == "home" || strings.Contains(part, "launcher") || part == "trebuchet"
	})
}
