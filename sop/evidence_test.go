package sop_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/sop"
)

// saved is a run that types a value into a field, saves, and then sees a row.
func saved(t *testing.T, field, value, row, evidence string) sop.Run {
	form := page(t, "New", field, "Save")
	typing := highlevel.Step{Subgoal: lowlevel.Subgoal{Text: fmt.Sprintf("type %q into %q", value, field)}, Before: form, After: form}
	return sop.Run{
		Instruction: fmt.Sprintf("add %q to the list", value),
		Steps:       []highlevel.Step{typing, tapped("Save", form, page(t, "List", "Add", row))},
		Evidence:    []lowlevel.Subgoal{{Text: "expect " + evidence}},
	}
}

func TestOnlyEvidenceThatHoldsForOtherValuesIsKept(t *testing.T) {
	for _, c := range []struct{ field, value, row, evidence, want string }{
		{"Name", "Ada Byron", "Ada Byron", `"Ada Byron"`, `expect "{name}"`},
		{"Name", "Ada Byron", "Bob", `"Ada Byron"`, ""},
		{"Name", "Ada Byron", "Bob", `"Bob"`, ""},
		{"Name", "Ada Byron", "Bob", `"Ada Byron" gone`, ""},
		{"Name", "Ada Byron", "Ada Byron, 3 calls", `"Ada Byron, 3 calls"`, ""},
		{"Phone", "555 0100", "555 0100", `"555 0100"`, ""},
		{"Day", "May 3, 2027", "May 3, 2027", `"May 3, 2027"`, ""},
		{"Search", "Ada Byron", "Ada Byron", `"Ada Byron"`, ""},
		{"Password", "swordfish", "swordfish", `"swordfish"`, ""},
	} {
		s, err := sop.Learn(saved(t, c.field, c.value, c.row, c.evidence))
		if err != nil {
			t.Fatal(err)
		}
		got := s.Steps[len(s.Steps)-1].Do
		if got = strings.TrimPrefix(got, `tap "Save"`); got != c.want || s.GuideOnly != "" {
			t.Errorf("for %+v got\n%s", c, s.YAML())
		}
	}
}

func TestAClosingCheckIsMadeUnlessItsValueIsEmpty(t *testing.T) {
	run := saved(t, "Name", "Ada", "Ada", `"Ada"`)
	s, err := sop.Learn(run)
	if err != nil {
		t.Fatal(err)
	}
	s.Steps = s.Steps[len(s.Steps)-2:]
	for name, want := range map[string]string{"Bob": `expect "{name}"`, "": "done"} {
		r, save := sop.Replay(s, sop.ReplayOptions{Values: map[string]string{"name": name}}), run.Steps[1]
		first(t, r, highlevel.State{Screen: save.Before})
		if got := first(t, r, highlevel.State{Screen: save.After, Steps: []highlevel.Step{save}}); got != want {
			t.Errorf("for %q got %s, want %s", name, got, want)
		}
	}
}

func TestAnInstructionThatGivesAPasswordTeachesNothing(t *testing.T) {
	steps := []highlevel.Step{tapped("Balance", page(t, "Bank", "Balance", "Password manager"), page(t, "Done"))}
	for instruction, secret := range map[string]bool{
		"sign in with password hunter2 and open the balance":       true,
		"open the balance, my password is swordfish":               true,
		`open the balance (password: "p@ss word")`:                 true,
		"open the balance with 4821 as the PIN":                    true,
		"用密码abc123登录":                                              true,
		"sign in with password {{secret:bank1}} and open the bank": false,
		"open the password manager":                                false,
		"open the balance with PIN code ••••":                      false,
		"open the balance, the PIN code is abcd":                   true,
		"pin this balance":                                         false,
		"open the credit card statement":                           false,
		"open the balance for 2026":                                false,
	} {
		if _, err := sop.Learn(sop.Run{Instruction: instruction, Steps: steps}); (err != nil) != secret {
			t.Errorf("%s: got %v", instruction, err)
		}
	}
}
