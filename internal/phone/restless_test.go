package phone

import (
	"slices"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func TestARestlessScreenGivesItsImageAndIsNotDumpedAtEveryStep(t *testing.T) {
	t.Parallel()
	r := rigWith(t, small())
	r.goTo("Settings")
	r.sim.Shell("uiautomator dump") // leaves the file that a careless reader would serve
	r.sim.Inject(func(f *android.Faults) { f.DumpNotIdle = true })
	dumps := r.ran("uiautomator")
	for range 5 {
		if s := r.look(); s.Tree != nil || s.Image == nil || s.App != apps.SettingsApp || s.Width != 270 {
			t.Fatalf("tree %v, image %v, app %q", s.Tree != nil, s.Image != nil, s.App)
		}
		r.wantNote("never stops changing")
	}
	if n := r.ran("uiautomator") - dumps; n != 1 {
		t.Errorf("paid for %d dumps", n)
	}
	r.sim.Inject(func(f *android.Faults) { f.DumpNotIdle = false })
	if r.do(keyAction("home")); !r.screen.Readable() {
		t.Error("the next window has no tree")
	}
}

func TestTheTreeReturnsWhenAVideoIsLeft(t *testing.T) {
	t.Parallel()
	r := rigWith(t, small())
	r.goTo("Video")
	i := slices.IndexFunc(r.screen.Elements, func(e perception.Element) bool { return e.Clickable && len(e.Parts) > 1 })
	r.do(lowlevel.Action{Verb: lowlevel.Tap, At: r.screen.Elements[i].Point})
	if r.screen.Tree != nil || r.screen.Image == nil {
		t.Fatalf("the video has a tree, or no image: %q", r.screen.Notes)
	}
	if r.do(keyAction("back")); !r.screen.Readable() {
		t.Errorf("no tree: %q", r.screen.Notes)
	}
}

func TestAnAppThatLooksStillButIsNeverIdleCostsTheLongWaitOnce(t *testing.T) {
	o := small()
	o.Delays, o.Props = slowDumps(), map[string]string{"ro.kernel.qemu": "", "ro.boot.qemu": ""}
	inVirtualTime(t, o, func(t *testing.T, r *rig) {
		r.goTo("Settings")
		display := r.tapOn("Display")
		neverIdle := func(is bool) { r.sim.Inject(func(f *android.Faults) { f.DumpNotIdle = is }) }
		r.do(display)
		darkTheme := r.tapOn("Dark theme") // which changes the whole picture, as turning a page does
		neverIdle(true)
		r.look()
		for _, a := range []lowlevel.Action{darkTheme, darkTheme, keyAction("back"), display, darkTheme} {
			began := time.Now()
			r.do(a)
			t.Log(a.Verb, time.Since(began))
			if took := time.Since(began); took > o.Delays.IdleTimeout*6/10 || r.screen.Image == nil {
				t.Errorf("a %s took %v of the phone's time: %q", a.Verb, took, r.screen.Notes)
			}
		}
		neverIdle(false)
		if r.do(darkTheme); !r.screen.Readable() {
			t.Errorf("the tree didn't return: %q", r.screen.Notes)
		}
	})
}
