package highlevel

import (
	"testing"

	"github.com/tapir/tapir/lowlevel"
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
