package step

import "slices"

var screenless = []Verb{
	Wait, Let, Finish, Run, Copy, ReadNotifications, OpenNotifications, StopApp,
	RestartApp, ClearApp, InstallApp, Grant, Revoke, Push, Pull,
}

// Screenless reports whether the step neither reads nor touches the app in front.
func (s Step) Screenless() bool { return slices.Contains(screenless, s.Verb) }

// GoesHome reports whether the step presses the home key.
func (s Step) GoesHome() bool { return s.Verb == Press && s.Text == "home" }
