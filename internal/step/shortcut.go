package step

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Intent is one of Android's standard requests.
type Intent struct {
	Action, Data, Type string
	Extras             map[string]any
}

// settingsPages names the actions of android.provider.Settings that every phone answers.
var settingsPages = map[string]string{
	"accessibility": "ACCESSIBILITY_SETTINGS",
	"airplane":      "AIRPLANE_MODE_SETTINGS",
	"about":         "DEVICE_INFO_SETTINGS",
	"apps":          "APPLICATION_SETTINGS",
	"battery":       "BATTERY_SAVER_SETTINGS",
	"bluetooth":     "BLUETOOTH_SETTINGS",
	"date":          "DATE_SETTINGS",
	"display":       "DISPLAY_SETTINGS",
	"language":      "LOCALE_SETTINGS",
	"location":      "LOCATION_SOURCE_SETTINGS",
	"network":       "WIRELESS_SETTINGS",
	"security":      "SECURITY_SETTINGS",
	"sound":         "SOUND_SETTINGS",
	"storage":       "INTERNAL_STORAGE_SETTINGS",
	"wifi":          "WIFI_SETTINGS",
}

// Shortcut reads the operand of an open step that is one of
//
//	alarm:06:45 [LABEL]    timer:1h30m [LABEL]    settings:wifi
//
// It reports false for anything else, such as an app or a link.
func Shortcut(text string) (intent Intent, ok bool, err error) {
	scheme, rest, found := strings.Cut(text, ":")
	if !found {
		return Intent{}, false, nil
	}
	value, label, _ := strings.Cut(strings.TrimSpace(rest), " ")
	const extra = "android.intent.extra.alarm."
	switch strings.ToLower(scheme) {
	case "settings":
		page, known := settingsPages[strings.ReplaceAll(strings.ToLower(strings.TrimSpace(rest)), "-", "")]
		if !known {
			return Intent{}, true, fmt.Errorf("no short cut leads to %q; the pages are %s",
				text, strings.Join(slices.Sorted(maps.Keys(settingsPages)), ", "))
		}
		return Intent{Action: "android.settings." + page}, true, nil
	case "alarm":
		at, err := time.Parse("15:04", value)
		first, _, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(label, ".", "")), " ")
		if err != nil || first == "am" || first == "pm" {
			return Intent{}, true, fmt.Errorf("%q needs a 24-hour time, as in alarm:18:45", text)
		}
		intent = Intent{Action: "android.intent.action.SET_ALARM", Extras: map[string]any{extra + "HOUR": at.Hour(), extra + "MINUTES": at.Minute()}}
	case "timer":
		length, err := time.ParseDuration(value)
		if err != nil || length < time.Second || length > 24*time.Hour {
			return Intent{}, true, fmt.Errorf("%q needs a length from 1s to 24h, as in timer:1h30m", text)
		}
		intent = Intent{Action: "android.intent.action.SET_TIMER", Extras: map[string]any{extra + "LENGTH": int(length.Seconds())}}
	default:
		return Intent{}, false, nil
	}
	if label != "" {
		intent.Extras[extra+"MESSAGE"] = label
	}
	return intent, true, nil
}
