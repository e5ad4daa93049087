package highlevel

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/modeltest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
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
