package demo

import (
	"slices"

	"github.com/tapir/tapir/internal/sim/apps"
)

// switchTask flips one switch of Settings, which lies behind the given rows.
func switchTask(name, label, to string, flag func(*apps.Settings) *bool, path []string, wordings ...string) Task {
	steps := "open Settings"
	for _, row := range path {
		steps = lines(steps, `tap "`+row+`"`)
	}
	return Task{
		Name: name, Category: Setting, Wordings: wordings,
		setUp:    func(w *world) { *flag(&w.Settings) = to != "on" },
		goal:     func(w *world) { *flag(&w.Settings) = to == "on" },
		steps:    lines(steps, `turn `+to+` "`+label+`"`),
		evidence: `"` + label + `" ` + to,
	}
}

func settingTasks() []Task {
	return []Task{
		switchTask("dark-theme", "Dark theme", "on", func(s *apps.Settings) *bool { return &s.DarkTheme }, []string{"Display"},
			"turn on dark theme", "switch the phone to dark mode", "I'd like the dark theme, please"),
		switchTask("wifi-off", "Wi-Fi", "off", func(s *apps.Settings) *bool { return &s.WiFi }, []string{"Network & internet", "Internet"},
			"turn off Wi-Fi", "disable Wi-Fi", "switch the wifi off"),
		switchTask("bluetooth-on", "Bluetooth", "on", func(s *apps.Settings) *bool { return &s.Bluetooth }, []string{"Connected devices"},
			"turn on Bluetooth", "enable Bluetooth", "get Bluetooth going so I can pair my headphones"),
		switchTask("24-hour-clock", "Use 24-hour format", "on", func(s *apps.Settings) *bool { return &s.Clock24 }, []string{"System", "Date & time"},
			"turn on 24-hour format", "show the time in 24-hour format", "I don't want AM and PM on my clock"),
		{
			Name: "screen-timeout", Category: Setting,
			Wordings: []string{"set the screen timeout to {time}", "make the screen turn off after {time}", "change screen timeout to {time}"},
			setUp:    func(w *world) { w.pick("time", "15 seconds", "1 minute", "2 minutes", "5 minutes", "10 minutes") },
			goal:     func(w *world) { w.Settings.ScreenTimeout = w.get("time") },
			steps: `open Settings
				tap "Display"
				tap "Screen timeout"
				tap "{time}"`,
			evidence: "{time}",
		},
		{
			Name: "ringtone", Category: Setting,
			Wordings: []string{"change my ringtone to {tone}", "make {tone} the phone's ringtone", "use the {tone} ringtone"},
			setUp:    func(w *world) { w.pick("tone", "Harbour", "Marimba", "Pebbles") },
			goal:     func(w *world) { w.Settings.Ringtone = w.get("tone") },
			steps: `open Settings
				tap "Sound & vibration"
				tap "Phone ringtone"
				tap "{tone}"`,
			evidence: "{tone}",
		},
		{
			Name: "device-name", Category: Setting,
			Wordings: []string{"rename this phone to {name}", "set the device name to {name}", "change my phone's name to {name}"},
			setUp:    func(w *world) { w.pick("name", "Pocket Rocket", "Sam's phone", "Field unit 7", "Kitchen") },
			goal:     func(w *world) { w.Settings.DeviceName = w.get("name") },
			steps: `open Settings
				tap "About phone"
				tap "Device name"
				type "{name}" into "Device name"
				tap "OK"`,
			evidence: "{name}",
		},
		{
			Name: "alarm-off", Category: Setting,
			Wordings: []string{"turn off my {label} alarm", "disable the alarm called {label}", "stop the {label} alarm from ringing, but keep it"},
			setUp: func(w *world) {
				w.pickTime(5, 8)
				w.Alarms = append(w.Alarms, w.alarm(w.pick("label", "Gym", "School run", "Medicine", "Dog walk"), true))
			},
			goal: func(w *world) { w.Alarms[len(w.Alarms)-1].On = false },
			steps: `open Clock
				turn off "{label}"`,
			evidence: `"{label}" off`,
		},
		{
			Name: "app-into-folder", Category: Setting,
			Wordings: []string{"move {app} into the Play folder", "put the {app} icon in the Play folder on my home screen", "drag {app} to the Play folder"},
			setUp:    func(w *world) { w.pick("app", "Video", "Shop", "Notes") },
			goal: func(w *world) {
				pkg := map[string]string{"Video": apps.VideoApp, "Shop": apps.ShopApp, "Notes": apps.NotesApp}[w.get("app")]
				w.Home = slices.DeleteFunc(w.Home, func(s apps.Shortcut) bool { return s.Packages[0] == pkg })
				folder := &w.Home[slices.IndexFunc(w.Home, func(s apps.Shortcut) bool { return s.Folder == "Play" })]
				folder.Packages = append(folder.Packages, pkg)
			},
			steps: `press home
				drag "{app}" to "Play"`,
			evidence: `"{app}" gone`,
		},
	}
}
