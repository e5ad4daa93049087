package platform

import (
	"regexp"
	"strings"
)

// The ids of a dialog's buttons.
const (
	PositiveButton = "button1"
	NegativeButton = "button2"
)

// IsBar reports whether a view, by its package, is in the status or navigation bar over an app.
func IsBar(viewApp, frontApp string) bool { return viewApp == SystemUI && frontApp != SystemUI }

// IsCall reports whether an activity is a call's screen.
func IsCall(app, activity string) bool {
	return strings.Contains(strings.ToLower(app+activity), "incall")
}

// MarksInterruption reports whether a view's id belongs to the dialog about an app that has crashed
// or isn't responding, or to Google's or AOSP's call screen, whose activity the helper doesn't name.
func MarksInterruption(id string) bool {
	return strings.HasPrefix(id, "aerr_") || strings.HasPrefix(id, "contactgrid_")
}

// MarksHang reports whether a view's id belongs to the dialog about an app that isn't responding.
func MarksHang(id string) bool { return id == "aerr_wait" }

// MarksNotification reports whether a view is a notification.
func MarksNotification(app, id string) bool {
	return app == SystemUI && id == "expandableNotificationRow"
}

// MarksHome reports whether a view's id belongs to a home screen, whatever its package is called.
func MarksHome(id string) bool { return id == "workspace" || id == "hotseat" || id == "launcher" }

// MarksChooser reports whether a view is the list of the framework's own chooser, whose activity the helper doesn't name.
func MarksChooser(app, id string) bool { return app == Framework && id == "resolver_list" }

// IsRecents reports whether an activity shows the recent apps.
func IsRecents(activity string) bool { return strings.Contains(activity, "Recents") }

// MarksRecents reports whether a view belongs to the recent apps, which a launcher may show in its own activity.
func MarksRecents(app, id string) bool {
	if !IsLauncher(app) && app != SystemUI {
		return false
	}
	return id == "overview_panel" || id == "snapshot" || strings.HasPrefix(id, "recents_") || strings.HasPrefix(id, "task_view")
}

var (
	systemTitle  = regexp.MustCompile(`^$|NotificationShade|StatusBar|Keyguard|Bouncer|AOD|com\.android\.systemui|[lL]ock[sS]creen`)
	overAppTitle = regexp.MustCompile(`^(Application (Error|Not Responding): |NotificationShade)`)
)

// IsSystemWindow reports whether the focused window, by its title, may be the shade or the lock screen.
func IsSystemWindow(title string) bool { return systemTitle.MatchString(title) }

// IsOverApp reports whether a window takes the focus, yet leaves the app beneath as the focused one.
func IsOverApp(title string) bool { return overAppTitle.MatchString(title) }

// ShowsNotifications reports whether a window does. Before Android 11 the status
// bar does, by growing to fill the screen.
func ShowsNotifications(title string, fillsScreen bool) bool {
	return strings.Contains(title, "NotificationShade") || strings.Contains(title, "HeadsUp") || title == "StatusBar" && fillsScreen
}
