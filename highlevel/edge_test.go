package highlevel

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/perception"
)

func TestAWholePlanOpensOnlyWhatIsInstalledAndTypesOnlyWhatWasGiven(t *testing.T) {
	s := State{Instruction: `jot "meet (me) at 6" down`, Phone: Facts{Apps: []string{"Notes", "C++"}, Secrets: []string{"PIN"}}}
	var schema struct {
		Properties map[string]struct {
			Items struct{ AnyOf []struct{ Pattern string } }
		}
	}
	model := modeltest.Script(func(r modeltest.Request) modeltest.Reply {
		if err := json.Unmarshal(r.Schema, &schema); err != nil {
			t.Fatal(err)
		}
		return modeltest.Reply{Text: `{"subgoals":[]}`}
	})
	if _, err := askForWholePlan(t.Context(), model, s); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"open Notes": true, "open C++": true, "open Mail": false, `tap "Any label"`: true,
		`type "meet (me) at 6" into "Note"`: true, `type "meet (me) at 8" into "Note"`: false,
		`type "{value}" into "Note"`: true, `type "{{secret:PIN}}" into "PIN"`: true,
	} {
		spelled := reply.Compact(text)
		allows := func(form struct{ Pattern string }) bool {
			return regexp.MustCompile(form.Pattern).MatchString(spelled[1 : len(spelled)-1])
		}
		if slices.ContainsFunc(schema.Properties["subgoals"].Items.AnyOf, allows) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}

func TestAMiscopiedTextIsRefusedWhereNoSchemaIsEnforced(t *testing.T) {
	_, err := readWholePlan(`{"subgoals":["open Notes","type \"back at 8\" into \"Note\""]}`, State{Instruction: `jot "back at 6" down`})
	if err == nil {
		t.Error("it was taken")
	}
}

func TestAnSOPIsRunOnlyIfItAccountsForTheWholeInstruction(t *testing.T) {
	const run = `run "timer" minutes="5"`
	for instruction, want := range map[string]bool{
		"start my 5 minute timer":                true,
		"start my 15 minute timer":               false,
		"don't start my 5 minute timer":          false,
		"start my 5 minute timer and call Alice": false,
		"stop my 5 minute timer":                 false,
	} {
		s := State{Instruction: instruction, SOPs: []string{`run "timer" minutes="<number>" does: start a timer for {minutes} minutes`}}
		plan, err := askForSOP(t.Context(), modeltest.Say(`{"subgoals":[`+reply.Compact(run)+`]}`), s)
		if err != nil || (len(plan.Subgoals) > 0) != want {
			t.Errorf("%s: %+v, %v", instruction, plan, err)
		}
	}
}

func TestAnSOPIsNotRunTheOtherWayRound(t *testing.T) {
	const move, rename = "move {a} from savings to {b}", "rename {a} to {b}"
	for _, c := range []struct {
		does, instruction, a, b string
		want                    bool
	}{
		{move, "move 50 to Travel from my savings", "50", "Travel", true},
		{move, "from savings, move 50 to Travel", "50", "Travel", true},
		{move, "move 50 from Travel to savings", "50", "Travel", false},
		{move, "move 50 from my Travel to the savings", "50", "Travel", false},
		{rename, "rename Plans to Ideas", "Plans", "Ideas", true},
		{rename, "rename Plans to Ideas", "Ideas", "Plans", false},
	} {
		s := State{Instruction: c.instruction, SOPs: []string{`run "it" a="<text>" b="<text>" does: ` + c.does}}
		run := `run "it" a="` + c.a + `" b="` + c.b + `"`
		plan, err := askForSOP(t.Context(), modeltest.Say(`{"subgoals":[`+reply.Compact(run)+`]}`), s)
		if err != nil || (len(plan.Subgoals) > 0) != c.want {
			t.Errorf("%+v: %+v, %v", c, plan, err)
		}
	}
}

func TestASecondModelChoosesTheStepsInAnUnknownApp(t *testing.T) {
	planner := NewReasoner(ReasonerOptions{
		Edge: true, Knows: []string{"Clock"},
		Model:    modeltest.Say(`{"subgoals":["open Clock","tap \"Stop\"","open Mail","tap \"Guess\"","expect \"Sent\""]}`),
		OnScreen: modeltest.Say(`{"status":"act","subgoals":["press back"]}`),
	})
	var s State
	var got []string
	for range 4 {
		plan, err := planner.Next(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, plan.Subgoals[0].Text)
		s.Steps = append(s.Steps, Step{Subgoal: plan.Subgoals[0], Change: perception.Change{Moved: true}})
	}
	if want := `open Clock; tap "Stop"; open Mail; press back`; strings.Join(got, "; ") != want {
		t.Errorf("%q", got)
	}
}

func TestAPlanThatOverlooksTheAppThatWasNamedIsNotFollowed(t *testing.T) {
	for instruction, want := range map[string]string{
		"write to Ann in the Mail app": "open Mail",
		"stop my Radio alarm":          "open Clock", // a step uses the name, so it is no app's here
		"stop the mail alarm":          "open Clock",
	} {
		model := modeltest.Say(`{"subgoals":["open Clock","tap \"Radio\"","expect \"Stopped\""]}`)
		planner := NewReasoner(ReasonerOptions{Edge: true, Knows: []string{"Clock"}, Model: model})
		plan, err := planner.Next(t.Context(), State{Instruction: instruction, Phone: Facts{Apps: []string{"Clock", "Mail", "Radio"}}})
		if err != nil || plan.Subgoals[0].Text != want {
			t.Errorf("%s: %+v, %v", instruction, plan, err)
		}
	}
}
