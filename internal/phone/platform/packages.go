// Package platform knows Android's own apps and screens: the home screen, the
// status bar, Settings, choosers, and the dialogs for crashes and permissions.
// It goes by packages, ids and window titles, which are the same in every language.
package platform

import "strings"

const (
	// Framework owns the dialogs that Android itself shows.
	Framework = "android"
	// SystemUI owns the status bar, the shade and the lock screen.
	SystemUI = "com.android.systemui"
	// ContactsStore holds the contacts, whichever app shows them.
	ContactsStore = "com.android.providers.contacts"
)

// IsStock reports whether a package is named as Android's or Google's own apps are.
func IsStock(app string) bool {
	return IsAOSP(app) || strings.HasPrefix(app, "com.google.android.")
}

// IsAOSP reports whether a package is named as Android's open-source apps are.
func IsAOSP(app string) bool { return strings.HasPrefix(app, "com.android.") }

// IsLauncher goes by the package's name, which for nearly every home screen says so.
func IsLauncher(app string) bool {
	app = strings.ToLower(app)
	return strings.Contains(app, "launcher") || strings.HasSuffix(app, ".home") || strings.HasSuffix(app, ".trebuchet")
}

// IsSettings is also true of the packages that serve Settings' search and a maker's own pages.
func IsSettings(app string) bool { return strings.Contains(app, "settings") }

// AsksPermission reports whether an app is the one that shows "Allow … to …?".
func AsksPermission(app string) bool { return strings.Contains(app, "permissioncontroller") }

// GuardsAccess reports whether an app grants permissions, installs apps or admits a VPN.
func GuardsAccess(app string) bool {
	const miuiPermissions = "com.lbe.security.miui"
	return AsksPermission(app) || strings.Contains(app, "packageinstaller") || app == "com.android.vpndialogs" || app == miuiPermissions
}

// ListsApps is true of the home screen, the share sheet and Settings, where an app's name leads to it.
func ListsApps(app string) bool {
	return IsLauncher(app) || app == Framework || app == SystemUI || IsChooser(app, "") || IsSettings(app)
}

// ChoosesCopy reports whether an app is the one with which vivo, Oppo, Xiaomi or Samsung
// asks whether to open an app or its clone. It also has their settings for clones.
func ChoosesCopy(app string) bool {
	return app == "com.vivo.doubleinstance" || strings.HasSuffix(app, ".multiapp") || app == "com.miui.securitycore" || app == "com.samsung.android.da.daagent"
}

// IsChooser reports whether an app asks which app, or which copy of one, should open. The activity may be unknown.
func IsChooser(app, activity string) bool {
	ownChooser := strings.Contains(app, "resolver") || strings.HasSuffix(app, ".android.internal.app") // Huawei's and Honor's
	frameworks := app == Framework && (strings.Contains(activity, "Resolver") || strings.Contains(activity, "Chooser"))
	return ownChooser || frameworks || ChoosesCopy(app)
}
