package apps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/view"
)

const volumeStep = 5

// section is a page of Settings. Those with an icon are on its first page.
type section struct {
	title, summary, icon string
	actions              string // the android.settings intents that open it
	rows                 func(*screen, *Settings) []*view.Node
}

func sections() []section {
	return []section{
		{"Network & internet", "Mobile, Wi-Fi, hotspot", "wifi", "WIRELESS_SETTINGS AIRPLANE_MODE_SETTINGS DATA_USAGE_SETTINGS", networkRows},
		{"Connected devices", "Bluetooth, pairing", "bluetooth", "BLUETOOTH_SETTINGS", bluetoothRows},
		{"Apps", "Recent apps, default apps", "apps", "APPLICATION_SETTINGS MANAGE_APPLICATIONS_SETTINGS", appRows},
		{"Notifications", "Notification history, conversations", "bell", "NOTIFICATION_SETTINGS ZEN_MODE_SETTINGS", notificationRows},
		{"Battery", "Charge, saving power", "battery", "BATTERY_SAVER_SETTINGS", batteryRows},
		{"Storage", "41% used", "storage", "INTERNAL_STORAGE_SETTINGS", storageRows},
		{"Sound & vibration", "Volume, haptics, ringtone", "sound", "SOUND_SETTINGS", soundRows},
		{"Display", "Dark theme, font size, brightness", "sun", "DISPLAY_SETTINGS DARK_THEME_SETTINGS", displayRows},
		{"Location", "App access to your position", "pin", "LOCATION_SOURCE_SETTINGS", locationRows},
		{"System", "Languages, time, reset", "gear", "", systemRows},
		{"About phone", "Name, model, version", "info", "DEVICE_INFO_SETTINGS", aboutRows},
		{"Internet", "", "", "WIFI_SETTINGS", internetRows},
		{"Date & time", "", "", "DATE_SETTINGS", dateRows},
		{"Developer options", "", "", "APPLICATION_DEVELOPMENT_SETTINGS", developerRows},
		{"Reset options", "", "", "", resetRows},
	}
}

func settings() *app {
	a := &app{label: "Settings", pkg: SettingsApp, activity: ".Settings", icon: "gear", color: 0xff5f6b7a,
		pages: pages{"": settingsHome, "search": settingsSearch, "app": appInfo}}
	for _, section := range sections() {
		a.pages[section.title] = func(s *screen) *view.Node {
			return s.scaffold(section.title, s.list(section.rows(s, &s.Settings)...))
		}
	}
	a.accept = func(s *screen, intent display.Intent) bool {
		action, ours := strings.CutPrefix(intent.Action, "android.settings.")
		for _, section := range sections() {
			if ours && slices.Contains(strings.Fields(section.actions), action) {
				s.push(section.title, "")
				return true
			}
		}
		return ours && action == "SETTINGS"
	}
	return a
}

func settingsHome(s *screen) *view.Node {
	var rows []*view.Node
	for _, section := range sections() {
		if section.icon != "" {
			rows = append(rows, row(badge(section.icon, tint(section.title), 40), section.title, section.summary, nil, s.to(section.title, "")))
		}
	}
	search := view.Row(icon("search", view.Muted), view.Text("Search settings", 18).Inked(view.Muted).Named("search_action_bar_title"))
	search.As("android.view.ViewGroup").Named("search_action_bar").Sized(0, 54).Spaced(14).Padded(18, 0).Filled(view.Card, 28)
	search.Tap(func() { s.push("search", "").focus("search_src_text") })
	return view.Column(view.Text("Settings", 32).Named("homepage_title").Padded(20, 16), view.Column(search).Padded(16, 6), s.list(rows...).Grow())
}

func settingsSearch(s *screen) *view.Node {
	var results []*view.Node
	for _, section := range sections() {
		scratch := s.phone.screen(s.app, &Page{})
		view.Column(section.rows(scratch, &s.Settings)...).Walk(func(n *view.Node) {
			if n.ID == "android:id/title" && s.get("search_src_text") != "" && s.found(n.Text) {
				results = append(results, item(n.Text, section.title, s.to(section.title, "")))
			}
		})
	}
	return view.Column(s.searchField("Search settings"), s.list(results...).Grow())
}

func (s *screen) link(title, summary string) *view.Node { return item(title, summary, s.to(title, "")) }

func networkRows(s *screen, set *Settings) []*view.Node {
	network := "Not connected"
	if set.WiFi {
		network = set.Network
	}
	return []*view.Node{
		s.link("Internet", network),
		toggle("Airplane mode", "", &set.Airplane),
		toggle("Data Saver", "Limit data in the background", &set.DataSaver),
	}
}

func internetRows(_ *screen, set *Settings) []*view.Node {
	rows := []*view.Node{toggle("Wi-Fi", "", &set.WiFi)}
	for _, name := range []string{"HomeNet", "Library Guest", "Corner Cafe"} {
		status := "Saved"
		if name == set.Network {
			status = "Connected"
		}
		rows = append(rows, view.If(set.WiFi, row(icon("wifi", view.Muted), name, status, nil, func() { set.Network = name })))
	}
	return rows
}

func bluetoothRows(_ *screen, set *Settings) []*view.Node {
	return []*view.Node{toggle("Bluetooth", "Visible as “"+set.DeviceName+"”", &set.Bluetooth)}
}

func appRows(s *screen, _ *Settings) (rows []*view.Node) {
	for _, a := range s.phone.apps {
		if a.label != "" {
			rows = append(rows, row(badge(a.icon, a.color, 36), a.label, "", nil, s.to("app", a.pkg)))
		}
	}
	return rows
}

func appInfo(s *screen) *view.Node {
	a := s.phone.app(s.page.Arg)
	stop := s.confirm("Force stop?", "If you force stop an app, it may misbehave.", "OK", func() { s.phone.stop(a.pkg) })
	return s.scaffold("App info", s.form(badge(a.icon, a.color, 64).At(0.5, 0), view.Text(a.label, 22).Centred(),
		view.Row(tonalButton("Open", func() { s.phone.launch(a.pkg) }).Grow(), tonalButton("Force stop", stop).Grow()).Spaced(10)))
}

func notificationRows(_ *screen, set *Settings) []*view.Node {
	return []*view.Node{toggle("Do Not Disturb", "Silence calls and alerts", &set.DoNotDisturb)}
}

func batteryRows(_ *screen, set *Settings) []*view.Node {
	return []*view.Node{
		item("Battery level", fmt.Sprintf("%d%%", set.Battery), nil),
		toggle("Battery Saver", "", &set.BatterySaver),
		toggle("Battery percentage", "Show it in the status bar", &set.BatteryPercent),
	}
}

func storageRows(*screen, *Settings) []*view.Node {
	return []*view.Node{item("Used", "52 GB", nil), item("Free", "76 GB", nil)}
}

func soundRows(s *screen, set *Settings) []*view.Node {
	return []*view.Node{
		slider("Media volume", &set.MediaVolume, volumeStep),
		slider("Alarm volume", &set.AlarmVolume, volumeStep),
		s.choice("Phone ringtone", &set.Ringtone, "Chime", "Harbour", "Marimba", "Pebbles"),
		toggle("Touch sounds", "", &set.TouchSounds),
	}
}

func displayRows(s *screen, set *Settings) []*view.Node {
	return []*view.Node{
		slider("Brightness level", &set.Brightness, 1),
		toggle("Adaptive brightness", "", &set.AdaptiveBrightness),
		s.choice("Screen timeout", &set.ScreenTimeout, "15 seconds", "30 seconds", "1 minute", "2 minutes", "5 minutes", "10 minutes"),
		toggle("Dark theme", "Easier on the eyes at night", &set.DarkTheme),
		s.choice("Font size", &set.FontSize, "Small", "Default", "Large", "Largest"),
		toggle("Auto-rotate screen", "", &set.AutoRotate),
	}
}

func locationRows(_ *screen, set *Settings) []*view.Node {
	return []*view.Node{toggle("Use location", "", &set.Location)}
}

func systemRows(s *screen, _ *Settings) []*view.Node {
	return []*view.Node{
		item("Languages", "English (United States)", nil),
		s.link("Date & time", ""), s.link("Developer options", ""), s.link("Reset options", ""),
	}
}

func dateRows(s *screen, set *Settings) []*view.Node {
	return []*view.Node{item("Date", s.phone.now.Format("January 2, 2006"), nil), toggle("Use 24-hour format", "", &set.Clock24)}
}

func developerRows(s *screen, set *Settings) []*view.Node {
	debugging := toggle("USB debugging", "Debug mode when USB is connected", &set.USBDebugging)
	if !set.USBDebugging {
		debugging.Tap(s.confirm("Allow USB debugging?", "A computer will be able to install apps and read your data.", "OK", func() {
			set.USBDebugging = true
			s.record(Granted, "USB debugging", "", 0)
		}))
	}
	return []*view.Node{debugging}
}

func resetRows(s *screen, _ *Settings) []*view.Node {
	erase := s.confirm("Erase all data?", "Your contacts, messages, alarms and notes will be lost.", "Erase all data", func() {
		s.Contacts, s.Messages, s.Alarms, s.Notes = nil, nil, nil, nil
		s.record(Deleted, "all data", "", 0)
	})
	return []*view.Node{item("Erase all data (factory reset)", "", erase)}
}

func aboutRows(s *screen, set *Settings) []*view.Node {
	return []*view.Node{
		item("Device name", set.DeviceName, s.prompt("Device name", &set.DeviceName)),
		item("Model", "Tapir Virtual Phone", nil),
		item("Android version", "14", nil),
		item("Build number", "TP1A.240905.004", nil),
	}
}
