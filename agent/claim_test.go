package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

func TestAClaimIsCheckedAgainstTheRun(t *testing.T) {
	display := planAct("open Settings", `tap "Display"`)
	about := []string{"open Settings", `tap "About phone"`}
	for name, c := range map[string]struct {
		want  agent.Outcome
		plans []string
	}{
		"no evidence":                 {agent.Unverified, []string{display, planDone("", "all done")}},
		"text that isn't there":       {agent.Unverified, []string{display, planDone("Theme changed", "")}},
		"a switch that is off":        {agent.Unverified, []string{display, planDone(`"Dark theme" on`, "")}},
		"gone, but never there":       {agent.Unverified, []string{display, planDone(`"Zebra" gone`, "")}},
		"gone, by being opened":       {agent.Unverified, []string{planAct("open Notes", `tap "Gift ideas"`), planDone(`"Gift ideas" gone`, "")}},
		"gone, by leaving its app":    {agent.Unverified, []string{planAct("open Notes", "press home"), planDone(`"Gift ideas" gone`, "")}},
		"a sum that was not made":     {agent.Unverified, []string{planAct("open Contacts", `collect "" as {all}`), planDone("Contacts", "{all_count} for {all_sum}")}},
		"there before a failed step":  {agent.Unverified, []string{display, planAct(`tap "Nothing"`), planDone("Dark theme", "Dark theme is on")}},
		"there before a void step":    {agent.Unverified, []string{display, planAct("press enter"), planDone("Dark theme", "")}},
		"only in a field":             {agent.Unverified, []string{planAct("open Notes", `tap "New note"`, `type "Milk" into "Title"`), planDone("Milk", "Saved Milk")}},
		"read, typed and not saved":   {agent.Unverified, []string{planAct(append(about, `read "Device name" as {n}`, "open Notes", `tap "New note"`, `type "{n}" into "Title"`)...), planDone("Walrus", "Saved Walrus")}},
		"a value inside another word": {agent.Unverified, []string{display, planAct(`read "Dark theme"`), planDone("", "Coffee is ordered")}},
		"an answer that was not seen": {agent.Unverified, []string{planAct(append(about, "press home")...), planDone("Otter", "Otter")}},

		"text that a step brought":       {agent.Done, []string{display, planDone("Dark theme", "")}},
		"a switch set, then a slip":      {agent.Done, []string{planAct(darkTheme...), planAct(`tap "Nothing"`), planDone(`"Dark theme" on`, "")}},
		"a switch set after a slip":      {agent.Done, []string{display, planAct(`tap "Nothing"`), planAct(`tap "Dark theme"`), planDone(`"Dark theme" on`, "")}},
		"an answer seen earlier":         {agent.Done, []string{planAct(append(about, `expect "Device name"`, "press home")...), planDone("Walrus", "It is Walrus")}},
		"an answer read earlier":         {agent.Done, []string{planAct(append(about, `read "Device name"`, "press home")...), planDone("", "Walrus")}},
		"a switch with no quotes":        {agent.Done, []string{planAct(darkTheme...), planDone("Dark theme on", "")}},
		"better evidence after an error": {agent.Done, []string{planAct(darkTheme...), planDone("It is dark", ""), planDone(`"Dark theme" on`, "")}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, planner(c.plans...), agent.Options{})
			r.Apps.Edit(func(s *apps.State) { s.Settings.DeviceName = "Walrus" })
			r.ends(c.want, instruction("do it"))
			if c.want == agent.Unverified && !strings.Contains(r.lastPrompt(), "not accepted") {
				t.Errorf("the planner was not told why:\n%s", r.lastPrompt())
			}
		})
	}
}

func TestTapsOnDeadSpaceAreNeverDone(t *testing.T) {
	plans := modeltest.Say(planAct("open Settings"), planAct("touch the very top"), planDone("Display", ""))
	r := newRig(t, func(request modeltest.Request) modeltest.Reply {
		if request.Asks("action") {
			return modeltest.Reply{Text: `{"action":"tap","x":990,"y":45}`}
		}
		return plans(request)
	}, agent.Options{})
	r.ends(agent.Unverified, instruction("do it"))
	if !strings.Contains(r.lastPrompt(), "nothing changed") {
		t.Error(r.lastPrompt())
	}
}

func TestWithNoTreeThePlannerLooksTwiceOrIsNotBelieved(t *testing.T) {
	for sees, want := range map[bool]agent.Outcome{true: agent.Done, false: agent.Unverified} {
		r := newRig(t, planner(planAct("open Settings"), planDone("Display", "")), agent.Options{Own: agent.Parts{Traits: models.Traits{Vision: sees}}})
		r.Inject(func(f *android.Faults) { f.BlankTree = true })
		r.ends(want, instruction("show the settings"))
		if last := r.requests[len(r.requests)-1]; sees && (len(r.requests) != 3 || last.Image == nil || !strings.Contains(last.Prompt, "fresh image")) {
			t.Errorf("after %d requests:\n%s", len(r.requests), last.Prompt)
		}
	}
}

func TestAnEarlierRefusalIsNoSecondLook(t *testing.T) {
	r := newRig(t, planner(planAct("open Settings"), planDone("", ""), planDone("Display", "")), agent.Options{Own: agent.Parts{Traits: models.Traits{Vision: true}}})
	r.Inject(func(f *android.Faults) { f.BlankTree = true })
	if r.ends(agent.Done, instruction("show the settings")); !strings.Contains(r.lastPrompt(), "fresh image") {
		t.Error(r.lastPrompt())
	}
}

func TestAListReadAgainKeepsNoneOfItsOldSums(t *testing.T) {
	statement := planAct("open Bank", `tap "Transactions"`, `collect "Kiosk" as {x}`, `collect "Zoo" as {x}`)
	r := newRig(t, planner(statement, planDone("", "{x_count} for {x_sum}")), agent.Options{})
	r.Apps.Edit(func(s *apps.State) {
		s.Bank.SignedIn, s.Bank.Transactions = true, []apps.Transaction{{Payee: "Kiosk", Amount: -110}}
	})
	if result := r.ends(agent.Done, instruction("what did I spend at the zoo?")); result.Answer != "0 for 0" {
		t.Errorf("%+v", result)
	}
}

func TestWhatWasScrolledAwayIsNotGone(t *testing.T) {
	r := newRig(t, planner(planAct("open Contacts", "scroll down"), planDone(`"Person 00" gone`, "")), agent.Options{})
	r.Apps.Edit(func(s *apps.State) {
		s.Contacts = nil
		for i := range 40 {
			s.Contacts = append(s.Contacts, apps.Contact{Name: fmt.Sprintf("Person %02d", i)})
		}
	})
	if result := r.ends(agent.Unverified, instruction("remove the first")); !strings.Contains(result.Reason, "out of view") {
		t.Error(result.Reason)
	}
}

func TestAModelsGuessThatChangesNothingFailsItsStep(t *testing.T) {
	for _, subgoal := range []string{"touch the very top", "tap the red one"} {
		r := newRig(t, modeltest.Say(`{"action":"tap","x":990,"y":45}`), agent.Options{})
		if result := r.ends(agent.Failed, subgoals("open Settings", subgoal)); !strings.Contains(result.Reason, "nothing changed") {
			t.Error(result.Reason)
		}
	}
}

func TestCodeRefusesWhatItCanDisproveThoughTheReviewerBelievesIt(t *testing.T) {
	battery, balance := planAct("open Settings", `tap "Battery"`), planAct("open Bank")
	for name, c := range map[string]struct {
		want  agent.Outcome
		plans []string
	}{
		"a misread level":     {agent.Unverified, []string{battery, planDone("76%", "It is at 67%")}},
		"a misread sum":       {agent.Unverified, []string{balance, planDone("$2,480.75", "You have $2,840.75")}},
		"a switch that's off": {agent.Unverified, []string{planAct("open Settings", `tap "Display"`), planDone(`"Dark theme" on`, "")}},
		"gone, by a filter":   {agent.Unverified, []string{planAct("open Notes", `type "gift" into "Search"`), planDone(`"Groceries" gone`, "")}},
		"gone, on a new page": {agent.Unverified, []string{planAct("open Notes", `tap "New note"`), planDone(`"Groceries" gone`, "")}},

		"the level as shown":         {agent.Done, []string{battery, planDone("76%", "It is at 76%")}},
		"the sum, written otherwise": {agent.Done, []string{balance, planDone("$2,480.75", "You have $2480.75")}},
		"a deed, then a spare tap":   {agent.Done, []string{planAct("open Notes", `tap "New note"`, `type "Milk" into "Title"`, `tap "Save"`, `tap "Nothing"`), planDone("Milk", "")}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plans := planner(c.plans...)
			r := newRig(t, func(request modeltest.Request) modeltest.Reply {
				if request.Reviews() {
					return capable(request)
				}
				return plans(request)
			}, agent.Options{Reviewer: ownReviewer})
			r.Apps.Edit(func(s *apps.State) { s.Settings.Battery, s.Bank.SignedIn, s.Bank.Balance = 76, true, 248075 })
			if result := r.ends(c.want, instruction("do it")); strings.Contains(result.Reason, "reviewer") {
				t.Error(result.Reason)
			}
		})
	}
}

func TestASmallModelsStepsMustMatchItsInstruction(t *testing.T) {
	t.Parallel()
	for said, outcome := range map[string]agent.Outcome{"turn on dark theme": agent.Done, "set an alarm": agent.Unverified} {
		m := &remote{plans: []string{planAct(darkTheme...), planDone(`"Dark theme" on`, "")}}
		o := m.options(agent.Options{})
		o.Own.Traits.Constrained = true
		newRig(t, nil, o).ends(outcome, instruction(said))
	}
}
