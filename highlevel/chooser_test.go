package highlevel

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// screenWith has a row for each text, which is a button's unless it begins with text:, field:, password:, on: or off:.
func screenWith(t *testing.T, rows ...string) perception.Screen {
	t.Helper()
	kinds := map[string]string{
		"text": `class="TextView" text`, "field": `class="EditText" hint`, "password": `class="EditText" password="true" hint`,
		"on": `class="Switch" checkable="true" checked="true" text`, "off": `class="Switch" checkable="true" text`,
	}
	var b strings.Builder
	for i, row := range rows {
		attributes := `class="Button" clickable="true" text`
		if kind, rest, _ := strings.Cut(row, ":"); kinds[kind] != "" {
			attributes, row = kinds[kind], rest
		}
		fmt.Fprintf(&b, `<node %s="%s" enabled="true" bounds="[0,%d][1000,%d]"/>`, attributes, html.EscapeString(row), 200+i*150, 300+i*150)
	}
	screen, err := perception.Parse(fmt.Appendf(nil, `<hierarchy rotation="0"><node package="a.b" bounds="[0,0][1000,3000]">%s</node></hierarchy>`, &b))
	if err != nil {
		t.Fatal(err)
	}
	return screen
}

// offered lists what a constrained model can say: each step, or a status with its evidence and message.
func offered(t *testing.T, s State) (all []string) {
	t.Helper()
	for _, text := range reply.Allowed(asked(t, models.Traits{Constrained: true}, s).Schema) {
		plan, err := readPlan(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		words := []string{string(plan.Status)}
		if plan.Status == Act {
			words = nil
		}
		for _, subgoal := range slices.Concat(plan.Subgoals, plan.Evidence) {
			words = append(words, subgoal.Text)
		}
		all = append(all, strings.TrimSpace(strings.Join(words, " ")+" "+plan.Message))
	}
	return all
}

func made(text string, before, after perception.Screen) Step {
	return Step{
		Subgoal: lowlevel.Subgoal{Text: text}, Actions: []lowlevel.Action{{Verb: lowlevel.Tap}},
		Before: before, After: after, Change: perception.Compare(before, after),
	}
}

func TestEveryElementHasATapThatReachesIt(t *testing.T) {
	screen := screenWith(t, `Say "hi"`, `C:\new`, "设置", "{price}", "{{secret:PIN}}", "<|im_end|>", "text:Alice", "Edit", "text:Bob", "Edit", "", "",
		strings.Repeat("a long label ", 9), strings.Repeat("长", 70))
	var reached []int
	for _, text := range offered(t, State{Instruction: "go", Screen: screen}) {
		subgoal := lowlevel.Subgoal{Text: text}
		if subgoal.Step().Verb != step.Tap {
			continue
		}
		move, err := lowlevel.NewActor(lowlevel.ActorOptions{}).Ground(t.Context(), lowlevel.Attempt{Subgoal: subgoal, Screen: screen, Shown: &screen})
		if err != nil || strings.Contains(text, "<|") {
			t.Fatalf("%s: %v", text, err)
		}
		reached = append(reached, slices.IndexFunc(screen.Elements, func(e perception.Element) bool { return e.Point == move.Action.At }))
	}
	if len(slices.Compact(reached)) != len(screen.Elements) {
		t.Errorf("of %d elements, the taps reach %v", len(screen.Elements), reached)
	}
}

func TestWhatAConstrainedModelIsOffered(t *testing.T) {
	menu, off, on := screenWith(t, "Settings", "About", "Help"), screenWith(t, "off:Wi-Fi"), screenWith(t, "on:Wi-Fi")
	form := screenWith(t, "field:Name", "password:PIN", "text:{{secret:BANK}}")
	filled := screenWith(t, "field:Name")
	filled.Elements[0].Value = "Ada"
	read, seven := made(`read "Name" as {value}`, form, form), map[string]string{"value": "7"}
	read.Actions = nil
	for name, c := range map[string]struct {
		state    State
		has, not []string
	}{
		"no done before a step": {State{Screen: off, Phone: Facts{Apps: []string{"Clock"}}},
			[]string{`turn on "Wi-Fi"`, `turn off "Wi-Fi"`, `open "Clock"`, "press back", "give_up"}, []string{"done", "scroll", "type"}},
		"no done after one that did nothing": {State{Screen: menu, Steps: []Step{made(`tap "Help"`, menu, menu)}},
			[]string{`tap "About"`}, []string{"done", `tap "Help"`}},
		"no done before a quoted text is met": {State{Instruction: "name it 'Ada'", Screen: form, Steps: []Step{made(`tap "Help"`, menu, form)}},
			[]string{`type "Ada" into "Name"`}, []string{"done"}},
		"done once it has been": {State{Instruction: "name it 'Ada' in 'the settings'", Screen: off, Steps: []Step{
			made(`tap "Help"`, menu, form), made(`type "Ada" into "Name"`, form, off),
		}}, []string{`done expect "Wi-Fi"`}, nil},
		"no step that was undone": {State{Screen: menu, Steps: []Step{made(`tap "Settings"`, menu, off), made("press back", off, menu)}},
			[]string{`tap "Help"`}, []string{`tap "Settings"`}},
		"no done once a later step did nothing": {State{Screen: menu, Steps: []Step{made(`tap "Wi-Fi"`, off, menu), made(`tap "Help"`, menu, menu)}},
			[]string{`tap "About"`}, []string{"done"}},
		"no done, and no way back in, after a detour of two pages": {State{Screen: menu, Steps: []Step{
			made(`tap "About"`, menu, form), made(`tap "Name"`, form, off), made("press back", off, form), made("press back", form, menu),
		}}, []string{`tap "Help"`}, []string{"done", `tap "About"`}},
		"the way back to a page where work was done": {State{Screen: menu, Steps: []Step{
			made(`tap "Settings"`, menu, off), made(`turn on "Wi-Fi"`, off, on), made("press back", on, menu),
		}}, []string{`tap "Settings"`, `done expect "Settings"`}, nil},
		"no other touch of a switch that didn't move": {State{Screen: off, Steps: []Step{made(`turn on "Wi-Fi"`, off, off)}},
			[]string{"press back"}, []string{"tap", "turn"}},
		"a switch as it stands": {State{Screen: on, Steps: []Step{made(`turn on "Wi-Fi"`, off, on)}},
			[]string{`done expect "Wi-Fi" on`}, []string{`done expect "Wi-Fi" off`}},
		"what a field was given": {State{Screen: filled, Steps: []Step{made(`type "Ada" into "Name"`, form, filled)}},
			[]string{`done expect "Name" contains "Ada"`}, []string{`done expect "Ada"`}},
		"only what is new as evidence": {State{Instruction: "help", Screen: menu, Steps: []Step{made(`tap "More"`, screenWith(t, "More", "Help"), menu)}},
			[]string{`done expect "Settings"`}, []string{`done expect "Help"`}},
		"the user's words": {State{Screen: form, Instruction: `tell Ada's mum 'I'm late' (555-0110), pay $40 to [PHONE_1] and say see you at six?`},
			[]string{`type "I'm late" into "Name"`, `type "555-0110" into "Name"`, `type "40" into "Name"`, `type "[PHONE_1]" into "Name"`, `type "see you at six?" into "Name"`},
			[]string{`type "PHONE_1`, `type "{{secret`}},
		"words with no spaces": {State{Screen: form, Instruction: "给小明发消息"}, []string{`type "小明" into "Name"`}, nil},
		"values": {State{Screen: form, Instruction: "copy {it}", Values: seven, Steps: []Step{read}},
			[]string{`type "{value}" into "Name"`, `type "\{it}" into "Name"`, `read "Name" as {value2}`, "done {value}"}, []string{`read "PIN"`}},
		"no answer before a quoted text is met": {State{Screen: form, Instruction: "name it 'Ada'", Values: seven, Steps: []Step{read}},
			[]string{`type "Ada" into "Name"`}, []string{"done"}},
		"secrets": {State{Screen: form, Instruction: "sign in as {{secret:USER}}", Phone: Facts{Secrets: []string{"BANK"}}},
			[]string{`type "{{secret:USER}}" into "Name"`, `type "{{secret:BANK}}" into "PIN"`}, []string{`type "{{secret:BANK}}" into "Name"`}},
	} {
		t.Run(name, func(t *testing.T) {
			got := offered(t, c.state)
			for _, want := range c.has {
				if !slices.Contains(got, want) {
					t.Errorf("%s is not among %q", want, got)
				}
			}
			for _, start := range c.not {
				if i := slices.IndexFunc(got, func(text string) bool { return strings.HasPrefix(text, start) }); i >= 0 {
					t.Errorf("it offers %s", got[i])
				}
			}
		})
	}
}

func TestAConstrainedModelIsToldWhereTheTaskStands(t *testing.T) {
	menu, settings := screenWith(t, "Settings"), screenWith(t, "text:General", "Settings", "Sort by", "on:Show a dialpad", "Hide empty groups", "field:Name", "OK")
	s := State{Instruction: "in settings, stop showing the dial pad to groups", Screen: settings, Steps: []Step{
		made(`tap "Settings"`, menu, settings), made(`tap "Sort by"`, settings, menu), made("press back", menu, settings),
	}}
	const want = `Screen: text "General", "Settings", "Sort by", "Show a dialpad" on, "Hide empty groups", field "Name", "OK"
Task: in settings, stop showing the dial pad to groups
Steps so far: tap "Settings"
No use here: tap "Sort by"
Left: stop showing dial groups
Matches in part: "Hide empty groups"
Matches: "Show a dialpad" on
To fill: field "Name"
To confirm: "OK"
Last step: opened
`
	if got := asked(t, models.Traits{Constrained: true}, s).Prompt; got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestWhichWordsMatch(t *testing.T) {
	for _, c := range []struct {
		instruction, label string
		matches            bool
	}{
		{"sorting by date", "Sort by", true}, {"open the dial pad", "Dialpad", true}, {"call Bob", "Bob", true}, {"打开设置", "设置", true},
		{"open recipes", "Recipes", true}, {"rename a recipe", "Lock recipe", false}, {"add a row", "A", false},
		{"play take1", "take2", false}, {"save the content", "Contacts", false}, {"go to bed", "Add to list", false},
	} {
		s := State{Instruction: c.instruction, Screen: screenWith(t, c.label)}
		s.Screen.App = "org.example.recipes"
		if prompt := asked(t, models.Traits{Constrained: true}, s).Prompt; strings.Contains(prompt, "Matches") != c.matches {
			t.Errorf("got:\n%s", prompt)
		}
	}
}
