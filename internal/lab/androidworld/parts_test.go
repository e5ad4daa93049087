package androidworld

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func TestTheTableHasEveryOfficialTask(t *testing.T) {
	tasks, err := List(t.Context(), Choice{Metadata: testenv.Data(t, "tasks", "android_world", "task_metadata.json")})
	counts := map[string]int{}
	for _, task := range tasks {
		counts[task.Category]++
	}
	answers, _ := List(t.Context(), Choice{Names: []string{"answer"}})
	if err != nil || len(tasks) != 116 || counts["easy"] != 61 || counts["medium"] != 36 || counts["hard"] != 19 || len(answers) != 25 {
		t.Errorf("%v: %v, and %d with answers", err, counts, len(answers))
	}
}

func TestMetadataMustGiveEveryTasksDifficulty(t *testing.T) {
	path := filepath.Join(t.TempDir(), "task_metadata.json")
	if err := os.WriteFile(path, []byte(`[{"task_name":"A","difficulty":"Easy"},{"task_name":"B"}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := readDifficulties(path, []string{"A"}); err != nil || got["A"] != "easy" {
		t.Errorf("%v: %v", err, got)
	}
	if _, err := readDifficulties(path, []string{"A", "B"}); err == nil || !strings.Contains(err.Error(), "no difficulty for B") {
		t.Errorf("got %v", err)
	}
}

func TestAnswersTakeTheCheckersForm(t *testing.T) {
	const number, moment, list = "as a single integer.", "format <month name> <day> <year> <hour>", "titles only"
	for _, c := range [][3]string{
		{number, "12,400 meters", "12400"}, {number, "3.", "3"}, {number, "3 or 4", "3 or 4"}, {number, "3,4", "3,4"},
		{moment, "October 17, 2023 at 2:30 pm", "October 17 2023 14:30"}, {moment, "2023-10-05 09:00", "October 5 2023 09:00"}, {moment, "soon", "soon"},
		{list, `"Yoga", "Call Al", and "Run".`, "Yoga, Call Al, Run"}, {list, "- Yoga\n- Run", "Yoga, Run"},
		{list, "Mac and cheese", "Mac and cheese"}, {list, "1/2 cup", "1/2 cup"},
	} {
		if got := reword(c[0], c[1]); got != c[2] {
			t.Errorf("%q became %q, want %q", c[1], got, c[2])
		}
	}
}

func TestSwipesThroughTheServerMoveTheFingerTheSameWay(t *testing.T) {
	w := newWorld(t, nil)
	p, on := &httpPhone{server: client(w.URL), treeless: true}, perception.Screen{Width: 270, Height: 600}
	for _, path := range [][4]int{
		{99, 400, 99, 200}, {99, 200, 99, 400}, {200, 99, 50, 99}, {50, 99, 200, 99}, {99, 599, 99, 300}, {99, 1, 99, 300}, {269, 99, 50, 99}, {1, 99, 200, 99},
	} {
		a := lowlevel.Action{Verb: lowlevel.Swipe, At: image.Pt(path[0], path[1]), To: image.Pt(path[2], path[3])}
		translated, _ := translate(a, image.Pt(on.Width, on.Height))
		if err := p.server.execute(t.Context(), translated); err != nil {
			t.Fatal(err)
		}
		inputs := w.phone.Inputs("swipe")
		made := inputs[len(inputs)-1]
		got, want := made.To.Sub(made.From), a.To.Sub(a.At)
		if fromEdge := min(path[0], path[1]) == 1 || path[0] == 269 || path[1] == 599; got.X*want.X+got.Y*want.Y <= 0 || fromEdge == (made.From == image.Pt(135, 300)) {
			t.Errorf("%v was made as %+v", path, made)
		}
	}
}

func TestWhatTheServerWouldGarbleFailsUnsentAndEnterIsNotPressedTwice(t *testing.T) {
	w := newWorld(t, nil)
	p := &httpPhone{server: client(w.URL)}
	enter := lowlevel.Action{Verb: lowlevel.Key, Text: "enter"}
	for i, a := range []lowlevel.Action{
		{Verb: lowlevel.Type, Text: "tea"}, enter, enter,
		{Verb: lowlevel.Type, Text: "café"}, {Verb: lowlevel.Type}, {Verb: lowlevel.Drag}, {Verb: lowlevel.Key, Text: "tab"}, {Verb: lowlevel.Open, Text: "Tom & Jerry"},
	} {
		screen, err := p.Do(t.Context(), a, perception.Screen{}, perception.Want{})
		if _, failed := err.(lowlevel.Failure); failed != (i > 2) || screen.Image == nil { //nolint:errorlint // it must be bare
			t.Errorf("%+v: %v", a, err)
		}
	}
	if got := w.Calls(); !slices.Equal(got, []string{"input_text tea", "keyboard_enter"}) {
		t.Errorf("got %q", got)
	}
}

func TestPixelsAreReadByRowAndRaggedOnesRefused(t *testing.T) {
	picture, err := readPixels(strings.NewReader(`{"pixels": [[[1, 2, 3], [4,5,6]], [[7,8,9],[10,11,255]]]}`))
	if err != nil || picture.Rect.Size() != image.Pt(2, 2) || !bytes.Equal(picture.Pix[8:], []byte{7, 8, 9, 255, 10, 11, 255, 255}) {
		t.Errorf("%v: %v", err, picture)
	}
	for _, bad := range []string{`[]`, `[[]]`, `[[[1,2]]]`, `[[[1,2,256]]]`, `[[[1,2,3]],[]]`, `[[[1,2,3,4]]]`, `[[[1,2,-3]]]`, `[[[1,2,3]]`, `[1]`} {
		if _, err := readPixels(strings.NewReader(bad)); err == nil {
			t.Errorf("%s was read", bad)
		}
	}
}

func FuzzReadPixels(f *testing.F) {
	f.Add(`{"pixels":[[[1,2,3]],[[4,5,6]]]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if picture, err := readPixels(strings.NewReader(text)); err == nil && len(picture.Pix) != 4*picture.Rect.Dx()*picture.Rect.Dy() {
			t.Errorf("%v has %d bytes", picture.Rect, len(picture.Pix))
		}
	})
}
