package cli

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/sim/wire"
)

// phones points a script at a new ADB server. Each argument is a serial, with
// perhaps =locked, =truncating, =pairable (at port 37000, by 123456) or a state of adb's.
func phones(t *testing.T) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		host := simtest.Direct(t, android.Options{})
		host.Server.Unplug(host.Serial)
		ts.Setenv("ADB_SERVER_SOCKET", "tcp:"+host.Addr)
		for _, arg := range args {
			serial, state, _ := strings.Cut(arg, "=")
			switch p := host.Another(android.Options{Serial: serial}); state {
			case "":
			case "locked":
				p.Apps.Edit(func(s *apps.State) { s.UI.Locked, s.Settings.PIN = true, "1234" })
			case "truncating":
				p.Inject(func(f *android.Faults) { f.DumpTruncated = android.Always })
			case "pairable":
				host.Server.Unplug(serial)
				host.Server.Offer(serial+":5555", wire.Wireless{Device: p.Phone, PairAddr: serial + ":37000", PairCode: "123456"})
			default:
				host.Server.SetState(serial, state)
			}
		}
	}
}
