package getevent

import (
	"fmt"
	"image"
	"os"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/test/testenv"
)

var panel = []Device{{Path: "/dev/input/event2", X: Axis{Max: 999}, Y: Axis{Max: 1999}}}

func decode(devices []Device, log string) (all []Gesture) {
	d := NewDecoder(devices)
	for line := range strings.Lines(log) {
		if g, ok := d.Feed(line); ok {
			all = append(all, g)
		}
	}
	for _, p := range d.pads {
		if p.stroke != nil { // the log ended in the middle of a gesture
			all = append(all, p.finish())
		}
	}
	return all
}

func recorded(t *testing.T, elem ...string) string {
	data, err := os.ReadFile(testenv.Data(t, append([]string{"output"}, elem...)...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestOnlyTheScreenAndPenOfARealTabletAreFollowed(t *testing.T) {
	var got []string
	for _, d := range ParseDevices(recorded(t, "input-getevent", "getevent_lp.txt")) {
		got = append(got, fmt.Sprint(d.Path, " ", d.X.Max, d.Y.Max, d.Ignored))
	}
	want := "/dev/input/event6 20639 30959 false|/dev/input/event5 20640 30960 false|/dev/input/event4 20639 30959 true"
	if strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

// The expected fingers were counted from the logs' slots and tracking ids. Two
// logs begin, and one ends, in the middle of a gesture.
func TestRealLogsGiveTheirGestures(t *testing.T) {
	for file, want := range map[string]string{
		"getevent-numeric/getevent.txt":       "pinch",
		"input-getevent/round2.txt":           "4 2 2",
		"input-getevent/roud3.txt":            "4 2 2",
		"input-getevent/round2_after_fix.txt": "5",
	} {
		var got []string
		for _, g := range decode([]Device{{Path: "/dev/input/event2", X: Axis{Max: 1439}, Y: Axis{Max: 2559}}}, recorded(t, file)) {
			got = append(got, strings.Replace(string(g.Kind), string(Fingers), fmt.Sprint(g.Fingers), 1))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", file, strings.Join(got, " "), want)
		}
	}
}

// script writes a numeric log: a time, or TYPE CODE VALUE, between semicolons.
func script(text string) string {
	var b strings.Builder
	stamp := "1.0"
	short := strings.NewReplacer("down", "3 39 1", "up", "3 39 ffffffff", "x=", "3 35 ", "y=", "3 36 ", "syn", "0 0 0")
	for part := range strings.SplitSeq(text, "; ") {
		if strings.Contains(part, ".") {
			stamp = part
		} else {
			fmt.Fprintf(&b, "[   %s] /dev/input/event2: %s  \r\n", stamp, short.Replace(part))
		}
	}
	return b.String()
}

func TestGesturesOfOneFinger(t *testing.T) {
	const land = "down; x=64; y=c8; syn; "
	for name, c := range map[string][2]string{
		"a tap that trembles":       {land + "x=68; syn; 1.1; up; syn", "tap (104,200)"},
		"a long press":              {land + "1.7; up; syn", "long-press (100,200)"},
		"a swipe":                   {land + "1.05; y=1f4; syn; 1.9; up; syn", "swipe (100,500)"},
		"a drag":                    {land + "1.6; y=1f4; syn; up; syn", "drag (100,500)"},
		"axes that aren't resent":   {land + "up; syn; down; y=12c; syn; up; syn; down; syn; up; syn", "tap (100,200) tap (100,300) tap (100,300)"},
		"protocol A":                {"x=64; y=c8; 0 2 0; syn; x=64; y=1f4; 0 2 0; syn; 0 2 0; syn; x=a; y=a; 0 2 0; syn; 0 2 0; syn", "swipe (100,500) tap (10,10)"},
		"a pen":                     {"3 0 1; syn; 3 0 64; 3 1 c8; 1 14a 1; syn; 1 14a 0; syn", "tap (100,200)"},
		"a button, and its release": {"1 9e 1; syn; 1 9e 2; 1 9e 0; syn; 1 1e 1", "keyback (0,0)"},
	} {
		var got []string
		for _, g := range decode(panel, script(c[0])) {
			got = append(got, fmt.Sprint(string(g.Kind)+g.Key, " ", g.To.On(1000, 2000, 0)))
		}
		if strings.Join(got, " ") != c[1] {
			t.Errorf("%s: got %q, want %q", name, got, c[1])
		}
	}
}

func TestAnotherDevicesTouchesAreIgnored(t *testing.T) {
	log := strings.ReplaceAll(script("down; x=64; y=c8; syn; up; syn"), "event2", "event4")
	if got := decode(panel, log); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestAPointTurnsWithTheScreen(t *testing.T) {
	for rotation, want := range []image.Point{{250, 125}, {125, 750}, {750, 875}, {875, 250}} {
		if got := (Point{0.25, 0.125}).On(1000, 1000, rotation); got != want {
			t.Errorf("rotation %d: got %v, want %v", rotation, got, want)
		}
	}
}

func FuzzGesturesStayOnTheScreen(f *testing.F) {
	f.Add(script("3 2f 7fffffff; down; x=80000000; y=7fffffff; syn; 0 2 0; 0 3 0"))
	f.Add("add device 1: /x\nABS (0003): 0035 : value 0, min -9, max 9\n0036 : value 0, min 0, max 1\nEV_KEY BTN_TOUCH DOWN\n0 0 0")
	f.Fuzz(func(t *testing.T, log string) {
		for _, g := range decode(append(ParseDevices(log), panel...), log) {
			if at := g.To.On(10, 20, 1); !at.In(image.Rect(0, 0, 10, 20)) {
				t.Errorf("%v is off the screen", at)
			}
		}
	})
}
