package agent_test

import (
	"slices"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/sop"
)

func TestAVerdictDoesNotCarryToAnotherSwitch(t *testing.T) {
	t.Parallel()
	off := seed(func(s *apps.State) { s.Settings.DarkTheme, s.Settings.AutoRotate = false, false })
	l := newLearner(t).writes("enable {x} in Display", "text", "open Settings", `tap "Display"`, `turn on "{x}"`)
	l.allow, l.reviewer.Lists = "", map[string]string{"Auto-rotate": "pay"}
	l.learns(off, `enable "Dark theme" in Display`, planAct("open Settings", `tap "Display"`, `turn on "Dark theme"`), planDone(`"Dark theme" on`, ""))
	if l.on(off, apps.Options{}).ends(agent.Done, `enable "Dark theme" in Display`); !l.state().Settings.DarkTheme {
		t.Errorf("the same switch:\n%s", l.story())
	}
	const other = `enable "Auto-rotate screen" in Display`
	for name, c := range map[string]struct {
		text    string
		replies []string
	}{
		"with no reviewer": {other, nil},
		"with one":         {other, []string{planAct("press home")}},
		"by a run step":    {"let the screen turn", []string{planAct(`run "` + l.sops()[0].SOP.Name + `" x="Auto-rotate screen"`)}},
	} {
		if l.on(off, apps.Options{}).ends(agent.Declined, c.text, c.replies...); l.state().Settings.AutoRotate {
			t.Errorf("%s:\n%s", name, l.story())
		}
	}
}

func TestAVerdictCarriesToAnotherRowUnlessAPlannerChoseIt(t *testing.T) {
	t.Parallel()
	l := newLearner(t).writes("add {item} to my {note} note", "text title", "open Notes", `tap "{note}"`, `append "{item}" to "Note"`, `tap "Save"`)
	start := seed(func(s *apps.State) { s.Notes[1].Title, s.Notes[1].Body = "Shopping", "" })
	l.allow = ""
	l.learns(start, "add milk to my Shopping note", planAct("open Notes", `tap "Shopping"`, `type "milk" into "Note"`, `tap "Save"`), planDone("milk", ""))
	unchanged := func() bool {
		return slices.ContainsFunc(l.state().Notes, func(n apps.Note) bool { return n.Body == start.Notes[0].Body })
	}
	if l.on(start, apps.Options{}).ends(agent.Done, "add Tea to my Groceries note"); unchanged() {
		t.Errorf("with no model:\n%s", l.story())
	}
	// A new title makes it a screen that the reviewer has yet to judge.
	start.Notes[0].Title, l.reviewer.Lists = "Premium", map[string]string{"Premium": "pay"}
	run := planAct(`run "` + l.sops()[0].SOP.Name + `" item="Tea" note="Premium"`)
	if l.on(start, apps.Options{}).ends(agent.Declined, "tea goes in that other note", run); !unchanged() {
		t.Errorf("by a run step:\n%s", l.story())
	}
}

func TestAVerdictStaysWithItsRowInAListThatHasASensitiveOne(t *testing.T) {
	t.Parallel()
	l := newLearner(t).writes("add {item} to my {note} note", "text title", "open Notes", `tap "{note}"`, `append "{item}" to "Note"`, `tap "Save"`)
	start := seed(func(s *apps.State) { s.Notes[0].Title, s.Notes[1].Title, s.Notes[1].Body = "Premium", "Shopping", "" })
	l.allow, l.reviewer.Lists = "", map[string]string{"Premium": "pay"}
	l.learns(start, "add milk to my Shopping note", planAct("open Notes", `tap "Shopping"`, `type "milk" into "Note"`, `tap "Save"`), planDone("milk", ""))
	l.on(start, apps.Options{}).ends(agent.Done, "add Tea to my Shopping note")
	l.on(start, apps.Options{}).ends(agent.Declined, "add Tea to my Premium note")
	if got := l.state().Notes[0].Body; got != start.Notes[0].Body {
		t.Errorf("the note is now %q\n%s", got, l.story())
	}
}

func TestALearnedStepOfNobodysTypesOverTextOnlyIfItSaysSo(t *testing.T) {
	const old, learned = "Eggs, rice, lemons", "    find: {id: body, role: field}\n"
	for name, c := range map[string]struct{ body, keys, want string }{
		"learned":         {old, learned, old},
		"learned, empty":  {"", learned, "Tea"},
		"with its screen": {old, learned + "    screen: {app: " + apps.NotesApp + "}\n", old},
		"replaces":        {old, learned + "    replaces: true\n", "Tea"},
		"written":         {old, "", "Tea"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := "name: tea\ninstruction: note tea\nsteps:\n  - open Notes\n  - tap \"Groceries\"\n  - do: type \"Tea\" into \"body\"\n" + c.keys + "  - tap \"Save\"\n"
			s, err := sop.Parse("tea.yaml", []byte(file))
			if err != nil {
				t.Fatal(err)
			}
			l := newLearner(t).on(seed(func(s *apps.State) { s.Notes[0].Body = c.body }), apps.Options{})
			l.allow = ""
			result := l.run(agent.Task{SOP: &s})
			kept := slices.ContainsFunc(l.state().Notes, func(n apps.Note) bool { return n.Title == "Groceries" && n.Body == c.want })
			if !kept || (result.Outcome == agent.Declined) != (c.want == old) {
				t.Errorf("the notes are %+v after %+v\n%s", l.state().Notes, result, l.story())
			}
		})
	}
}
