package doctor

import (
	"context"
	"image"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/perception"
)

// setup is a virtual phone with a fault.
type setup struct {
	helperOff bool
	helper    helper.Fault
	apps      apps.Options
	wrap      func(*apps.Phone) display.Display
	faults    func(*android.Faults)
}

// start returns the phone, with Notes in front, and how to reach it. It is small, since its images are painted.
func (s setup) start(t *testing.T) (*simtest.Phone, phone.Options) {
	s.apps.Size = image.Pt(216, 384)
	demo := apps.New(apps.Seed(time.Now()), s.apps)
	demo.Start(time.Now(), display.Intent{Package: apps.NotesApp})
	o := android.Options{Display: demo, Serial: "R58M123ABC", ScreenTimeout: 15 * time.Second}
	if s.wrap != nil {
		o.Display = s.wrap(demo)
	}
	p := simtest.InMemory(t, o)
	p.Apps = demo
	helper.Install(p.Phone, helper.Options{Fault: s.helper, Delays: helper.Assumed(1)})
	if s.faults != nil {
		p.Inject(s.faults)
	}
	options := phone.Options{Server: p.Addr, Dial: p.Dial, Serial: p.Serial, Home: t.TempDir()}
	if s.helperOff {
		options.Helper = "off"
	}
	return p, options
}

func tryOut(ctx context.Context, o phone.Options) (checks []Check) {
	reporter(func(c Check) { checks = append(checks, c) }).fullTrial(ctx, o)
	return checks
}

// watch returns a check that the phone is as it is now.
func watch(t *testing.T, p *simtest.Phone) func() {
	before, settings := p.Apps.State(), p.Settings()
	return func() {
		t.Helper()
		after := p.Apps.State()
		if task := after.UI.Tasks[apps.SettingsApp]; len(task) > 0 || after.UI.Keyboard {
			t.Errorf("Settings is still open: %+v", after.UI)
		}
		files, _, _ := p.Shell("ls /data/local/tmp")
		if after.UI = before.UI; !reflect.DeepEqual(before, after) || !maps.Equal(settings, p.Settings()) || files != "" || len(p.Running()) > 0 {
			t.Errorf("the phone has changed: files %q, running %v, settings %v, state %+v", files, p.Running(), p.Settings(), after)
		}
	}
}

func TestAHealthyPhonePassesBothWaysInAnyLanguageAndIsLeftAsItWas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, o := setup{apps: apps.Options{Rename: map[string]string{"Settings": "設定", "Search settings": "設定を検索"}}}.start(t)
		defer watch(t, p)()
		var names []string
		for _, c := range tryOut(t.Context(), o) {
			if names = append(names, c.Name); !c.OK || c.Skipped {
				t.Errorf("%s by %s: %s", c.Name, c.By, c.Detail)
			}
		}
		const want = "start labels opening scrolling settling screenshot text keep-awake stamina traces " +
			"opening scrolling settling screenshot text traces"
		if got := strings.Join(names, " "); got != want {
			t.Errorf("it checked %s", got)
		}
	})
}

// misbehaving is a display with a fault that the phone's commands don't show.
type misbehaving struct {
	*apps.Phone
	deafToSwipes bool
	coasts       bool // a fling takes effect a second later
	frozen       *image.RGBA

	pending func(time.Time)
	dueAt   time.Time
}

func (d *misbehaving) Gesture(now time.Time, from, to image.Point, took time.Duration, hold bool) {
	switch {
	case d.deafToSwipes && from != to:
	case d.coasts && from != to && took < 200*time.Millisecond:
		d.pending, d.dueAt = func(now time.Time) { d.Phone.Gesture(now, from, to, took, hold) }, now.Add(time.Second)
	default:
		d.Phone.Gesture(now, from, to, took, hold)
	}
}

func (d *misbehaving) Frame(now time.Time) display.Frame {
	if d.pending != nil && now.After(d.dueAt) {
		d.pending(now)
		d.pending = nil
	}
	frame := d.Phone.Frame(now)
	if d.frozen != nil {
		frame.Image = func() *image.RGBA { return d.frozen }
	}
	return frame
}

// answering has the phone ignore the commands that start with prefix, but for what do does.
func answering(prefix string, do func(*shell.Call)) func(*android.Faults) {
	return func(f *android.Faults) {
		f.Intercept = func(c *shell.Call) (int, bool) {
			mine := strings.HasPrefix(strings.Join(c.Args, " "), prefix)
			if mine && do != nil {
				do(c)
			}
			return 0, mine
		}
	}
}

func TestEachCheckCatchesItsFaultAndTheReportHoldsNothingPersonal(t *testing.T) {
	const personal = "ada@example.com on HomeNet"
	reads := 0
	for name, s := range map[string]setup{
		"start":     {helper: helper.FailsSelfTest},
		"stamina":   {helper: helper.DiesAfterInput},
		"labels":    {helperOff: true, faults: func(f *android.Faults) { f.Missing = []string{"unzip"} }},
		"opening":   {helperOff: true, faults: func(f *android.Faults) { f.BlankTree = true }},
		"scrolling": {helperOff: true, wrap: func(p *apps.Phone) display.Display { return &misbehaving{Phone: p, deafToSwipes: true} }},
		"settling":  {helperOff: true, wrap: func(p *apps.Phone) display.Display { return &misbehaving{Phone: p, coasts: true} }},
		"screenshot": {helperOff: true, wrap: func(p *apps.Phone) display.Display {
			return &misbehaving{Phone: p, frozen: p.Frame(time.Now()).Image()}
		}},
		"text": {helperOff: true, faults: answering("input text", func(c *shell.Call) {
			c.Printf("java.lang.IllegalStateException: %s", personal)
		})},
		"keep-awake": {helperOff: true, faults: answering("input keyevent 0", nil)},
		"traces": {helperOff: true, faults: answering("settings get secure default_input_method", func(c *shell.Call) {
			reads++
			c.Printf("%s %d", personal, reads)
		})},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, o := s.start(t)
				checks := tryOut(t.Context(), o)
				failures := slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return c.OK })
				if !slices.ContainsFunc(failures, func(c Check) bool { return c.Name == name && c.Remedy != "" }) {
					t.Errorf("the failures are %+v", failures)
				}
				var file bugReport
				for _, c := range checks {
					c.Detail += personal + p.Serial
					file.add(c)
				}
				path := filepath.Join(t.TempDir(), "report.json")
				if err := file.write(path, "v1", phone.Info{Serial: p.Serial, Build: personal}); err != nil {
					t.Fatal(err)
				}
				text, _ := os.ReadFile(path)
				for _, private := range []string{"ada@", "HomeNet", p.Serial, "Notes", "Groceries"} {
					if !strings.Contains(string(text), name) || strings.Contains(string(text), private) {
						t.Fatalf("the report is:\n%s", text)
					}
				}
			})
		})
	}
}

func TestCtrlCWhileTypingLeavesNothingBehind(t *testing.T) {
	for _, s := range []setup{{}, {helperOff: true}} {
		synctest.Test(t, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			s.faults = func(f *android.Faults) {
				f.AfterInput = func(in android.Input) {
					if in.Kind == "text" {
						interrupt()
					}
				}
			}
			p, o := s.start(t)
			defer watch(t, p)()
			if checks := tryOut(ctx, o); ctx.Err() == nil || checks[len(checks)-1].Name != "screenshot" {
				t.Errorf("the checks are %+v", checks)
			}
		})
	}
}

func TestTheSearchOfARealPixelAndARealSamsungIsFound(t *testing.T) {
	for _, name := range []string{"shirates/SettingsTopScreen.xml", "ghost/com.android.settings_2fa2b9dbcb38.xml"} {
		dump, err := os.ReadFile(testenv.Data(t, "screens", name))
		if err != nil {
			t.Fatal(err)
		}
		screen, err := perception.Parse(dump)
		if bar := searchBar(screen); err != nil || bar == nil || bar.Title() != "Search settings" {
			t.Errorf("%s: found %+v, %v", name, bar, err)
		}
	}
}
