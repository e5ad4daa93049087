package handset

import "github.com/tapir/tapir/perception"

// Survey is what the handset shows besides its tree. It goes with each screen,
// and with it the gate keeps the agent from the places where the user answers.
// Apps are packages.
type Survey struct {
	Terminals, Browsers []string // installed apps that may show the agent's terminal, or its console

	Showing       []string // the apps that have a window on the screen
	Beside        []string // those in another task than the one in front, as in split screen
	Notifications bool     // the shade is open, or a notification floats over the apps
}

// SurveyOf is nil unless the screen is that of the phone beneath this process.
func SurveyOf(s perception.Screen) *Survey {
	survey, _ := s.Sys.(*Survey)
	return survey
}
