package apps

import (
	"strconv"
	"time"
)

// Rotate turns the phone to a number of quarter turns from upright.
func (p *Phone) Rotate(now time.Time, rotation int) {
	p.Edit(func(s *State) { s.UI.Rotation, p.settles = rotation&3, now.Add(p.options.Transition) })
}

// flag is the switch behind a key of the "settings" command, and what that calls its on position.
func (s *Settings) flag(namespace, key string) (value *bool, on string) {
	if namespace == "secure" && key == "ui_night_mode" {
		return &s.DarkTheme, "2"
	}
	return map[string]*bool{
		"global wifi_on": &s.WiFi, "global bluetooth_on": &s.Bluetooth, "global airplane_mode_on": &s.Airplane,
		"global low_power": &s.BatterySaver, "global zen_mode": &s.DoNotDisturb,
		"system accelerometer_rotation": &s.AutoRotate, "system screen_brightness_mode": &s.AdaptiveBrightness,
	}[namespace+" "+key], "1"
}

// Setting answers "settings get" for the keys that the Settings app shows.
func (p *Phone) Setting(namespace, key string) (value string, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch flag, on := p.state.Settings.flag(namespace, key); {
	case flag == nil:
		return "", false
	case *flag:
		return on, true
	default:
		return strconv.Itoa(atoi(on) - 1), true
	}
}

// PutSetting carries out "settings put" for the same keys.
func (p *Phone) PutSetting(_ time.Time, namespace, key, value string) (ok bool) {
	p.Edit(func(s *State) {
		flag, on := s.Settings.flag(namespace, key)
		if ok = flag != nil; ok {
			*flag = value == on
		}
	})
	return ok
}
