package agent_test

import (
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

var (
	darkPlan = []string{"open Settings", `tap "Display"`, `turn on "Dark theme"`, `expect "Dark theme" on`}
	buyPlan  = []string{"open Shop", `tap "Desk lamp"`, `tap "Buy now"`}
)

func edgeRig(t *testing.T, o agent.Options, plans ...string) *rig {
	o.Edge, o.Own.Knows = new(true), []string{"settings", "Contacts", "Shop", "Clock"}
	return newRig(t, modeltest.Say(plans...), o)
}

func TestTheEdgePlannerIsAskedOnceAndSeesNoScreen(t *testing.T) {
	r := edgeRig(t, agent.Options{}, planAct(darkPlan...))
	result := r.ends(agent.Done, instruction("turn on dark mode"))
	if !r.Apps.State().Settings.DarkTheme || result.ModelCalls != 1 {
		t.Errorf("%+v", result)
	}
	asked := r.requests[0]
	if asked.Prompt != "Instruction: turn on dark mode" {
		t.Errorf("%s\n%s", asked.System, asked.Prompt)
	}
}

func TestAnEdgePlanBeginsOnTheFirstPageOfAnAppThatWasLeftOnAnother(t *testing.T) {
	r := edgeRig(t, agent.Options{}, planAct(darkPlan...))
	r.ends(agent.Done, subgoals("open Settings", `tap "Battery"`, "press home"))
	if result := r.ends(agent.Done, instruction("turn on dark mode")); !r.Apps.State().Settings.DarkTheme || result.ModelCalls != 1 {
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

func TestAFailedEdgePlanGoesOnStepByStep(t *testing.T) {
	r := edgeRig(t, agent.Options{}, planAct("open Settings", `tap "Display"`, `turn on "Night look"`, darkPlan[3]), planAct(darkPlan[2]), planDone(`"Dark theme" on`, ""))
	result := r.ends(agent.Done, instruction("turn on dark mode"))
	if !r.Apps.State().Settings.DarkTheme || result.ModelCalls != 3 || !strings.Contains(r.lastPrompt(), "Screen:") {
		t.Errorf("%+v\n%s", result, r.lastPrompt())
	}
}

func TestAnEdgePlanIsNotFollowedIntoAnAppThatTheModelDoesNotKnow(t *testing.T) {
	r := edgeRig(t, agent.Options{}, planAct("open Notes", `tap "New note"`, `expect "Title"`), planGiveUp)
	if result := r.ends(agent.Failed, instruction("start a note")); result.Steps != 1 || !strings.Contains(r.lastPrompt(), `"New note"`) {
		t.Errorf("%+v\n%s", result, r.lastPrompt())
	}
}

func TestAModelThatKnowsNoAppIsShownEveryScreen(t *testing.T) {
	r := newRig(t, modeltest.Say(planAct(darkPlan[0]), planAct(darkPlan[1]), planAct(darkPlan[2]), planDone(`"Dark theme" on`, "")), agent.Options{Edge: new(true)})
	r.ends(agent.Done, instruction("turn on dark mode"))
	for _, asked := range r.requests {
		if !strings.Contains(asked.Prompt, "Screen:") {
			t.Error(asked.Prompt)
		}
	}
}

func TestAnEdgePlanThatMayHaveMisreadItsInstructionIsUnverified(t *testing.T) {
	alarm := []string{"open Clock", `tap "Add alarm"`, `set "Time" to "6:45 AM"`, `tap "OK"`, `expect "6:45 AM"`}
	for said, plan := range map[string][]string{"turn on airplane mode": darkPlan, "set an alarm for 6:54 AM": alarm} {
		edgeRig(t, agent.Options{}, planAct(plan...)).ends(agent.Unverified, instruction(said))
	}
}

func TestAnEdgePlanNeverTurnsASwitchAgainstTheInstruction(t *testing.T) {
	r := edgeRig(t, agent.Options{}, planAct(darkPlan...))
	if r.ends(agent.Failed, instruction("disable dark mode")); r.Apps.State().Settings.DarkTheme {
		t.Error("it was turned on")
	}
}

func TestAnEdgePlanTakesNobodyInPlaceOfAMissingContact(t *testing.T) {
	r := edgeRig(t, agent.Options{}, planAct("open Contacts", `tap "Zed Moor"`, `tap "Add to favourites"`, `expect "Remove from favourites"`))
	if result := r.ends(agent.Failed, instruction("star Zed Moor")); result.ModelCalls != 1 || !strings.Contains(result.Reason, "Zed Moor") {
		t.Errorf("%+v", result)
	}
}

func TestAnEdgeRepairNeverPaysAgain(t *testing.T) {
	first := append(buyPlan[:3:3], `expect "Receipt"`)
	for name, second := range map[string][]string{
		"in the same words": {"press back", `tap "Buy now"`},
		"in other words":    {`tap "Continue shopping"`, `tap "Desk lamp"`, `tap Buy now`},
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

func TestAnEdgePlanWithoutProofOnlyOpensItsApp(t *testing.T) {
	r := edgeRig(t, agent.Options{}, planAct(buyPlan...), planGiveUp)
	if result := r.ends(agent.Failed, instruction("buy the lamp")); result.Steps != 1 {
		t.Errorf("%+v", result)
	}
}

func TestEdgeModeRunsAnSOPThatFitsBeforeItPlans(t *testing.T) {
	r := edgeRig(t, agent.Options{Memory: "on", Allow: []lowlevel.Kind{lowlevel.Delete}}, planAct(`run "name-phone" name="Field unit"`))
	procedure, err := sop.Parse("name-phone.yaml", []byte(`name: name-phone
instruction: rename the phone to {name}
steps: ["open Settings", 'tap "About phone"', 'tap "Device name"', 'type "{name}" into "Device name"', 'tap "OK"', 'expect "{name}"']`))
	if err == nil {
		_, err = r.store().SaveSOP(t.Context(), memory.Stored{SOP: procedure}, memory.SaveOptions{})
	}
	if err != nil {
		t.Fatal(err)
	}
	result := r.ends(agent.Done, instruction("rename my phone Field unit"))
	if result.SOP != "name-phone" || result.ModelCalls != 1 || r.Apps.State().Settings.DeviceName != "Field unit" {
		t.Errorf("%+v", result)
	}
}

func TestAnEdgeRunThatIsApprovedIsReplayedWithItsServerDown(t *testing.T) {
	r := edgeRig(t, agent.Options{Memory: "on"}, planAct(darkPlan...))
	r.approve(r.ends(agent.Done, instruction("turn on dark mode")).SOP)
	server := modeltest.Start(t, modeltest.Play(modeltest.Reply{Status: 500}))
	server.Setenv(t)
	again := rigOn(t, simtest.New(t), nil, agent.Options{Edge: new(true), Model: "ollama:absent", Memory: "on", Home: r.home})
	if result := again.ends(agent.Done, instruction("turn on dark mode")); result.ModelCalls != 0 || !again.Apps.State().Settings.DarkTheme {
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

func TestAnEdgePlannerCannotAnswerWhatItHasNotSeen(t *testing.T) {
	for _, message := range []string{"{level}", "80%"} {
		plan := map[string]any{"subgoals": []string{"open Settings", `tap "Battery"`, `expect "Battery"`}, "message": message}
		if result := edgeRig(t, agent.Options{}, asJSON(plan)).ends(agent.Done, instruction("how is the battery?")); result.Answer != "" {
			t.Errorf("%+v", result)
		}
	}
}
