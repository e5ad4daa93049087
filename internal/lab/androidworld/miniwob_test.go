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
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
)

const pageTask = "click-button"

// runPage runs a MiniWoB task whose episode ends, with a reward, once the theme is dark. The planner would go on to undo that.
func runPage(t *testing.T, reward string) (*world, farm.Result) {
	display := apps.New(apps.Seed(time.Now()), apps.Options{Size: image.Pt(270, 600)})
	var phone *simtest.Phone
	phone = simtest.Direct(t, android.Options{Display: display, Receivers: map[string]func() string{
		strings.TrimPrefix(askReward, "am broadcast -a "): func() string {
			if phone.Apps.State().Settings.DarkTheme {
				return reward
			}
			return ""
		},
	}})
	page := dark(0)
	if reward == "1" {
		page = dark(1)
	}
	page.MiniWoB = true
	plan := modeltest.Say(`{"status":"act","subgoals":["tap \"Display\"","turn on \"Dark theme\"","turn off \"Dark theme\""]}`)
	w := &world{worldtest.Start(t, phone, map[string]worldtest.Task{pageTask: page, darkTask: dark(1)}), phone,
		agent.Options{Home: t.TempDir(), Benchmark: true, Memory: "off", Own: agent.Parts{Model: plan}}}
	pool, err := Attached([]string{w.URL}, phone.Addr, []string{phone.Serial})
	if err != nil {
		t.Fatal(err)
	}
	results, err := w.workOn(t, pool, Choice{Family: MiniWoB, Names: []string{pageTask}})
	if err != nil || len(results) != 1 {
		t.Fatalf("%v: %+v", err, results)
	}
	return w, results[0]
}

func TestAMiniWoBEpisodeEndsAtItsFirstRewardRightOrWrong(t *testing.T) {
	for reward, blame := range map[string]farm.Blame{"1": "", "-1": farm.Planner} {
		w, r := runPage(t, reward)
		if r.Success != (blame == "") || r.Blame != blame || r.Actions != 2 || !w.phone.Apps.State().Settings.DarkTheme {
			t.Errorf("with a reward of %s: %+v", reward, r)
		}
		tasks, err := List(t.Context(), Choice{Servers: []string{w.URL}})
		if err != nil || !slices.ContainsFunc(tasks, func(task farm.Task) bool { return task.ID == darkTask }) {
			t.Errorf("the next batch's tasks are %v, %v", tasks, err)
		}
	}
}

func TestMiniWoBHasItsOwnTasksAndNoOtherFamilyIsKnown(t *testing.T) {
	if tasks, err := List(t.Context(), Choice{Family: MiniWoB}); err != nil || len(tasks) != 92 || tasks[0].MaxActions != 30 {
		t.Errorf("%v: %+v", err, tasks)
	}
	if _, err := List(t.Context(), Choice{Family: "wob"}); err == nil || !strings.Contains(err.Error(), "miniwob") {
		t.Error(err)
	}
}
