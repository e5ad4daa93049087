package highlevel

import (
	"slices"
	"testing"
)

func FuzzAPlanHasWhatItsStatusNeeds(f *testing.F) {
	f.Add(`<think>{"status":"done"}</think>{"status":"act","subgoals":["tap \"A\"",7],"notes":null}`)
	f.Add("```json\n" + `{"status":"Done","evidence":["\"Wi-Fi\" on","expect “x” gone","{a} \\"],"message":3}` + "\n```")
	f.Add(`{"status":"ask","message":"Which?"}`)
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := readPlan(text)
		if err != nil {
			return
		}
		if !slices.Contains([]Status{Act, Done, Ask, GiveUp}, plan.Status) || (plan.Status == Act) != (len(plan.Subgoals) > 0) ||
			len(plan.Subgoals) > maxPlanned || plan.Status == Ask && plan.Message == "" {
			t.Errorf("got %+v", plan)
		}
	})
}
