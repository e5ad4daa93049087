package cli

import (
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tapir/tapir/internal/farm/emulator/emulatortest"
	"github.com/tapir/tapir/internal/farm/temporal/temporaltest"
	"github.com/tapir/tapir/internal/test/testenv"
)

// emulators gives the stand-in emulator an ADB server, and ports from $PORT.
func emulators(t *testing.T) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, _ []string) {
		host := emulatortest.NewHost(t)
		ts.Setenv(emulatortest.Variable, host.Addr)
		ts.Setenv("ADB_SERVER_SOCKET", "tcp:"+host.Server.Addr())
		ts.Setenv("PORT", strconv.Itoa(host.FirstPort))
	}
}

// temporalServer starts a real one at $TEMPORAL.
func temporalServer(t *testing.T) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, _ []string) {
		server, err := temporaltest.Start(testenv.Program(scriptTest{t, ts.Value("t").(testscript.T)}, "temporal"))
		ts.Check(err)
		ts.Defer(server.Stop)
		ts.Setenv("TEMPORAL", server.Addr)
	}
}
