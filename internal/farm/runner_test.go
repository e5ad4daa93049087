package farm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
)

const (
	darken = `open Settings, tap "Display", turn on "Dark theme"`
	buy    = `open Shop, tap "Desk lamp", tap "Buy now", tap "Continue shopping"`
)

func builtin(t testing.TB) Runner {
	return Runner{Suite: Instructions{}, Agent: agent.Options{Home: t.TempDir(), Model: "builtin", Memory: "off", Allow: []lowlevel.Kind{lowlevel.Pay}}}
}

func scripted(t testing.TB, model models.Model) Runner {
	r := builtin(t)
	r.Agent.Own = agent.Parts{Model: model, Traits: models.Traits{Local: true, Context: 32768}}
	return r
}

func act(subgoal string) string { return fmt.Sprintf(`{"status":"act","subgoals":[%q]}`, subgoal) }

func runVirtual(t *testing.T, r Runner, task Task) Result {
	t.Helper()
	device, err := Virtuals(1)[0](t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	result, err := r.Run(t.Context(), Attempt{Task: task, Device: device})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// dyingAt runs one task on two attached phones. Whichever gets it first is lost after the step that has the words.
func dyingAt(t *testing.T, instruction, words string) (Result, [2]*simtest.Phone) {
	first := simtest.Direct(t, android.Options{})
	phones := [2]*simtest.Phone{first, first.Another(android.Options{})}
	runner, batch := builtin(t), begin(t, t.TempDir(), numbered(1, instruction))
	var once sync.Once
	err := Farm{Pool: Attached(first.Addr, phones[0].Serial, phones[1].Serial), Run: func(ctx context.Context, a Attempt) (Result, error) {
		hear := a.OnEvent
		a.OnEvent = func(e agent.Event) {
			if hear(e); e.Type == "step" && strings.Contains(e.Subgoal, words) {
				once.Do(func() { first.Server.SetState(a.Device.Address().Serial, "unauthorized") })
			}
		}
		return runner.Run(ctx, a)
	}}.Work(t.Context(), batch)
	if err != nil {
		t.Fatal(err)
	}
	return results(t, batch)[0], phones
}

func TestATaskWhosePhoneIsLostGoesToAnother(t *testing.T) {
	result, phones := dyingAt(t, darken, "Display")
	for _, p := range phones {
		if !result.Success || len(p.Inputs()) == 0 || p.Apps.State().Settings.DarkTheme != (p.Serial == result.Device) {
			t.Errorf("%s had %d inputs; %+v", p.Serial, len(p.Inputs()), result)
		}
	}
}

func TestATaskThatHasPaidIsNotRunAgainOnARealPhone(t *testing.T) {
	result, phones := dyingAt(t, buy, "Buy now")
	if paid := slices.Concat(phones[0].Apps.State().Effects, phones[1].Apps.State().Effects); len(paid) != 1 || result.Scored() {
		t.Errorf("paid %v; %+v", paid, result)
	}
}

func TestNothingIsPaidUnlessThatCanBeRecordedFirst(t *testing.T) {
	p, full := simtest.New(t), errors.New("the disk is full")
	_, err := builtin(t).Run(t.Context(), Attempt{Task: Task{Instruction: buy}, Device: attached{p.Addr, p.Serial}, MarkSensitive: func() error { return full }})
	if paid := p.Apps.State().Effects; !errors.Is(err, full) || len(paid) > 0 {
		t.Errorf("%v: paid %v", err, paid)
	}
}

func TestFailuresArePutDownToTheirCause(t *testing.T) {
	const giveUp = `{"status":"give_up","message":"out of ideas"}`
	for name, c := range map[string]struct {
		model   modeltest.Script
		blame   Blame
		badStep int
	}{
		"a target that isn't there": {modeltest.Say(act("open Clock"), act("open Nonesuch"), giveUp), Planner, 2},
		"an app that was open":      {modeltest.Say(act("open Clock"), act("open Clock"), act("open Nonesuch"), giveUp), Planner, 3},
		"a tap on nothing":          {modeltest.Say(act("touch the sky"), `{"action":"tap","x":500,"y":300}`, giveUp), Actor, 1},
		"too many actions":          {modeltest.Say(act("open Clock"), act("open Notes"), act("open Shop"), act("open Bank")), Budget, 0},
		"nonsense":                  {modeltest.Say("hello"), Planner, 0},
		"an outage":                 {modeltest.Play(modeltest.Reply{Text: act("open Clock")}, modeltest.Reply{Status: 503}), ModelServer, 0},
	} {
		model := modelFunc(func(context.Context, models.Request) (models.Reply, error) {
			if reply := c.model(modeltest.Request{}); reply.Status == 0 {
				return models.Reply{Text: reply.Text}, nil
			}
			return models.Reply{}, problem.New(problem.Model, "the server is down")
		})
		if r := runVirtual(t, scripted(t, model), Task{Instruction: "do something", MaxActions: 3}); r.Success || r.Blame != c.blame || r.BadStep != c.badStep {
			t.Errorf("%s: %s at step %d: %s", name, r.Blame, r.BadStep, r.Reason)
		}
	}
}

func TestOverlapWithMemoryIsReported(t *testing.T) {
	runner := builtin(t)
	runner.Agent.Memory = "on"
	task := Task{Instruction: "turn on dark theme"}
	if first, second := runVirtual(t, runner, task), runVirtual(t, runner, task); first.Overlap || !second.Overlap {
		t.Errorf("overlap %t, then %t", first.Overlap, second.Overlap)
	}
}

func TestAnEpisodeIsRecordedWithItsRepliesAndScore(t *testing.T) {
	for last, success := range map[string]bool{`{"status":"done","evidence":"Start"}`: true, `{"status":"give_up"}`: false} {
		runner := scripted(t, modeltest.Say(act("open Clock"), act(`tap "Timer"`), last))
		runner.Record = t.TempDir()
		runVirtual(t, runner, Task{ID: "../a/B", Instruction: "show the timer"})

		episodes, err := recording.LoadAll(runner.Record)
		if err != nil || len(episodes) != 1 || episodes[0].Finished() != success || episodes[0].Actions() != 1 || episodes[0].Steps[0].Image == "" {
			t.Fatalf("%v: %+v", err, episodes)
		}
		var log Log
		data, _ := os.ReadFile(filepath.Join(episodes[0].Dir, LogFile))
		if err := json.Unmarshal(data, &log); err != nil || log.Result.Success != success || len(log.Moves) != 3 || log.Moves[2].Replies[0].Text != last {
			t.Errorf("%v: %s", err, data)
		}
		if tree, err := episodes[0].ReadFile(log.Moves[0].Tree); !strings.Contains(string(tree), "Search apps") {
			t.Errorf("the first move's screen is not the launcher: %v", err)
		}
	}
}

func TestEachTaskHasAFolderOfItsOwnThatCanBeRecognised(t *testing.T) {
	// These two have one CRC-32, and differ only beyond the letters that are kept.
	long := strings.Repeat("x", 60)
	if a, b := folder(long+"plumless"), folder(long+"buckeroo"); a == b {
		t.Errorf("%s and %s", a, b)
	}
	if got := folder("SystemWifi#2"); !strings.HasPrefix(got, "systemwifi_2-") || got == folder("systemwifi#2") {
		t.Errorf("got %s", got)
	}
}

type modelFunc func(context.Context, models.Request) (models.Reply, error)

func (f modelFunc) Generate(ctx context.Context, r models.Request) (models.Reply, error) {
	return f(ctx, r)
}

func TestModelCallsInFlightAreCapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var entered atomic.Int32
		release, wrap := make(chan struct{}), LimitCalls(2)
		for range 5 {
			model := wrap(modelFunc(func(context.Context, models.Request) (models.Reply, error) {
				entered.Add(1)
				<-release
				return models.Reply{}, nil
			}))
			go func() { _, _ = model.Generate(t.Context(), models.Request{}) }()
		}
		synctest.Wait()
		held := entered.Load()
		close(release)
		if synctest.Wait(); held != 2 || entered.Load() != 5 {
			t.Errorf("%d at once, and %d in the end", held, entered.Load())
		}
	})
}

func TestAListsTaskSucceedsOnlyWithTheExpectedAnswer(t *testing.T) {
	for expected, right := range map[string]bool{"12 NOTES": true, "12": true, "2": false, "13": false} {
		r := runVirtual(t, builtin(t), Task{Instruction: `finish "There are 12 notes"`, Expected: expected})
		if r.Success != right || r.FalseDone() == right {
			t.Errorf("%q: got %+v", expected, r)
		}
		if kept := encode(r.forgotten()); strings.Contains(kept, "expected") {
			t.Errorf("erasing left %s", kept)
		}
	}
}
