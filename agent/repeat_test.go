package agent_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/modeltest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// frozen is a phone whose app takes actions, and is too busy to show it.
type frozen struct {
	view string
	made []lowlevel.Action
}

func (p *frozen) Look(context.Context, perception.Want) (perception.Screen, error) {
	return perception.Parse([]byte(`<hierarchy><node package="app" bounds="[0,0][1000,2000]"><node package="app" bounds="[0,0][1000,200]" ` + p.view + `/></node></hierarchy>`))
}

func (p *frozen) Do(ctx context.Context, a lowlevel.Action, _ perception.Screen, want perception.Want) (perception.Screen, error) {
	p.made = append(p.made, a)
	return p.Look(ctx, want)
}

func TestAPaymentThatShowsNothingYetIsNotMadeAgain(t *testing.T) {
	p := &frozen{view: `text="Pay now" clickable="true"`}
	r := newRig(t, planner(planAct(`tap "Pay now"`)), agent.Options{Allow: []lowlevel.Kind{lowlevel.Pay}, Own: agent.Parts{Phone: p}})
	r.ends(agent.Failed, instruction("settle the bill"))
	if len(p.made) != 1 || !strings.Contains(r.lastPrompt(), "may still go through") {
		t.Errorf("%d taps, after\n%s", len(p.made), r.lastPrompt())
	}
}

func TestASwitchThatAModelTapsInVainIsNotOn(t *testing.T) {
	o := agent.Options{AlwaysAskActor: new(true), Own: agent.Parts{Phone: &frozen{view: `class="Switch" text="Sync" clickable="true"`}}}
	o.Own.Traits, o.Own.Model = models.Traits{Local: true}, modeltest.Say(`{"action":"tap","element":1}`)
	newRig(t, nil, o).ends(agent.Failed, subgoals(`turn on "Sync"`))
}
