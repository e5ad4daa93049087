package phone

import (
	"image"
	"os"
	"testing"

	"github.com/tapir/tapir/internal/test/testenv"
)

func TestRealWindowDumpsParse(t *testing.T) {
	const app = "com.dtmilano.android.sampleui"
	for path, want := range map[string]struct {
		window
		facts
	}{
		"androidviewclient/dumpsys_window_windows_sample_ui.txt": {
			window{id: "b4d2a948", title: app + "/" + app + ".MainActivity", app: app, activity: app + ".MainActivity", size: image.Pt(480, 800)},
			facts{focus: true, size: true, rotation: true},
		},
		"androidviewclient/dumpsys_window_partial.txt": {},
		// Its hidden keyboard has a touchable region, and its windows have rotations of their own.
		"automobile/dumpsys_window_popup.txt": {facts: facts{rotation: true}},
		"input-getevent/dumpsys_input.txt":    {},
	} {
		text, err := os.ReadFile(testenv.Data(t, "output", path))
		if err != nil {
			t.Fatal(err)
		}
		if w, known := parseWindow(string(text)); w != want.window || known != want.facts {
			t.Errorf("%s: got %+v, %+v", path, w, known)
		}
		if asleep, locked := parsePower(string(text)); asleep || locked {
			t.Errorf("%s: asleep %v, locked %v", path, asleep, locked)
		}
	}
}

var windowTexts = map[string]window{
	"  mCurrentFocus=Window{1a u0 PopupWindow:9f}\n  mFocusedApp=ActivityRecord{2b u0 a.b/.Main$In t12}\n": {
		id: "1a", title: "PopupWindow:9f", app: "a.b", activity: "a.b.Main$In"},
	"  mCurrentFocus=null\r\n  mFocusedApp=null\r\n": {},
	"Display: mDisplayId=2\n init=4x4 cur=4x4\n mCurrentFocus=null\n mRotation=0\n" +
		"Display: mDisplayId=0\n init=10x20 cur=20x10\n mCurrentFocus=Window{3c u10 a.b/c.D}\n mRotation=ROTATION_270\n": {
		id: "3c", title: "a.b/c.D", app: "a.b", activity: "c.D", size: image.Pt(20, 10), rotation: 3},
	"Physical size: 1440x3200\nOverride size: 1080x2400\n mViewports=[DisplayViewport{type=INTERNAL, valid=true, displayId=0, uniqueId='local:1', orientation=1}]": {
		size: image.Pt(2400, 1080), rotation: 1},
	"InsetsSource id=3 type=ime frame=[0,1541][1080,2424] visibleFrame=[0,1541][1080,2424] visible=true flags=": {
		keyboard: true, keyboardArea: image.Rect(0, 1541, 1080, 2424)},
	"InsetsSource id=3 type=ime frame=[0,1500][1080,2400] visible=false\n mInputShown=true":                             {},
	"mInputShown=true\n touchable region=SkRegion((0,1300,1080,2200))":                                                  {keyboard: true, keyboardArea: image.Rect(0, 1300, 1080, 2200)},
	"InsetsSource id=3 type=ime frame=[0,1600][720,1600] visible=true\n mInputShown=true\n touchable region=SkRegion()": {},
	"InsetsSource id=3 type=ime frame=[0,1600][720,1600] visible=true\n touchable region=SkRegion((90,900,600,1400))": {
		keyboard: true, keyboardArea: image.Rect(90, 900, 600, 1400)},
	"mImeWindowVis=0x3": {keyboard: true},
}

func TestWindowFormsAcrossAndroidVersions(t *testing.T) {
	for text, want := range windowTexts {
		if got, _ := parseWindow(text); got != want {
			t.Errorf("%q:\ngot  %+v\nwant %+v", text, got, want)
		}
	}
}

func FuzzParseWindow(f *testing.F) {
	for text := range windowTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if w, known := parseWindow(text); w.rotation < 0 || w.rotation > 3 || known.size && w.size.X <= 0 {
			t.Errorf("got %+v", w)
		}
	})
}
