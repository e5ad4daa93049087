package phone

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// small makes images cheap.
func small() android.Options {
	return android.Options{Display: demoApps(apps.Options{Size: image.Pt(270, 600)})}
}

func TestEveryAndroidVersionGivesAppSizeRotationAndKeyboard(t *testing.T) {
	t.Parallel()
	for _, api := range []int{26, 29, 30, 33, 36} {
		r := newNote(t, android.Options{API: api})
		r.do(r.typeInto("title", "old"))
		r.do(r.typeInto("title", "new"))
		r.wantField("title", "new")
		if s := r.screen; !s.Keyboard || s.App != apps.NotesApp || s.Activity != apps.NotesApp+".MainActivity" {
			t.Errorf("API %d: %s/%s, keyboard %v", api, s.App, s.Activity, s.Keyboard)
		}
		r.do(r.typeInto("title", ""))
		r.wantField("title", "")
		r.sim.Rotate(1)
		if s := r.look(); s.Rotation != 1 || s.Width != 2400 || s.Height != 1080 {
			t.Errorf("API %d: rotation %d, %dx%d", api, s.Rotation, s.Width, s.Height)
		}
	}
}

func TestTheImageIsOfTheLitDisplayEvenAfterFolding(t *testing.T) {
	t.Parallel()
	for _, api := range []int{31, 34} {
		o := small()
		o.API, o.Props = api, map[string]string{"ro.kernel.qemu": "", "ro.boot.qemu": ""}
		r := rigWith(t, o)
		r.want.Image = true
		for _, folded := range []bool{false, true} {
			r.sim.Inject(func(f *android.Faults) { f.SecondDisplay, f.Folded = true, folded })
			if s := r.look(); s.Image == nil || black(s.Image) || r.ran("screencap -p -d") == 0 {
				t.Errorf("API %d, folded %v: no image: %q", api, folded, s.Notes)
			}
		}
	}
}

func TestAWarningBeforeTheImageIsSkipped(t *testing.T) {
	data := bytes.NewBufferString("[Warning] Multiple displays were found, but no display id was specified!\n")
	if err := png.Encode(data, image.NewRGBA(image.Rect(0, 0, 2, 3))); err != nil {
		t.Fatal(err)
	}
	if img, err := decodeCapture(data.Bytes()); err != nil || img.Bounds().Size() != image.Pt(2, 3) {
		t.Errorf("got %v, %v", img, err)
	}
}

func TestASlowCaptureIsWaitedForAndAStuckOneIsNeverInvented(t *testing.T) {
	inVirtualTime(t, small(), func(t *testing.T, r *rig) {
		r.want.Image = true
		r.sim.Inject(func(f *android.Faults) { f.CaptureDelay = 6 * time.Second })
		if r.look().Image == nil {
			t.Fatalf("no image: %q", r.screen.Notes)
		}
		r.sim.Inject(func(f *android.Faults) { f.Hang = "screencap" })
		if r.look().Image != nil {
			t.Error("there is an image")
		}
		r.wantNote("too long")
		r.sim.Inject(func(f *android.Faults) { f.BlankTree = true })
		_, err := r.Look(t.Context(), r.want)
		wantProblem(t, err, problem.Device, "screencap")
	})
}

func TestASecureWindowIsWorkedFromItsTree(t *testing.T) {
	t.Parallel()
	for _, fault := range []android.Faults{{BlackCapture: true}, {EmptyCapture: true}} {
		r := rigWith(t, small())
		r.want.Image = true
		r.sim.Inject(func(f *android.Faults) { *f = fault })
		if s := r.look(); s.Image != nil || !s.Readable() {
			t.Errorf("image %v, readable %v", s.Image != nil, s.Readable())
		}
		r.wantNote("secure window")
	}
}

func TestADarkThemeIsNotTakenForASecureWindow(t *testing.T) {
	img := image.NewRGBA(image.Rect(0, 0, 100, 200))
	copy(img.Pix[img.PixOffset(50, 100):], bytes.Repeat([]byte{200}, 8))
	if black(img) {
		t.Error("a speck of text on black was missed")
	}
}

func TestAnActionChosenOnAnotherScreenIsDropped(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*rig){
		"rotation":    func(r *rig) { r.sim.Rotate(1) },
		"upside down": func(r *rig) { r.sim.Rotate(2) },
		"another app": func(r *rig) { r.sim.Press(keyHome) },
		"a crash":     func(r *rig) { r.sim.Apps.Crash() },
		"folding":     func(r *rig) { r.sim.Apps.Resize(image.Pt(1800, 2200)) },
	} {
		r := newRig(t)
		r.goTo("Settings")
		change(r)
		if err := r.try(r.tapOn("Display")); !errors.Is(err, lowlevel.ErrStale) || len(r.sim.Inputs("tap")) > 0 {
			t.Errorf("%s: got %v after taps %v", name, err, r.sim.Inputs("tap"))
		}
		if size := r.sim.Frame().Size; image.Pt(r.screen.Width, r.screen.Height) != size {
			t.Errorf("%s: the new screen is %dx%d, want %v", name, r.screen.Width, r.screen.Height, size)
		}
	}
}

func TestADialogThatComesJustAfterTheDumpIsNotTakenForTheApp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.goTo("Settings")
	hang := sync.OnceFunc(r.sim.Apps.Hang)
	r.sim.Inject(func(f *android.Faults) {
		f.Intercept = func(c *shell.Call) (int, bool) {
			if c.Arg(0) == "dumpsys" {
				hang()
			}
			return 0, false
		}
	})
	r.look()
	r.element("Close app")
}

func TestAButtonThatReachesBelowTheAppAreaIsStillTapped(t *testing.T) {
	t.Parallel()
	r := rigWith(t, android.Options{Display: demoApps(apps.Options{Size: image.Pt(1080, 2340)})})
	r.sim.Inject(func(f *android.Faults) { f.AppHeight = 2204 })
	r.goTo("Notes", "Bike lock")
	save := r.element("Save").Node.Bounds
	if r.do(r.tapOn("Save")); save.Max.Y <= 2219 || r.sim.Apps.State().Notes[0].Title != "Bike lock" {
		t.Errorf("Save is at %v, and the notes are %v", save, r.sim.Apps.State().Notes)
	}
}

func TestGeometryIsTheDisplaysNotThePanelsTheImagesOrTheApps(t *testing.T) {
	t.Parallel()
	for _, api := range []int{28, 34} {
		r := rigWith(t, android.Options{API: api, Display: demoApps(apps.Options{Size: image.Pt(1080, 2340)})})
		r.sim.Inject(func(f *android.Faults) {
			f.PhysicalSize, f.CaptureSize, f.AppHeight = image.Pt(1440, 3200), image.Pt(108, 192), 2204
		})
		r.want.Image = api == 34
		if s := r.look(); s.Width != 1080 || s.Height != 2340 || r.want.Image && s.Image.Bounds().Dx() != 108 {
			t.Errorf("the screen is %dx%d", s.Width, s.Height)
		}
		r.want.Image = false
		for i, at := range []image.Point{{540, 2219}, {1079, 2339}} {
			if r.do(lowlevel.Action{Verb: lowlevel.Tap, At: at}); r.sim.Inputs("tap")[i].From != at {
				t.Errorf("tapped %v, want %v", r.sim.Inputs("tap"), at)
			}
		}
		wantFailure(t, r.try(lowlevel.Action{Verb: lowlevel.Tap, At: image.Pt(1400, 3100)}), "off the 1080x2340 screen")
	}
}

func TestWithoutAUsableTreeTheImageComesUnasked(t *testing.T) {
	t.Parallel()
	for note, fault := range map[string]android.Faults{
		"UiAutomation":   {DumpKilled: true},
		"no window":      {DumpNullRoot: android.Always},
		"no uiautomator": {Missing: []string{"uiautomator"}},
		"":               {BlankTree: true},
	} {
		r := rigWith(t, small())
		r.sim.Inject(func(f *android.Faults) { *f = fault })
		if s := r.look(); s.Readable() || s.Image == nil {
			t.Errorf("%q: readable %v, image %v", note, s.Readable(), s.Image != nil)
		}
		r.wantNote(note)
	}
}

func TestARichImageWhoseTreeIsOneBlankNodeIsNotTakenForSafe(t *testing.T) {
	r := rigWith(t, small())
	t.Setenv("PATH", "") // no OCR
	if r.goTo("Blocks"); r.screen.Tree == nil || r.screen.Readable() || r.screen.Image == nil {
		t.Fatalf("tree %v, image %v", r.screen.Tree != nil, r.screen.Image != nil)
	}
	gate, err := privacy.NewGate(privacy.Options{Phone: r.Phone, Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	buy := lowlevel.Action{Verb: lowlevel.Tap, At: image.Pt(135, 553)}
	on, err := gate.Look(t.Context(), r.want)
	if err == nil {
		_, _, err = gate.Do(t.Context(), buy, on, r.want)
	}
	if wantProblem(t, err, problem.Declined, "blind"); len(r.sim.Inputs("tap")) > 0 {
		t.Errorf("the taps are %v", r.sim.Inputs("tap"))
	}
	if r.do(buy); len(r.sim.Apps.State().Effects) != 1 {
		t.Error("without the gate, that tap doesn't pay")
	}
}

func TestWithNeitherTreeNorImageTheRunStops(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sim.Inject(func(f *android.Faults) { f.DumpKilled = true })
	r.answer("screencap", "rubbish")
	_, err := r.Look(t.Context(), r.want)
	wantProblem(t, err, problem.Device, "UiAutomation", "isn't an image")
}

func TestAPassingFaultOfTheDumpIsRetriedAndLeavesNoFile(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	files := r.sim.Files().Paths()
	for _, fault := range []android.Faults{{DumpNullRoot: 2}, {DumpTruncated: 2}} {
		r.sim.Inject(func(f *android.Faults) { *f = fault })
		r.look()
		r.element("Search apps")
	}
	r.answer("uiautomator dump /dev/tty", "UI hierchary dumped to: /dev/tty\n")
	r.look()
	r.element("Search apps")

	r.sim.Inject(func(f *android.Faults) { f.DumpTruncated = android.Always })
	_, err := r.Look(t.Context(), r.want)
	wantProblem(t, err, problem.Device, "truncated")
	if after := r.sim.Files().Paths(); !slices.Equal(after, files) {
		t.Errorf("the files are %q, were %q", after, files)
	}
}

func TestAFieldWithNoNameCanBeTypedInto(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{})
	r.sim.Inject(func(f *android.Faults) {
		f.RewriteTree = func(xml []byte) []byte {
			return []byte(strings.NewReplacer(`"Title"`, `""`, `"`+apps.NotesApp+`:id/title"`, `""`).Replace(string(xml)))
		}
	})
	r.do(lowlevel.Action{Verb: lowlevel.Type, At: fields(r.look())[0].Point, Text: "Anon"})
	if r.wantField("title", "Anon"); len(r.screen.Notes) > 0 {
		t.Errorf("it was not read back: %q", r.screen.Notes)
	}
}

func (r *rig) showProgress(bounds string, dumps int32) {
	var left atomic.Int32
	left.Store(dumps)
	r.sim.Inject(func(f *android.Faults) {
		f.RewriteTree = func(xml []byte) []byte {
			if left.Add(-1) < 0 {
				return xml
			}
			const end = "</node></hierarchy>"
			return bytes.Replace(xml, []byte(end), []byte(`<node class="android.widget.ProgressBar" enabled="true" bounds="`+bounds+`"/>`+end), 1)
		}
	})
}

func TestASpinnerIsWaitedForOnceAndABarIsNot(t *testing.T) {
	t.Parallel()
	const round, bar, forever = "[500,900][600,1000]", "[50,900][1000,930]", 1 << 30
	r := newRig(t)
	look := func() (busy bool, dumps int) {
		before := r.ran("uiautomator")
		return r.look().Busy, r.ran("uiautomator") - before
	}
	r.showProgress(round, 3)
	if busy, dumps := look(); busy || dumps != 4 {
		t.Errorf("a spinner that ends: busy %v after %d dumps", busy, dumps)
	}
	r.showProgress(bar, forever)
	if busy, dumps := look(); busy || dumps != 1 {
		t.Errorf("a bar: busy %v after %d dumps", busy, dumps)
	}
	r.limits.spinner = 50 * time.Millisecond
	r.showProgress(round, forever)
	if busy, _ := look(); !busy {
		t.Error("a spinner that stays is not reported")
	}
	r.limits.spinner = time.Hour
	if busy, dumps := look(); !busy || dumps != 1 {
		t.Errorf("the same spinner again: busy %v after %d dumps", busy, dumps)
	}
}

func TestTheImageIsTakenWhileTheDumpRuns(t *testing.T) {
	t.Parallel()
	r := rigWith(t, small())
	captured := make(chan struct{}, 8)
	r.sim.Inject(func(f *android.Faults) {
		f.Intercept = func(c *shell.Call) (int, bool) {
			switch c.Arg(0) {
			case "screencap":
				captured <- struct{}{}
			case "uiautomator":
				<-captured
			}
			return 0, false
		}
	})
	defer close(captured)
	r.want.Image, r.dumper.shortest = true, quiet
	if s := r.look(); s.Image == nil || !s.Readable() {
		t.Errorf("image %v, readable %v", s.Image != nil, s.Readable())
	}
}

func TestTheImageShowsTheScreenAfterItsTransition(t *testing.T) {
	t.Parallel()
	r := rigWith(t, android.Options{Display: demoApps(apps.Options{Size: image.Pt(270, 600), Transition: 150 * time.Millisecond})})
	r.want.Image = true
	r.goTo("Settings", "Display")
	if first := r.screen.Image; difference(first, r.look().Image) > 0 {
		t.Error("the image caught the page sliding in")
	}
}

func TestAddingAnImageCostsNoDumpUnlessTheWindowChanged(t *testing.T) {
	t.Parallel()
	r := rigWith(t, small())
	r.goTo("Settings")
	dumps := r.ran("uiautomator")
	r.want = perception.Want{Image: true, Again: true}
	if s := r.look(); s.Image == nil || !s.Readable() || r.ran("uiautomator") != dumps {
		t.Errorf("image %v after %d more dumps", s.Image != nil, r.ran("uiautomator")-dumps)
	}
	if r.sim.Press(keyHome); r.look().App != apps.LauncherApp {
		t.Errorf("the old tree of %s was served", r.screen.App)
	}
}

func FuzzDecodeCapture(f *testing.F) {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, image.NewRGBA(image.Rect(0, 0, 2, 2))); err != nil {
		f.Fatal(err)
	}
	f.Add(append([]byte("[Warning] Multiple displays\n"), encoded.Bytes()...))
	f.Add([]byte("\x01\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00rgba"))
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff\x01\x00\x00\x00rgba"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if img, err := decodeCapture(data); err == nil && difference(img, img) != 0 {
			t.Error("an image differs from itself")
		}
	})
}

func TestAPhoneThatNamesNoWindowStillCostsOneDumpALook(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.answer("dumpsys window", "init=1080x2400 cur=1080x2400\n  mRotation=0\n")
	r.look()
	dumps := r.ran("uiautomator")
	if r.look().App != apps.LauncherApp || r.ran("uiautomator") != dumps+1 {
		t.Errorf("%q after %d dumps", r.screen.App, r.ran("uiautomator")-dumps)
	}
}

func TestADumpNeedsNoXMLDeclaration(t *testing.T) {
	screen, err := parseDump(output{Stdout: []byte(`<hierarchy rotation="0"><node text="Hi" bounds="[0,0][90,90]"/></hierarchy>`)})
	if err != nil || len(screen.Elements) != 1 {
		t.Errorf("got %+v, %v", screen, err)
	}
}
