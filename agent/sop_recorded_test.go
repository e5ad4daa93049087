package agent_test

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/sop"
)

func episodes(t testing.TB, path ...string) []recording.Episode {
	all, err := recording.LoadAll(testenv.Data(t, append([]string{"recordings"}, path...)...))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func screensOf(t testing.TB, e recording.Episode) (screens []perception.Screen) {
	for _, s := range e.Steps {
		dump, err := e.ReadFile(s.Tree)
		if err != nil {
			t.Fatal(err)
		}
		screen, err := perception.Parse(dump)
		if err != nil {
			t.Fatal(err)
		}
		screens = append(screens, screen)
	}
	return screens
}

// elementAt is the smallest element around the middle of a recorded action, a control if there is one.
func elementAt(screen perception.Screen, bounds image.Rectangle) (hit perception.Element) {
	size := func(e perception.Element) int { return e.Bounds.Dx() * e.Bounds.Dy() }
	for _, e := range screen.Elements {
		if e.Bounds == bounds && e.Control() {
			return e
		}
		if bounds.Min.Add(bounds.Max).Div(2).In(e.Bounds) && e.Role != perception.List && (hit.N == 0 || size(e) < size(hit)) {
			hit = e
		}
	}
	return hit
}

// stepsOf is an episode as the run of a model that aimed by eye and named nothing.
func stepsOf(t testing.TB, e recording.Episode) (steps []highlevel.Step) {
	screens := screensOf(t, e)
	verbs := map[string]lowlevel.Verb{recording.Tap: lowlevel.Tap, recording.Type: lowlevel.Type, recording.Key: lowlevel.Key, recording.Swipe: lowlevel.Swipe}
	for i, recorded := range e.Steps[:len(e.Steps)-1] {
		a := recorded.Action
		s := highlevel.Step{Subgoal: lowlevel.Subgoal{Text: "carry on"}, ByModel: true, Before: screens[i], After: screens[i+1]}
		s.Actions, s.Change = []lowlevel.Action{{Verb: verbs[a.Type], Text: a.Text + a.Key}}, perception.Compare(s.Before, s.After)
		if a.Type == recording.Swipe {
			s.Subgoal.Text, s.ByModel = "scroll "+map[string]string{"up": "down", "down": "up", "left": "right", "right": "left"}[a.Finger], false
		} else if hit := elementAt(s.Before, a.Rect()); hit.N > 0 && !a.Rect().Empty() {
			s.Target = s.Before.Select(hit)
		}
		steps = append(steps, s)
	}
	return steps
}

// replayEpisode learns from an episode, and gives its instruction to an agent with no model.
func replayEpisode(t testing.TB, e recording.Episode) (falseDone bool, err error) {
	learned, err := sop.Learn(sop.Run{Instruction: e.Instruction, Steps: stepsOf(t, e), Taught: true})
	if err != nil {
		return false, err
	}
	l := newLearner(t)
	if _, err := l.store().SaveSOP(t.Context(), memory.Stored{SOP: learned, Origin: memory.Learned}, memory.SaveOptions{}); err != nil {
		return false, err
	}
	l.phone, l.memory = simtest.Recorded(t, e.Dir), "read"
	result := l.run(instruction(e.Instruction))
	success, falseDone := l.phone.Player.Score().Judge(result.Outcome == agent.Done)
	if !success || result.SOP == "" {
		return falseDone && result.SOP != "", fmt.Errorf("%s %s: %s\n%s", e.Name(), result.Outcome, result.Reason, l.story())
	}
	return false, nil
}

func TestRecordedEpisodesAreLearnedAndReplayed(t *testing.T) {
	t.Parallel()
	for i, e := range episodes(t, "droidtask") {
		if i%10 != 0 {
			continue // The benchmark has them all.
		}
		if _, err := replayEpisode(t, e); err != nil {
			t.Error(err)
		}
	}
}

func BenchmarkReplayDroidTask(b *testing.B) {
	all, succeeded, falseDones := episodes(b, "droidtask"), 0, 0
	for _, e := range all {
		falseDone, err := replayEpisode(b, e)
		if err == nil {
			succeeded++
			continue
		}
		if b.Log(err); falseDone {
			falseDones++
		}
	}
	b.ReportMetric(float64(succeeded), "succeeded")
	b.ReportMetric(float64(falseDones), "false_done")
	b.ReportMetric(float64(len(all)), "tasks")
}

// aimOf returns where a replay of one step would first touch a screen.
func aimOf(t *testing.T, s sop.SOP, st sop.Step, screen perception.Screen) (at image.Point, touches bool) {
	var values map[string]string
	if names := s.Names(); len(names) == 1 {
		values = map[string]string{names[0]: "T-shirt"}
	}
	s.Steps, s.GuideOnly = []sop.Step{st}, "" // The whole run made choices, but each target can be looked for.
	plan, err := sop.Replay(s, sop.ReplayOptions{Values: values}).Next(t.Context(), highlevel.State{Screen: screen})
	if err != nil || plan.Status != highlevel.Act {
		return at, false
	}
	move, err := lowlevel.NewActor(lowlevel.ActorOptions{}).Ground(t.Context(), lowlevel.Attempt{Subgoal: plan.Subgoals[0], Screen: screen})
	if err != nil || move.Action == nil || move.Action.Verb == lowlevel.Swipe {
		return at, false
	}
	return move.Action.At, true
}

func TestTargetsAreFoundAgainOnOtherDays(t *testing.T) {
	t.Parallel()
	const absent = -1
	exist, found := 0, 0
	tasks := map[string]days{"amazon": recordedDays(t, "amazon"), "weather-notes": recordedDays(t, "weather-notes")}
	for _, c := range []struct {
		task string
		step int    // of the SOP
		on   [3]int // the screen for it on each other day
		own  string // its label, if that day's run aimed at something else
	}{
		{"amazon", 1, [3]int{0, 0, 0}, ""},
		{"amazon", 2, [3]int{1, 1, 1}, ""},
		{"amazon", 4, [3]int{3, 3, 3}, ""},
		{"amazon", 5, [3]int{4, 4, 4}, "Spend Less"},
		{"amazon", 6, [3]int{5, 5, 5}, ""},
		{"amazon", 7, [3]int{6, 6, 6}, ""},
		{"amazon", 8, [3]int{8, absent, 7}, ""},
		{"amazon", 9, [3]int{9, absent, absent}, ""},
		{"weather-notes", 1, [3]int{0, 0, 0}, ""},
		{"weather-notes", 3, [3]int{3, 3, 2}, ""},
		{"weather-notes", 4, [3]int{4, 4, 3}, ""},
		{"weather-notes", 6, [3]int{6, 6, 5}, ""},
	} {
		days := tasks[c.task]
		st := days.sop.Steps[c.step]
		for day, n := range c.on {
			if n == absent {
				continue
			}
			screen, want := days.screens[day][n], days.others[day].Steps[n].Action.Rect()
			if c.own != "" || want.Empty() {
				want = image.Rectangle{}
				for _, e := range screen.Elements {
					if c.own != "" && e.Label == c.own || c.own == "" && e.Role == perception.Field {
						want = e.Bounds
					}
				}
			}
			at, touches := aimOf(t, days.sop, st, screen)
			if !want.Empty() {
				exist++
			}
			switch {
			case touches && !at.In(want):
				t.Errorf("%s hits %v in %s, want %v", st.Do, at, days.others[day].Name(), want)
			case touches:
				found++
			case !want.Empty():
				t.Logf("%s is missed in %s", st.Do, days.others[day].Name())
			}
		}
	}
	if t.Logf("found %d of %d", found, exist); found*10 < exist*9 {
		t.Error("that is under 90%")
	}
}

// days is a task's SOP from its first recording, and its other recordings.
type days struct {
	sop     sop.SOP
	others  []recording.Episode
	screens [][]perception.Screen
}

func recordedDays(t *testing.T, task string) (d days) {
	all := slices.DeleteFunc(episodes(t, "appagent-oppo"), func(e recording.Episode) bool { return !strings.HasPrefix(e.Name(), task) })
	var err error
	if d.sop, err = sop.Learn(sop.Run{Instruction: all[0].Instruction, Steps: stepsOf(t, all[0]), Taught: true}); err != nil {
		t.Fatal(err)
	}
	for _, e := range all[1:] {
		d.others, d.screens = append(d.others, e), append(d.screens, screensOf(t, e))
	}
	return d
}
