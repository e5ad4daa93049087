package trainset

import (
	"encoding/json"
	"fmt"
	"image/color"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/recorded"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/internal/test/testenv"
)

// undated also allows for a machine so slow that a run gives up reading the app's label.
func undated(prompt string) string {
	prompt = strings.Replace(prompt, "Apps: org.diary\n", "Apps: Diary\n", 1)
	return regexp.MustCompile(`(?m)^Now: \w+ [\d-]+ [\d:]+$`).ReplaceAllString(prompt, "Now")
}

// bench runs one task as "tapir bench" does.
func bench(t *testing.T, runner farm.Runner, task farm.Task) farm.Result {
	t.Helper()
	device, err := farm.Virtuals(1)[0](t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	runner.Agent.Benchmark, runner.Agent.Memory, runner.Agent.Reviewer = true, "off", "none"
	result, err := runner.Run(t.Context(), farm.Attempt{Task: task, Device: device})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAModelThatKnowsTheExamplesByHeartPassesTheBenchmark(t *testing.T) {
	dir := diary(t)
	out, _ := export(t, Options{Recordings: []string{dir}})
	learnt := map[string]string{}
	for _, e := range slices.Concat(examples(t, out, Planner), examples(t, out, Actor)) {
		learnt[e.Prompt[0].Content+undated(e.Prompt[1].Content)] = e.Completion[0].Content
	}
	server := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		reply, ok := learnt[r.System+undated(r.Prompt)]
		if !ok {
			t.Errorf("no example has the prompt:\n%s", r.Prompt)
		}
		return modeltest.Reply{Text: reply}
	})
	server.Setenv(t)
	suite, err := recorded.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	tasks, _ := suite.List()
	for always, calls := range map[bool]int{false: 7, true: 11} {
		result := bench(t, farm.Runner{Suite: suite, Agent: agent.Options{Home: t.TempDir(), Model: "ollama:scripted", AlwaysAskActor: &always}}, tasks[0])
		if !result.Success || result.ModelCalls != calls {
			t.Errorf("always asking the actor %v: %d calls, %s %s", always, result.ModelCalls, result.Fault, result.Reason)
		}
	}
}

func TestRecordedActionsAreWordedInTheStepLanguageWhereTheTreeCanGroundThem(t *testing.T) {
	t.Parallel()
	out, report := export(t, Options{Recordings: []string{diary(t)}})
	want := []string{"scroll down", `tap "Options"`, `type "R&D" into "Name"`, "tap the 2nd unlabelled button", `turn on "Lock"`, `done "Lock" on`}
	if got := said(t, out); !slices.Equal(got, want) || report.Described != 1 || len(report.Skipped) > 0 {
		t.Errorf("got %q, %+v", got, report)
	}
	if got := examples(t, out, Actor)[2].Completion[0].Content; got != `{"action":"type","element":2,"x":0,"y":0,"x2":0,"y2":0,"text":"R&D"}` {
		t.Errorf("the actor's completion is %s", got)
	}
	checkReferences(t, out)
}

func TestExportIsRepeatableAndPrivate(t *testing.T) {
	t.Parallel()
	o := Options{Recordings: []string{diary(t)}, Seed: 3}
	first, _ := export(t, o)
	second, _ := export(t, o)
	files := contents(t, first)
	if !maps.Equal(files, contents(t, second)) {
		t.Error("two exports differ")
	}
	for name := range files {
		if info, _ := os.Stat(filepath.Join(first, name)); info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", name, info.Mode())
		}
	}
}

func TestAVisionModelsImagesArePaintedOverWhereTheTreeShowsPersonalData(t *testing.T) {
	t.Setenv("PATH", "") // OCR is slow, and the mask's own tests cover it
	dir := t.TempDir()
	record(t, dir, "go", "notes", "go", tap(0, "Go", "text:ada@example.org"), end("text:There"))
	out, _ := export(t, Options{Recordings: []string{dir}, Images: true})
	if e := examples(t, out, Actor)[0]; len(e.Images) != 1 || !strings.HasPrefix(contents(t, out)[e.Images[0]], "\x89PNG") {
		t.Fatalf("the actor's example has the images %q", e.Images)
	}
	traj, _, err := scorer(t, out).Folder.find("recordings/go/actor/1.1")
	if err != nil {
		t.Fatal(err)
	}
	picture := traj.Turns[0].Acts[0].Screen.Image
	shades := func(row int) int {
		seen, b := map[color.Color]bool{}, rowBounds(row)
		for x := b[0] + 10; x < b[2]/2; x++ {
			seen[picture.At(x, (b[1]+b[3])/2)] = true
		}
		return len(seen)
	}
	if shades(0) < 2 || shades(1) != 1 {
		t.Errorf("the button has %d shades, and the address %d", shades(0), shades(1))
	}
}

func TestPersonalDataAndPasswordsAreInNoFile(t *testing.T) {
	t.Parallel()
	dir, home := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "policy.yaml"), []byte("hide: [Quillfeather]\noff_limits: [Bank]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	record(t, dir, "sign-in", "mail", "sign in as ada@example.org with tr0ub4dor, then call +1 415 555 0134",
		typing("ada@example.org", 0, "field:Email=", "password:Password=", "Sign in"),
		typing("tr0ub4dor", 1, "field:Email=ada@example.org", "password:Password=", "Sign in"),
		tap(2, "text:ada@example.org", "password:Password=tr0ub4dor", "Sign in"),
		tap(1, "+1 212 555 0199", "+1 (415) 555-0134", "text:Mr Quillfeather", "text:Order 12 of 2024"),
		end("text:Calling"))
	record(t, dir, "balance", "bank", "show the balance", tap(0, "Balance"), end("text:Overdrawn"))
	out, report := export(t, Options{Recordings: []string{dir}, Home: home})
	files := contents(t, out)
	for name, text := range files {
		if leak := regexp.MustCompile(`(?i)ada.example|tr0ub4dor|555.01|quillfeather|overdrawn`).FindString(text); leak != "" {
			t.Errorf("%s holds %q", name, leak)
		}
	}
	want := []string{`type "[EMAIL_1]" into "Email"`, `type "{{secret:password}}" into "Password"`, `tap "Sign in"`, `tap "[PHONE_1b]"`, "done Calling"}
	if got := said(t, out); !slices.Equal(got, want) || len(report.Skipped) != 1 {
		t.Errorf("got %q, and left out %v", got, report.Skipped)
	}
	for _, kept := range []string{"Order 12 of 2024", "Secrets: password", "with {{secret:password}}, then call [PHONE_1]"} {
		if !strings.Contains(files["planner.jsonl"], kept) {
			t.Errorf("no prompt has %q", kept)
		}
	}
	checkReferences(t, out)
}

func TestSplitsAreByTaskAndAppAndOverlapIsReported(t *testing.T) {
	t.Parallel()
	dir, list := t.TempDir(), filepath.Join(t.TempDir(), "general_test.txt")
	for i := range 8 { // each task twice, in other capitals
		record(t, dir, fmt.Sprint("notes-", i), "notes", fmt.Sprint([]string{"Open page ", "open page "}[i%2], i/2), tap(0, "Go"), end("text:There"))
	}
	record(t, dir, "maps", "maps", "find home", tap(0, "Go"), end("text:There"))
	if err := os.WriteFile(list, []byte("\ufeffOpen page 0.\r\nopen page 1\r\nopen page 2\r\nopen page 3\r\nfind home\r\nsomething else\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	out, report := export(t, Options{Recordings: []string{dir}, TestApps: []string{"Maps"}, TestShare: 0.5, TestLists: []string{list}})
	splits, tasks := map[string]Split{}, map[Split]int{}
	for _, e := range slices.Concat(examples(t, out, Planner), examples(t, out, Actor)) {
		if was, ok := splits[e.Task]; ok && was != e.Split || (e.App == "maps") != (e.Split == TestApp) {
			t.Errorf("%s is in %s", e.ID, e.Split)
		} else if !ok {
			tasks[e.Split]++
		}
		splits[e.Task] = e.Split
	}
	want := []Overlap{{"bench recorded", 9, 2 * tasks[Train]}, {list, 6, tasks[Train]}}
	if len(splits) != 5 || len(tasks) != 3 || !slices.Equal(report.Overlaps, want) {
		t.Errorf("got the splits %v and the overlaps %v", splits, report.Overlaps)
	}
}

func TestAModelsEpisodeCountsOnlyByItsScore(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, log := range map[string]*farm.Log{
		"unscored": nil,
		"claimed":  {Result: farm.Result{Result: agent.Result{Outcome: agent.Done}}},
		"lossy":    {Result: farm.Result{Success: true}, Moves: []farm.Move{{Verb: "tap"}, {Verb: "open"}}},
		"passed":   {Result: farm.Result{Success: true}, Moves: []farm.Move{{Verb: "open"}, {Verb: "tap"}}},
	} {
		record(t, dir, name, "notes", "go "+name, tap(1, "Go", "Nothing"), tap(0, "Go", "Nothing"), end("text:There"))
		index := filepath.Join(dir, name, "episode.json")
		text, _ := os.ReadFile(index)
		err := os.WriteFile(index, []byte(strings.Replace(string(text), "human", "model", 1)), 0o600)
		if data, _ := json.Marshal(log); log != nil && err == nil {
			err = os.WriteFile(filepath.Join(dir, name, farm.LogFile), data, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	out, report := export(t, Options{Recordings: []string{dir}})
	if got := said(t, out); !slices.Equal(got, []string{`tap "Go"`, "done There"}) || len(report.Skipped) != 4 {
		t.Fatalf("got %q, and left out %v", got, report.Skipped)
	}
	if e := examples(t, out, Planner)[0]; e.Task != "go passed" || !strings.Contains(e.Prompt[1].Content, `tap "Nothing" -> NOTHING CHANGED`) {
		t.Errorf("the step after a wasted one is %+v", e)
	}
}

func TestAnExportThatFailsLosesNothing(t *testing.T) {
	t.Parallel()
	dir, foreign := t.TempDir(), t.TempDir()
	record(t, dir, "go", "notes", "go", tap(0, "Go"), end("text:There"))
	out, _ := export(t, Options{Recordings: []string{dir}})
	for _, name := range []string{filepath.Join(out, "adapter.bin"), filepath.Join(foreign, "planner.jsonl")} {
		if err := os.WriteFile(name, []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for want, o := range map[string]Options{
		`no example is of the app "note"`: {Out: out, Recordings: []string{dir}, TestApps: []string{"note"}},
		"nothing to export":               {Out: out},
		"from 0 to 1":                     {Out: out, Recordings: []string{dir}, TestShare: 2},
		"not a folder":                    {Out: out, Recordings: []string{dir + "x"}},
		"which no export wrote":           {Out: foreign, Recordings: []string{dir}},
	} {
		before := contents(t, o.Out)
		if _, err := Export(t.Context(), o); problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if !maps.Equal(before, contents(t, o.Out)) {
			t.Errorf("%s: the folder has changed", want)
		}
	}
	if _, err := Export(t.Context(), Options{Out: out, Recordings: []string{dir}, TestApps: []string{"notes"}}); err != nil {
		t.Fatal(err)
	}
	if contents(t, out)["adapter.bin"] != "mine" || examples(t, out, Planner)[0].Split != TestApp {
		t.Error("a second export must replace the first, and nothing else")
	}
}

func TestPeoplesRecordingsOfARealAppAreExportedWhole(t *testing.T) {
	t.Parallel()
	var dirs []string
	for _, name := range []string{"calendar-03", "notes-03", "contacts-01"} {
		dirs = append(dirs, testenv.Data(t, "recordings", "droidtask", name))
	}
	out, report := export(t, Options{Recordings: dirs})
	if report.Trajectories != 3 || len(report.Skipped) > 0 || report.Described > 0 {
		t.Errorf("got %+v", report)
	}
	checkReferences(t, out)
}
