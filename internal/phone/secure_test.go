package phone

import (
	"context"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/tapir/tapir/internal/sim/android"
	model "github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/internal/test/testenv"
)

func TestASecureWindowIsKnownByItsFlagInEitherNotation(t *testing.T) {
	window := func(pkg, flags, surface string) string {
		return "  Window #3 Window{1a u0 x}:\n    mOwnerUid=10132 package=" + pkg + " appop=NONE\n      fl=" + flags + "\n      pfl=SECURE\n    mHasSurface=" + surface + "\n"
	}
	dump := window("new.bank", "LAYOUT_IN_SCREEN SECURE SPLIT_TOUCH", "true") + window("old.bank", "#81812100 wanim=0x103", "true") +
		window("new.notes", "LAYOUT_IN_SCREEN", "true") + window("old.notes", "#81810100", "true") + window("hidden.bank", "SECURE", "false")
	if got := parseSecure(dump); !slices.Equal(got, []string{"new.bank", "old.bank"}) {
		t.Errorf("got %v", got)
	}
}

func TestRealDumpsOfOrdinaryWindowsHaveNoneSecure(t *testing.T) {
	for _, path := range []string{"androidviewclient/dumpsys_window_windows_sample_ui.txt", "automobile/dumpsys_window_popup.txt"} {
		dump, err := os.ReadFile(testenv.Data(t, "output", path))
		if got := parseSecure(string(dump)); err != nil || len(got) > 0 {
			t.Errorf("%s: got %v, %v", path, got, err)
		}
	}
}

func TestAListOfWindowsThatTimedOutIsAnErrorAndNotAnEmptyOne(t *testing.T) {
	inVirtualTime(t, android.Options{}, func(t *testing.T, r *rig) {
		r.sim.Install("dumpsys", func(_ context.Context, c *shell.Call) int {
			return c.Fail(0, "*** SERVICE 'window' DUMP TIMEOUT (10000ms) EXPIRED ***")
		})
		if secure, err := r.SecureApps(t.Context()); !errors.Is(err, errNoWindows) {
			t.Errorf("secure: %v, %v", secure, err)
		}
		if showing, _, err := r.Showing(t.Context()); !errors.Is(err, errNoWindows) {
			t.Errorf("showing: %v, %v", showing, err)
		}
	})
}

func TestWithTheHelperTheSecureWindowsAreListedWhileTheScreenSettles(t *testing.T) {
	inVirtualTime(t, android.Options{}, func(t *testing.T, r *rig) {
		model.Install(r.sim.Phone, model.Options{Delays: model.Assumed(1)})
		r.end()
		r.options.Helper = "auto"
		if _, err := r.BeginLooking(t.Context()); err != nil {
			t.Fatal(err)
		}
		r.look()
		for _, a := range []string{"Settings", "", "Bank", "", "Settings"} {
			action := keyAction("home")
			if a != "" {
				action = r.tapOn(a)
			}
			r.do(action)
			before := r.ran("dumpsys window windows")
			secure, err := r.SecureApps(t.Context())
			if err != nil || slices.Contains(secure, r.screen.App) != (a == "Bank") {
				t.Errorf("in %s: got %v, %v", r.screen.App, secure, err)
			}
			if r.ran("dumpsys window windows") > before {
				t.Errorf("in %s they were asked for afterwards", r.screen.App)
			}
		}
	})
}
