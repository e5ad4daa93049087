package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func TestARowIsNotGoneFromAnotherPage(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	result := r.ends(agent.Failed, subgoals("open Notes", `tap "New note"`, `expect "Groceries" gone`))
	if !strings.Contains(result.Reason, "not the list") || !slices.Contains(r.noteTitles(), "Groceries") {
		t.Errorf("%+v", result)
	}
}

func TestAFieldKeepsItsNameThroughEveryEdit(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	r.ends(agent.Done, subgoals("open Notes", `tap "New note"`, `type "a" into "Note"`, `append "b" to "Note"`, `expect "Note" is "ab"`,
		`copy "c"`, `paste into "Note"`, `expect "Note" is "abc"`, `expect "Save" enabled`, `tap "Save"`))
	if !slices.ContainsFunc(r.Apps.State().Notes, func(n apps.Note) bool { return n.Body == "abc" && n.Title == "" }) {
		t.Errorf("%+v", r.Apps.State().Notes)
	}
}

func TestARowThatWasSwipedAwayIsGone(t *testing.T) {
	r := newRig(t, nil, agent.Options{Allow: []lowlevel.Kind{lowlevel.Delete}})
	r.ends(agent.Done, subgoals("open Notes", `swipe "Groceries" left`, `expect "Groceries" gone`))
	if slices.Contains(r.noteTitles(), "Groceries") {
		t.Error("the note is still there")
	}
}

func TestAGuestsNumberIsThatOfTheScreenItWasGiven(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	r.Apps.Edit(func(s *apps.State) {
		s.Notes = []apps.Note{{Title: "Plans", Body: "one"}, {Title: "Ideas", Body: "two"}}
	})
	r.ends(agent.Done, subgoals("open Notes"))
	guest, err := r.agent.Guest()
	if err != nil {
		t.Fatal(err)
	}
	screen, err := guest.Look(t.Context(), perception.Want{})
	if err != nil {
		t.Fatal(err)
	}
	meant := screen.Find(perception.Selector{Label: "Ideas"})[0]
	r.Apps.Edit(func(s *apps.State) {
		s.Notes = slices.Concat([]apps.Note{{Title: "Before"}}, s.Notes, []apps.Note{{Title: "After"}})
	})
	result, err := guest.Run(t.Context(), subgoals(fmt.Sprint("tap element ", meant.N), `read "title"`))
	if err != nil || result.Answer != "Ideas" {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestAFieldsHintIsNotReadOnceTheRunHasFoundItOut(t *testing.T) {
	for name, c := range map[string]struct {
		steps []string
		want  string
	}{
		"cleared":        {[]string{`tap "Plans"`, `type "" into "Body"`, `expect "Body" is ""`}, ""},
		"it gave way":    {[]string{`tap "New note"`, `append "a" to "Body"`, "press delete"}, ""},
		"typed since":    {[]string{`tap "Plans"`, `type "" into "Body"`, `type "x" into "Body"`, `type "Note" into "Body"`}, "Note"},
		"only overtyped": {[]string{`tap "Plans"`, `type "x" into "Body"`, `restart app "Notes"`, `tap "Plans"`}, "one"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil, agent.Options{})
			r.Apps.Edit(func(s *apps.State) { s.Notes = []apps.Note{{Title: "Plans", Body: "one"}} })
			steps := slices.Concat([]string{"open Notes"}, c.steps, []string{`read "Body"`})
			if result := r.ends(agent.Done, subgoals(steps...)); result.Answer != c.want {
				t.Errorf("read %q, want %q", result.Answer, c.want)
			}
		})
	}
}
