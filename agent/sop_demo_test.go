package agent_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/lab/demo"
	"github.com/tapir/tapir/internal/review"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/models"
)

// learner is a home whose SOPs last from one phone to the next.
type learner struct {
	testing.TB
	home   string
	memory string
	allow  string
	remote bool
	ask    string // the user's answer to any question

	writer   modeltest.Script // nil for one that copies the run's steps
	reviewer modeltest.Reviewer

	written []string // the writer's prompts in the last run
	events  []agent.Event
	phone   *simtest.Phone // of the last run
	prompts []string
	log     []string
}

func newLearner(t testing.TB) *learner {
	l := &learner{TB: t, home: t.TempDir(), memory: "on", allow: "all"}
	if err := openJournal(t, l.home).SaveTrial(t.Context(), review.TrialKey("scripted"), journal.Trial{Passed: true}); err != nil {
		t.Fatal(err)
	}
	return l
}

// on sets up the phone for the runs that follow.
func (l *learner) on(start *apps.State, o apps.Options) *learner {
	if start == nil {
		start = apps.Seed(time.Now())
	}
	l.phone = simtest.Direct(l, android.Options{Display: apps.New(start.Clone(), o)})
	return l
}

// run has a planner that gives these replies; with none there is no model.
func (l *learner) run(task agent.Task, replies ...string) agent.Result {
	l.Helper()
	o := agent.Options{Server: l.phone.Addr, Device: l.phone.Serial, Home: l.home, Model: "builtin", Memory: l.memory, Helper: "off"}
	o.Allow, _ = policy.ParseAllow(l.allow)
	if l.ask != "" {
		o.Ask = func(context.Context, string, string) (string, error) { return l.ask, nil }
	}
	l.prompts, l.written, l.events, l.log = nil, nil, nil, nil
	if script := planner(replies...); len(replies) > 0 {
		o.Own.Traits = models.Traits{Name: "scripted", Local: !l.remote}
		o.Own.Model = modeltest.Script(func(r modeltest.Request) modeltest.Reply {
			switch {
			case r.Reviews():
				if strings.Contains(r.Prompt, "\nProcedure:") || r.Asks("unsure") {
					return l.reviewer.Answer(r)
				}
				return modeltest.Reviewer{}.Answer(r)
			case r.Writes():
				if l.written = append(l.written, r.Prompt); l.writer != nil {
					return l.writer(r)
				}
				return modeltest.Writer{}.Answer(r)
			}
			l.prompts = append(l.prompts, r.Prompt)
			return script(r)
		})
	}
	a, err := agent.Open(l.Context(), o)
	if err != nil {
		l.Fatal(err)
	}
	defer a.Close()
	task.OnEvent = func(e agent.Event) {
		if l.events = append(l.events, e); e.Type == "step" {
			l.log = append(l.log, strings.TrimSpace(e.Subgoal+" "+e.Failure))
		}
	}
	result, err := a.Run(l.Context(), task)
	if err != nil {
		l.Fatal(err)
	}
	return result
}

func (l *learner) ends(want agent.Outcome, text string, replies ...string) agent.Result {
	l.Helper()
	result := l.run(instruction(text), replies...)
	if result.Outcome != want {
		l.Fatalf("%s: got %+v, want %s\n%s", text, result, want, l.story())
	}
	return result
}

func (l *learner) store() *memory.Store {
	store, err := memory.Open(l.Context(), l.home)
	if err != nil {
		l.Fatal(err)
	}
	l.Cleanup(func() { store.Close() })
	return store
}

func (l *learner) sops() []memory.Stored {
	stored, err := l.store().SOPs(l.Context())
	if err != nil {
		l.Fatal(err)
	}
	return stored
}

// story is the last run's steps and the stored SOPs, to explain a failure.
func (l *learner) story() string {
	story := strings.Join(l.log, "\n") + "\n"
	if len(l.written) > 1 {
		story += l.written[1][strings.Index(l.written[1], "Your reply was"):]
	}
	for _, s := range l.sops() {
		story += string(s.SOP.YAML())
	}
	return story
}

// solve runs a case, by its reference solution or with no model.
func (l *learner) solve(c demo.Case, o apps.Options, withModel bool) (agent.Result, error) {
	var replies []string
	if withModel {
		replies = c.Solution.Replies()
	}
	if o.PopUp && withModel {
		replies = dismissing(c.Solution).Replies()
	}
	result := l.on(c.Start, o).run(instruction(c.Instruction), replies...)
	if result.Outcome != agent.Done {
		return result, fmt.Errorf("%s: %s", result.Outcome, result.Reason)
	}
	return result, c.Check(l.phone.Apps.State(), demo.Ending{Answer: result.Answer})
}

func dismissing(s demo.Solution) demo.Solution {
	var steps []string
	for _, text := range s.Steps {
		if steps = append(steps, text); strings.HasPrefix(text, "open ") && !strings.Contains(text, ":") {
			steps = append(steps, `tap "Not now"`)
		}
	}
	s.Steps = steps
	return s
}

// A variation is how the phone differs between learning and replay.
type variation struct {
	name          string
	learn, replay apps.Options
	elsewhere     bool
}

var variations = []variation{
	{name: "values"},
	{name: "reordered", replay: apps.Options{Shuffle: 7}},
	{name: "size", replay: apps.Options{Size: image.Pt(720, 1280)}},
	{name: "start", elsewhere: true},
	{name: "popup-absent", learn: apps.Options{PopUp: true}},
	{name: "popup-new", replay: apps.Options{PopUp: true}},
}

// replayDemo learns a task from one run, and runs it with other values and no model.
func replayDemo(t testing.TB, task demo.Task, wording uint64, v variation) (wrong bool, err error) {
	l, now := newLearner(t), time.Now()
	first, next := task.Case(wording, now), task.Case(wording+1, now)
	next.Instruction = next.Instructions[slices.Index(first.Instructions, first.Instruction)]
	if _, err := l.solve(first, v.learn, true); err != nil {
		return false, fmt.Errorf("learning %q: %w\n%s", first.Instruction, err, l.story())
	}
	if v.elsewhere {
		// Every app is on the page where the first run left it, and another is in front.
		l.run(subgoals("open Settings", `tap "Battery"`, "open Clock", `tap "Timer"`))
		next.Start.UI = l.phone.Apps.State().UI
	}
	l.memory = "read"
	result, err := l.solve(l.quoted(next), v.replay, false)
	if err == nil && result.SOP == "" && len(l.sops()) > 0 {
		err = errors.New("it was not replayed")
	}
	if err != nil {
		return result.Outcome == agent.Done && result.SOP != "", fmt.Errorf("%q: %w\n%s", next.Instruction, err, l.story())
	}
	return false, nil
}

func replayable() []demo.Task {
	return slices.DeleteFunc(demo.Tasks(), func(t demo.Task) bool { return t.Chooses || t.Computes || t.Category == demo.Impossible })
}

// BenchmarkReplayDemoTasks gives the share of the demo's tasks that succeed with
// no model after one run, in each of their three wordings.
func BenchmarkReplayDemoTasks(b *testing.B) {
	for _, v := range variations {
		for wording := range uint64(3) {
			b.Run(fmt.Sprint(v.name, "/", wording), func(b *testing.B) {
				succeeded, tasks := 0, replayable()
				for _, task := range tasks {
					switch wrong, err := replayDemo(b, task, wording, v); {
					case wrong:
						b.Errorf("%s was replayed wrongly: %v", task.Name, err)
					case err != nil:
						b.Logf("%s: %v", task.Name, err)
					default:
						succeeded++
					}
				}
				b.ReportMetric(float64(succeeded), "succeeded")
				b.ReportMetric(float64(len(tasks)), "tasks")
			})
		}
	}
}
