package phone

import (
	"image"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// oddIcons has a debugging library's icon before Shop's own, Clock only for a
// television, and Notes only in a work profile.
type oddIcons struct{ *apps.Phone }

const leaks = apps.ShopApp + "/leakcanary.internal.activity.LeakLauncherActivity"

func (d oddIcons) Apps() []display.App {
	list := d.Phone.Apps()
	for i, app := range list {
		if list[i].TV = app.Package == apps.ClockApp; app.Package == apps.NotesApp {
			list[i].User = 10
		}
	}
	return slices.Insert(list, 0, display.App{Label: "Leaks", Package: apps.ShopApp, Activity: leaks})
}

func TestAnAppOpensByItsOwnIconOnATelevisionAndInAWorkProfile(t *testing.T) {
	demo := demoApps(apps.Options{})
	inVirtualTime(t, android.Options{Display: oddIcons{demo}}, func(t *testing.T, r *rig) {
		r.sim.Apps = demo
		for _, name := range [][2]string{{apps.ShopApp, apps.ShopApp}, {"Clock", apps.ClockApp}, {"Notes", apps.NotesApp}} {
			r.goTo(name[0])
			r.wantApp(name[1])
		}
		if slices.ContainsFunc(r.sim.Commands(), func(args []string) bool { return slices.Contains(args, leaks) }) || len(r.sim.Inputs("tap", "swipe")) > 0 {
			t.Errorf("the library's icon was opened, or the launcher was walked: %v", r.sim.Inputs())
		}
	})
}

func TestOpeningFailsUnlessTheAppComesToTheFront(t *testing.T) {
	bothWays(t, apps.Options{}, func(t *testing.T, r *rig) {
		r.goTo("Clock")
		r.answer("am start", "Status: ok\n")
		wantFailure(t, r.try(openAction("Notes")), "is in front")
		r.sim.Apps.Crash()
		wantFailure(t, r.try(openAction("Notes")), "crash")
	})
}

func TestAnotherAppsPageCountsOnlyInTheAppsOwnTask(t *testing.T) {
	inVirtualTime(t, android.Options{}, func(t *testing.T, r *rig) {
		r.answer("dumpsys activity", `  * Task{4f1 #31 type=standard A=10201:com.example.web U=0 visible=true}
    * Hist  #1: ActivityRecord{a1 u0 com.android.chrome/.CustomTabActivity} t31}
    * Hist  #0: ActivityRecord{a2 u0 com.example.signin/.Main t31}
  * Task{4f2 #30 type=standard A=10202:com.example.other U=0 visible=false}
    * Hist  #1: ActivityRecord{a3 u0 com.android.chrome/.CustomTabActivity t30}
    * Hist  #0: ActivityRecord{a4 u0 com.example.other/.Main t30}
`)
		for pkg, want := range map[string]bool{"com.example.web": true, "com.example.signin": true, "com.example.other": false} {
			if got, err := r.inTaskOf(t.Context(), pkg, "com.android.chrome"); got != want || err != nil {
				t.Errorf("%s: got %v, %v", pkg, got, err)
			}
		}
	})
}

func TestATreeThatComesBackEmptyIsReadAgainButAGameIsNotReadTwiceEachTime(t *testing.T) {
	inVirtualTime(t, android.Options{}, func(t *testing.T, r *rig) {
		r.sim.Inject(func(f *android.Faults) { f.DumpEmpty = 1 })
		r.goTo("Notes", "Groceries")
		r.sim.Inject(func(f *android.Faults) { f.BlankTree = true })
		r.look()
		before := r.ran("uiautomator")
		if r.look(); r.ran("uiautomator") != before+1 {
			t.Errorf("a screen that is known to be empty took %d dumps", r.ran("uiautomator")-before)
		}
	})
}

func TestAPhoneThatListsNoWindowsIsReadByPlainDumps(t *testing.T) {
	inVirtualTime(t, android.Options{}, func(t *testing.T, r *rig) {
		r.sim.Inject(func(f *android.Faults) { f.NoWindowList = true })
		r.goTo("Settings", "Display", "Dark theme", "Dark theme", "Dark theme")
		if tries := r.ran("uiautomator dump --windows"); tries != 3 || !r.sim.Apps.State().Settings.DarkTheme {
			t.Errorf("all windows were asked for %d times", tries)
		}
	})
}

func TestTheScreenStaysOnWhileARunWaitsAndLocksOnceItIsOver(t *testing.T) {
	inVirtualTime(t, android.Options{ScreenTimeout: 15 * time.Second}, func(t *testing.T, r *rig) {
		settings := r.sim.Settings()
		r.goTo("Clock")
		if time.Sleep(5 * time.Minute); r.sim.Frame().Asleep {
			t.Error("the screen went off during the run")
		}
		r.end()
		if time.Sleep(time.Minute); !r.sim.Frame().Locked || !maps.Equal(settings, r.sim.Settings()) {
			t.Errorf("the phone is still unlocked, or its settings are now %v", r.sim.Settings())
		}
		_, err := r.Look(t.Context(), perception.Want{})
		wantProblem(t, err, problem.Device, "locked")
	})
}

func TestAQuestionThatNobodyAnswersDoesNotKeepThePhoneUnlocked(t *testing.T) {
	inVirtualTime(t, android.Options{ScreenTimeout: 15 * time.Second}, func(t *testing.T, r *rig) {
		if time.Sleep(forsaken + time.Minute); !r.sim.Frame().Locked {
			t.Error("the phone is still unlocked")
		}
	})
}

func TestAFingerRestsOnlyOnAListThatItMovesUpOrDown(t *testing.T) {
	inVirtualTime(t, android.Options{}, func(t *testing.T, r *rig) {
		up := lowlevel.Action{Verb: lowlevel.Swipe, At: image.Pt(500, 1600), To: image.Pt(500, 700), Duration: time.Second / 2}
		aside, flick := up, up
		aside.To, flick.Duration = image.Pt(50, 1600), time.Second/10
		home := r.look()
		r.goTo("Contacts")
		if got := [...]bool{scrollsList(up, r.screen), scrollsList(aside, r.screen), scrollsList(flick, r.screen), scrollsList(up, home)}; got != [4]bool{true} {
			t.Errorf("it rests after a scroll, a sideways swipe, a flick and on the home screen: %v", got)
		}
	})
}

const vivoChooser = "com.vivo.doubleinstance"

func TestAnAppWithACloneOpensAsTheOriginalOrNotAtAll(t *testing.T) {
	for name, c := range map[string]struct {
		clone   apps.Clone
		failure string
	}{
		"unasked":                    {apps.Clone{}, ""},
		"a maker's chooser":          {apps.Clone{Chooser: vivoChooser, Label: "Ⅱ·Notes"}, ""},
		"Android's, the clone first": {apps.Clone{Chooser: "android", Label: "Notes (clone)", Preferred: true}, ""},
		"entries of one name":        {apps.Clone{Chooser: "com.oplus.multiapp", Label: "Notes"}, "which copy of Notes"},
		"the phone prefers it":       {apps.Clone{Preferred: true}, "in place of the original"},
	} {
		t.Run(name, func(t *testing.T) {
			c.clone.Package = apps.NotesApp
			bothWays(t, apps.Options{Clone: c.clone}, func(t *testing.T, r *rig) {
				var told string
				r.options.Notify = func(message string) { told = message }
				err := r.try(openAction("Notes"))
				if c.failure != "" {
					if wantFailure(t, err, c.failure); len(r.sim.Inputs("tap")) > 0 {
						t.Errorf("it chose: %v", r.sim.Inputs("tap"))
					}
					return
				}
				if ui := r.sim.Apps.State().UI; err != nil || ui.InClone || ui.Overlay != nil || r.screen.App != apps.NotesApp || !strings.Contains(told, "has a copy") {
					t.Errorf("got %v, told %q, with %s in front and %+v", err, told, r.screen.App, ui)
				}
			})
		})
	}
}

func TestALinkIsInNoCommandLineForAdbdToLog(t *testing.T) {
	inVirtualTime(t, android.Options{}, func(t *testing.T, r *rig) {
		r.goTo("sms:5550100?body=hunter2")
		if lines := strings.Join(r.sim.Lines(), "\n"); r.screen.App != apps.MessagesApp || strings.Contains(lines, "hunter2") {
			t.Errorf("%s is in front after:\n%s", r.screen.App, lines)
		}
	})
}

// noDrawer has every icon on its home screen, as Xiaomi's and Huawei's launchers do.
type noDrawer struct{ *apps.Phone }

func (d noDrawer) Gesture(now time.Time, from, to image.Point, took time.Duration, hold bool) {
	if from == to {
		d.Phone.Gesture(now, from, to, took, hold)
	}
}

func TestAnIconOutsideTheDrawerIsNotTappedUnjudged(t *testing.T) {
	demo := demoApps(apps.Options{Rename: map[string]string{"Notes": "Mum"}})
	inVirtualTime(t, android.Options{Display: noDrawer{demo}}, func(t *testing.T, r *rig) {
		r.sim.Inject(func(f *android.Faults) { f.Missing = []string{"unzip"} })
		if wantFailure(t, r.try(openAction("Mum")), "may be a shortcut"); len(r.sim.Inputs("tap")) > 0 {
			t.Errorf("it tapped: %v", r.sim.Inputs("tap"))
		}
	})
}
