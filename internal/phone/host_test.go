package phone

import (
	"context"
	"errors"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/phone/handset"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/display"
	model "github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// onItself is a run in Termux that names its phone by the address of its wireless debugging.
func onItself(t *testing.T, helper string, o android.Options) *rig {
	o.Serial = "localhost:41234"
	sim := withTerminal(t, o)
	model.Install(sim.Phone, model.Options{})
	sim.Inside(t, simtest.ByWireless)
	r := inside(t, sim, Options{Serial: sim.Serial, Helper: helper})
	r.limits.headsUp, r.limits.leaving = 0, 0
	if _, err := r.Apps(t.Context(), true); err != nil {
		t.Fatal(err)
	}
	return r
}

type yesToAll struct{}

func (yesToAll) Ask(context.Context, privacy.Question) (privacy.Answer, error) {
	return privacy.Answer{Choice: privacy.Yes}, nil
}

// openGate is as open as flags, a policy and a user can make one.
func (r *rig) openGate() *privacy.Gate {
	r.t.Helper()
	home := r.t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "policy.yaml"), []byte("rules:\n  - {allow: all, app: com.termux}\n"), 0o600); err != nil {
		r.t.Fatal(err)
	}
	gate, err := privacy.NewGate(privacy.Options{Phone: r.Phone, Home: home, User: yesToAll{}, Unguarded: true, Apps: r.labels.Of})
	if err != nil {
		r.t.Fatal(err)
	}
	return gate
}

func (r *rig) wantRefused(a lowlevel.Action, words string) {
	r.t.Helper()
	gate, inputs := r.openGate(), len(r.sim.Inputs())
	on, err := gate.Look(r.t.Context(), perception.Want{})
	if err == nil {
		_, _, err = gate.Do(r.t.Context(), a, on, perception.Want{})
	}
	if got := r.sim.Inputs()[inputs:]; len(got) > 0 || problem.ClassOf(err) != problem.Declined || !strings.Contains(err.Error(), words) {
		r.t.Errorf("%s %q %v: the phone got %v, and the error is %v", a.Verb, a.Text, a.Intent, got, err)
	}
}

var question = []display.Notice{{Tag: noticeTag, Title: handset.NoticeTitle, Text: "A step needs a yes.", Opens: apps.TerminalApp + "/.app.TermuxActivity"}}

func browsing(s *apps.State, form map[string]string) {
	s.UI.Front, s.UI.Tasks[apps.BrowserApp] = apps.BrowserApp, []*apps.Page{{Form: form}}
}

func TestNothingOfTapirsOwnCanBeSeenOrTouched(t *testing.T) {
	console := map[string]string{"url_bar": "127.0.0.1:8274/#token=T"}
	for _, helper := range []string{"off", "on"} {
		r := onItself(t, helper, android.Options{})
		for name, c := range map[string]struct {
			arrange  func(*apps.State)
			treeless bool // too
			words    string
		}{
			"the terminal":    {func(s *apps.State) { s.UI.Front = apps.TerminalApp }, true, "own terminal"},
			"split screen":    {func(s *apps.State) { s.UI.Beside = apps.TerminalApp }, true, "own terminal"},
			"the recent apps": {func(s *apps.State) { s.UI.Front, s.UI.Tasks[apps.LauncherApp] = "", []*apps.Page{{Name: "recents"}} }, true, "own terminal"},
			"the shade":       {func(s *apps.State) { s.UI.Shade = true }, true, "own notification"},
			"a heads-up":      {func(s *apps.State) { s.UI.HeadsUp = true }, true, "own notification"},
			"the console":     {func(s *apps.State) { browsing(s, console) }, true, "own console"},
			"the console under another name": {func(s *apps.State) {
				browsing(s, map[string]string{"url_bar": "phone.example:8274", "title": "● Waiting for you · Tapir"})
			}, false, "own console"},
			"the console in split screen": {func(s *apps.State) {
				browsing(s, console)
				s.UI.Front, s.UI.Beside = apps.ClockApp, apps.BrowserApp
			}, true, "own console"},
		} {
			for _, treeless := range slices.Compact([]bool{false, c.treeless && helper == "off"}) {
				r.options.NoDump = treeless
				r.sim.Apps.Edit(func(s *apps.State) {
					s.UI, s.Notices = apps.UI{Front: apps.ClockApp, Tasks: map[string][]*apps.Page{apps.TerminalApp: {{}}}}, question
					c.arrange(s)
				})
				seen, err := r.openGate().Look(t.Context(), perception.Want{Image: helper == "off"})
				if err != nil || seen.Tree != nil || seen.Image != nil || len(seen.Elements) > 0 {
					t.Errorf("%s, helper %s, treeless %t: %v, and the agent sees:\n%s", name, helper, treeless, err, seen.Render(0))
				}
				at := image.Pt(135, 75)
				actions := []lowlevel.Action{
					{Verb: lowlevel.Tap, At: at}, keyAction("enter"), {Verb: lowlevel.Type, Text: "y\n"}, {Verb: lowlevel.DoubleTap, At: at},
					{Verb: lowlevel.LongPress, At: at}, {Verb: lowlevel.Swipe, At: at, To: at.Mul(2)}, keyAction("back"), keyAction("tab"),
				}
				if treeless || helper == "on" { // each look is slow, and the rule is the same
					actions = actions[:2]
				}
				for _, a := range actions {
					r.wantRefused(a, c.words)
				}
			}
		}
		r.end()
	}
}

func TestNoNameOrLinkOpensTheTerminalOrTheConsole(t *testing.T) {
	r := onItself(t, "off", android.Options{})
	r.do(keyAction("home"))
	for _, name := range []string{"Termux", " t.e.r.m.u.x ", "TERMUX", "com.termux", "market://details?id=com.termux"} {
		r.wantRefused(openAction(name), "own terminal")
	}
	intent := func(action, data string) lowlevel.Action {
		return lowlevel.Action{Verb: lowlevel.Open, Intent: &lowlevel.Intent{Action: action, Data: data}}
	}
	r.wantRefused(intent("android.settings.APPLICATION_DETAILS_SETTINGS", "package:com.termux"), "own terminal")
	r.wantRefused(keyAction("recents"), "own terminal")
	r.wantRefused(keyAction(" Recents"), "own terminal")
	r.wantRefused(openAction("http://localhost:8274/"), "own console")
	r.wantRefused(intent("android.intent.action.VIEW", "http://0x7f.1:8274"), "own console")
	r.do(lowlevel.Action{Verb: lowlevel.Swipe, At: image.Pt(135, 400), To: image.Pt(135, 150)})
	r.wantRefused(r.tapOn("Termux"), "own terminal")

	// Only the phone knows who takes a link, or what a name without a label comes to.
	for _, a := range []lowlevel.Action{openAction("ssh://example.com"), intent("android.intent.action.VIEW", "ssh://example.com"), openAction("termux")} {
		wantFailure(t, r.try(a), "would open a terminal")
	}
	if front := r.sim.Apps.State().UI.Front; front != "" {
		t.Errorf("%s was opened", front)
	}

	r.goTo("Browser")
	r.wantRefused(r.typeInto("url_bar", "127.0.0.1:8274"), "own console")
	if links := r.sim.Apps.State().Links; len(links) > 0 {
		t.Errorf("the browser opened %q", links)
	}
}

func TestOtherAppsStillWork(t *testing.T) {
	r := onItself(t, "off", android.Options{})
	gate := r.openGate()
	on, err := gate.Look(t.Context(), r.want)
	for _, a := range []lowlevel.Action{keyAction("home"), openAction("https://example.com/?price=127.50"), openAction("Settings"), keyAction("back")} {
		if err == nil {
			on, _, err = gate.Do(t.Context(), a, on, r.want)
		}
		if err != nil || len(on.Elements) == 0 {
			t.Fatalf("after %s: %v, %q", a.Text, err, on.Notes)
		}
	}
}

func TestAnInputIsHeldBackWhenTheTerminalHasJustComeUp(t *testing.T) {
	for _, helper := range []string{"off", "on"} {
		r := onItself(t, helper, android.Options{})
		for at, arrange := range map[image.Point]func(*apps.State){
			{135, 375}: func(s *apps.State) { s.UI.Beside = apps.TerminalApp },
			{135, 50}:  func(s *apps.State) { s.UI.HeadsUp, s.Notices = true, question },
		} {
			r.sim.Apps.Edit(func(s *apps.State) { s.UI = apps.UI{Front: apps.ClockApp} })
			gate, inputs := r.openGate(), len(r.sim.Inputs())
			on, _ := gate.Look(t.Context(), r.want)
			r.sim.Apps.Edit(arrange) // neither takes the focus
			after, _, err := gate.Do(t.Context(), lowlevel.Action{Verb: lowlevel.Tap, At: at}, on, r.want)
			if got := r.sim.Inputs()[inputs:]; !errors.Is(err, lowlevel.ErrStale) || len(got) > 0 || after.Tree != nil {
				t.Errorf("helper %s: %v, and the phone got %v", helper, err, got)
			}
		}
		r.end()
	}
}

func TestTypingStopsWhenTheUserSwitchesToTheTerminal(t *testing.T) {
	r := onItself(t, "off", android.Options{})
	r.goTo("Browser")
	r.burst = 1
	r.sim.Inject(func(f *android.Faults) {
		f.AfterInput = func(in android.Input) {
			if in.Kind == "text" {
				r.sim.Apps.Edit(func(s *apps.State) { s.UI.Front = apps.TerminalApp })
			}
		}
	})
	if err := r.try(r.typeInto("url_bar", "xyyy")); !errors.Is(err, lowlevel.ErrStale) {
		t.Errorf("got %v", err)
	}
	r.wantField("terminal_view", "")
}

func TestAHeadsUpAndATerminalThatIsSlidingAwayAreWaitedOut(t *testing.T) {
	r := onItself(t, "off", android.Options{})
	r.limits.headsUp, r.limits.leaving = time.Minute, time.Minute
	for _, ui := range []apps.UI{{Front: apps.ClockApp, HeadsUp: true}, {Front: apps.ClockApp, Beside: apps.TerminalApp}} {
		r.sim.Apps.Edit(func(s *apps.State) { s.UI, s.Notices = ui, question })
		gone := r.ran("dumpsys window windows") + 3
		r.sim.Inject(func(f *android.Faults) {
			f.Intercept = func(*shell.Call) (int, bool) {
				if r.ran("dumpsys window windows") >= gone {
					r.sim.Apps.Edit(func(s *apps.State) { s.UI.HeadsUp, s.UI.Beside = false, "" })
				}
				return 0, false
			}
		})
		if seen, err := r.openGate().Look(t.Context(), r.want); err != nil || len(seen.Elements) == 0 {
			t.Errorf("got %v, %q", err, seen.Notes)
		}
	}
}

func TestEveryAndroidVersionSaysWhichWindowsShowAndInWhichTask(t *testing.T) {
	for _, api := range []int{26, 33, 34} {
		r := onItself(t, "off", android.Options{API: api})
		r.sim.Apps.Edit(func(s *apps.State) { s.UI.Front, s.UI.Beside = apps.ClockApp, apps.BrowserApp })
		seen, err := r.survey(t.Context())
		if err != nil || seen.exposed() || seen.focus.task == "" || !slices.Equal(seen.Beside, []string{apps.BrowserApp}) {
			t.Errorf("API %d: got %+v, %v", api, seen, err)
		}
		r.end()
	}
}

func TestTheNotificationLeadsToTheTerminal(t *testing.T) {
	r := onItself(t, "off", android.Options{})
	r.goTo("Settings")
	defer r.Summon(t.Context(), "Sure?")(false)
	if s := r.sim.Apps.State(); s.UI.Front != apps.SettingsApp || len(s.Notices) != 1 || s.Notices[0].Tag != noticeTag || s.Notices[0].Opens != question[0].Opens {
		t.Errorf("%s is in front, with %+v", s.UI.Front, s.Notices)
	}
}

func TestTheTerminalComesForwardWhereANotificationCantLeadToIt(t *testing.T) {
	for api, notices := range map[int]int{28: 0, 29: 1, 34: 1} {
		r := onItself(t, "off", android.Options{API: api})
		r.sim.Inject(func(f *android.Faults) { f.NoNoticeIntent = true })
		r.goTo("Settings", "Display")
		dismiss := r.Summon(t.Context(), "-c 'Sure?' $(reboot)")
		if s := r.sim.Apps.State(); s.UI.Front != apps.TerminalApp || len(s.Notices) != notices || notices > 0 && !strings.HasPrefix(s.Notices[0].Text, "-c 'Sure?' $(reboot)") {
			t.Errorf("API %d: %s is in front, with %+v", api, s.UI.Front, s.Notices)
		}
		r.answer("am task", "") // it does nothing, and the launcher's way is tried
		dismiss(true)
		s := r.sim.Apps.State()
		if s.UI.Front != apps.SettingsApp || slices.ContainsFunc(s.Notices, func(n display.Notice) bool { return !n.Snoozed && strings.Contains(n.Text, "Sure") }) {
			t.Errorf("API %d: after the answer %s is in front, with %+v", api, s.UI.Front, s.Notices)
		}
		r.end()
	}
}
