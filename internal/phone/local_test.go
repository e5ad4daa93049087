package phone

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	model "github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/lowlevel"
)

// withTerminal serves a phone that shows Termux, as it does when a run starts there.
func withTerminal(t *testing.T, o android.Options) *simtest.Phone {
	screen := demoApps(apps.Options{Terminal: true, Size: image.Pt(270, 600)})
	screen.Edit(func(s *apps.State) { s.UI.Front = apps.TerminalApp })
	o.Display = screen
	return simtest.Direct(t, o)
}

// inside starts a run from the phone itself.
func inside(t *testing.T, sim *simtest.Phone, o Options) *rig {
	t.Helper()
	r := &rig{t: t, sim: sim}
	var err error
	if r.Phone, err = Open(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	r.limits.poll, r.limits.skim, r.limits.cleanUp = r.limits.poll/12, r.limits.command, r.limits.command
	if r.end, err = r.Begin(t.Context()); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEachWayToThePhoneItselfCarriesCommandsAndTheHelper(t *testing.T) {
	for way, words := range map[simtest.Way]string{simtest.AsShell: "own shell", simtest.ByShizuku: "Shizuku", simtest.ByWireless: "own debugging"} {
		for _, helper := range []string{"on", "off"} {
			t.Run(string(way)+", helper "+helper, func(t *testing.T) {
				sim := withTerminal(t, android.Options{})
				model.Install(sim.Phone, model.Options{})
				sim.Inside(t, way)
				r := inside(t, sim, Options{Serial: Local, Helper: helper})
				r.do(lowlevel.Action{Verb: lowlevel.Open, Intent: &lowlevel.Intent{Action: "android.settings.DISPLAY_SETTINGS"}})
				r.want.Image = helper == "off"
				r.do(r.tapOn("Dark theme"))
				if !sim.Apps.State().Settings.DarkTheme || r.want.Image && r.screen.Image == nil || !strings.Contains(r.host.way, words) {
					t.Errorf("through %s, the screen is:\n%s", r.host.way, r.screen.Render(0))
				}
				if dumps := r.ran("uiautomator"); (dumps == 0) != (helper == "on") {
					t.Errorf("%d dumps", dumps)
				}
				out, err := r.run(t.Context(), "echo out; echo trouble >&2; exit 7", plainly)
				if err != nil || string(out.Stdout) != "out\n" || strings.TrimSpace(string(out.Stderr)) != "trouble" || out.Exit != 7 {
					t.Errorf("got %q, exit %d, %v", out.text(), out.Exit, err)
				}
				r.end()
				if left, _, _ := sim.Shell("ls /data/local/tmp"); left != "" {
					t.Errorf("left on the phone: %s", left)
				}
			})
		}
	}
}

func TestLocalSaysWhatItLacks(t *testing.T) {
	t.Setenv("ANDROID_ROOT", t.TempDir()) // an SDK's folder
	_, err := Open(t.Context(), Options{Serial: Local})
	wantProblem(t, err, problem.Usage, "no Android phone")

	sim := withTerminal(t, android.Options{})
	root := sim.Inside(t, simtest.ByShizuku)
	elsewhere := simtest.Direct(t, android.Options{Serial: "127.0.0.1:5555"}) // a tunnel to another phone
	elsewhere.Setenv()
	rish := filepath.Join(root, "usr", "rish")
	if err := os.WriteFile(rish, []byte("#!/bin/sh\necho Server is not running >&2; exit 1"), 0o700); err != nil {
		t.Fatal(err)
	}
	_, err = Open(t.Context(), Options{Serial: Local})
	wantProblem(t, err, problem.Device, "Server is not running", "isn't connected to this phone", "tapir pair", "adb shell")

	os.Remove(rish)
	elsewhere.Server.SetState(elsewhere.Serial, "unauthorized")
	_, err = Open(t.Context(), Options{})
	wantProblem(t, err, problem.Device, "no rish", "has not authorised")
}

func TestThePhoneItselfIsKnownUnderAnyName(t *testing.T) {
	sim := withTerminal(t, android.Options{Serial: "192.168.1.20:41234"})
	other := sim.Another(android.Options{Serial: "localhost:5555"})
	mute := sim.Another(android.Options{Serial: "emulator-5554"})
	mute.Inject(func(f *android.Faults) { f.Missing = []string{"cat"} })
	sim.Inside(t, simtest.ByWireless)

	first := inside(t, sim, Options{Serial: sim.Serial, Helper: "off"})
	if first.look().Host == nil {
		t.Error("by its Wi-Fi address, it passed for another phone")
	}
	if inside(t, other, Options{Serial: other.Serial, Helper: "off"}).look().Host != nil {
		t.Error("another phone passed for this one")
	}
	second, err := Open(t.Context(), Options{Serial: mute.Serial})
	if err != nil {
		t.Fatal(err)
	}
	wantProblem(t, second.Free(), problem.Device, "in use") // it can't show that it is another

	_, err = first.checkHost(t.Context())
	wantProblem(t, err, problem.Device, "any app on this phone")
}

func TestWindowsAreReadFromEachVersionsList(t *testing.T) {
	const app = "  Window #8 Window{ab u0 a.b/a.b.Main}:\n    mOwnerUid=1 package=a.b appop=NONE\n    mToken=AppWindowToken{1 token=Token{2 ActivityRecord{3 u0 a.b/.Main t6}}}\n    isVisible=true\n"
	r := onItself(t, "off", android.Options{})
	for windows, exposed := range map[string]bool{
		"  Window #1 Window{1 u0 StatusBar}:\n    mAttrs={(0,0)(fillx63) gr=TOP\n    isVisible=true\n":                              false,
		"  Window #1 Window{1 u0 StatusBar}:\n    mAttrs=WM.LayoutParams{(0,0)(fillxfill) gr=#30\n    isVisible=true\n":             true,
		"  Window #1 Window{1 u0 NotificationShade}:\n    mAttrs={(0,0)(fillxfill)\n    isOnScreen=false\n    isVisible=false\n":    false,
		"  Window #1 Window{1 u0 com.termux.window}:\n    mOwnerUid=2 package=com.termux.window appop=SYSTEM\n    isVisible=true\n": true,
		"  Window #1 Window{1 u0 com.termux/com.termux.app.TermuxActivity}:\n":                                                      true,
		"  Window #1 Window{1 u0 com.termuxish/com.termuxish.Main}:\n    isVisible=true\n":                                          false,
	} {
		r.answer("dumpsys window windows", windows+app)
		if seen, err := r.survey(t.Context()); err != nil || seen.exposed() != exposed {
			t.Errorf("got %+v, %v for:\n%s", seen, err, windows)
		}
	}
	r.answer("dumpsys window windows", "Permission Denial")
	_, err := r.Look(t.Context(), r.want)
	wantProblem(t, err, problem.Device, "doesn't list its windows")
}

func FuzzPanes(f *testing.F) {
	f.Add("  Window #8 Window{ab u0 a.b/a.b.Main}:\n package=a.b ActivityRecord{3 u0 a.b/.Main t6}\n isVisible=false\n  mCurrentFocus=null")
	f.Fuzz(func(t *testing.T, text string) {
		if panes := parsePanes(text); len(panes) > strings.Count(text, "Window #") {
			t.Errorf("%d windows", len(panes))
		}
	})
}
