package highlevel

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

func TestAQuotationIsTypedAsTheUserWroteIt(t *testing.T) {
	for _, c := range []struct{ instruction, typed, want string }{
		{`jot “meet me at 6” down`, "meet me at 8", "meet me at 6"},
		{`jot "OK then" down`, "ok then", "OK then"},
		{`jot "red wine" down`, "red wire", "red wire"},                                       // too short to tell
		{`translate "one two three" to French`, "un deux trois", "un deux trois"},             // no copy
		{`change "back at 5" so that it says back at 6`, "back at 6", "back at 6"},            // the user's own words
		{`send "your code is X" with the code`, "your code is {code}", "your code is {code}"}, // a value
	} {
		plan := verbatim([]lowlevel.Subgoal{{Text: `type "` + c.typed + `" into "Text"`}, {Text: `expect "` + c.typed + `"`}}, c.instruction)
		if plan[0].Text != `type "`+c.want+`" into "Text"` || plan[1].Text != `expect "`+c.want+`"` {
			t.Errorf("%s: %+v", c.instruction, plan)
		}
	}
}

func TestTheEdgePlannerIsToldOfAHundredApps(t *testing.T) {
	s := State{Instruction: "text Bob"}
	for i := range 100 {
		s.Phone.Apps = append(s.Phone.Apps, fmt.Sprintf("Program %d", i))
	}
	var prompt string
	model := modeltest.Script(func(r modeltest.Request) modeltest.Reply {
		prompt = r.Prompt
		return modeltest.Reply{Text: `{"status":"give_up"}`}
	})
	_, err := NewReasoner(ReasonerOptions{Model: model, Traits: models.Traits{Context: 8192}, Edge: true}).Next(t.Context(), s)
	if err != nil || !strings.Contains(prompt, "Program 99") {
		t.Error(prompt, err)
	}
}

func TestAnAppWhoseFirstPageHasAnArrowIsOpenedAgainOnce(t *testing.T) {
	arrowed := perception.Screen{App: "com.example.app", Elements: []perception.Element{{N: 1, Label: "Navigate up"}}}
	model := modeltest.Say(`{"status":"act","subgoals":["open App","expect \"Start\""]}`)
	planner := NewReasoner(ReasonerOptions{Model: model, Edge: true})
	var s State
	var got []string
	for _, after := range []perception.Screen{arrowed, {App: "com.example.launcher"}, arrowed, arrowed} {
		plan, err := planner.Next(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, plan.Subgoals[0].Text)
		s.Steps, s.Screen = append(s.Steps, Step{Subgoal: plan.Subgoals[0]}), after
	}
	if want := []string{"open App", "press back", "open App", `expect "Start"`}; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}
