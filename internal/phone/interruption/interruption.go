// Package interruption knows the screens that Android puts over an app unasked.
package interruption

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/perception"
)

// Is reports whether a screen is the dialog about an app that has crashed or
// isn't responding, or that of a call.
func Is(screen perception.Screen) bool {
	call := strings.Contains(strings.ToLower(screen.App+screen.Activity), "incall")
	return call || slices.ContainsFunc(screen.Elements, func(e perception.Element) bool {
		// The helper names no activity, so Google's and AOSP's call screens are told by their ids.
		return strings.HasPrefix(e.ID, "aerr_") || strings.HasPrefix(e.ID, "contactgrid_")
	})
}
