package lowlevel_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func TestAMakersOptionsSplitRowsAndSwitchBarsTurnOnAndOff(t *testing.T) {
	t.Parallel()
	b := benchOn(t, simtest.With(t, android.Options{Display: apps.New(apps.Seed(time.Now()), apps.Options{MakerSettings: true})}))
	both := func(name string, state func() bool) {
		for _, want := range []string{"on", "on", "off", "off", "on"} {
			b.do(fmt.Sprintf("turn %s %q", want, name), fmt.Sprintf("expect %q %s", name, want))
			if state() != (want == "on") {
				t.Fatalf("%s is not %s", name, want)
			}
		}
		if _, err := b.pursue(lowlevel.Subgoal{Text: fmt.Sprintf("expect %q off", name)}); err == nil {
			t.Errorf("%s is said to be off", name)
		}
	}
	b.do("open Settings", `tap "Display"`)
	both("Dark mode", func() bool { return b.State().Settings.DarkTheme })
	b.do("press back", `tap "Connected devices"`)
	both("Bluetooth", func() bool { return b.State().Settings.Bluetooth })
	b.do(`tap at 300,130`, `expect "On"`)
	both("Bluetooth", func() bool { return b.State().Settings.Bluetooth })
}

// options are rows under a heading, and then one more row. A star marks the chosen one.
func options(t *testing.T, heading, next string, titles ...string) perception.Screen {
	views := []string{words(heading, 0, 0)}
	for i, title := range titles {
		title, chosen := strings.CutPrefix(title, "*")
		views = append(views, view(fmt.Sprintf(`RadioButton text=%q checkable="true" clickable="true" checked="%t"`, title, chosen), 0, 100*(i+1), 1000, 100))
	}
	return layout(t, append(views, view(`Button clickable="true" text="`+next+`"`, 0, 100*(len(titles)+1), 1000, 100))...)
}

func TestAnOptionStandsForASettingOnlyWhereThatIsCertain(t *testing.T) {
	theme := func(titles ...string) perception.Screen { return options(t, "Theme", "Wallpaper", titles...) }
	for _, c := range []struct {
		step          string
		on            perception.Screen
		taps, failure string
	}{
		{`turn on "Dark theme"`, theme("Light", "Dark", "*System default"), "Dark", ""},
		{`turn off "Dark theme"`, theme("Light", "*Dark"), "Light", ""},
		{`turn off "Dunkles Design"`, options(t, "Anzeige", "Hilfe", "Helles Design", "*Dunkles Design"), "Helles Design", ""},
		{`turn on "Wi-Fi calling"`, options(t, "Wi-Fi calling", "Help", "On", "*Off"), "On", ""},
		{`turn off "Sync"`, options(t, "Sync", "Help", "*On", "Only on Wi-Fi", "Off"), "Off", ""},
		{`expect "Sync" off`, options(t, "Sync", "Help", "On", "*Only on Wi-Fi", "Off"), "", "a choice among"},
		{`turn off "Dark theme"`, theme("Light", "*Dark", "System default"), "", "a choice among"},
		{`turn off "Dark theme"`, theme("Light", "Dark", "*System default"), "", "a choice among"},
		{`expect "Dark theme" off`, theme("Light", "Dark", "*System default"), "", "a choice among"},
		{`expect "Dark" off`, theme("Light", "Dark", "*System default"), "", ""},
		{`turn on "Dark wallpaper"`, theme("*Light", "Dark"), "", "found no"},
		{`turn on "Theme"`, theme("*Light", "Dark"), "", "found no"},
	} {
		move, err := groundOn(t, c.on, lowlevel.Subgoal{Text: c.step})
		tapped := ""
		if move.Action != nil {
			tapped = move.Target.Label
		}
		if tapped != c.taps || (err != nil) != (c.failure != "") || !strings.Contains(fmt.Sprint(err), c.failure) {
			t.Errorf("%s on\n%s\ntapped %q, error %v", c.step, c.on.Render(0), tapped, err)
		}
	}
}

func TestNothingIsGoneFromAWebPageThatIsStillEmpty(t *testing.T) {
	page := layout(t, words("Inbox", 0, 0), view("android.webkit.WebView", 0, 100, 1000, 1900))
	if move, err := groundOn(t, page, lowlevel.Subgoal{Text: `wait for "Error" gone`}); err == nil && move.Last {
		t.Error("it is said to be gone")
	}
}
