package androidworld

import (
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/androidworld/worldtest"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

const (
	darken    = `{"status":"act","subgoals":["open Settings","tap \"Display\"","turn on \"Dark theme\""]}`
	darkened  = `{"status":"done","evidence":"\"Dark theme\" on","message":"It is on."}`
	darkTask  = "SystemWifiTurnOn" // a name with a budget of 10
	countTask = "NotesTodoItemCount"
)

func dark(worth float64) worldtest.Task {
	return worldtest.Task{Goal: "Turn on dark theme.", Score: func(s *apps.State, _ string) float64 {
		if s.Settings.DarkTheme {
			return worth
		}
		return 0
	}}
}

// world is a stand-in over a small phone, whose screenshots are quick.
type world struct {
	*worldtest.Server
	phone   *simtest.Phone
	options agent.Options
}

func newWorld(t *testing.T, tasks map[string]worldtest.Task, replies ...string) *world {
	phone := simtest.Direct(t, android.Options{Display: apps.New(apps.Seed(time.Now()), apps.Options{Size: image.Pt(270, 600)})})
	return &world{worldtest.Start(t, phone, tasks), phone, agent.Options{
		Home: t.TempDir(), Benchmark: true, Memory: "off", Own: agent.Parts{Model: modeltest.Say(replies...), Traits: models.Traits{Vision: true}},
	}}
}

func (w *world) try(t *testing.T, serials ...string) (results []farm.Result, err error) {
	t.Helper()
	pool, err := Attached([]string{w.URL}, w.phone.Addr, serials)
	if err != nil {
		t.Fatal(err)
	}
	return w.work(t, pool)
}

func (w *world) work(t *testing.T, pool farm.Pool) (results []farm.Result, err error) {
	t.Helper()
	return w.workOn(t, pool, Choice{Servers: []string{w.URL}, Seed: Seed})
}

func (w *world) workOn(t *testing.T, pool farm.Pool, choice Choice) (results []farm.Result, err error) {
	t.Helper()
	tasks, err := List(t.Context(), choice)
	if err != nil {
		t.Fatal(err)
	}
	store, err := farm.OpenStore(t.Context(), w.options.Home)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	batch, err := store.Begin(t.Context(), nil, slices.Values(tasks), true)
	if err != nil {
		t.Fatal(err)
	}
	defer batch.Close()
	runner := farm.Runner{Suite: Suite{}, Agent: w.options}
	err = farm.Farm{Pool: pool, Run: runner.Run, OnResult: func(r farm.Result) { results = append(results, r) }}.Work(t.Context(), batch)
	return results, err
}

func (w *world) one(t *testing.T, serials ...string) farm.Result {
	t.Helper()
	results, err := w.try(t, serials...)
	if err != nil || len(results) != 1 {
		t.Fatalf("%v: %+v", err, results)
	}
	return results[0]
}

func (w *world) dumped() bool {
	return slices.ContainsFunc(w.phone.Commands(), func(argv []string) bool { return argv[0] == "uiautomator" })
}

func TestATaskIsRunOverADBInTheOfficialOrderWithTheOfficialSeed(t *testing.T) {
	w := newWorld(t, map[string]worldtest.Task{darkTask: dark(1)}, darken, darkened)
	if r := w.one(t, w.phone.Serial); !r.Success || r.Instruction != "Turn on dark theme." || w.Seed() != 30 || !w.dumped() {
		t.Errorf("seed %d: %+v", w.Seed(), r)
	}
	want := "/suite/task_list open_app Settings navigate_home /health /suite/reinitialize /task/initialize /task/goal /reset /task/score /task/tear_down"
	if got := strings.Join(w.Calls(), " "); got != want {
		t.Errorf("got %s", got)
	}
	if w.phone.Settings()["system/pointer_location"] != "0" {
		t.Error("the pointer's coordinates were left over the screen")
	}
}

func TestOnlyADeclaredFinishEarnsTheCheckersScoreAndFractionsAreKept(t *testing.T) {
	for _, c := range []struct {
		worth, credit float64
		last          string
	}{{0.5, 0.5, darkened}, {1, 0, `{"status":"give_up","message":"no"}`}, {0.5, 0.5, `{"status":"done","evidence":"Not there"}`}} {
		w := newWorld(t, map[string]worldtest.Task{darkTask: dark(c.worth)}, darken, c.last)
		if r := w.one(t, w.phone.Serial); r.Success || r.Credit != c.credit || r.Metrics["checker"] != c.worth {
			t.Errorf("%s: %+v", c.last, r)
		}
	}
}

func TestTheFinishingStepCountsAgainstTheBudget(t *testing.T) {
	for actions, fits := range map[int]bool{9: true, 10: false} {
		detour := `{"status":"act","subgoals":["open Clock","open Notes","open Contacts","open Shop","open Phone","open Messages"` + strings.Repeat(`,"press home"`, actions-9) + `]}`
		w := newWorld(t, map[string]worldtest.Task{darkTask: dark(1)}, detour, darken, darkened)
		if r := w.one(t, w.phone.Serial); r.Success != fits || r.Actions != 9 || !fits && r.Blame != farm.Budget {
			t.Errorf("%d actions: %+v", actions, r)
		}
	}
}

func TestAnAnswerIsPostedBareBeforeTheScore(t *testing.T) {
	task := worldtest.Task{Goal: "How many? Express your answer as just a single number.", Score: func(_ *apps.State, answer string) float64 {
		return map[string]float64{"1250": 1}[answer]
	}}
	w := newWorld(t, map[string]worldtest.Task{countTask: task}, darken, strings.Replace(darkened, "It is on.", "There are 1,250 of them.", 1))
	if r := w.one(t, w.phone.Serial); !r.Success || r.MaxActions != 8 {
		t.Errorf("%v: %+v", w.Calls(), r)
	}
}

func TestWithoutADBThePhoneIsWorkedFromImagesAndTheGateIsOpen(t *testing.T) {
	opened := worldtest.Task{Goal: "Open the settings.", Score: func(*apps.State, string) float64 { return 1 }}
	w := newWorld(t, map[string]worldtest.Task{darkTask: opened},
		`{"status":"act","subgoals":["open Settings","tap the second row"]}`, `{"action":"tap","x":500,"y":300}`, `{"status":"done","evidence":"Settings"}`)
	r := w.one(t)
	if taps := w.phone.Inputs("tap"); !r.Success || r.Asked != 1 || r.Metrics["over_http"] != 1 || len(taps) != 1 || taps[0].From != image.Pt(135, 180) {
		t.Errorf("%v, %v: %+v", w.Calls(), taps, r)
	}
	if !strings.Contains(w.phone.Frame().Focus, "settings") || len(w.phone.Server.Requests()) != 0 {
		t.Errorf("%s is in front, and ADB was asked %v", w.phone.Frame().Focus, w.phone.Server.Requests())
	}
}

func TestAForksElementsGroundStepsWithoutADB(t *testing.T) {
	w := newWorld(t, map[string]worldtest.Task{darkTask: dark(1)},
		strings.Replace(darken, "turn on", "tap", 1), `{"status":"done","evidence":"Dark theme"}`)
	w.Elements = true
	if r := w.one(t); !r.Success || r.Grounded != 3 {
		t.Errorf("%v: %+v", w.Calls(), r)
	}
}

func TestUndisturbedNeverRunsUiautomator(t *testing.T) {
	for _, helped := range []bool{true, false} {
		w := newWorld(t, map[string]worldtest.Task{darkTask: dark(1)}, darken, darkened)
		if w.options.Undisturbed = true; helped {
			helper.Install(w.phone.Phone, helper.Options{})
		}
		if r := w.one(t, w.phone.Serial); r.Success != helped || r.Actions == 0 || w.dumped() {
			t.Errorf("helper %t, dumped %t: %+v", helped, w.dumped(), r)
		}
	}
}

func TestATaskThatCrashesIsAnErrorAndTheRestStillRun(t *testing.T) {
	crashing := worldtest.Task{Goal: "Play.", Unsettable: true}
	w := newWorld(t, map[string]worldtest.Task{"A": crashing, "B": crashing, "C": crashing, "D": crashing, darkTask: dark(1)}, darken, darkened)
	results, err := w.try(t, w.phone.Serial)
	if err != nil || len(results) != 5 || results[0].Scored() || !results[4].Success {
		t.Fatalf("%v: %+v", err, results)
	}
	if torn := strings.Count(strings.Join(w.Calls(), " "), "tear_down"); torn != 5 {
		t.Errorf("%d were torn down", torn)
	}
}

func TestADeadEmulatorOrAMissingSerialScoresNothing(t *testing.T) {
	for serial, dead := range map[string]bool{"": true, "emulator-9": false} {
		w := newWorld(t, map[string]worldtest.Task{darkTask: dark(1)}, darken, darkened)
		w.Dead = dead
		if results, err := w.try(t, strings.Fields(serial)...); problem.ClassOf(err) != problem.Device || len(results) != 0 {
			t.Errorf("%v: %+v", err, results)
		}
	}
}

func TestServersAndSerialsMustPairOff(t *testing.T) {
	for _, c := range [][2]string{{"a:1 b:1", "x"}, {"a:1 http://a:1/", ""}, {"a:1 b:1", "x x"}, {"ftp://a", ""}, {"http://u:p@a", ""}} {
		if _, err := Attached(strings.Fields(c[0]), "", strings.Fields(c[1])); problem.ClassOf(err) != problem.Usage {
			t.Errorf("%v: %v", c, err)
		}
	}
}

func TestAnotherServersEmulatorIsRefusedWhateverItShows(t *testing.T) {
	w := newWorld(t, nil)
	other := w.phone.Another(android.Options{})
	crossed := device{server: client(w.URL), adb: w.phone.Addr, serial: other.Serial}
	for _, before := range []string{"input keyevent KEYCODE_HOME", "am start -a android.settings.SETTINGS"} {
		other.Shell(before)
		if err := crossed.checkPair(t.Context(), 0); err == nil || !strings.Contains(err.Error(), "is not the emulator of") {
			t.Errorf("after %s: %v", before, err)
		}
	}
}

// A worker across hosts asks before each task, and cuts the budget if the answer is no.
func TestAnEmulatorIsKnownToBeDisposableBeforeItsFirstTask(t *testing.T) {
	w := newWorld(t, nil)
	pool, err := Attached([]string{w.URL}, w.phone.Addr, []string{w.phone.Serial})
	if err != nil {
		t.Fatal(err)
	}
	if device, err := pool[0](t.Context()); err != nil || !device.Address().Disposable {
		t.Errorf("%v: %+v", err, device)
	}
}

func TestATruthValueIsAScoreAndAnythingElseOnlyThatTasksError(t *testing.T) {
	for score, blame := range map[any]farm.Blame{true: "", false: farm.Planner, "well": farm.Broken} {
		w := newWorld(t, map[string]worldtest.Task{darkTask: {Goal: "Turn on dark theme.", Raw: score}}, darken, darkened)
		if r := w.one(t, w.phone.Serial); r.Success != (blame == "") || r.Blame != blame {
			t.Errorf("%v: got %+v", score, r)
		}
	}
}
