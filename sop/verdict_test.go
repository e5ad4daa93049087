package sop_test

import (
	"reflect"
	"testing"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/sop"
)

func TestAStepKeepsItsAuthorAndItsVerdictOnlyForItsOwnDialog(t *testing.T) {
	made := tapped("OK", page(t, "Send 3 reminders to everybody who is in this group?", "Cancel", "OK"), page(t, "Done"), lowlevel.Send)
	made.Subgoal.Origin.Model, made.Reviewed = true, true
	s, err := sop.Parse("a.yaml", learn(t, "remind them", made).YAML())
	if err != nil {
		t.Fatal(err)
	}
	s.Steps[1].Screen.About = nil // as if a step had led to it
	for question, want := range map[string]lowlevel.Origin{
		"Send 12 reminders to everybody who is in this group?":  {Model: true, Reviewed: true, Kinds: []lowlevel.Kind{lowlevel.Send}},
		"Renew the group's plan for 12 months, with this card?": {Model: true},
	} {
		plan, err := sop.Replay(s, sop.ReplayOptions{}).Next(t.Context(), highlevel.State{Screen: page(t, question, "Cancel", "OK")})
		if err != nil || len(plan.Subgoals) != 1 || !reflect.DeepEqual(plan.Subgoals[0].Origin, want) {
			t.Errorf("under %q: got %+v, %v; want %+v", question, plan, err, want)
		}
	}
}
