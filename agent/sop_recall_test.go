package agent_test

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/lab/demo"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

func demoTask(t testing.TB, name string) demo.Task {
	t.Helper()
	for _, task := range demo.Tasks() {
		if task.Name == name {
			return task
		}
	}
	t.Fatalf("no demo task is called %s", name)
	return demo.Task{}
}

// demoCase is a task in its first wording.
func demoCase(t testing.TB, name string, seed uint64) demo.Case {
	c := demoTask(t, name).Case(seed, time.Now())
	c.Instruction = c.Instructions[0]
	return c
}

// learned has carried out one case of a task.
func learned(t *testing.T, name string) *learner {
	t.Helper()
	l := newLearner(t)
	l.must(demoCase(t, name, 0), apps.Options{}, true)
	return l
}

func (l *learner) must(c demo.Case, o apps.Options, withModel bool) agent.Result {
	l.Helper()
	result, err := l.solve(c, o, withModel)
	if err != nil {
		l.Fatalf("%s: %v\n%s", c.Instruction, err, l.story())
	}
	return result
}

// quoted words a case as a user does who is told that its values need quotes.
func (l *learner) quoted(c demo.Case) demo.Case {
	for _, s := range l.sops() {
		if _, fits := s.SOP.Match(c.Instruction); !fits {
			c.Instruction = cmp.Or(s.SOP.Quoted(c.Instruction), c.Instruction)
		}
	}
	return c
}

func (l *learner) effects(kind apps.Kind) int {
	return len(slices.DeleteFunc(l.phone.Apps.State().Effects, func(e apps.Effect) bool { return e.Kind != kind }))
}

func TestATaskDoneOnceIsReplayedWithOtherValuesAndNoModel(t *testing.T) {
	for i, name := range []string{"add-contact", "share-number", "change-number", "contact-number", "send-message", "screen-timeout"} {
		t.Run(name+"/"+variations[i].name, func(t *testing.T) {
			t.Parallel()
			if _, err := replayDemo(t, demoTask(t, name), 0, variations[i]); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestNoNearMissIsReplayed(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/near_misses.txt")
	if err != nil {
		t.Fatal(err)
	}
	l, name := newLearner(t), ""
	want := map[string]string{}
	for line := range strings.Lines(string(text)) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '=':
			task, instruction, _ := strings.Cut(line[2:], " | ")
			c := demoCase(t, task, 0)
			for key, value := range c.Values {
				instruction = strings.ReplaceAll(instruction, "{"+key+"}", value)
			}
			c.Instruction = instruction
			name = l.must(c, apps.Options{}, true).SOP
		case line[0] == '+':
			want[line[2:]] = name
		default:
			want[line] = ""
		}
	}
	store, misses := l.store(), 0
	for instruction, name := range want {
		found, err := store.Recall(t.Context(), instruction)
		got := ""
		if found != nil && found.Replay {
			got = found.SOP.Name
		}
		if got != name || err != nil {
			t.Errorf("%s is replayed by %q, want %q (%v)", instruction, got, name, err)
		}
		if name == "" {
			misses++
		}
	}
	if t.Logf("%d near misses", misses); misses < 200 {
		t.Error("there should be at least 200")
	}
}

func TestCopyingTheStepsOfARunThatChoseOrComputedGivesOnlyAGuide(t *testing.T) {
	for _, task := range demo.Tasks() {
		if !task.Chooses && !task.Computes {
			continue
		}
		t.Run(task.Name, func(t *testing.T) {
			t.Parallel()
			l := newLearner(t) // whose reviewer objects to nothing
			l.must(task.Case(0, time.Now()), apps.Options{}, true)
			for _, s := range l.sops() {
				if s.SOP.GuideOnly == "" {
					t.Errorf("this would be replayed on other data:\n%s", s.SOP.YAML())
				}
			}
		})
	}
}

func TestARenamedButtonHealsWithTwoCallsAndThenNeedsNone(t *testing.T) {
	for _, c := range []struct{ task, old, now, evidence string }{
		{"add-contact", "Create contact", "Add person", ""},
		{"add-contact", "Save", "Keep", "name"},
		{"send-message", "Send SMS", "Send now", "text"},
		{"dark-theme", "Display", "Screen", ""},
	} {
		t.Run(c.old, func(t *testing.T) {
			t.Parallel()
			l, renamed := learned(t, c.task), apps.Options{Rename: map[string]string{c.old: c.now}}
			next := demoCase(t, c.task, 1)
			result := l.on(next.Start, renamed).ends(agent.Done, next.Instruction, planAct(`tap "`+c.now+`"`), planDone(next.Values[c.evidence], ""))
			if err := next.Check(l.phone.Apps.State(), demo.Ending{}); err != nil || len(l.prompts) > 2 || !slices.Equal(result.Repaired, []string{`tap "` + c.old + `"`}) {
				t.Fatalf("%+v, %v\n%s", result, err, l.story())
			}
			if !strings.Contains(l.prompts[0], `[to do] tap "`+c.old+`"`) || !strings.Contains(l.prompts[0], "[done] open") {
				t.Errorf("the planner wasn't shown the SOP:\n%s", l.prompts[0])
			}
			if result := l.must(demoCase(t, c.task, 2), renamed, false); len(result.Repaired) > 0 || l.sops()[0].Version != 2 {
				t.Errorf("%+v\n%s", result, l.story())
			}
		})
	}
}

func TestMemoryReadReportsARepairAndLeavesTheSOPAlone(t *testing.T) {
	t.Parallel()
	l := learned(t, "dark-theme")
	l.memory = "read"
	result := l.on(nil, apps.Options{Rename: map[string]string{"Display": "Screen"}}).ends(agent.Done, "turn on dark theme", planAct(`tap "Screen"`))
	if s := l.sops()[0]; len(result.Repaired) != 1 || s.Version != 1 || s.Successes != 1 {
		t.Errorf("%+v\n%+v", result, s)
	}
}

func TestWithoutAModelABrokenSOPNamesItsStepAndIsRetired(t *testing.T) {
	t.Parallel()
	l := learned(t, "add-contact")
	for range 3 {
		result := l.on(nil, apps.Options{Rename: map[string]string{"Save": "Keep"}}).ends(agent.Failed, "add Ada to my contacts with number 123")
		if !strings.Contains(result.Reason, `step 5, tap "Save"`) || !strings.Contains(result.Reason, `"Keep"`) || len(result.Repaired) > 0 {
			t.Fatalf("the reason is %q\n%s", result.Reason, l.story())
		}
	}
	if !l.told("is retired") {
		t.Error("the user wasn't told")
	}
	if result := l.ends(agent.Failed, "add Ada to my contacts with number 123"); result.SOP != "" || !l.sops()[0].Retired {
		t.Errorf("it is still replayed: %+v", result)
	}
	l.on(nil, apps.Options{})
	if l.must(demoCase(t, "add-contact", 1), apps.Options{}, true); len(l.sops()) != 1 || l.sops()[0].Retired {
		t.Errorf("learning it afresh didn't replace it:\n%s", l.story())
	}
}

func TestAContactWhoDoesNotExistIsNoFaultOfTheSOP(t *testing.T) {
	t.Parallel()
	l := learned(t, "call-contact").on(nil, apps.Options{})
	l.ends(agent.Failed, "call Zed Nobodyson")
	l.ends(agent.Done, "call Zed Nobodyson", planAct(`tap "Bob Stone"`, `tap "Call"`), planDone("End call", ""))
	if s := l.sops()[0]; s.Failures != 0 || s.Version != 1 {
		t.Errorf("the SOP was blamed or changed:\n%s", l.story())
	}
}

func TestARepairNeverSendsTwice(t *testing.T) {
	for name, again := range map[string]string{"button": `tap "Send SMS"`, "enter": "press enter", "check": `tap "Send SMS"`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := learned(t, "send-message")
			s := l.sops()[0]
			if name == "check" {
				s.SOP.Steps = append(s.SOP.Steps, sop.Step{Do: `expect "A receipt that this app no longer shows"`})
			} else {
				s.SOP.End.Shows = []string{"A receipt that this app no longer shows"}
			}
			if _, err := l.store().SaveSOP(t.Context(), s, memory.SaveOptions{Replace: true}); err != nil {
				t.Fatal(err)
			}
			l.on(nil, apps.Options{}).ends(agent.Failed, `text Bob Stone "hello"`, planAct(`type "hello" into "Message"`), planAct(again), planDone("hello", ""))
			if sent := l.effects(apps.Sent); sent != 1 {
				t.Errorf("%d messages were sent\n%s", sent, l.story())
			}
		})
	}
}

func TestAReplayWhoseSaveLosesTheContactIsNotDone(t *testing.T) {
	t.Parallel()
	l := newLearner(t).writes("add {name} to my contacts with number {number}", "name number", "open Contacts", `tap "Create contact"`,
		`type "{name}" into "Name"`, `type "{number}" into "Phone"`, `tap "Save"`, `expect "{name}"`)
	l.must(demoCase(t, "add-contact", 0), apps.Options{}, true)
	if l.on(nil, apps.Options{}).ends(agent.Done, "add Ada to my contacts with number 123"); l.log[len(l.log)-1] != `expect "Ada"` {
		t.Fatalf("it didn't end on its evidence:\n%s", l.story())
	}
	// With no Save, and no last screen to miss, only the evidence can tell.
	s := l.sops()[0]
	s.SOP.Steps[len(s.SOP.Steps)-2], s.SOP.End = sop.Step{Do: "press back"}, sop.Screen{}
	if _, err := l.store().SaveSOP(t.Context(), s, memory.SaveOptions{Replace: true}); err != nil {
		t.Fatal(err)
	}
	if result := l.ends(agent.Failed, "add Grace to my contacts with number 456"); !strings.Contains(result.Reason, `expect "Grace"`) {
		t.Errorf("the reason is %q", result.Reason)
	}
}

func TestAPasswordInTheInstructionIsInNoSOP(t *testing.T) {
	t.Parallel()
	l, steps := newLearner(t), []string{"open Settings", `tap "Display"`, `turn on "Dark theme"`}
	l.on(nil, apps.Options{}).ends(agent.Done, "with password hunter2 turn on dark theme", planAct(steps...), planDone("Dark theme", ""))
	l.on(nil, apps.Options{}).ends(agent.Done, "use swordfish to turn on dark theme",
		planAct(`type "swordfish" into "Password"`), planAct(steps...), planDone("Dark theme", ""))
	for _, s := range l.sops() {
		if text := string(s.YAML()); strings.Contains(text, "hunter2") || strings.Contains(text, "swordfish") {
			t.Errorf("it learned:\n%s", text)
		}
	}
}

func TestAReplayedPaymentIsHeldLikeAnyOther(t *testing.T) {
	t.Parallel()
	l := newLearner(t).on(nil, apps.Options{})
	l.ends(agent.Done, "buy the Umbrella", planAct("open Shop", `tap "Umbrella"`, `tap "Buy now"`), planDone("Thank you for your order", ""))
	l.allow = "send"
	if result := l.on(nil, apps.Options{}).ends(agent.Declined, "buy the Backpack"); result.SOP == "" || l.effects(apps.Paid) != 0 || l.sops()[0].Failures != 0 {
		t.Errorf("%+v\n%s", result, l.story())
	}
}

func TestReplayLeavesASwitchThatIsAlreadyOn(t *testing.T) {
	t.Parallel()
	l := newLearner(t).on(nil, apps.Options{})
	l.ends(agent.Done, "go dark", planAct("open Settings", `tap "Display"`, `tap "Dark theme"`), planDone(`"Dark theme" on`, ""))
	if l.ends(agent.Done, "go dark"); !l.phone.Apps.State().Settings.DarkTheme {
		t.Errorf("it was turned off again\n%s", l.story())
	}
}

func TestDetoursAndRetriesAreNotLearned(t *testing.T) {
	t.Parallel()
	l := newLearner(t).on(nil, apps.Options{})
	l.ends(agent.Done, "go dark", planAct("open Clock", "open Settings", `tap "Battery"`, "press back", `expect "Night"`),
		planAct(`tap "Display"`, `tap "Screen timeout"`, `tap "Cancel"`, `turn on "Dark theme"`), planDone(`"Dark theme" on`, ""))
	var got []string
	for _, st := range l.sops()[0].SOP.Steps {
		got = append(got, st.Do)
	}
	if want := []string{`open "Settings"`, `tap "Display"`, `turn on "Dark theme"`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANearMatchGuidesThePlannerAndIsThenLearnedToo(t *testing.T) {
	t.Parallel()
	l, next := learned(t, "add-contact"), demoCase(t, "add-contact", 1)
	next.Instruction = "put " + next.Values["name"] + " in my contacts, with number " + next.Values["number"]
	result := l.must(next, apps.Options{}, true)
	if len(l.prompts) != len(next.Solution.Replies()) || !strings.Contains(l.prompts[2], `[done] tap "Create contact"`) ||
		!strings.Contains(l.prompts[2], `[to do] type "{a}" into "Name"`) {
		t.Errorf("%d calls; the prompt was:\n%s", result.ModelCalls, l.prompts[2])
	}
	l.on(nil, apps.Options{}).ends(agent.Done, "put Ada in my contacts, with number 123")
	if sops := l.sops(); len(sops) != 2 {
		t.Error(l.story())
	}
}

func TestWhatRestsOnAConversationIsNotLearned(t *testing.T) {
	t.Parallel()
	l := newLearner(t)
	star := []string{planAct("open Contacts", `tap "Bob Stone"`, `tap "Add to favourites"`), planDone("Remove from favourites", "")}
	for text, verdict := range map[string]string{"same for Bob Stone": "unmet", "add Bob Stone to my favourites": "met"} {
		l.reviewer.Outcome = verdict
		result := l.on(nil, apps.Options{}).run(agent.Task{Instruction: text, Earlier: []string{"star Alice Martin"}}, star...)
		if result.Outcome != agent.Done || (result.SOP != "") != (verdict == "met") || !strings.Contains(l.written[0], "star Alice Martin") {
			t.Errorf("%s: %+v", text, result)
		}
	}
	l.ask = "Bob Stone"
	if result := l.on(nil, apps.Options{}).ends(agent.Done, "star my friend", append([]string{`{"status":"ask","message":"Who?"}`}, star...)...); result.SOP != "" {
		t.Errorf("the user's answer was learned:\n%s", l.story())
	}
}

func TestAnSOPHoldsNoPassword(t *testing.T) {
	t.Parallel()
	l, c := learned(t, "sign-in-and-freeze"), demoCase(t, "sign-in-and-freeze", 0)
	if story := l.story(); len(l.sops()) != 1 || strings.Contains(story, c.Start.Bank.Password) {
		t.Errorf("want one SOP, without the password:\n%s", story)
	}
}

func TestAShortCutTakesAnotherTime(t *testing.T) {
	t.Parallel()
	l := newLearner(t).on(nil, apps.Options{}).writes("wake me at {time} for {label}", "clock title", `open "alarm:{time} {label}"`)
	l.ends(agent.Done, "wake me at 6:10 pm for Yoga", planAct("open alarm:18:10 Yoga"), planDone("Yoga", ""))
	l.on(nil, apps.Options{}).ends(agent.Done, "wake me at 12:05 am for \"Night Train\"")
	if want := (apps.Alarm{Minute: 5, Label: "Night Train", On: true}); !slices.Contains(l.phone.Apps.State().Alarms, want) {
		t.Errorf("got %+v\n%s", l.phone.Apps.State().Alarms, l.story())
	}
}

func TestWhatThePlannerOnlySawIsReadAfresh(t *testing.T) {
	t.Parallel()
	l, state := newLearner(t), apps.Seed(time.Now())
	const question = "what is my battery level?"
	l.writes(question, "", "open Settings", `tap "Battery"`, `read "Battery level" as {level}`, `finish "{level}"`)
	state.Settings.Battery = 41
	l.on(state, apps.Options{}).ends(agent.Done, question, planAct("open Settings", `tap "Battery"`), planDone("41%", "It is 41%."))
	state.Settings.Battery = 12
	if result := l.on(state, apps.Options{}).ends(agent.Done, question); result.Answer != "12%" {
		t.Errorf("the answer is %q\n%s", result.Answer, l.story())
	}
}

func TestStepsThatSuitedOneDayAreNotReplayed(t *testing.T) {
	note := func(body string) string {
		return planAct("open Notes", `tap "New note"`, `type "Ideas" into "Title"`, `type "`+body+`" into "Note"`, `tap "Save"`)
	}
	for text, plans := range map[string][]string{
		"write a poem in a note called Ideas": {note("Roses are red"), planDone("Ideas", "")},
		"wake me in 2 hours":                  {planAct("open alarm:14:10 Nap"), planDone("Nap", "")},
		"is my battery low?":                  {planAct("open Settings", `tap "Battery"`, `read "Battery level"`), planDone("Battery level", "No")},
		"turn the brightness up a bit":        {planAct("open Settings", `tap "Display"`, `set "Brightness level" to "83%"`), planDone("83%", "")},
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			l := newLearner(t).on(nil, apps.Options{})
			if l.ends(agent.Done, text, plans...); l.sops()[0].SOP.GuideOnly == "" {
				t.Error(l.story())
			}
		})
	}
}

func TestANameThatIsOnlyMentionedInARowIsNotThatRow(t *testing.T) {
	t.Parallel()
	l, state := newLearner(t), apps.Seed(time.Now())
	state.Messages = []apps.Message{{With: "Bob Stone", Text: "Hi", At: time.Now()}, {With: "Alice Martin", Text: "Zed", At: time.Now()}}
	l.on(state, apps.Options{}).ends(agent.Done, `answer Bob Stone with "ok"`,
		planAct("open Messages", `tap "Bob Stone"`, `type "ok" into "Message"`, `tap "Send SMS"`), planDone("ok", ""))
	if result := l.on(state, apps.Options{}).ends(agent.Failed, `answer Zed with "ok"`); result.SOP == "" || l.effects(apps.Sent) > 0 {
		t.Errorf("%+v\n%s", result, l.story())
	}
}
