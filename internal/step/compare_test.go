package step

import (
	"fmt"
	"testing"
)

func TestACheckThatDependsOnAHiddenPartCannotBeTold(t *testing.T) {
	const masked = "Call [NAME_1] at noon"
	for _, c := range []struct {
		check, text string
		want        string
	}{
		{`contains "noon"`, masked, "true"},
		{`contains "call [NAME_1]"`, masked, "true"},
		{`matches "no+n$"`, masked, "true"},
		{`contains "Ada"`, masked, "error"},
		{`contains "[NAME_2]"`, masked, "error"},
		{`contains "name"`, masked, "error"},
		{`matches "[0-9]"`, masked, "error"},
		{`matches "^.{8}$"`, "[NAME_1]", "error"},
		{`is "[NAME_1]"`, "[NAME_1]", "true"},
		{`is "[NAME_2]"`, "[NAME_1]", "false"},
		{`contains "Ada"`, "Call Bob", "false"},
		{`contains "Ada"`, "Use CODE_1 or [TICKET_2]", "false"},
	} {
		check, err := Parse("expect {v} "+c.check, nil)
		if err != nil {
			t.Fatal(err)
		}
		held, err := check.Holds(c.text)
		got := fmt.Sprint(held)
		if err != nil {
			got = "error"
		}
		if got != c.want {
			t.Errorf("%q %s is %s, want %s", c.text, c.check, got, c.want)
		}
	}
}
