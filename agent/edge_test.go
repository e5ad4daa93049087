package agent_test

import (
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/lowlevel"
)

var (
	darkPlan = []string{"open Settings", `tap "Display"`, `turn on "Dark theme"`, `expect "Dark theme" on`}
	buyPlan  = []string{"open Shop", `tap "Desk lamp"`, `tap "Buy now"`}
)

func edgeRig(t *testing.T, o agent.Options, plans ...string) *rig {
	o.Edge = new(true)
	return newRig(t, modeltest.Say(plans...), o)
}

func TestTheEdgePlannerIsAskedOnceAndSeesNoScreen(t *testing.T) {
	r := edgeRig(t, agent.Options{}, planAct(darkPlan...))
	result := r.ends(agent.Done, instruction("make it dark"))
	if !r.Apps.State().Settings.DarkTheme || result.ModelCalls != 1 {
		t.Errorf("%+v", result)
	}
	asked := r.requests[0]
	if !strings.Contains(asked.Prompt, "Settings") || strings.Contains(asked.Prompt, "Screen:") || len(asked.System+asked.Prompt) > 1300 {
		t.Errorf("%s\n%s", asked.System, asked.Prompt)
	}
}

func TestAnEdgePlanBeginsOnTheFirstPageOfAnAppThatWasLeftOnAnother(t *testing.T) {
	r := edgeRig(t, agent.Options{}, planAct(darkPlan...))
	r.ends(agent.Done, subgoals("open Settings", `tap "Battery"`, "press home"))
	if result := r.ends(agent.Done, instruction("make it dark")); !r.Apps.State().Settings.DarkTheme || result.ModelCalls != 1 {
		t.Errorf("%+v", result)
	}
}

func TestAnEdgePlanDoesNotBackOutOfADraft(t *testing.T) {
	r := edgeRig(t, agent.Options{}, planAct("open Contacts", `tap "Create contact"`, `expect "Name"`), `{"status":"give_up"}`)
	r.ends(agent.Done, subgoals("open Contacts", `tap "Create contact"`, `type "Half a na" into "Name"`, "press home"))
	r.ends(agent.Failed, instruction("start a contact"))
	r.ends(agent.Done, subgoals(`expect "Name" is "Half a na"`))
}

func TestAnEdgePlanAnswersWithWhatItRead(t *testing.T) {
	plan := map[string]any{"status": "act", "message": "{level}", "subgoals": []string{"open Settings", `tap "Battery"`, `read "Battery level" as {level}`}}
	r := edgeRig(t, agent.Options{}, asJSON(plan))
	if result := r.ends(agent.Done, instruction("how is the battery?")); !strings.HasSuffix(result.Answer, "%") {
		t.Errorf("%+v", result)
	}
}

func TestAFailedEdgeStepIsMendedOnTheScreen(t *testing.T) {
	for name, second := range map[string][]string{"the rest": darkPlan[1:], "all of it again": darkPlan} {
		t.Run(name, func(t *testing.T) {
			r := edgeRig(t, agent.Options{}, planAct("open Settings", `tap "Looks"`, darkPlan[2], darkPlan[3]), planAct(second...))
			result := r.ends(agent.Done, instruction("make it dark"))
			if !r.Apps.State().Settings.DarkTheme || result.ModelCalls != 2 || result.Steps != 5 {
				t.Errorf("%+v", result)
			}
			if prompt := r.lastPrompt(); !strings.Contains(prompt, "FAILED") || !strings.Contains(prompt, "Screen:") {
				t.Error(prompt)
			}
		})
	}
}

func TestAnEdgePlannerThatRepeatsItselfGivesUp(t *testing.T) {
	plan := planAct("open Settings", `tap "Looks"`, `expect "Dark"`)
	r := edgeRig(t, agent.Options{}, plan, plan)
	if result := r.ends(agent.Failed, instruction("make it dark")); result.Steps != 2 || !strings.Contains(result.Reason, `"Looks"`) {
		t.Errorf("%+v", result)
	}
}

func TestAnEdgeRepairNeverPaysAgain(t *testing.T) {
	first := append(buyPlan[:3:3], `expect "Receipt"`)
	for name, second := range map[string][]string{
		"in the same words": {"press back", `tap "Buy now"`, `expect "Thank you"`},
		"in other words":    {`tap "Continue shopping"`, `tap "Desk lamp"`, `tap Buy now`, `expect "Thank you"`},
	} {
		t.Run(name, func(t *testing.T) {
			r := edgeRig(t, agent.Options{Allow: []lowlevel.Kind{lowlevel.Pay}}, planAct(first...), planAct(second...))
			before := len(r.Apps.State().Shop.Orders)
			r.ends(agent.Failed, instruction("buy the lamp"))
			if bought := len(r.Apps.State().Shop.Orders) - before; bought != 1 {
				t.Errorf("bought %d", bought)
			}
		})
	}
}

func TestAnEdgePlanPassesTheGate(t *testing.T) {
	r := edgeRig(t, agent.Options{}, planAct(append(buyPlan[:3:3], `expect "Thank you"`)...))
	before := len(r.Apps.State().Shop.Orders)
	if r.ends(agent.Declined, instruction("buy the lamp")); len(r.Apps.State().Shop.Orders) != before {
		t.Error("it was bought")
	}
}

func TestAnEdgePlanWithoutProofIsNotCarriedOut(t *testing.T) {
	plan := planAct(buyPlan...)
	r := edgeRig(t, agent.Options{}, plan, plan, plan)
	if result := r.ends(agent.ModelError, instruction("buy the lamp")); result.Steps != 0 || !strings.Contains(r.lastPrompt(), "must be an expect") {
		t.Errorf("%+v", result)
	}
}

func TestAnEdgeRunThatIsApprovedIsReplayedWithItsServerDown(t *testing.T) {
	r := edgeRig(t, agent.Options{Memory: "on"}, planAct(darkPlan...))
	r.approve(r.ends(agent.Done, instruction("make it dark")).SOP)
	server := modeltest.Start(t, modeltest.Play(modeltest.Reply{Status: 500}))
	server.Setenv(t)
	again := rigOn(t, simtest.New(t), nil, agent.Options{Edge: new(true), Model: "ollama:absent", Memory: "on", Home: r.home})
	if result := again.ends(agent.Done, instruction("make it dark")); result.ModelCalls != 0 || !again.Apps.State().Settings.DarkTheme {
		t.Errorf("%+v", result)
	}
}

func TestEdgeModeNeedsALocalModel(t *testing.T) {
	for model, want := range map[string]string{"openai:gpt-5": "remote model", "builtin": "needs a model"} {
		_, err := agent.Open(t.Context(), agent.Options{Device: "demo", Home: t.TempDir(), Edge: new(true), Model: model})
		if problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", model, err)
		}
	}
}

func TestAnEdgePlannerCannotClaimOrAnswerWhatItHasNotSeen(t *testing.T) {
	steps := []string{"open Settings", `tap "Battery"`, `expect "Battery"`}
	plan := func(message string) string {
		return asJSON(map[string]any{"status": "act", "subgoals": steps, "message": message})
	}
	r := edgeRig(t, agent.Options{}, planDone("Settings", "80%"), plan("{level}"), plan("80%"))
	if result := r.ends(agent.Done, instruction("how is the battery?")); result.Answer != "" || result.Steps != 3 || result.ModelCalls != 3 {
		t.Errorf("%+v", result)
	}
}

func TestAnEdgeRepairMayRetraceItsSteps(t *testing.T) {
	first := planAct("open Settings", `tap "Display"`, `tap "Night look"`, darkPlan[3])
	r := edgeRig(t, agent.Options{}, first, planAct(append([]string{"press back"}, darkPlan[1:]...)...))
	if result := r.ends(agent.Done, instruction("make it dark")); result.ModelCalls != 2 || !r.Apps.State().Settings.DarkTheme {
		t.Errorf("%+v", result)
	}
}
