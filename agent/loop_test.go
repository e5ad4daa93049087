package agent_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
)

var darkTheme = []string{"open Settings", `tap "Display"`, `turn on "Dark theme"`}

func TestBuiltinFindsOrFollowsTheWay(t *testing.T) {
	for _, text := range []string{
		"turn on dark theme",
		"open Settings and turn on dark theme",
		`open Settings, tap Display, then turn on "Dark theme"`,
	} {
		r := newRig(t, nil, agent.Options{})
		if result := r.ends(agent.Done, instruction(text)); !r.Apps.State().Settings.DarkTheme || result.ModelCalls != 0 {
			t.Errorf("%s: %+v, and the theme is not dark", text, result)
		}
	}
}

func TestBuiltinOpensAPageWhenNoAppHasTheName(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	r.ends(agent.Done, instruction("open Display"))
	if pages := r.Apps.State().UI.Tasks[apps.SettingsApp]; pages[len(pages)-1].Name != "Display" {
		t.Errorf("on %q", pages[len(pages)-1].Name)
	}
}

func TestBuiltinSaysWhenItNeedsAModel(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	result := r.ends(agent.Failed, instruction("open Messages and tell Alice that I am late"))
	if !strings.Contains(result.Reason, "model") || len(r.Apps.State().Effects) > 0 {
		t.Errorf("%+v", result)
	}
}

func TestBuiltinDoesNotTypeASecondRequest(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	if result := r.ends(agent.Failed, instruction("open Notes, tap New note, tap Title, type milk and save it")); !strings.Contains(result.Reason, "model") || len(r.Inputs()) > 0 {
		t.Errorf("%+v", result)
	}
	r.ends(agent.Done, instruction("open Notes, tap New note, tap Title, type milk and eggs"))
}

func TestDoStopsAtTheStepThatFails(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	result := r.ends(agent.Failed, subgoals("open Settings", `tap "Display"`, `tap "No such row"`, `turn on "Dark theme"`))
	if result.Steps != 3 || !strings.Contains(result.Reason, "No such row") || r.Apps.State().Settings.DarkTheme {
		t.Errorf("%+v", result)
	}
}

func TestSubgoalsPlannedAheadNeedNoFurtherCall(t *testing.T) {
	r := newRig(t, planner(planAct(darkTheme...), planDone(`"Dark theme" on`, "")), agent.Options{})
	if result := r.ends(agent.Done, instruction("go dark")); result.ModelCalls != 2 || !r.Apps.State().Settings.DarkTheme {
		t.Errorf("%+v", result)
	}
}

func TestASurpriseDropsTheRestOfThePlanAndIsReported(t *testing.T) {
	giveUp := `{"status":"give_up","message":"no such page"}`
	r := newRig(t, planner(planAct("open Settings", `tap "Nowhere"`, `tap "Display"`), giveUp), agent.Options{})
	result := r.ends(agent.Failed, instruction("go nowhere"))
	if result.Steps != 2 || result.Reason != "no such page" || !strings.Contains(r.lastPrompt(), `2. tap "Nowhere" -> FAILED`) {
		t.Errorf("%+v after\n%s", result, r.lastPrompt())
	}
}

func TestAValueIsCarriedBetweenAppsAsText(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	const name = `it's "x" {v} {{secret:PIN}}`
	r.Apps.Edit(func(s *apps.State) { s.Settings.DeviceName = name })
	r.ends(agent.Done, subgoals("open Settings", `tap "About phone"`, `read "Device name" as {v}`,
		"open Notes", `tap "New note"`, `type "{v}" into "Title"`, `tap "Save"`))
	if !slices.ContainsFunc(r.Apps.State().Notes, func(n apps.Note) bool { return n.Title == name }) {
		t.Errorf("notes: %+v", r.Apps.State().Notes)
	}
}

func TestCodeCountsAndAddsAList(t *testing.T) {
	plans := planner(planAct("open Bank", `tap "Transactions"`, `collect "Kiosk" as {spent}`), planDone("Kiosk", "{spent_count} for {spent_sum}"))
	r := newRig(t, plans, agent.Options{})
	r.Apps.Edit(func(s *apps.State) {
		s.Bank.SignedIn, s.Bank.Transactions = true, nil
		for i := range 40 {
			payee := []string{"Kiosk", "Garage"}[i%2]
			s.Bank.Transactions = append(s.Bank.Transactions, apps.Transaction{Payee: payee, Amount: -110, At: time.Now().AddDate(0, 0, -i)})
		}
	})
	if result := r.ends(agent.Done, instruction("what did I spend at the kiosk?")); result.Answer != "20 for 22.00" {
		t.Errorf("%+v", result)
	}
}

func TestTwoUselessStepsInTurnAreStoppedWithinThreeRounds(t *testing.T) {
	calls := 0
	r := newRig(t, func(modeltest.Request) modeltest.Reply {
		calls++
		return modeltest.Reply{Text: planAct([]string{"press home", "open Settings"}[calls%2])}
	}, agent.Options{})
	result := r.ends(agent.Failed, instruction("dither"))
	warned := slices.IndexFunc(r.requests, func(r modeltest.Request) bool { return strings.Contains(r.Prompt, "circle") })
	if !strings.Contains(result.Reason, "stuck") || warned < 0 || warned > 5 || result.Steps > 7 {
		t.Errorf("%+v, warned at request %d", result, warned)
	}
}

func TestScrollingALongListIsNoStall(t *testing.T) {
	plans := []string{planAct("open Contacts")}
	for range 10 {
		plans = append(plans, planAct("scroll down"))
	}
	r := newRig(t, planner(append(plans, planDone("Person", ""))...), agent.Options{})
	r.Apps.Edit(func(s *apps.State) {
		s.Contacts = nil
		for i := range 300 {
			s.Contacts = append(s.Contacts, apps.Contact{Name: fmt.Sprintf("Person %03d", i)})
		}
	})
	r.ends(agent.Done, instruction("browse"))
	if strings.Contains(r.lastPrompt(), "circle") {
		t.Errorf("warned:\n%s", r.lastPrompt())
	}
}

func TestLimitsEndARunAsFailed(t *testing.T) {
	for reason, o := range map[string]agent.Options{
		"--max-steps":  {MaxSteps: 2},
		"--max-tokens": {MaxTokens: 1},
		"--timeout":    {Timeout: time.Nanosecond},
	} {
		server := modeltest.Start(t, planner(planAct(darkTheme[:2]...), planAct(darkTheme[2])))
		server.Setenv(t)
		o.Model = "ollama:scripted"
		r := newRig(t, nil, o)
		if result := r.ends(agent.Failed, instruction("go dark")); !strings.Contains(result.Reason, reason) || r.Apps.State().Settings.DarkTheme {
			t.Errorf("%s: %+v", reason, result)
		}
	}
}

func TestACostLimitRefusesAHostedModelWithNoPrice(t *testing.T) {
	server := modeltest.Start(t, planner(planAct(darkTheme...)))
	server.Setenv(t)
	r := newRig(t, nil, agent.Options{Model: "anthropic:scripted", MaxCost: 1})
	result, err := r.agent.Run(t.Context(), instruction("go dark"))
	if err != nil || result.ModelCalls > 0 || !strings.Contains(result.Reason, "has no price") {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestUnusableRepliesAreAModelError(t *testing.T) {
	for _, reply := range []string{"I did it!", `{"status":"finished"}`, `{"status":"act","subgoals":[]}`, `{"status":"done","evidence":"Sett`, `<think>{"status":"done"}</think>`} {
		r := newRig(t, modeltest.Say(reply), agent.Options{})
		if result := r.ends(agent.ModelError, instruction("anything")); result.ModelCalls != 3 || len(r.Inputs()) > 0 {
			t.Errorf("%s: %+v", reply, result)
		}
	}
}

func TestAModelsRefusalIsCounted(t *testing.T) {
	const refusal = `{"choices":[{"finish_reason":"stop","message":{"refusal":"no"}}],"usage":{"prompt_tokens":7,"completion_tokens":1}}`
	modeltest.Start(t, modeltest.Play(modeltest.Reply{Raw: refusal})).Setenv(t)
	r := newRig(t, nil, agent.Options{Model: "openai:any"})
	if result := r.ends(agent.ModelError, instruction("anything")); result.ModelCalls != 1 || result.InputTokens != 7 {
		t.Errorf("%+v", result)
	}
}

func TestThePlannersQuestionGoesToTheUserOrDeclines(t *testing.T) {
	plans := []string{`{"status":"ask","message":"Which theme?"}`, planAct(darkTheme...), planDone(`"Dark theme" on`, "")}
	alone := newRig(t, planner(plans...), agent.Options{})
	if result := alone.ends(agent.Declined, instruction("change the theme")); !strings.Contains(result.Reason, "Which theme?") {
		t.Errorf("%+v", result)
	}
	r := newRig(t, planner(plans...), agent.Options{Ask: func(context.Context, string, string) (string, error) { return "the gloomy one", nil }})
	r.ends(agent.Done, instruction("change the theme"))
	if !strings.Contains(r.lastPrompt(), "the gloomy one") {
		t.Errorf("the answer is not in\n%s", r.lastPrompt())
	}
}

func TestThePlannerSeesTheTipsOfTheAppInFront(t *testing.T) {
	r := newRig(t, planner(planAct("open Settings"), planDone("Display", "")), agent.Options{})
	store := r.store()
	for app, text := range map[string]string{"Settings": "themes are under Display", "Clock": "I get up at six"} {
		if _, err := store.AddTip(t.Context(), memory.Tip{App: app, Text: text}); err != nil {
			t.Fatal(err)
		}
	}
	r.ends(agent.Done, instruction("show the settings"))
	if prompt := r.lastPrompt(); !strings.Contains(prompt, "under Display") || strings.Contains(prompt, "at six") {
		t.Error(prompt)
	}
}

func (r *rig) store() *memory.Store {
	store, err := memory.Open(r.t.Context(), r.home)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { store.Close() })
	return store
}

func TestStoppingWhileTheModelHangsFreesThePhone(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	modeltest.Start(t, func(modeltest.Request) modeltest.Reply {
		stop()
		return modeltest.Reply{Hang: true}
	}).Setenv(t)
	r := newRig(t, nil, agent.Options{Model: "ollama:scripted"})
	var last agent.Event
	result, err := r.agent.Run(ctx, agent.Task{Instruction: "wait", OnEvent: func(e agent.Event) { last = e }})
	if err != nil || result.Outcome != agent.Cancelled || last.Type != "result" || len(r.Inputs()) > 0 {
		t.Fatalf("%+v, %v, last event %+v", result, err, last)
	}
	r.ends(agent.Done, subgoals(darkTheme...))
}

func TestEachStepIsInTheJournalBeforeTheNextBegins(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	store, checked := openJournal(t, r.home), 0
	_, err := r.agent.Run(t.Context(), agent.Task{Subgoals: darkTheme, OnEvent: func(e agent.Event) {
		if e.Type != "subgoal" {
			return
		}
		checked++
		if run, err := store.Run(t.Context(), e.Run); err != nil || run.Steps != e.Step-1 || run.Outcome != "" {
			t.Errorf("at step %d the journal has %+v, %v", e.Step, run, err)
		}
	}})
	if run, _ := store.Run(t.Context(), "last"); err != nil || checked != 3 || run.Outcome != "done" {
		t.Errorf("%+v, %v after %d steps", run, err, checked)
	}
}

func TestAPasswordWrittenOutIsNeitherShownNorStored(t *testing.T) {
	t.Parallel()
	const password = "hunter2-Zq9"
	typing := `type "` + password + `" into "Password"`
	for _, c := range []struct {
		want  agent.Outcome
		steps []string
	}{
		{agent.Done, []string{"open Bank", typing}},
		{agent.Done, []string{"open Bank", `type "hunter2" into "Password"`, `set "Password" to "` + password + `"`}},
		{agent.Failed, []string{typing}},
		{agent.Failed, []string{`tap "Nothing"`, typing}},
	} {
		r := newRig(t, nil, agent.Options{Allow: []lowlevel.Kind{lowlevel.Secret}})
		r.ends(c.want, subgoals(c.steps...))
		kept := asJSON(r.events)
		files, _ := filepath.Glob(filepath.Join(r.home, "tapir.db*"))
		for _, file := range files {
			data, _ := os.ReadFile(file)
			kept += string(data)
		}
		if len(files) == 0 || strings.Contains(kept, "hunter2") || strings.Contains(kept, "-Zq9") {
			t.Errorf("%q: there is no database, or the password is in it or in\n%s", c.steps, asJSON(r.events))
		}
	}
}

func TestOneDigitOfAPINDoesNotGarbleTheAnswer(t *testing.T) {
	r := newRig(t, nil, agent.Options{Allow: []lowlevel.Kind{lowlevel.Secret}})
	r.Apps.Edit(func(s *apps.State) { s.Settings.DeviceName = "7,170.77" })
	result := r.ends(agent.Done, subgoals("open Bank", `type 7 into "Password"`, "open settings:about", `read "Device name"`))
	if result.Answer != "7,170.77" || strings.Contains(asJSON(r.events), "type 7") || strings.Contains(asJSON(r.events), `\"7\"`) {
		t.Errorf("%q, after %s", result.Answer, asJSON(r.events))
	}
}

func TestACardNumberWrittenOutIsNotStored(t *testing.T) {
	const card = "4111 1111 1111 1111"
	r := newRig(t, nil, agent.Options{Allow: []lowlevel.Kind{lowlevel.Secret}})
	r.ends(agent.Done, subgoals("open Notes", `tap "New note"`, `type "`+card+`" into "Title"`))
	if kept := testenv.EveryByte(t, r.home); !strings.Contains(kept, "New note") || strings.Contains(kept, card) {
		t.Error("the run isn't stored, or the card is")
	}
}

func TestDeviceFaultsEndARunWithTheirRemedy(t *testing.T) {
	for remedy, fault := range map[string]func(*rig){
		"Security": func(r *rig) { r.Inject(func(f *android.Faults) { f.InjectDenied = true }) },
		"nlock":    func(r *rig) { r.Apps.Edit(func(s *apps.State) { s.UI.Locked, s.Settings.PIN = true, "1234" }) },
	} {
		r := newRig(t, nil, agent.Options{})
		fault(r)
		if result := r.ends(agent.DeviceError, subgoals(darkTheme...)); !strings.Contains(result.Reason, remedy) {
			t.Errorf("%+v", result)
		}
	}
}

func TestWithNoPlannerTheActorGetsTheWholeInstruction(t *testing.T) {
	r := newRig(t, modeltest.Say(`{"action":"open","text":"Settings"}`, `{"action":"none"}`), agent.Options{Planner: "none", MaxSteps: 3})
	result, err := r.agent.Run(t.Context(), instruction("show me the settings"))
	if err != nil || r.Apps.State().UI.Front != "com.android.settings" || !strings.Contains(r.lastPrompt(), "show me the settings") {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestAFilledFieldKeepsTheNameThatItWasFilledBy(t *testing.T) {
	r := newRig(t, nil, agent.Options{Helper: "off"})
	result := r.ends(agent.Done, subgoals("open Notes", `tap "New note"`, `type "one" into "Note"`, `type "Plan" into "Title"`, `type "two" into "note"`, `read "Note"`))
	if result.Answer != "two" {
		t.Errorf("read %q", result.Answer)
	}
}

func TestALongPasswordIsScrubbedBeforeAChangeIsCutShort(t *testing.T) {
	password := strings.Repeat("hunter-two ", 7) + "end"
	r := newRig(t, nil, agent.Options{Allow: []lowlevel.Kind{lowlevel.Secret}})
	r.ends(agent.Done, subgoals("open Bank", `type "`+password+`" into "Password"`, "open Notes", `tap "New note"`, `type "`+password+`" into "Title"`))
	if kept := asJSON(r.events); strings.Contains(kept, "hunter") {
		t.Errorf("a part of the password is in\n%s", kept)
	}
}
