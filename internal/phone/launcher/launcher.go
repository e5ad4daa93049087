// Package launcher knows a home screen by its package.
package launcher

import "strings"

// Is goes by the package's name, which for nearly every home screen says so.
func Is(app string) bool {
	app = strings.ToLower(app)
	return strings.Contains(app, "launcher") || strings.HasSuffix(app, ".home") || strings.HasSuffix(app, ".trebuchet")
}
