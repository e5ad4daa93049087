package aitw_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/lab/aitw"
	"github.com/tapir/tapir/internal/lab/aitw/aitwtest"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/test/testenv"
)

func visit(path string, see func(aitw.Step)) error {
	f, err := aitw.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	for {
		s, err := f.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		see(s)
	}
}

func home(size image.Point) []byte {
	return aitwtest.Record(aitw.Step{Episode: "1", Instruction: "go", Size: size, Action: aitw.Action{Kind: aitw.Home}})
}

func TestRecordsFromAnotherLibraryAreRead(t *testing.T) {
	python := os.Getenv("TAPIR_TEST_TFRECORD")
	if python == "" {
		testenv.Missing(t, "TAPIR_TEST_TFRECORD, a Python that has tfrecord")
	}
	path := filepath.Join(t.TempDir(), "web_shopping-00000-of-00001")
	if out, err := exec.Command(python, filepath.Join("testdata", "write.py"), path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, path := range []string{path, path + ".plain"} {
		var actions []aitw.Action
		err := visit(path, func(s aitw.Step) {
			actions = append(actions, s.Action)
			picture, _ := s.Image()
			marks := []aitw.Mark{
				{Box: aitw.Box{Y: 0.125, X: 0.25, H: 0.5, W: 0.75}, Text: "Search", Type: "TEXT"}, {Box: aitw.Box{H: 0.5, W: 0.5}, Type: "ICON_MIC"},
			}
			if s.Instruction != "Find a café" || s.App != "com.android.chrome" || !slices.Equal(s.Marks, marks) || picture.At(1, 2) != (color.RGBA{15, 16, 17, 255}) {
				t.Errorf("%+v", s)
			}
		})
		want := []aitw.Action{{Kind: aitw.Touch, Touch: aitw.Point{Y: 0.75, X: 0.5}, Lift: aitw.Point{Y: 0.25, X: 0.5}}, {Kind: aitw.Type, Text: "tea"}, {Kind: aitw.Complete}}
		if err != nil || !slices.Equal(actions, want) {
			t.Errorf("%v: %+v", err, actions)
		}
	}
	var episodes []aitw.Episode
	for e, err := range aitw.Episodes(t.Context(), filepath.Dir(path)) {
		if episodes = append(episodes, e); err != nil {
			t.Fatal(err)
		}
	}
	if len(episodes) != 2 || episodes[1] != (aitw.Episode{ID: "7", Subset: "web_shopping", Instruction: "Find a café", Path: path, Skip: 2, Steps: 1}) {
		t.Errorf("%+v", episodes)
	}
}

func TestDamageNamesTheFileAndTheRecord(t *testing.T) {
	good := home(image.Pt(4, 4))
	flip := func(at int) []byte {
		bad := bytes.Clone(good)
		bad[at] ^= 1
		return bad
	}
	for want, third := range map[string][]byte{
		"record 3 has a bad checksum\n":               flip(40),
		"record 3 has a bad checksum on its length":   flip(1),
		"record 3 is cut short":                       good[:50],
		"record 3: its image has 0 bytes":             home(image.Point{}),
		"record 3: its action has the unknown type 9": aitwtest.Record(aitw.Step{Episode: "1", Instruction: "go", Size: image.Pt(1, 1), Action: aitw.Action{Kind: 9}}),
	} {
		path, read := aitwtest.Shard(t, good, good, third), 0
		if err := visit(path, func(aitw.Step) { read++ }); read != 2 || problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), path+": "+want) {
			t.Errorf("want %q after 2, got %v after %d", want, err, read)
		}
	}
}

func TestAITZHasJSONInStringsAndBoxesInPixels(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "install", "INSTALL-5")
	var shot bytes.Buffer
	err := errors.Join(os.MkdirAll(dir, 0o700), png.Encode(&shot, image.NewRGBA(image.Rect(0, 0, 100, 200))),
		os.WriteFile(filepath.Join(dir, "INSTALL-5_0.png"), shot.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, "..", "splits.json"), []byte("\ufeff"+`{"test":[18446744073709551615,"5"],"train":[1]}`), 0o600),
		os.WriteFile(filepath.Join(dir, "INSTALL-5.json"), []byte(`[{"episode_id":"5","instruction":"go","image_path":"install/INSTALL-5/INSTALL-5_0.png",
			"result_action_type":4,"result_touch_yx":"[0.3, 0.2]","result_lift_yx":"[0.3, 0.2]","coat_action_desc":"click it",
			"ui_positions":"[[50, 10, 20, 25]]","ui_text":"[\"Play\"]","ui_types":"[\"TEXT\"]"}]`), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	var steps []aitw.Step
	for e, err := range aitw.Episodes(t.Context(), filepath.Dir(dir)) {
		if err := errors.Join(err, visit(e.Path, func(s aitw.Step) { steps = append(steps, s) })); err != nil || e.Subset != "install" {
			t.Fatalf("%v: %+v", err, e)
		}
	}
	if len(steps) != 1 || steps[0].Marks[0].Box != (aitw.Box{Y: 0.25, X: 0.1, H: 0.1, W: 0.25}) || steps[0].Subgoal != "click it" {
		t.Fatalf("%+v", steps)
	}
	screen, err := steps[0].Screen()
	if action, subgoal, _ := steps[0].Made(); err != nil || screen.Elements[0].Bounds != image.Rect(10, 50, 35, 70) || action.At != image.Pt(20, 60) || subgoal != `tap "Play"` {
		t.Errorf("%v: %+v by %s on %+v", err, action, subgoal, screen.Elements)
	}
	if ids, err := aitw.ReadSplit(filepath.Join(dir, "..", "splits.json"), "test"); err != nil || len(ids) != 2 || !ids["18446744073709551615"] || !ids["5"] {
		t.Errorf("%v: %v", err, ids)
	}
}

func TestAITZThatWouldBeScoredWronglyIsRefused(t *testing.T) {
	for want, text := range map[string]string{
		"step 0 comes after step 1":            `[{"episode_id":1,"step_id":1},{"episode_id":1,"step_id":0}]`,
		"a number is missing from [null, 0.2]": `[{"result_touch_yx":"[null, 0.2]"}]`,
		"line 2: invalid character":            "[{},\n]",
	} {
		path := filepath.Join(t.TempDir(), "a.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := aitw.Open(path); problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAFileThatIsNamedTwiceIsReadOnceAndItsFolderGivesItsSubset(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "install")
	if err := errors.Join(os.Mkdir(dir, 0o700), os.Rename(aitwtest.Shard(t, home(image.Pt(2, 2))), filepath.Join(dir, "a.tfrecord"))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	var subsets []string
	for e, err := range aitw.Episodes(t.Context(), "a.tfrecord", dir) {
		if subsets = append(subsets, e.Subset); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(subsets, []string{"install"}) {
		t.Errorf("got %q", subsets)
	}
}

// BenchmarkShard reports the live heap, which must not grow with the shard.
func BenchmarkShard(b *testing.B) {
	record := home(image.Pt(540, 1140))
	for name, steps := range map[string]int{"37MB": 20, "1850MB": 1000} {
		b.Run(name, func(b *testing.B) {
			path := aitwtest.Shard(b, slices.Repeat([][]byte{record}, steps)...)
			var peak uint64
			for b.Loop() {
				if err := visit(path, func(aitw.Step) {
					var memory runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&memory)
					peak = max(peak, memory.HeapAlloc)
				}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(peak)/1e6, "MB-live")
		})
	}
}

func FuzzFile(f *testing.F) {
	f.Add(home(image.Pt(2, 2)), false)
	f.Add([]byte(`[{"episode_id":1,"result_action_type":4,"result_touch_yx":"[1]"}]`), true)
	f.Fuzz(func(t *testing.T, data []byte, aitz bool) {
		path := filepath.Join(t.TempDir(), map[bool]string{true: "a.json", false: "a"}[aitz])
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := visit(path, func(aitw.Step) {}); err != nil && problem.ClassOf(err) != problem.Usage {
			t.Errorf("got %v", err)
		}
	})
}
