package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tapir/tapir/internal/lab/androidworld/worldtest"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
)

func androidWorld(t *testing.T) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, _ []string) {
		dark := func(worth float64) worldtest.Task {
			return worldtest.Task{Goal: "turn on dark theme", Score: func(s *apps.State, _ string) float64 {
				return map[bool]float64{true: worth}[s.Settings.DarkTheme]
			}}
		}
		phone := simtest.New(t)
		server := worldtest.Start(t, phone, map[string]worldtest.Task{
			"SystemWifiTurnOn": dark(1), "TurnOnWifiAndOpenApp": dark(0.5), "RetroPlayingQueue": {Goal: "play", Unsettable: true},
		})
		ts.Setenv("SERVER", server.URL)
		ts.Setenv("SERIAL", phone.Serial)
		ts.Setenv("ADB_SERVER_SOCKET", "tcp:"+phone.Addr)
	}
}
