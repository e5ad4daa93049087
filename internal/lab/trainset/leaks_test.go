package trainset

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/aitw"
	"github.com/tapir/tapir/internal/lab/aitw/aitwtest"
	"github.com/tapir/tapir/internal/lab/recorded"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

func checkAbsent(t *testing.T, dir, text string) {
	t.Helper()
	for name, held := range contents(t, dir) {
		if strings.Contains(held, text) {
			t.Errorf("%s holds %q", name, text)
		}
	}
}

// knowLabels gives a home the labels that an earlier run would have left there.
func knowLabels(t *testing.T, home string) {
	t.Helper()
	if err := os.CopyFS(filepath.Join(home, "phones"), os.DirFS("testdata/phones")); err != nil {
		t.Fatal(err)
	}
}

// runInto makes a run with scripted replies, and enters it in a batch unless name is empty.
func runInto(t *testing.T, home, name string, suite farm.Suite, task farm.Task, replies ...string) {
	t.Helper()
	own := agent.Parts{Model: modeltest.Say(replies...), Traits: models.Traits{Local: true, Context: 8192}}
	result := bench(t, farm.Runner{Suite: suite, Agent: agent.Options{Home: home, Own: own}}, task)
	if !result.Success {
		t.Fatal(result.Fault, result.Reason)
	}
	if name == "" {
		return
	}
	store, err := farm.OpenStore(t.Context(), home)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	batch, err := store.Begin(t.Context(), farm.Setup{"suite": name}, slices.Values([]farm.Task{task}), true)
	if err != nil {
		t.Fatal(err)
	}
	defer batch.Close()
	if _, err := batch.Finish(t.Context(), result); err != nil {
		t.Fatal(err)
	}
}

func TestAPasswordIsHiddenThoughItsRecordingBreaksOffBeforeItIsTyped(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	nowhere := scene{[]string{"Next"}, recording.Action{Type: recording.Tap, Bounds: []int{2000, 3000, 2100, 3100}}}
	record(t, dir, "in", "mail", "log in with hunter2",
		tap(0, "Log in"), nowhere, typing("hunter2", 0, "password:Password=", "Go"), end("text:Inbox"))
	out, _ := export(t, Options{Recordings: []string{dir}})
	if got := said(t, out); !slices.Equal(got, []string{`tap "Log in"`}) {
		t.Fatalf("got %q", got)
	}
	checkAbsent(t, out, "hunter2")
}

func TestAitWsDetectedTextsAreRedactedInEveryFile(t *testing.T) {
	t.Parallel()
	var records [][]byte
	at := aitw.Point{Y: 0.11, X: 0.12}
	for n, action := range []aitw.Action{{Kind: aitw.Touch, Touch: at, Lift: at}, {Kind: aitw.Complete}} {
		marks := []aitw.Mark{{Box: aitw.Box{Y: 0.1, X: 0.1, H: 0.04, W: 0.2}, Text: "Inbox"}, {Box: aitw.Box{Y: 0.4, X: 0.1, H: 0.04, W: 0.6}, Text: "ada@example.org"}}
		records = append(records, aitwtest.Record(aitw.Step{Episode: "7", Instruction: "open the inbox", N: n, Size: image.Pt(100, 200), Marks: marks, Action: action}))
	}
	out, _ := export(t, Options{AitW: []string{aitwtest.Shard(t, records...)}})
	checkAbsent(t, out, "ada@example")
	checkReferences(t, out)
}

func TestARunThatBeganInATestAppIsThatApps(t *testing.T) {
	t.Parallel()
	dir, home := t.TempDir(), t.TempDir()
	record(t, dir, "go", "qx1", "go on", tap(0, "Go"), end("text:There"))
	index := filepath.Join(dir, "go", "episode.json") // its package then says nothing of its name
	text, _ := os.ReadFile(index)
	if err := os.WriteFile(index, []byte(strings.Replace(string(text), "qx1", "diary", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	suite, err := recorded.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	tasks, _ := suite.List()
	runInto(t, home, "recorded", suite, tasks[0], act(`tap "Go"`), done("There", ""))
	runInto(t, home, "", suite, tasks[0], act(`tap "Go"`), done("There", ""))
	out, report := export(t, Options{Runs: true, Home: home, Recordings: []string{dir}, TestApps: []string{"Diary"}})
	if report.Examples[Planner][TestApp] != 6 || !slices.Equal(report.Overlaps, []Overlap{{"bench recorded", 1, 0}}) {
		t.Errorf("got %+v", report)
	}
	checkReferences(t, out)
}

func TestATestAppIsKnownByAnyLabelOfItsPackage(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	knowLabels(t, home)
	x := &exporter{Options: Options{Home: home, TestApps: []string{"Gmail", "music player"}}}
	if err := x.learnLabels(t.Context()); err != nil {
		t.Fatal(err)
	}
	for pkg, want := range map[string]string{"com.google.android.gm": "gmail", "org.musicplayer.pro": "music player", "org.music": "", "": ""} {
		if got := x.testApp(pkg, ""); got != want {
			t.Errorf("%s is %q", pkg, got)
		}
	}
}

func TestABenchmarksRunIsSplitByItsTasksNameAndItsPlanAnswersWithWhatItReads(t *testing.T) {
	t.Parallel()
	dir, home := t.TempDir(), t.TempDir()
	record(t, dir, "level", "power", "how full is the battery?", tap(0, "Battery"), end("field:Level=85%"))
	suite, err := recorded.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	tasks, _ := suite.List()
	runInto(t, home, "demo", suite, tasks[0], act(`tap "Battery"`), act(`read "Level" as {level}`), done("{level}", "It is at {level}."))
	knowLabels(t, home)
	out, report := export(t, Options{Runs: true, Home: home})
	if e := examples(t, out, Planner)[0]; e.Task != tasks[0].Ref || !slices.Equal(report.Overlaps, []Overlap{{"bench demo", 1, 1}}) {
		t.Errorf("the task is %q, and the overlaps %v", e.Task, report.Overlaps)
	}
	plans := examples(t, out, Edge)
	if len(plans) != 1 {
		t.Fatalf("left out %v", report.Skipped)
	}
	plan := plans[0].Completion[0].Content
	if strings.Contains(plan, "85") || !strings.Contains(plan, `["open Power",`) {
		t.Errorf("the plan is %s", plan)
	}
	own := agent.Parts{Model: saying(plan), Knows: []string{"Power"}, Traits: models.Traits{Local: true}}
	if r := bench(t, farm.Runner{Suite: suite, Agent: agent.Options{Home: home, Own: own, Edge: new(true)}}, tasks[0]); !r.Success || r.Answer != "It is at 85%." {
		t.Errorf("the plan answers %q: %s %s", r.Answer, r.Fault, r.Reason)
	}
}

func TestReadValuesBecomeNamesOrThePlanIsLeftOut(t *testing.T) {
	for _, c := range []struct{ read, next, message, want string }{
		{`read "A" as {n}`, `type "5 of 15" into "B"`, "Done.", `type "{n} of 15" into "B"|Done.`},
		{`read "A" as {n}`, `expect "5"`, "You have 5.", `expect "{n}"|You have {n}.`},
		{`read "A" as {n}`, `expect "5"`, "Yes.", ""},
		{`read "A"`, `expect "5"`, "", ""},
		{`tap "A"`, `expect "5"`, "5", ""},
	} {
		knows := highlevel.State{}
		if strings.Contains(c.read, " as ") {
			knows.Values = map[string]string{"n": "5"}
		}
		traj := Trajectory{Turns: []Turn{{}, {State: knows}, {State: knows, Reply: Reply{Evidence: "5", Message: c.message}}}}
		o, got := Outline{Subgoals: []string{c.read, c.next}, Message: c.message}, ""
		if traj.unfill(&o) {
			got = o.Subgoals[1] + "|" + o.Message
		}
		if got != c.want {
			t.Errorf("%v gives %q", c, got)
		}
	}
}
