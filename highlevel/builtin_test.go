package highlevel_test

import (
	"image"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
)

// runBuiltin carries out an instruction with no model, after some steps that set the scene.
func runBuiltin(t *testing.T, p *simtest.Phone, instruction string, first ...string) agent.Result {
	t.Helper()
	a, err := agent.Open(t.Context(), agent.Options{Server: p.Addr, Device: p.Serial, Home: t.TempDir(), Model: "builtin", Memory: "off", Helper: "off"})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	if len(first) > 0 {
		if result, err := a.Run(t.Context(), agent.Task{Subgoals: first}); err != nil || result.Outcome != agent.Done {
			t.Fatalf("setting the scene: %v %s", err, result.Reason)
		}
	}
	result, err := a.Run(t.Context(), agent.Task{Instruction: instruction, OnEvent: func(e agent.Event) {
		if e.Type == "step" {
			t.Log(e.Subgoal, e.Failure)
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func requireOnlyChange(t *testing.T, before, after *apps.State, change func(*apps.Settings)) {
	t.Helper()
	change(&before.Settings)
	if before.Settings != after.Settings {
		t.Errorf("the settings are\n%+v, want\n%+v", after.Settings, before.Settings)
	}
	before.UI, before.Settings = after.UI, after.Settings
	if !reflect.DeepEqual(before, after) {
		t.Errorf("something besides the settings changed; effects: %v", after.Effects)
	}
}

func TestBuiltinChangesTheSettingAndNothingElse(t *testing.T) {
	dark := func(s *apps.Settings) { s.DarkTheme = true }
	for _, c := range []struct {
		instruction string
		change      func(*apps.Settings)
		first       []string
	}{
		{"turn on dark theme", dark, nil},
		{"Please switch the phone to dark mode.", dark, []string{"open Notes"}},
		{"set the theme to dark", dark, []string{"open Settings", `tap "System"`, `tap "Date & time"`}},
		{"turn off dark theme", func(*apps.Settings) {}, nil},
		{"turn wifi off", func(s *apps.Settings) { s.WiFi = false }, nil},
		{"disable bluetooth", func(s *apps.Settings) { s.Bluetooth = false }, nil},
		{"turn on Do Not Disturb", func(s *apps.Settings) { s.DoNotDisturb = true }, nil},
		{"enable battery saver", func(s *apps.Settings) { s.BatterySaver = true }, nil},
		{"use 24-hour format", func(s *apps.Settings) { s.Clock24 = true }, nil},
		{"set the screen timeout to 2 min", func(s *apps.Settings) { s.ScreenTimeout = "2 minutes" }, nil},
		{"change the text size to large", func(s *apps.Settings) { s.FontSize = "Large" }, nil},
		{"use the Marimba ringtone", func(s *apps.Settings) { s.Ringtone = "Marimba" }, nil},
		{"set brightness to 35%", func(s *apps.Settings) { s.Brightness = 35 }, nil},
		{`change the device name to "Ada's Pixel"`, func(s *apps.Settings) { s.DeviceName = "Ada's Pixel" }, nil},
	} {
		t.Run(c.instruction, func(t *testing.T) {
			t.Parallel()
			p := simtest.New(t)
			before := p.Apps.State()
			if result := runBuiltin(t, p, c.instruction, c.first...); result.Outcome != agent.Done {
				t.Fatalf("%s: %s", result.Outcome, result.Reason)
			}
			requireOnlyChange(t, before, p.Apps.State(), c.change)
		})
	}
}

func TestBuiltinComesBackForARowThatItScrolledPast(t *testing.T) {
	vague := map[string]string{"Network & internet": "Network, SIMs and data plans", "Search settings": "Welcome"}
	short := apps.New(apps.Seed(time.Now()), apps.Options{Size: image.Pt(1080, 1500), Rename: vague})
	p := simtest.With(t, android.Options{Display: short})
	before := p.Apps.State()
	if result := runBuiltin(t, p, "turn on airplane mode"); result.Outcome != agent.Done {
		t.Fatalf("%s: %s", result.Outcome, result.Reason)
	}
	requireOnlyChange(t, before, p.Apps.State(), func(s *apps.Settings) { s.Airplane = true })
}

func TestBuiltinOpensAPage(t *testing.T) {
	for instruction, page := range map[string]string{
		"open the display settings": "Display",
		"go to about phone":         "About phone",
		"open developer options":    "Developer options",
		"show me wifi settings":     "Internet",
	} {
		t.Run(instruction, func(t *testing.T) {
			p := simtest.New(t)
			before := p.Apps.State()
			result := runBuiltin(t, p, instruction)
			after := p.Apps.State()
			if stack := after.UI.Tasks[apps.SettingsApp]; result.Outcome != agent.Done || stack[len(stack)-1].Name != page {
				t.Fatalf("%s on %q: %s", result.Outcome, stack[len(stack)-1].Name, result.Reason)
			}
			requireOnlyChange(t, before, after, func(*apps.Settings) {})
		})
	}
}

func TestBuiltinDoesNothingRatherThanSomethingElse(t *testing.T) {
	for _, instruction := range []string{
		"don't turn on dark theme",
		"enable dark theme at 9 pm",
		"enable dark theme if it is night",
		"enable dark theme and airplane mode",
		"enable dark theme and text Bob",
		"disable wifi calling",
		"disable everything except wifi",
		"is bluetooth on?",
		"hide wifi",
		"show the time in 24-hour format",
		"change the font size to large or largest",
		"change brightness to 20 less than now",
		"view erase all data",
		"order a pizza",
	} {
		t.Run(instruction, func(t *testing.T) {
			p := simtest.New(t)
			before := p.Apps.State()
			result := runBuiltin(t, p, instruction)
			if result.Outcome != agent.Failed || !slices.ContainsFunc([]string{"--model", "offers"}, func(s string) bool { return strings.Contains(result.Reason, s) }) {
				t.Errorf("%s: %s", result.Outcome, result.Reason)
			}
			requireOnlyChange(t, before, p.Apps.State(), func(*apps.Settings) {})
		})
	}
}

func TestBuiltinWorksAMakersOptionsAndSplitRows(t *testing.T) {
	p := simtest.With(t, android.Options{Display: apps.New(apps.Seed(time.Now()), apps.Options{MakerSettings: true})})
	dark, light := func(s *apps.Settings) { s.DarkTheme = true }, func(s *apps.Settings) { s.DarkTheme = false }
	for _, c := range []struct {
		instruction string
		change      func(*apps.Settings)
	}{
		{"turn on dark theme", dark},
		{"turn off dark mode", light},
		{"set the theme to dark", dark},
		{"switch to the light theme", light},
		{"turn off bluetooth", func(s *apps.Settings) { s.Bluetooth = false }},
	} {
		before := p.Apps.State()
		if result := runBuiltin(t, p, c.instruction); result.Outcome != agent.Done {
			t.Errorf("%s: %s, %s", c.instruction, result.Outcome, result.Reason)
		}
		requireOnlyChange(t, before, p.Apps.State(), c.change)
	}
}
