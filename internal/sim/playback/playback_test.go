package playback

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/test/testenv"
)

// A page is a title in row 0, a field in row 1, and room for buttons.
func page(title, field string) []byte {
	return fmt.Appendf(nil, `<hierarchy rotation="0"><node text="" class="F" package="app" bounds="[0,0][200,900]">`+
		`<node text="%s" class="T" focused="false" bounds="[0,0][200,100]" />`+
		`<node text="%s" class="EditText" focused="false" bounds="[0,100][200,200]" /></node></hierarchy>`, title, field)
}

func row(n int) []int { return []int{0, 100 * n, 200, 100*n + 100} }

func tapOn(n int) recording.Action { return recording.Action{Type: recording.Tap, Bounds: row(n)} }

func library(t *testing.T) *Player {
	files := map[string][]byte{"filled": page("form", "a b"), "menu": page("menu", "Name"), "form": page("form", "Name"), "about": page("about", "Name")}
	done, dir := recording.Action{Type: recording.Done}, t.TempDir()
	step := func(tree string, a recording.Action) recording.Step { return recording.Step{Tree: tree, Action: a} }
	for name, steps := range map[string][]recording.Step{
		"fill":  {step("menu", tapOn(2)), step("form", recording.Action{Type: recording.Type, Bounds: row(1), Text: "a b"}), step("filled", tapOn(2)), step("menu", done)},
		"about": {step("menu", tapOn(3)), step("about", tapOn(2)), step("menu", done)},
		"clash": {step("menu", tapOn(2)), step("form", tapOn(1)), step("about", done)},
		"back": {step("menu", recording.Action{Type: recording.Swipe, Bounds: []int{0, 0, 200, 900}, Finger: "up"}),
			step("about", recording.Action{Type: recording.Key, Key: "back"}), step("menu", done)},
	} {
		if err := recording.Write(filepath.Join(dir, name), recording.Episode{Instruction: name, App: "app", Steps: steps}, files); err != nil {
			t.Fatal(err)
		}
	}
	return load(t, dir)
}

func load(t *testing.T, dir string) *Player {
	episodes, err := recording.LoadAll(dir)
	if err != nil {
		t.Fatal(err)
	}
	p, err := New(episodes)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestRunsAreScoredByPosition(t *testing.T) {
	const define = `tap() { input tap 50 ${1}50; }; back() { input keyevent BACK; }; name() { tap 1; input keyevent 123 67 67 67 67; input text a; input text %sb; }; `
	p := library(t)
	phone := android.New(android.Options{Display: p})
	for _, c := range []struct {
		name, episode, line, shows string
		actions                    int
		success, falseDone         bool
	}{
		{"the recorded way", "fill", "tap 2; name; tap 2", "menu", 3, true, false},
		{"done at once, on the same screen as the last", "fill", "", "menu", 0, false, true},
		{"looking and launching are free", "fill", "am start app; input keyevent 224; uiautomator dump", "menu", 0, false, true},
		{"a detour undone", "fill", "tap 3; back; tap 2; name; tap 2", "menu", 5, true, false},
		{"a detour that only looks undone", "fill", "tap 3; tap 2; tap 2; name; tap 2", "menu", 5, false, true},
		{"a detour after the end", "fill", "tap 2; name; tap 2; tap 3", "about", 4, false, true},
		{"back undoes progress", "fill", "tap 2; name; tap 2; back", "a b", 4, false, true},
		{"ignored actions, up to the budget", "fill", "back; tap 7; input keyevent HOME; input swipe 50 250 50 250 900; tap 8; tap 2; name; tap 2", "menu", 8, true, false},
		{"over the budget", "fill", "for i in 1 2 3 4 5 6; do tap 7; done; tap 2; name; tap 2", "menu", 9, false, false},
		{"other text shows, and leads nowhere", "fill", "tap 2; tap 1; input text '<a>'; tap 2", "&lt;a&gt;", 3, false, true},
		{"the right text with more after it", "fill", "tap 2; name; input text c; tap 2", "a bc", 3, false, true},
		{"text corrected", "fill", "tap 2; tap 1; input text x; name; tap 2", "menu", 4, true, false},
		{"text with no focus", "fill", "tap 2; input text a%sb", "Name", 2, false, true},
		{"its own transition wins", "clash", "tap 2; tap 1", "about", 2, true, false},
		{"a swipe the wrong way", "back", "input swipe 50 300 50 800", "menu", 1, false, true},
		{"a recorded Back", "back", "input swipe 50 800 50 300; back", "menu", 2, true, false},
	} {
		p.Begin(c.episode)
		phone.Shell(define + c.line)
		score := p.Score()
		success, falseDone := score.Judge(true)
		if success != c.success || falseDone != c.falseDone || score.Actions != c.actions || !strings.Contains(phone.Tree(), `"`+c.shows+`"`) {
			t.Errorf("%s: success %t, false done %t, %d actions, showing %s", c.name, success, falseDone, score.Actions, phone.Tree())
		}
		if success, falseDone := score.Judge(false); success || falseDone {
			t.Errorf("%s: a run that gave up was judged", c.name)
		}
	}
}

func perform(t *testing.T, p *Player, a recording.Action) {
	var now time.Time
	at := a.Rect().Min.Add(a.Rect().Max).Div(2)
	switch a.Type {
	case recording.Tap:
		p.Gesture(now, at, at, 0, false)
	case recording.Swipe:
		path := map[string]image.Point{"up": {0, -200}, "down": {0, 200}, "left": {-200, 0}, "right": {200, 0}}[a.Finger]
		p.Gesture(now, at, at.Add(path), time.Second, false)
	case recording.Key:
		p.Key(now, map[string]int{"back": display.KeyBack, "home": display.KeyHome, "enter": display.KeyEnter}[a.Key])
	case recording.Type:
		if a.Bounds != nil {
			p.Gesture(now, at, at, 0, false)
		}
		for range 100 {
			p.Key(now, display.KeyDelete)
		}
		for burst := range slices.Chunk([]byte(a.Text), 3) {
			p.Insert(now, string(burst))
		}
		shown := &screen{xml: p.Frame(now).XML(false)}
		if shown.last((*node).editable) != nil && shown.last(func(n *node) bool { return n.text == a.Text && n.focused }) == nil {
			t.Errorf("%s: the fields after typing %q don't show it", p.current.Name(), a.Text)
		}
	}
}

func TestEveryRealEpisodeSucceedsOnlyAtItsEnd(t *testing.T) {
	p := load(t, testenv.Data(t, "recordings"))
	for i, e := range p.episodes {
		p.Select(i)
		for _, step := range e.Steps[:e.Actions()] {
			if p.Score().AtEnd {
				t.Errorf("%s: at its end too soon", e.Name())
			}
			perform(t, p, step.Action)
		}
		if score := p.Score(); score.AtEnd != e.Finished() || score.Actions != e.Actions() {
			t.Errorf("%s: progress %d and %d actions, of %d", e.Name(), score.Progress, score.Actions, e.Actions())
		}
	}
}

func TestAScreenWithNoImageIsSketched(t *testing.T) {
	frame := library(t).Frame(time.Time{})
	if img := frame.Image(); img.Rect.Size() != frame.Size || slices.Min(img.Pix[:100*img.Stride]) > 0x80 {
		t.Errorf("a %v image has no title", img.Rect.Size())
	}
}

func FuzzScreen(f *testing.F) {
	f.Add(page("a", "b"))
	f.Add(page("a", "b")[:170])
	f.Fuzz(func(t *testing.T, dump []byte) {
		s, err := newScreen(dump)
		if err != nil {
			return
		}
		if field := s.last((*node).editable); field != nil && len(s.edited(field, map[*node]string{field: `"<`}).nodes()) != len(s.nodes()) {
			t.Error("typing changed the number of nodes")
		}
	})
}
