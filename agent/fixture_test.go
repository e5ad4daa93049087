package agent_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

// rig is an agent on a virtual phone, with what its runs have shown.
type rig struct {
	*simtest.Phone
	t        *testing.T
	agent    *agent.Agent
	home     string
	events   []agent.Event
	requests []modeltest.Request
}

// ownReviewer has a rig's script review too, if it passes the trial.
const ownReviewer = "own"

// newRig's model is local, and follows the script. With no script there is no model.
func newRig(t *testing.T, script modeltest.Script, o agent.Options) *rig {
	return rigOn(t, simtest.New(t), script, o)
}

func rigOn(t *testing.T, p *simtest.Phone, script modeltest.Script, o agent.Options) *rig {
	t.Helper()
	r := &rig{Phone: p, t: t, home: cmp.Or(o.Home, t.TempDir())}
	o.Server, o.Device, o.Home = p.Addr, p.Serial, r.home
	o.Model, o.Memory = cmp.Or(o.Model, "builtin"), cmp.Or(o.Memory, "off")
	switch o.Reviewer {
	case "": // the phone then passes for a demo, on which a model needs none
		o.Reviewer = "none"
		if o.Own.WrapPhone == nil {
			o.Own.WrapPhone = target.AsVirtual
		}
	case ownReviewer:
		o.Reviewer = ""
	}
	if script != nil {
		o.Own.Traits = models.Traits{Name: "scripted", Local: true, Vision: o.Own.Traits.Vision}
		o.Own.Model = modeltest.Script(func(request modeltest.Request) modeltest.Reply {
			r.requests = append(r.requests, request)
			return script(request)
		})
	}
	var err error
	if r.agent, err = agent.Open(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.agent.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

// ends runs a task, and requires its outcome.
func (r *rig) ends(want agent.Outcome, task agent.Task) agent.Result {
	r.t.Helper()
	task.OnEvent = func(e agent.Event) { r.events = append(r.events, e) }
	result, err := r.agent.Run(r.t.Context(), task)
	if err != nil || result.Outcome != want {
		for _, e := range r.events {
			r.t.Logf("%s", asJSON(e))
		}
		r.t.Fatalf("got %+v, %v; want %s", result, err, want)
	}
	return result
}

// approve makes ready the guide that a run with no reviewer leaves.
func (r *rig) approve(name string) {
	r.t.Helper()
	store := (&learner{TB: r.t, home: r.home}).store()
	versions, err := store.SOP(r.t.Context(), name)
	if err == nil {
		_, err = store.ApproveSOP(r.t.Context(), versions[0])
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) lastPrompt() string { return r.requests[len(r.requests)-1].Prompt }

func writeFile(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func instruction(text string) agent.Task { return agent.Task{Instruction: text} }

func subgoals(texts ...string) agent.Task { return agent.Task{Subgoals: texts} }

func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func planAct(subgoals ...string) string {
	return asJSON(map[string]any{"status": "act", "subgoals": subgoals})
}

func planDone(evidence, message string) string {
	return asJSON(map[string]any{"status": "done", "evidence": evidence, "message": message})
}

// planner gives these plans in order. As the actor it finds nothing.
func planner(plans ...string) modeltest.Script {
	say := modeltest.Say(plans...)
	return func(r modeltest.Request) modeltest.Reply {
		if r.Asks("action") {
			return modeltest.Reply{Text: `{"action":"none"}`}
		}
		return say(r)
	}
}

func openJournal(t testing.TB, home string) *journal.Store {
	store, err := journal.Open(t.Context(), home, config.Screenshots{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}
