package agent_test

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// frozen is a phone whose app takes actions, and is too busy to show it.
type frozen struct {
	view   string
	footer string // # counts down
	made   []lowlevel.Action
}

func (p *frozen) Look(context.Context, perception.Want) (perception.Screen, error) {
	footer := strings.ReplaceAll(p.footer, "#", strconv.Itoa(59-len(p.made)))
	return perception.Parse([]byte(`<hierarchy><node package="app" bounds="[0,0][1000,2000]"><node package="app" bounds="[0,0][1000,200]" ` + p.view +
		`/><node package="app" bounds="[0,1800][1000,1900]" text="` + footer + `"/></node></hierarchy>`))
}

func (p *frozen) Do(ctx context.Context, a lowlevel.Action, _ perception.Screen, want perception.Want) (perception.Screen, error) {
	p.made = append(p.made, a)
	return p.Look(ctx, want)
}

func TestAPaymentThatShowsNothingYetIsNotMadeAgain(t *testing.T) {
	for _, footer := range []string{"", "Your seat is held for 4:#", "Rate expires in # seconds", "#秒"} {
		p := &frozen{view: `text="Pay now" clickable="true"`, footer: footer}
		r := newRig(t, planner(planAct(`tap "Pay now"`)), agent.Options{Allow: []lowlevel.Kind{lowlevel.Pay}, Own: agent.Parts{Phone: p}})
		r.ends(agent.Failed, instruction("settle the bill"))
		if len(p.made) != 1 || !strings.Contains(r.lastPrompt(), "may still go through") {
			t.Errorf("%d taps, after\n%s", len(p.made), r.lastPrompt())
		}
	}
}

func TestADeletionThatOnlyChangesANumberMayBeMadeAgain(t *testing.T) {
	p := &frozen{view: `text="Delete" clickable="true"`, footer: "Alarm 6:#"}
	o := agent.Options{Allow: []lowlevel.Kind{lowlevel.Delete}, MaxSteps: 3, Own: agent.Parts{Phone: p}}
	if newRig(t, planner(planAct(`tap "Delete"`)), o).ends(agent.Failed, instruction("remove them all")); len(p.made) != 3 {
		t.Errorf("%d taps", len(p.made))
	}
}

func TestASwitchThatAModelTapsInVainIsNotOn(t *testing.T) {
	o := agent.Options{AlwaysAskActor: new(true), Own: agent.Parts{Phone: &frozen{view: `class="Switch" text="Sync" clickable="true"`}}}
	o.Own.Traits, o.Own.Model = models.Traits{Local: true}, modeltest.Say(`{"action":"tap","element":1}`)
	newRig(t, nil, o).ends(agent.Failed, subgoals(`turn on "Sync"`))
}
