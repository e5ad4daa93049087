package evidence

import (
	"testing"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/lowlevel"
)

func TestRowsThatRanTogetherHaveNoSum(t *testing.T) {
	for rows, want := range map[string]string{
		"Cafe, $2, Balance $98\nCafe, $3, $3, Balance $95": "5",
		"Cafe, $2, Cafe, $3, Cafe, $4\nCafe, $5":           "",
	} {
		if got := ValuesOf(highlevel.Step{Subgoal: lowlevel.Subgoal{Text: `collect "" as {x}`}, Value: rows})["x_sum"]; got != want {
			t.Errorf("%q: got %q, want %q", rows, got, want)
		}
	}
}
