package trainset

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/recording"
)

// page is a screen of rows in a list. A row is a button's label, or else begins
// with field:, password:, off: or on: (switches) or text:. A field is HINT=TEXT.
func page(app string, rows ...string) string {
	xml := fmt.Sprintf(`<hierarchy rotation="0"><node class="android.widget.FrameLayout" package=%q bounds="[0,0][1000,2000]">`+
		`<node class="android.widget.ListView" package=%[1]q scrollable="true" enabled="true" bounds="[0,100][1000,2000]">`, app)
	for i, row := range rows {
		class, more := "Button", `clickable="true"`
		switch kind, rest, _ := strings.Cut(row, ":"); kind {
		case "field", "password":
			hint, text, _ := strings.Cut(rest, "=")
			class, row, more = "EditText", text, fmt.Sprintf(`%s hint=%q password="%t" focused="%t"`, more, hint, kind == "password", text != "")
		case "on", "off":
			class, row, more = "Switch", rest, fmt.Sprintf(`%s checkable="true" checked="%t"`, more, kind == "on")
		case "text":
			class, row, more = "TextView", rest, ""
		}
		b := rowBounds(i)
		xml += fmt.Sprintf(`<node text=%q class="android.widget.%s" package=%q %s enabled="true" bounds="[%d,%d][%d,%d]"/>`, row, class, app, more, b[0], b[1], b[2], b[3])
	}
	return xml + "</node></node></hierarchy>"
}

func rowBounds(i int) []int { return []int{0, 200 + 150*i, 1000, 350 + 150*i} }

type scene struct {
	rows   []string
	action recording.Action
}

func tap(row int, rows ...string) scene {
	return scene{rows, recording.Action{Type: recording.Tap, Bounds: rowBounds(row)}}
}

func typing(text string, row int, rows ...string) scene {
	return scene{rows, recording.Action{Type: recording.Type, Text: text, Bounds: rowBounds(row)}}
}

func scroll(rows ...string) scene {
	return scene{rows, recording.Action{Type: recording.Swipe, Finger: "up", Bounds: []int{0, 100, 1000, 2000}}}
}

func end(rows ...string) scene { return scene{rows, recording.Action{Type: recording.Done}} }

func record(t testing.TB, dir, name, app, instruction string, scenes ...scene) {
	t.Helper()
	e, files := recording.Episode{Instruction: instruction, App: app, By: "human"}, map[string][]byte{}
	for i, s := range scenes {
		tree := fmt.Sprintf("%02d.xml", i+1)
		e.Steps, files[tree] = append(e.Steps, recording.Step{Tree: tree, Action: s.action}), []byte(page("org."+app, s.rows...))
	}
	if err := recording.Write(filepath.Join(dir, name), e, files); err != nil {
		t.Fatal(err)
	}
}

// diary records one task with every kind of step, and returns its folder.
func diary(t testing.TB) string {
	dir := t.TempDir()
	record(t, dir, "lock", "diary", "name the diary R&D and lock it",
		scroll("Today", "Yesterday"),
		tap(1, "Archive", "Options"),
		typing("R&D", 0, "field:Name=", "", "", "Help"),
		tap(2, "field:Name=R&amp;D", "", "", "Help"),
		tap(0, "off:Lock", "Help"),
		end("on:Lock", "Help"))
	return dir
}

func export(t testing.TB, o Options) (string, Report) {
	t.Helper()
	o.Out, o.Context = t.TempDir(), 8192
	report, err := Export(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return o.Out, report
}

func examples(t testing.TB, dir string, level Level) (all []Example) {
	t.Helper()
	file, err := os.Open(filepath.Join(dir, levelFile(level)))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := eachLine(file, func(e Example) { all = append(all, e) }); err != nil {
		t.Fatal(err)
	}
	return all
}

// said lists the planner's subgoals, and its last words.
func said(t testing.TB, dir string) (all []string) {
	t.Helper()
	for _, e := range examples(t, dir, Planner) {
		var r struct {
			Status, Evidence string
			Subgoals         []string
		}
		if err := json.Unmarshal([]byte(e.Completion[0].Content), &r); err != nil {
			t.Fatal(err)
		}
		if all = append(all, r.Subgoals...); r.Status != "act" {
			all = append(all, r.Status+" "+r.Evidence)
		}
	}
	return all
}

func contents(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func scorer(t testing.TB, dir string) *Scorer {
	t.Helper()
	folder, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { folder.Close() })
	return &Scorer{Folder: folder, Weights: DefaultWeights(), Distance: SourceDistance}
}

// checkReferences reads each example back from the folder: it must be asked in
// the same words as it was written, and its completion must be right.
func checkReferences(t testing.TB, dir string) {
	t.Helper()
	s := scorer(t, dir)
	for _, level := range []Level{Planner, Actor} {
		for _, e := range examples(t, dir, level) {
			score, asked, err := s.ask(t.Context(), e.ID, Served{Model: saying(e.Completion[0].Content), Traits: s.Folder.manifest.traits()})
			if err != nil {
				t.Fatal(err)
			}
			if asked.request.System != e.Prompt[0].Content || asked.request.Prompt != e.Prompt[1].Content || (asked.request.Image != nil) != (len(e.Images) > 0) {
				t.Errorf("%s is asked as\n%s\nbut was written as\n%s", e.ID, asked.request.Prompt, e.Prompt[1].Content)
			}
			traj, at, _ := s.Folder.find(e.ID)
			if needsModel := level == Planner && traj.Turns[at.turn].Reply.kind() == described; score.Format != 1 || score.Execution != 1 && !needsModel {
				t.Errorf("%s: %s scores %+v", e.ID, e.Completion[0].Content, score)
			}
		}
	}
}

func act(subgoals ...string) string {
	return compact(map[string]any{"status": "act", "subgoals": subgoals})
}

func done(evidence, message string) string {
	return Reply{Status: highlevel.Done, Evidence: evidence, Message: message}.text()
}
