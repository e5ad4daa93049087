package trainset

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/models/provider"
)

const lock = "recordings/lock/"

func TestRewards(t *testing.T) {
	t.Parallel()
	out, _ := export(t, Options{Recordings: []string{diary(t)}})
	for name, test := range map[string]func(*testing.T, *Scorer){
		"each term is earned by itself":             testTerms,
		"the frozen actor gets what the tree can't": testFrozenActor,
		"a judge replaces the tree":                 testJudge,
		"a server's failure is no reward of 0":      testOutage,
		"each line is answered before the next":     testFilter,
		"an exam asks each example once":            testExam,
	} {
		t.Run(name, func(t *testing.T) { test(t, scorer(t, out)) })
	}
}

func testTerms(t *testing.T, s *Scorer) {
	right, wrong, impossible, garbled := Score{1, 1, 1, 1}, Score{0.4, 1, 0, 1}, Score{0.2, 1, 0, 0}, Score{}
	for _, c := range []struct {
		id, completion string
		want           Score
	}{
		{"planner/1", act("scroll down"), right},
		{"planner/1", act("scroll up"), wrong},
		{"planner/1", act(`tap "Options"`), right}, // it is scrolled for
		{"planner/1", act(`tap "Archive"`), wrong}, // and so is this
		{"planner/1", act(`tap "Nowhere"`), impossible},
		{"planner/2", act("tap options"), right},
		{"planner/2", act(`open "Diary"`, `tap "Options"`), right},
		{"planner/2", act(`open "Diary"`), wrong},
		{"planner/2", act(`open "Atlas"`), impossible},
		{"planner/2", act(`tap "Options"`, `type "R&D" into "Name"`), right},
		{"planner/2", act(`tap "Options"`, `tap "Help"`), wrong},
		{"planner/2", act(`expect "Options"`), wrong},
		{"planner/2", done("Options", ""), Score{-0.2, 1, 0, 1}}, // worse than any wrong step
		{"planner/2", `{"status":"give_up"}`, impossible},
		{"planner/2", "Sure! " + act(`tap "Options"`), Score{0.8, 0, 1, 1}},
		{"planner/2", `{"status":"act","subgoals":["tap \"Options\""`, garbled},
		{"planner/2", act(), garbled},
		{"planner/2", "", garbled},
		{"planner/3", act(`type "R&D"`), right},
		{"planner/3", act(`type "r&d" into "Name"`), wrong},
		{"planner/5", act(`tap "Lock"`), right},
		{"planner/5", act(`turn off "Lock"`), wrong},
		{"planner/6", done(`"Lock" on`, ""), right},
		{"planner/6", done(`"Lock" off`, ""), impossible},
		{"planner/6", done("", ""), impossible},
		{"planner/6", act(`tap "Help"`), wrong},
		{"actor/1.1", `{"action":"swipe","x":500,"y":800,"x2":500,"y2":200}`, right},
		{"actor/1.1", `{"action":"swipe","x":500,"y":200,"x2":500,"y2":800}`, garbled},
		{"actor/2.1", `{"action":"tap","element":3}`, right},
		{"actor/2.1", `{"action":"tap","x":10,"y":240}`, right},
		{"actor/2.1", `{"action":"tap","x":500,"y":260}`, Score{0, 1, 0, 1}},
		{"actor/2.1", `{"action":"tap","element":2}`, Score{0, 1, 0, 1}},
		{"actor/2.1", `{"action":"tap","element":99}`, garbled},
		{"actor/2.1", `{"action":"none","text":"no"}`, Score{0, 1, 0, 0}},
		{"actor/3.1", `{"action":"type","element":2,"text":"RD"}`, garbled},
	} {
		if got, err := s.Score(t.Context(), lock+c.id, c.completion); err != nil || got != c.want {
			t.Errorf("%s %s: got %+v, %v; want %+v", c.id, c.completion, got, err, c.want)
		}
	}
	s.Weights, _ = ParseWeights("execution=0, format=2")
	s.Distance = 0.1
	for id, want := range map[[2]string]float64{{"planner/1", act("scroll down")}: 2.2, {"actor/2.1", `{"action":"tap","x":500,"y":260}`}: 1} {
		if got, _ := s.Score(t.Context(), lock+id[0], id[1]); got.Reward != want {
			t.Errorf("with other settings, %s gets %+v", id, got)
		}
	}
}

func testFrozenActor(t *testing.T, s *Scorer) {
	calls := 0
	s.Actor = &Served{Model: modeltest.Script(func(r modeltest.Request) modeltest.Reply {
		calls++
		if strings.Contains(r.Prompt, "Goal: tap the second") {
			return modeltest.Reply{Text: `{"action":"tap","element":4}`}
		}
		return modeltest.Reply{Text: "Hmm."}
	})}
	expect := func(id, completion string, execution float64, asked int) {
		t.Helper()
		calls = 0
		if got, err := s.Score(t.Context(), lock+id, completion); err != nil || got.Execution != execution || calls != asked {
			t.Errorf("%s: got %+v, %v, after %d calls", completion, got, err, calls)
		}
	}
	expect("planner/2", act(`tap "Options"`), 1, 0)
	expect("planner/4", act("tap the second one"), 1, 1)
	expect("planner/4", `{"thought":"again","status":"act","subgoals":["tap the second one"]}`, 1, 0)
	expect("planner/4", act("tap the other one"), 0, 3)
	s.AlwaysAskActor, s.verdicts = true, nil
	expect("planner/2", act(`tap "Options"`), 0, 3)
}

func testJudge(t *testing.T, s *Scorer) {
	s.Judge = &Served{Model: modeltest.Script(func(r modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: fmt.Sprintf(`{"feasible":%t}`, strings.Contains(r.Prompt, "Nowhere") && strings.Contains(r.Prompt, `"Archive"`))}
	})}
	for subgoal, want := range map[string]Score{`tap "Nowhere"`: {0.4, 1, 0, 1}, `tap "Options"`: {0.8, 1, 1, 0}} {
		if got, err := s.Score(t.Context(), lock+"planner/2", act(subgoal)); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", subgoal, got, err)
		}
	}
}

func testOutage(t *testing.T, s *Scorer) {
	var back atomic.Bool
	server := modeltest.Start(t, func(modeltest.Request) modeltest.Reply {
		if back.Load() {
			return modeltest.Reply{Text: `{"action":"tap","element":4}`}
		}
		return modeltest.Reply{Status: 403, Text: "no"}
	})
	model, err := provider.Open(t.Context(), models.Spec{Provider: models.Ollama, Name: "scripted", BaseURL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	down := &Served{Model: model}
	_, examErr := s.Ask(t.Context(), Example{ID: lock + "planner/4"}, *down)
	s.Judge = down
	_, judgeErr := s.Score(t.Context(), lock+"planner/4", act("tap the second one"))
	s.Judge, s.Actor = nil, down
	_, actorErr := s.Score(t.Context(), lock+"planner/4", act("tap the second one"))
	for _, err := range []error{examErr, judgeErr, actorErr} {
		if problem.ClassOf(err) != problem.Model {
			t.Errorf("got the error %v", err)
		}
	}
	back.Store(true)
	if got, err := s.Score(t.Context(), lock+"planner/4", act("tap the second one")); err != nil || got.Execution != 1 {
		t.Errorf("once the server is back: %+v, %v", got, err)
	}
}

func testFilter(t *testing.T, s *Scorer) {
	in, feed := io.Pipe()
	answers, out := io.Pipe()
	go func() { out.CloseWithError(s.Filter(t.Context(), in, out)) }()
	lines := bufio.NewReader(answers)
	ask := func(id string) string { return compact(map[string]string{"id": id, "completion": act("scroll up")}) }
	for _, c := range [][2]string{
		{"\ufeff" + ask(lock+"planner/1") + "\r", `{"id":"recordings/lock/planner/1","reward":0.4,"format":1,"execution":0,"feasibility":1}`},
		{"\n" + ask(lock+"planner/7"), `{"id":"recordings/lock/planner/7","error":"there is no`},
		{ask(lock + "actor/1.2"), `{"id":"recordings/lock/actor/1.2","error":"there is no`},
		{ask("../../etc/planner/1"), `{"id":"../../etc/planner/1","error":"there is no`},
		{`{"id":"x"}`, `{"id":"x","error":"the line is not`},
		{"{", `{"id":"","error":"the line is not`},
		{strings.Repeat("x", maxLine+1), `{"id":"","error":"the line is longer`},
		{ask(lock + "actor/1.1"), `{"id":"recordings/lock/actor/1.1","reward":0,`},
	} {
		fmt.Fprintln(feed, c[0])
		if got, _ := lines.ReadString('\n'); !strings.HasPrefix(got, c[1]) {
			t.Errorf("got %s, want %s", got, c[1])
		}
	}
	feed.Close()
	if rest, err := io.ReadAll(lines); err != nil || len(rest) > 0 {
		t.Errorf("at the end: %q, %v", rest, err)
	}
}

func testExam(t *testing.T, s *Scorer) {
	take := func(exam Exam, reply string) (answers []Answer) {
		questions, err := s.Folder.Questions(exam)
		if err != nil {
			t.Fatal(err)
		}
		calls := 0
		model := modeltest.Script(func(modeltest.Request) modeltest.Reply { calls++; return modeltest.Reply{Text: reply} })
		for _, e := range questions {
			answer, err := s.Ask(t.Context(), e, Served{Model: model})
			if answers = append(answers, answer); err != nil || calls != len(answers) || answer.Reply != reply {
				t.Fatalf("%+v, %v, after %d calls", answer, err, calls)
			}
		}
		return answers
	}
	scrolling, mute := take(Exam{Level: Planner, Split: Train}, act("scroll down")), take(Exam{Level: Planner, Split: Train, Limit: 4}, "")
	summary := Summarise(scrolling)
	if a := summary.Accuracy; a.Steps != 6 || a.Mean != 1.0/6 || summary.Kinds["scroll"].Mean != 1 || summary.Kinds["done"].Steps != 1 || len(mute) != 4 {
		t.Errorf("got %+v, and %d of a limit of 4", summary, len(mute))
	}
	if a := Summarise(mute).Accuracy; a.Mean != 0 || a.Interval[1] < 0.4 {
		t.Errorf("four wrong steps give %+v", a)
	}
	if c, err := Compare(mute, scrolling); err != nil || c.Gain.Steps != 4 || c.Gained != 0 || c.Gain.Mean != -float64(c.Lost)/4 {
		t.Errorf("got %+v, %v", c, err)
	}
	if _, err := s.Folder.Questions(Exam{Level: Planner, Split: TestApp}); problem.ClassOf(err) != problem.Usage {
		t.Errorf("an empty split gives %v", err)
	}
}

func TestIntervalsCoverTheTruthThoughATasksStepsGoWrongTogether(t *testing.T) {
	t.Parallel()
	const trials, truth = 60, 0.4
	random, covered := rand.New(rand.NewPCG(5, 6)), 0
	for range trials {
		var answers []Answer
		for task := range 35 {
			answers = append(answers, slices.Repeat([]Answer{{Task: fmt.Sprint(task), Score: Score{Execution: point(random.Float64() < truth)}}}, 6)...)
		}
		if e := accuracy(answers); e.Interval[0] <= truth && truth <= e.Interval[1] && e.Interval[1]-e.Interval[0] < 0.4 {
			covered++
		}
	}
	if covered < 52 { // taking steps for independent would cover about 35
		t.Errorf("%d of %d intervals cover the truth", covered, trials)
	}
}

func TestBadWeightsAreRefused(t *testing.T) {
	for _, text := range []string{"speed=1", "format", "format=-1", "format=NaN", "format=Inf", "0.2,0.6"} {
		if _, err := ParseWeights(text); problem.ClassOf(err) != problem.Usage {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func FuzzAnyCompletionOfAnyIDGetsOneLine(f *testing.F) {
	out, _ := export(f, Options{Recordings: []string{diary(f)}})
	s := scorer(f, out)
	for _, completion := range []string{act(`set "Name" to "5"`, `collect "" as {x}`), act(`wait for "x"`), act(`drag "Help" to "Name"`), done(`"" gone`, "{x}"), `{"action":"swipe","element":2}`} {
		f.Add(lock+"planner/3", completion)
		f.Add(lock+"actor/3.1", completion)
	}
	f.Add("a/b/actor/-1.0", "")
	f.Fuzz(func(t *testing.T, id, completion string) {
		var answer strings.Builder
		err := s.Filter(t.Context(), strings.NewReader(compact(map[string]string{"id": id, "completion": completion})), &answer)
		var score Score
		if err != nil || strings.Count(answer.String(), "\n") != 1 || json.Unmarshal([]byte(answer.String()), &score) != nil || score.Reward < 0 || score.Reward > 1 {
			t.Errorf("got %q, %v", answer.String(), err)
		}
	})
}
