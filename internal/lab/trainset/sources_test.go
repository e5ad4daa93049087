package trainset

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/aitw"
	"github.com/tapir/tapir/internal/lab/aitw/aitwtest"
	"github.com/tapir/tapir/internal/lab/demo"
	"github.com/tapir/tapir/internal/lab/offline"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

func TestDemoTasksAreExportedTheSameTwice(t *testing.T) {
	t.Parallel()
	var tasks []demo.Task
	for _, task := range demo.Tasks() {
		if task.Category != demo.Long && task.Category != demo.Dates && !slices.ContainsFunc(tasks, func(o demo.Task) bool { return o.Category == task.Category }) {
			tasks = append(tasks, task)
		}
	}
	var last string
	for range 2 {
		x, err := newExporter(Options{Out: t.TempDir(), Context: 8192, TestApps: []string{"messages"}})
		if err != nil {
			t.Fatal(err)
		}
		if err := x.demos(t.Context(), tasks, 1); err != nil {
			t.Fatal(err)
		}
		if report, err := x.finish(); err != nil || report.Trajectories != len(tasks) {
			t.Fatalf("got %+v, %v", report, err)
		}
		text := contents(t, x.Out)["planner.jsonl"]
		if last == "" {
			checkReferences(t, x.Out)
			for _, e := range examples(t, x.Out, Planner) {
				if strings.Contains(e.Prompt[1].Content, `open "Messages" ->`) && e.Split != TestApp {
					t.Errorf("%s goes through a test app, and is in %s", e.ID, e.Split)
				}
			}
		} else if text != last {
			t.Error("two exports differ")
		}
		last = text
	}
}

func TestARunCountsByItsBenchmarksScoreAndKeepsItsPrompts(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	task := farm.Task{ID: "dark", Instruction: "turn on dark theme"}
	var prompts []string
	run := func(replies ...string) farm.Result {
		script := modeltest.Say(replies...)
		prompts = nil
		model := modeltest.Script(func(r modeltest.Request) modeltest.Reply {
			if !r.Asks("status") {
				return modeltest.Reply{Text: `{"action":"none","text":"it isn't here"}`}
			}
			prompts = append(prompts, r.Prompt)
			return script(r)
		})
		return bench(t, farm.Runner{Suite: farm.Instructions{}, Agent: agent.Options{Home: home, Own: agent.Parts{Model: model, Traits: models.Traits{Local: true, Context: 8192}}}}, task)
	}
	run(act(`open "Settings"`), `{"status":"give_up"}`)
	falseDone := run(act(`open "Settings"`), done("Display", ""))
	run(act(`open "Settings"`), act(`tap "Display"`), act(`tap "Nothing"`), act(`turn on "Dark theme"`), done(`"Dark theme" on`, ""))

	store, err := farm.OpenStore(t.Context(), home)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	batch, err := store.Begin(t.Context(), farm.Setup{}, slices.Values([]farm.Task{task}), true)
	if err != nil {
		t.Fatal(err)
	}
	defer batch.Close()
	falseDone.Success = false
	if _, err := batch.Finish(t.Context(), falseDone); err != nil || falseDone.Outcome != agent.Done {
		t.Fatal(err, falseDone.Outcome)
	}

	out, report := export(t, Options{Runs: true, Home: home})
	want := []string{`open "Settings"`, `tap "Display"`, `turn on "Dark theme"`, `done "Dark theme" on`}
	if got := said(t, out); !slices.Equal(got, want) || len(report.Skipped) != 3 {
		t.Fatalf("got %q, and left out %v", got, report.Skipped)
	}
	for i, e := range examples(t, out, Planner) {
		if sent := slices.Delete(slices.Clone(prompts), 2, 3)[i]; e.Prompt[1].Content != sent || e.App != "settings" {
			t.Errorf("in %s, the example is\n%s\nbut the run sent\n%s", e.App, e.Prompt[1].Content, sent)
		}
	}
	checkReferences(t, out)
}

func TestAitWsExamplesHaveItsBenchmarksPromptsAndItsRule(t *testing.T) {
	touch := func(y, x, liftY float32) aitw.Action {
		return aitw.Action{Kind: aitw.Touch, Touch: aitw.Point{Y: y, X: x}, Lift: aitw.Point{Y: liftY, X: x}}
	}
	var records [][]byte
	for n, action := range []aitw.Action{
		touch(0.11, 0.12, 0.11), {Kind: aitw.Type, Text: "rain"}, {Kind: aitw.Enter}, touch(0.8, 0.5, 0.3), touch(0.7, 0.7, 0.7), {Kind: aitw.Complete},
	} {
		marks := []aitw.Mark{{Box: aitw.Box{Y: 0.1, X: 0.1, H: 0.04, W: 0.2}, Text: "Search"}, {Box: aitw.Box{Y: 0.4, X: 0.1, H: 0.04, W: 0.2}, Text: "Forecast"}}
		records = append(records, aitwtest.Record(aitw.Step{Episode: "7", Instruction: "will it rain", N: n, Size: image.Pt(100, 200), Marks: marks, Action: action}))
	}
	shard, splits := aitwtest.Shard(t, records...), filepath.Join(t.TempDir(), "standard.json")
	if err := os.WriteFile(splits, []byte(`{"train":[],"test":["7","8"]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	out, report := export(t, Options{AitW: []string{shard}, TestLists: []string{splits}})
	want := []string{`tap "Search"`, `type "rain"`, "press enter", "scroll down", "tap the point 70% across and 70% down", "done Search"}
	if got := said(t, out); !slices.Equal(got, want) || report.Overlaps[1] != (Overlap{splits, 2, 1}) {
		t.Fatalf("got %q, %+v", got, report)
	}
	checkReferences(t, out)

	learnt := map[string]string{}
	for _, e := range slices.Concat(examples(t, out, Planner), examples(t, out, Actor)) {
		learnt[e.Prompt[1].Content] = e.Completion[0].Content
	}
	modeltest.Start(t, func(r modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: learnt[r.Prompt]} }).Setenv(t)
	tasks, err := offline.ListAitW(t.Context(), []string{shard}, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	suite := &offline.AitW{Roots: []string{shard}}
	defer suite.Close()
	if r := bench(t, farm.Runner{Suite: suite, Agent: agent.Options{Home: t.TempDir(), Model: "ollama:scripted"}}, tasks[0]); r.Metrics["strict"] != 1 {
		t.Errorf("a model that knows the examples gets %v", r.Metrics)
	}

	s := scorer(t, out)
	for distance, reward := range map[float64]float64{SourceDistance: 1, 0.05: 0} {
		s.Distance = distance
		if got, err := s.Score(t.Context(), "aitw/general/7/actor/5.1", `{"action":"tap","x":700,"y":800}`); err != nil || got.Reward != reward {
			t.Errorf("a tap 0.1 off, at the distance %v: %+v, %v", distance, got, err)
		}
	}
}
