package recording

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/problem"
)

func TestAWrittenEpisodeLoadsAndIsNeverOverwritten(t *testing.T) {
	root := t.TempDir()
	want := Episode{Instruction: "say 你好", App: "chat", By: "human", Dir: filepath.Join(root, "set", "one"), Steps: []Step{
		{Tree: "01.xml", Image: "01.png", Action: Action{Type: Type, Text: "你好", Bounds: []int{0, 0, 9, 9}}},
		{Tree: "02.xml", Action: Action{Type: Done}},
	}}
	files := map[string][]byte{"01.xml": []byte("first"), "01.png": {1}}
	if err := Write(want.Dir, want, files); err == nil {
		t.Fatal("an episode was written without one of its screens")
	}
	files["02.xml"] = []byte("second")
	if err := Write(want.Dir, want, files); err != nil {
		t.Fatal(err)
	}
	files["02.xml"] = []byte("other")
	if err := Write(want.Dir, want, files); err == nil {
		t.Error("it was overwritten")
	}
	for _, dir := range []string{root, want.Dir} {
		if got, err := LoadAll(dir); err != nil || !reflect.DeepEqual(got, []Episode{want}) {
			t.Errorf("%s: %+v, %v", dir, got, err)
		}
	}
	if data, err := want.ReadFile("02.xml"); string(data) != "second" || want.Budget() != 4 {
		t.Errorf("read %q (%v), budget %d", data, err, want.Budget())
	}
}

func TestABadEpisodeSaysWhatIsWrong(t *testing.T) {
	steps := func(steps string) string { return `{"instruction":"x","steps":[` + steps + `]}` }
	for text, want := range map[string]string{
		"\ufeff{\r\n\"steps\": [,": "episode.json:2:",
		`{}`:                       "no instruction",
		steps(``):                  "0 steps",
		steps(`{"tree":"../x","action":{"type":"done"}}`):                       "step 1: its tree",
		steps(`{"tree":"x","action":{"type":"pinch"}}`):                         `"pinch" is not`,
		steps(`{"tree":"x","action":{"type":"tap","bounds":[5,5,1,1]}}`):        "bounds must be",
		steps(`{"tree":"x","action":{"type":"swipe","bounds":[0,0,1,1]}}`):      "the finger",
		steps(`{"tree":"x","action":{"type":"key","key":"menu"}}`):              `the key "menu"`,
		steps(`{"tree":"x","action":{"type":"done"}},{"tree":"x","action":{}}`): "only the last",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, index), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadAll(dir); problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "none"), ""} {
		if _, err := LoadAll(dir); problem.ClassOf(err) != problem.Usage {
			t.Errorf("%q: %v", dir, err)
		}
	}
}

func TestALinkOutOfTheFolderIsNotFollowed(t *testing.T) {
	e, outside := Episode{Dir: t.TempDir()}, filepath.Join(t.TempDir(), "private")
	if os.WriteFile(outside, []byte("private"), 0o600) != nil || os.Symlink(outside, filepath.Join(e.Dir, "01.xml")) != nil {
		t.Skip("links can't be made here")
	}
	if data, err := e.ReadFile("01.xml"); err == nil {
		t.Errorf("read %q", data)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"instruction":"x","steps":[{"tree":"a","action":{"type":"tap","bounds":[0,0,1,1]}}]}`)
	f.Add(`{"steps":[{"action":{"bounds":[1]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if e, err := parse(text); err == nil && !filepath.IsLocal(e.Steps[0].Tree) {
			t.Errorf("accepted %q", text)
		}
	})
}
