package recorded

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

// tour is an episode that taps each label but the last, through pages that each have a useless button too.
func tour(t *testing.T, labels ...string) *Suite {
	episode, files := recording.Episode{Instruction: "take the tour", App: "tour", By: "human"}, map[string][]byte{}
	for i, label := range labels {
		top := 100 * (i % 5)
		name, action := label+".xml", recording.Action{Type: recording.Tap, Bounds: []int{0, top, 400, top + 100}}
		if i == len(labels)-1 {
			action = recording.Action{Type: recording.Done}
		}
		const node = `<node class="android.widget.Button" package="tour" enabled="true" clickable="true" text=%q bounds="[0,%d][400,%d]"/>`
		files[name] = fmt.Appendf(nil, `<?xml version='1.0'?><hierarchy rotation="0"><node package="tour" bounds="[0,0][400,800]">`+node+node+`</node></hierarchy>`,
			label, top, top+100, "Useless", 600, 700)
		episode.Steps = append(episode.Steps, recording.Step{Tree: name, Action: action})
	}
	dir := t.TempDir()
	if err := recording.Write(filepath.Join(dir, "tour-01"), episode, files); err != nil {
		t.Fatal(err)
	}
	suite, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

func TestARunMustMakeTheRecordedActionsWithinItsBudget(t *testing.T) {
	suite := tour(t, "First", "Second", "Finish")
	tasks, _ := suite.List("tour")
	device, err := farm.Virtuals(1)[0](t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	for _, c := range []struct {
		taps, evidence, want string
	}{
		{"First Second", "Finish", "true false  0"},
		{"", "First", "false false planner 0"},
		{"First", "Second", "false true planner 0"},
		{"First Useless", "Second", "false false planner 2"},
		{"Useless Useless Useless First Useless Useless Useless Second", "Finish", "false false budget 5"},
	} {
		var replies []string
		for label := range strings.FieldsSeq(c.taps) {
			replies = append(replies, fmt.Sprintf(`{"status":"act","subgoals":["tap \"%s\""]}`, label))
		}
		model := modeltest.Say(append(replies, fmt.Sprintf(`{"status":"done","evidence":%q}`, c.evidence))...)
		options := agent.Options{Home: t.TempDir(), Memory: "off", Benchmark: true, Own: agent.Parts{Model: model, Traits: models.Traits{Local: true, Context: 32768}}}
		r, err := farm.Runner{Suite: suite, Agent: options}.Run(t.Context(), farm.Attempt{Task: tasks[0], Device: device})
		if got := fmt.Sprintf("%t %t %s %d", r.Success, r.FalseDone(), r.Blame, r.BadStep); err != nil || got != c.want {
			t.Errorf("%q: got %q, want %q (%v; %s; %s)", c.taps, got, c.want, err, r.Fault, r.Reason)
		}
	}
}

func TestAnEpisodeMayHaveMoreStepsThanAnOrdinaryRun(t *testing.T) {
	var labels, replies []string
	for i := range 51 {
		labels, replies = append(labels, fmt.Sprint("Page", i)), append(replies, fmt.Sprintf(`{"status":"act","subgoals":["tap \"Page%d\""]}`, i))
	}
	suite := tour(t, append(labels, "Finish")...)
	tasks, _ := suite.List()
	device, err := farm.Virtuals(1)[0](t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	model := modeltest.Say(append(replies, `{"status":"done","evidence":"Finish"}`)...)
	options := agent.Options{Home: t.TempDir(), Memory: "off", Benchmark: true, Own: agent.Parts{Model: model, Traits: models.Traits{Local: true, Context: 32768}}}
	if r, err := (farm.Runner{Suite: suite, Agent: options}).Run(t.Context(), farm.Attempt{Task: tasks[0], Device: device}); err != nil || !r.Success {
		t.Errorf("%v: %s; %s", err, r.Fault, r.Reason)
	}
}
