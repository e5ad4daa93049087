package agent_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/view"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/sop"
)

const planGiveUp = `{"status":"give_up","message":"no way"}`

func (r *rig) noteTitles() (titles []string) {
	for _, n := range r.Apps.State().Notes {
		titles = append(titles, n.Title)
	}
	slices.Sort(titles)
	return titles
}

func TestABranchIsTakenFromEverySourceOfSteps(t *testing.T) {
	lines := func(limit string) []string {
		return []string{`let {left} = 12.50 - 3`, "open Settings", `tap "Display"`,
			"if {left} < " + limit, `turn on "Dark theme"`, "else", `let {left} = 0`, "end"}
	}
	for limit, dark := range map[string]bool{"10": true, "9.5": false} {
		steps := lines(limit)
		check := func(source string, r *rig, task agent.Task, outcome agent.Outcome) {
			result := r.ends(outcome, task)
			left := map[bool]string{true: "9.50", false: "0"}[dark]
			if r.Apps.State().Settings.DarkTheme != dark || !maps.Equal(result.Values, map[string]string{"left": left}) {
				t.Errorf("%s, under %s: the wrong branch was taken: %+v", source, limit, result)
			}
		}
		check("do", newRig(t, nil, agent.Options{}), subgoals(steps...), agent.Done)
		check("spelled out", newRig(t, nil, agent.Options{}), instruction(strings.Join(steps, "; ")), agent.Done)
		check("a plan", newRig(t, planner(planAct(steps...), planGiveUp), agent.Options{}), instruction("go dark"), agent.Failed)
		file, err := sop.Parse("dark.yaml", []byte("name: dark\ninstruction: go dark\nsteps: "+asJSON(steps)))
		if err != nil {
			t.Fatal(err)
		}
		check("an SOP file", newRig(t, nil, agent.Options{}), agent.Task{SOP: &file}, agent.Done)
		whole := planAct(append(steps, `expect "Brightness"`)...)
		check("an edge plan", newRig(t, planner(whole), agent.Options{Edge: new(true), Own: agent.Parts{Knows: []string{"Settings"}}}), instruction("turn on dark display"), agent.Done)
	}
}

func TestForEachMakesARoundForEachLine(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	r.Apps.Edit(func(s *apps.State) { s.Notes = nil })
	task := subgoals("open Notes", "for each {title} in {titles}", `tap "New note"`, `type "{title}" into "Title"`, `tap "Save"`, "end")
	task.Values = map[string]string{"titles": "Milk\n\nTea {x}"}
	result := r.ends(agent.Done, task)
	if got := r.noteTitles(); !slices.Equal(got, []string{"Milk", "Tea {x}"}) || result.Values["titles"] != "" {
		t.Errorf("notes %q, and values %v though the list was not read", got, result.Values)
	}
}

func TestFinishEndsTheUsersStepsWithItsAnswer(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	steps := append([]string{"let {price} = 59", "if {price} > 10", `finish "Too dear: {price}"`, "end"}, darkTheme...)
	if result := r.ends(agent.Done, subgoals(steps...)); result.Answer != "Too dear: 59" || r.Apps.State().Settings.DarkTheme {
		t.Errorf("%+v", result)
	}
}

func TestAModelsFinishIsOnlyAClaim(t *testing.T) {
	invented := planAct(`let {level} = "67%"`, `finish "{level}"`)
	newRig(t, planner(invented, invented, invented), agent.Options{}).ends(agent.Unverified, instruction("what is the battery level?"))

	r := newRig(t, planner(planAct(append(slices.Clone(darkTheme), `expect "Dark theme" on`, "finish")...)), agent.Options{})
	if result := r.ends(agent.Done, instruction("go dark")); result.ModelCalls != 1 || !r.Apps.State().Settings.DarkTheme {
		t.Errorf("%+v", result)
	}
}

func TestALoopThatNeverEndsMeetsTheRunsLimit(t *testing.T) {
	for _, body := range []string{"let {n} = {n} + 1", "press home"} {
		r := newRig(t, nil, agent.Options{MaxSteps: 3})
		if result := r.ends(agent.Failed, subgoals("let {n} = 1", "while {n} > 0", body, "end")); !strings.Contains(result.Reason, "--max-steps") {
			t.Errorf("%s: %+v", body, result)
		}
	}
}

func TestAPlannersLoopIsNoStall(t *testing.T) {
	count := planAct("let {n} = 0", "while {n} < 30", "let {n} = {n} + 1", "end")
	r := newRig(t, planner(count, planGiveUp), agent.Options{})
	if result := r.ends(agent.Failed, instruction("count")); result.Reason != "no way" || !strings.Contains(r.lastPrompt(), `{n} = "30"`) {
		t.Errorf("%+v after\n%s", result, r.lastPrompt())
	}
}

func TestAConditionThatCannotBeToldTakesNeitherBranch(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	result := r.ends(agent.Failed, subgoals(`let {price} = "Free"`, "if {price} > 10", "open Clock", "else", "open Notes", "end"))
	if !strings.Contains(result.Reason, "step 2") || result.Actions > 0 {
		t.Errorf("%+v", result)
	}
}

func TestANameWithNoValueIsNeverTyped(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	result := r.ends(agent.Failed, subgoals("open Notes", `tap "New note"`, `type "{t}" into "Title"`))
	if !strings.Contains(result.Reason, "{t} has no value") || result.Actions != 2 {
		t.Errorf("%+v", result)
	}
}

func TestNothingIsDoneOfStepsWhoseBlockIsNeverClosed(t *testing.T) {
	steps := []string{"open Settings", `if "Display"`, `tap "Display"`}
	r := newRig(t, planner(planAct(steps...), planGiveUp), agent.Options{})
	if _, err := r.agent.Run(t.Context(), subgoals(steps...)); problem.ClassOf(err) != problem.Usage {
		t.Errorf("got %v", err)
	}
	result := r.ends(agent.Failed, instruction("go"))
	if told := r.lastPrompt(); result.Actions > 0 || !strings.Contains(told, "never closed") || !strings.Contains(told, `NOT done: open Settings; tap "Display"`) {
		t.Errorf("%+v after\n%s", result, told)
	}
}

func TestWaitLetsItsWholeTimePass(t *testing.T) {
	r := newRig(t, nil, agent.Options{Timeout: 2 * time.Second})
	if result := r.ends(agent.Failed, subgoals("wait 1ms", "wait 1h", "open Clock")); result.Steps > 2 || !strings.Contains(result.Reason, "--timeout") {
		t.Errorf("%+v", result)
	}
}

func TestARemotePlannerCannotComputeItsWayToAHiddenValue(t *testing.T) {
	m := &remote{plans: []string{
		planAct("open Settings", `tap "About phone"`, `read "Device name" as {v}`, `let {part} = find({v}, "^.{9}")`, `let {copy} = "{v}"`,
			`if {v} contains "quill"`, `let {guessed} = 1`, "end"),
		planGiveUp,
	}}
	r := newRig(t, nil, m.options(agent.Options{}))
	r.Apps.Edit(func(s *apps.State) { s.Settings.DeviceName = "zed@quill.example" })
	result := r.ends(agent.Failed, instruction("look around"))
	if m.neverSaw(t, "zed@"); result.Values["copy"] != "zed@quill.example" || result.Values["guessed"] != "" {
		t.Errorf("%+v", result.Values)
	}
}

func TestAConditionOnTheScreenSteersTheSteps(t *testing.T) {
	r := newRig(t, nil, agent.Options{})
	flip := subgoals("open settings:display", `if "Dark theme" on`, `turn off "Dark theme"`, "else", `turn on "Dark theme"`, "end")
	for _, dark := range []bool{true, false} {
		if r.ends(agent.Done, flip); r.Apps.State().Settings.DarkTheme != dark {
			t.Fatalf("the theme's darkness is not %t", dark)
		}
	}
}

func TestAnActorThatChoosesAmongTwinsIsToldWhatFor(t *testing.T) {
	var shown atomic.Value
	page := func() *view.Node {
		rows := view.Column()
		for _, name := range []string{"Ann", "Bob"} {
			rows.Add(view.Row(view.Text(name, 18).Grow(), view.Text("Show", 18).Tap(func() { shown.Store(name) })).Sized(0, 80))
		}
		return rows
	}
	plans := modeltest.Say(planAct("open Studio", `tap "Show"`), planGiveUp)
	r := studioRig(t, page, func(r modeltest.Request) modeltest.Reply {
		if !r.Asks("action") {
			return plans(r)
		}
		whose := regexp.MustCompile(`task: "show (\w+)`).FindStringSubmatch(r.Prompt)
		if whose == nil {
			return modeltest.Reply{Text: `{"action":"none"}`}
		}
		twin := regexp.MustCompile(`element (\d+) at .*near "` + whose[1]).FindStringSubmatch(r.Prompt)
		return modeltest.Reply{Text: `{"action":"tap","element":` + twin[1] + `}`}
	})
	if r.ends(agent.Failed, instruction("show Bob's row")); shown.Load() != "Bob" {
		t.Errorf("%v was shown", shown.Load())
	}
}

func TestATargetInPlainWordsIsAskedForOnTheScreenThatThePlannerSaw(t *testing.T) {
	var asked string
	plans := modeltest.Say(planAct("open Contacts", `scroll to "Person 040"`), planAct("tap my dentist's row"), planGiveUp)
	r := newRig(t, func(r modeltest.Request) modeltest.Reply {
		if !r.Asks("action") {
			return plans(r)
		}
		asked = r.Prompt
		return modeltest.Reply{Text: `{"action":"none"}`}
	}, agent.Options{})
	r.Apps.Edit(func(s *apps.State) {
		s.Contacts = nil
		for i := range 60 {
			s.Contacts = append(s.Contacts, apps.Contact{Name: fmt.Sprintf("Person %03d", i)})
		}
	})
	r.ends(agent.Failed, instruction("open my dentist"))
	if told := r.lastPrompt(); !strings.Contains(asked, "Person 040") || strings.Count(told, "scrolled for it") != 1 {
		t.Errorf("the actor was asked\n%s\nand the planner told\n%s", asked, told)
	}
}

func TestThePlannerIsToldWhatAValueTyped(t *testing.T) {
	r := newRig(t, planner(planAct("let {n} = 6 * 7", "open Notes", `tap "New note"`, `type "{n}" into "Title"`), planGiveUp), agent.Options{})
	if r.ends(agent.Failed, instruction("note it")); !strings.Contains(r.lastPrompt(), `typed "42"`) {
		t.Error(r.lastPrompt())
	}
}

func TestAChangeInPixelsAloneIsToldAndNeverDenied(t *testing.T) {
	const changed, unsure, same = "the picture changed", "the picture wasn't compared", "NOTHING CHANGED\n"
	for told, plans := range map[string][]string{
		"an icon: " + changed:      {planAct("open Studio", `tap "Star"`)},
		"a first step: " + changed: {planAct("open Studio"), planAct(`tap "Mark"`)},
		"a later step: " + unsure:  {planAct("open Studio", `tap "Mark"`)},
		"a dead control: " + same:  {planAct("open Studio"), planAct(`tap "Dead"`)},
	} {
		var taps atomic.Int64
		page := func() *view.Node {
			light := func() { taps.Add(1) }
			star := (&view.Node{Class: "ImageButton", Desc: "Star", H: 60, Fill: colours[taps.Load()]}).Tap(light)
			return view.Column(star, view.Text("Mark", 18).Sized(0, 60).Tap(light), view.Text("Dead", 18).Sized(0, 60).Tap(func() {}))
		}
		r := studioRig(t, page, planner(append(plans, planGiveUp)...))
		r.ends(agent.Failed, instruction("mark it"))
		if _, want, _ := strings.Cut(told, ": "); !strings.Contains(r.lastPrompt(), want) {
			t.Errorf("%s:\n%s", told, r.lastPrompt())
		}
	}
}
