package goal

import (
	"slices"
	"testing"
)

func TestASwitchIsMeantOnlyIfEveryWordFits(t *testing.T) {
	for _, c := range []struct{ instruction, label, want string }{
		{"turn on wifi", "Use Wi‑Fi", "on"},
		{"switch Bluetooth off, please", "Bluetooth", "off"},
		{"turn on do not disturb", "Do Not Disturb", "on"},
		{"turn off DND", "Do Not Disturb", "off"},
		{"hide previews", "Show previews", "off"},
		{"don't show previews", "Hide previews", "on"},
		{"stop hiding previews", "Show previews", "on"},
		{"enable swiping", "Disable swiping", "off"},
		{"keep the screen awake", "Keep screen awake", "on"},
		{"show unread count", "Show unread count in the toolbar", "on"},

		{"turn on wifi", "Wi-Fi calling", ""},
		{"turn off mobile data", "Mobile data when roaming", ""},
		{"turn on blutooth", "Bluetooth", ""},
		{"turn on bluteooth", "Bluetooth", "on"},
		{"turn off battwry saver", "Battery Saver", "off"},
		{"turn on wifi calling", "Wi-Fi", ""},
		{"turn on wifi for 10 minutes", "Wi-Fi", ""},
		{"turn on wifi, then call Ann", "Wi-Fi", ""},
		{"never turn off wifi", "Wi-Fi", ""},
		{"show bluetooth", "Bluetooth", ""},
		{"use 12-hour format", "Use 24-hour format", ""},
		{"show message previews on the lock screen for Ann", "Show message previews on lock screen", ""},
		{"sync large video files", "Sync large video files only on Wi-Fi", ""},
	} {
		got := ""
		if g, ok := Parse(c.instruction, nil); ok {
			if score, on := g.Switches(c.label, nil); score > 0 {
				got = map[bool]string{true: "on", false: "off"}[on]
			}
		}
		if got != c.want {
			t.Errorf("%q makes %q %q, want %q", c.instruction, c.label, got, c.want)
		}
	}
}

func TestAValueIsOneOptionOrNone(t *testing.T) {
	options := []string{"Dark red", "Dark", "Light", "5 seconds", "5 minutes", "15 minutes", "64 kbps", "Name", "Descending", "1.5x"}
	for instruction, want := range map[string][]int{
		"set theme to dark":                      {1},
		"switch to the dark red theme":           {0},
		"set delay to five mins":                 {4},
		"set quality to 64":                      {6},
		"set speed to 1.5x":                      {9},
		"sort files by name in descending order": {7, 8},
		"set delay to 5":                         nil,
		"set delay to 1 minute":                  nil,
		"set theme to red":                       nil,
		"set theme to dark or light":             nil,
		"set theme to dark tomorrow":             nil,
		"set theme to not dark":                  nil,
	} {
		g, ok := Parse(instruction, nil)
		if got := g.Picks(options); !ok || !slices.Equal(got, want) {
			t.Errorf("%q picks %v (%t), want %v", instruction, got, ok, want)
		}
	}
}

func TestAnAppIsNamedByItsLabel(t *testing.T) {
	for instruction, name := range map[string]string{
		"enable lyrics in the voice memos app": "lyrics",
		"In Voice Memos, enable lyrics":        "lyrics",
		"launch the Voice Memos app":           "",
	} {
		if g, ok := Parse(instruction, []string{"Clock", "Voice Memos"}); !ok || g.App != "Voice Memos" || g.Name != name {
			t.Errorf("%q: %+v", instruction, g)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("set the theme to “Dark” in Clock", "Theme")
	f.Add("sort by", "a-z")
	f.Add("turn  off ", "do not")
	f.Fuzz(func(t *testing.T, instruction, label string) {
		if g, ok := Parse(instruction, []string{label}); ok {
			g.Switches(label, nil)
			g.Leads(label, label)
			if picks := g.Picks([]string{label}); len(picks) > 1 {
				t.Errorf("one option is picked as %v", picks)
			}
		}
	})
}
