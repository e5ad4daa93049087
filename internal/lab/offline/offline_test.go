package offline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/aitw"
	"github.com/tapir/tapir/internal/lab/aitw/aitwtest"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/test/modeltest"
)

func serve(t *testing.T, script modeltest.Script) (*modeltest.Server, agent.Options) {
	server := modeltest.Start(t, script, modeltest.Tag{Name: "eyes", Capabilities: []string{"completion", "vision"}}, modeltest.Tag{Name: "blind"})
	server.Setenv(t)
	return server, agent.Options{Home: t.TempDir(), Model: "ollama:eyes"}
}

// run sends the task through JSON first, as on its way to another host.
func run(t *testing.T, suite farm.Suite, task farm.Task, o agent.Options) (farm.Result, error) {
	t.Helper()
	data, _ := json.Marshal(task)
	var sent farm.Task
	device, err := farm.Desks(1)[0](t.Context())
	if err := errors.Join(err, json.Unmarshal(data, &sent)); err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	return farm.Runner{Suite: suite, Agent: o}.Run(t.Context(), farm.Attempt{Task: sent, Device: device})
}

// shard has, for each ID, an episode that taps Search, types, swipes up and ends.
func shard(t *testing.T, ids ...string) (*AitW, []farm.Task) {
	var records [][]byte
	for _, id := range ids {
		for n, action := range []aitw.Action{
			{Kind: aitw.Touch, Touch: aitw.Point{Y: 0.12, X: 0.2}, Lift: aitw.Point{Y: 0.12, X: 0.2}}, {Kind: aitw.Type, Text: "tea"},
			{Kind: aitw.Touch, Touch: aitw.Point{Y: 0.8, X: 0.5}, Lift: aitw.Point{Y: 0.2, X: 0.5}}, {Kind: aitw.Complete},
		} {
			marks := []aitw.Mark{{Box: aitw.Box{Y: 0.1, X: 0.1, H: 0.05, W: 0.3}, Text: "Search"}, {Box: aitw.Box{Y: 0.8, X: 0.1, H: 0.05, W: 0.3}, Text: "Page " + id}}
			records = append(records, aitwtest.Record(aitw.Step{Episode: id, Instruction: "find tea", N: n, Size: image.Pt(200, 400), Marks: marks, Action: action}))
		}
	}
	suite := &AitW{Roots: []string{aitwtest.Shard(t, records...)}}
	tasks, err := ListAitW(t.Context(), suite.Roots, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { suite.Close() })
	return suite, tasks
}

func act(subgoal string) string { return fmt.Sprintf(`{"status":"act","subgoals":[%q]}`, subgoal) }

func TestARightPlannerMatchesEveryStepOfEpisodesInAnyOrder(t *testing.T) {
	suite, tasks := shard(t, "a", "b", "c")
	for _, i := range []int{1, 2, 0} {
		server, o := serve(t, modeltest.Say(act("open Search"), act(`type "tea" into "Search"`), act("scroll down"), `{"status":"done"}`))
		r, err := run(t, suite, tasks[i], o)
		if err != nil || !r.Success || r.Metrics["strict"] != 1 || r.ModelCalls != 4 || r.Category != "general" || !strings.Contains(server.Requests()[0].Prompt, "Page "+"abc"[i:i+1]) {
			t.Errorf("%v: %+v", err, r)
		}
	}
}

func TestAMissEarnsPartCreditAndTheHistoryStaysThePersons(t *testing.T) {
	suite, tasks := shard(t, "a")
	server, o := serve(t, modeltest.Say(act("press back"), act(`type "coffee"`), act("scroll up"), "no idea"))
	r, err := run(t, suite, tasks[0], o)
	if err != nil || r.Success || r.Credit != 0.5 || r.Metrics["strict"] != 0 || r.BadStep != 1 || r.Blame != farm.Planner {
		t.Errorf("%v: %+v", err, r)
	}
	if prompt := server.Requests()[2].Prompt; !strings.Contains(prompt, `1. tap "Search"`) || !strings.Contains(prompt, `2. type "tea"`) || strings.Contains(prompt, "scroll down") {
		t.Errorf("the third prompt was %s", prompt)
	}
}

func TestAnActorAloneIsScoredOnItsOwnActions(t *testing.T) {
	suite, tasks := shard(t, "a")
	_, o := serve(t, modeltest.Say(`{"action":"tap","x":200,"y":120}`, `{"action":"type","text":"tea"}`,
		`{"action":"swipe","x":500,"y":700,"x2":500,"y2":300}`, `{"action":"none","text":"done"}`))
	o.Planner = "none"
	if r, err := run(t, suite, tasks[0], o); err != nil || !r.Success || r.Metrics["strict"] != 1 {
		t.Errorf("%v: %+v", err, r)
	}
}

func TestAServerThatFailsIsAnErrorNotAMiss(t *testing.T) {
	suite, tasks := shard(t, "a")
	_, o := serve(t, modeltest.Play(modeltest.Reply{Text: act("press back")}, modeltest.Reply{Status: 400, Text: "broken"}))
	if r, err := run(t, suite, tasks[0], o); err != nil || r.Scored() || r.Credit != 0 {
		t.Errorf("%v: %+v", err, r)
	}
}

func spots(t *testing.T, box string) Spots {
	dir := t.TempDir()
	var shot bytes.Buffer
	if err := errors.Join(png.Encode(&shot, image.NewGray(image.Rect(0, 0, 1000, 500))), os.Mkdir(filepath.Join(dir, "screenspotv2_image"), 0o700),
		os.WriteFile(filepath.Join(dir, "screenspotv2_image", "a.png"), shot.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, "screenspot_web_v2.json"), []byte(`[{"img_filename":"a.png","instruction":"scroll down","data_type":"Icon ","bbox":`+box+`}]`), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return Spots{Paths: []string{dir}}
}

func TestAPointOnTheEdgeOfTheBoxIsRightAndOnePastItIsWrong(t *testing.T) {
	s := spots(t, "[100,50,200,100]")
	suite := ScreenSpot{Roots: s.Roots()}
	tasks, err := s.List()
	if err != nil || tasks[0].Category != "web/icon" {
		t.Fatalf("%v: %+v", err, tasks)
	}
	for at, right := range map[[2]int]bool{{100, 100}: true, {300, 300}: true, {99, 100}: false, {100, 98}: false, {301, 300}: false, {300, 302}: false, {0, 0}: false} {
		server, o := serve(t, modeltest.Say(fmt.Sprintf(`{"action":"tap","x":%d,"y":%d}`, at[0], at[1])))
		if r, err := run(t, suite, tasks[0], o); err != nil || r.Success != right || !r.Scored() || server.Requests()[0].Prompt != "Goal: scroll down" {
			t.Errorf("%v, %v: %+v after %q", at, err, r, server.Requests()[0].Prompt)
		}
	}
	_, o := serve(t, modeltest.Say(""))
	if _, err := run(t, ScreenSpot{Roots: []string{t.TempDir()}}, tasks[0], o); problem.ClassOf(err) != problem.Usage {
		t.Errorf("an image outside the worker's folders: %v", err)
	}
	o.Model = "ollama:blind"
	if _, err := run(t, suite, tasks[0], o); problem.ClassOf(err) != problem.Usage {
		t.Errorf("a model that can't see: %v", err)
	}
}

func TestABoxWithAMissingNumberIsRefused(t *testing.T) {
	if _, err := spots(t, "[null,50,200,100]").List(); err == nil || !strings.Contains(err.Error(), "a number is missing") {
		t.Errorf("got %v", err)
	}
}

func TestCornersTakenForSizesAreRefused(t *testing.T) {
	s := spots(t, "[900,400,950,450]")
	if _, err := s.List(); err == nil || !strings.Contains(err.Error(), "item 1") || !strings.Contains(err.Error(), "--corners") {
		t.Errorf("got %v", err)
	}
	s.Corners = true
	if tasks, err := s.List(); err != nil || !strings.Contains(tasks[0].Ref, "[900,400,950,450]") {
		t.Errorf("%v: %+v", err, tasks)
	}
}
