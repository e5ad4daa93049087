package phone

import (
	"errors"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/lowlevel"
)

func TestAnActionCostsTwoRoundTripsOneDumpAndNoImage(t *testing.T) {
	t.Parallel()
	for _, api := range []int{26, 29, 34} {
		r := rigWith(t, android.Options{API: api})
		r.goTo("Settings")
		swipe := lowlevel.Action{Verb: lowlevel.Swipe, At: image.Pt(500, 1500), To: image.Pt(500, 1400)}
		for _, a := range []lowlevel.Action{r.tapOn("Display"), swipe, keyAction("back"), keyAction("home")} {
			lines, dumps, inputs := len(r.sim.Lines()), r.ran("uiautomator"), len(r.sim.Inputs())
			r.do(a)
			if _, err := r.SecureApps(t.Context()); err != nil || len(r.sim.Inputs()) != inputs+1 {
				t.Fatalf("got %v after inputs %v", err, r.sim.Inputs())
			}
			if sent := r.sim.Lines()[lines:]; len(sent) != 2 || r.ran("uiautomator") != dumps+1 || r.ran("screencap") > 0 {
				t.Errorf("API %d: a %s sent %q", api, a.Verb, sent)
			}
		}
	}
}

func TestTheSecureWindowsThatComeWithADumpAreThoseOfItsScreen(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, app := range []string{"Settings", "Bank", "Settings"} {
		r.goTo(app)
		secure, err := r.SecureApps(t.Context())
		if err != nil || slices.Contains(secure, r.screen.App) != (app == "Bank") {
			t.Errorf("in %s: got %v, %v", app, secure, err)
		}
	}
}

func TestTheCheckBeforeAnInputHoldsWhereThePhoneCannotMakeIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sim.Inject(func(f *android.Faults) { f.Missing = []string{"sha256sum"} })
	r.goTo("Settings", "Display")
	r.sim.Press(keyHome)
	if err := r.try(r.tapOn("Dark theme")); !errors.Is(err, lowlevel.ErrStale) || len(r.sim.Inputs("tap")) != 1 {
		t.Errorf("got %v after taps %v", err, r.sim.Inputs("tap"))
	}
}

func TestTextForAFocusedFieldIsCheckedAndStaysOffCommandLines(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{API: 35})
	r.do(r.tapOn("Title"))
	r.do(lowlevel.Action{Verb: lowlevel.Type, Text: "hunter2"})
	if r.wantField("title", "hunter2"); strings.Contains(strings.Join(r.sim.Lines(), " "), "hunter2") {
		t.Errorf("sent %q", r.sim.Lines())
	}
	r.do(lowlevel.Action{Verb: lowlevel.Type})
	r.sim.Apps.Crash()
	inputs := len(r.sim.Inputs())
	if err := r.try(lowlevel.Action{Verb: lowlevel.Type, Text: "hunter2"}); !errors.Is(err, lowlevel.ErrStale) || len(r.sim.Inputs()) > inputs {
		t.Errorf("got %v after %v", err, r.sim.Inputs()[inputs:])
	}
}

func TestAnErrorNamesTheProgramAndNotItsArguments(t *testing.T) {
	for line, want := range map[string]string{
		`if [ "$(x)" = 'y' ]; then input text 'a; then b'; fi`: "input",
		`input text 'a; then b'`:                               "input",
		together("dumpsys power", "dumpsys window"):            "dumpsys",
	} {
		if got := programOf(line); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestADumpThatWasStartedEarlyServesOnlyALookThatFollowsAtOnce(t *testing.T) {
	for name, between := range map[string]func(*rig){
		"nothing": func(*rig) {},
		"a wait": func(r *rig) {
			time.Sleep(3 * time.Second)
			r.sim.Shell("am start -n " + apps.NotesApp + "/.MainActivity")
		},
		"an input": func(r *rig) {
			time.Sleep(2 * time.Second)
			r.goTo("Notes")
		},
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, android.Options{Delays: slowDumps()}, func(t *testing.T, r *rig) {
				r.end()
				if _, err := r.BeginLooking(t.Context()); err != nil {
					t.Fatal(err)
				}
				between(r)
				if r.screen.App == "" {
					r.look()
				}
				if used := name == "nothing"; used != (r.ran("uiautomator") == 1) || used != (r.screen.App == apps.LauncherApp) {
					t.Errorf("in %s after %d dumps", r.screen.App, r.ran("uiautomator"))
				}
			})
		})
	}
}
