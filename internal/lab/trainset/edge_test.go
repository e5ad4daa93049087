package trainset

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/recorded"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/test/modeltest"
)

func TestARecordingsWholePlanPassesTheBenchmarkInEdgeMode(t *testing.T) {
	dir := t.TempDir()
	record(t, dir, "lock", "diary", "lock the diary", tap(1, "Archive", "Options"), tap(0, "off:Lock", "Help"), end("on:Lock", "Help"))
	out, _ := export(t, Options{Recordings: []string{dir}})
	plans := examples(t, out, Edge)
	if len(plans) != 1 || !strings.Contains(plans[0].Completion[0].Content, `["open Diary",`) {
		t.Fatalf("got %+v", plans)
	}
	modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if want := plans[0].Prompt; r.System != want[0].Content || r.Prompt != want[1].Content {
			t.Errorf("the run asked\n%s\nand the example has\n%s", r.Prompt, want[1].Content)
		}
		return modeltest.Reply{Text: plans[0].Completion[0].Content}
	}).Setenv(t)
	suite, err := recorded.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	tasks, _ := suite.List()
	home := t.TempDir()
	settings := "models: {tuned: {provider: ollama, name: scripted, knows: [Diary]}}"
	if err := os.WriteFile(filepath.Join(home, "config.yaml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	result := bench(t, farm.Runner{Suite: suite, Agent: agent.Options{Home: home, Model: "tuned", Edge: new(true)}}, tasks[0])
	if !result.Success || result.ModelCalls != 1 {
		t.Errorf("%d calls, %s %s", result.ModelCalls, result.Fault, result.Reason)
	}
}

func TestTheDemoPlansKeepATestAppOutAndTeachOtherApps(t *testing.T) {
	t.Parallel()
	out, report := export(t, Options{Plans: 1, TestApps: []string{"messages"}})
	plans := examples(t, out, Edge)
	for _, e := range plans {
		if opens := strings.Contains(e.Completion[0].Content, "open Messages"); opens && e.Split != TestApp {
			t.Errorf("%s is in %s", e.ID, e.Split)
		}
	}
	if len(report.Skipped) > 0 || report.Examples[Edge][TestApp] < 4 {
		t.Fatalf("%+v", report)
	}
	if o := report.Overlaps; len(o) != 1 || o[0].List != "bench demo" || o[0].Trained == 0 || o[0].Trained == o[0].Tasks {
		t.Errorf("the overlaps are %v", o)
	}
	for _, id := range []string{"plans/joined-1/edge/1", "plans/elsewhere-1/edge/1"} {
		if !slices.ContainsFunc(plans, func(e Example) bool { return e.ID == id && e.Split == Train }) {
			t.Errorf("there is no %s to train on", id)
		}
	}
}

func TestANegativeNumberOfPlansIsRefused(t *testing.T) {
	_, err := Export(t.Context(), Options{Out: t.TempDir(), Recordings: []string{diary(t)}, Plans: -1})
	if problem.ClassOf(err) != problem.Usage {
		t.Error(err)
	}
}
