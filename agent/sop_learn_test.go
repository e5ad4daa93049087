package agent_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

// writes has the writer give this procedure. Types are separated by spaces.
func (l *learner) writes(pattern, types string, steps ...string) *learner {
	l.writer = modeltest.Writer{Pattern: pattern, Types: strings.Fields(types), Steps: steps}.Answer
	return l
}

// learns requires a run on a fresh phone to give an SOP that is ready.
func (l *learner) learns(start *apps.State, text string, replies ...string) {
	l.Helper()
	name := l.on(start, apps.Options{}).ends(agent.Done, text, replies...).SOP
	if !slices.ContainsFunc(l.sops(), func(s memory.Stored) bool { return s.SOP.Name == name && s.SOP.GuideOnly == "" }) {
		l.Fatalf("%s gave no SOP that is ready:\n%s%s", text, l.story(), asJSON(slices.DeleteFunc(l.events, func(e agent.Event) bool { return e.Type != "notice" })))
	}
}

func (l *learner) told(words string) bool {
	return slices.ContainsFunc(l.events, func(e agent.Event) bool { return e.Type == "notice" && strings.Contains(e.Message, words) })
}

func (l *learner) state() *apps.State { return l.phone.Apps.State() }

func seed(change func(*apps.State)) *apps.State {
	s := apps.Seed(time.Now())
	change(s)
	return s
}

const (
	buyIfCheap = "buy the {item} provided it costs under {limit}"
	buyCheaply = "buy the Notebook provided it costs under $10"
)

var (
	boughtNotebook = []string{planAct("open Shop", `tap "Notebook"`, `tap "Buy now"`), planDone("Thank you for your order", "Bought.")}
	priceChecked   = []string{"open Shop", `tap "{item}"`, `read "Price" as {price}`, "if {price} < {limit}", `tap "Buy now"`, "end"}
)

func TestAReplayChecksThePriceThatThePlannerOnlySaw(t *testing.T) {
	t.Parallel()
	l := newLearner(t).writes(buyIfCheap, "text amount", priceChecked...)
	l.learns(nil, buyCheaply, boughtNotebook...)
	var order []string
	for _, e := range l.events {
		if e.Type == "answer" || e.Type == "result" || e.Type == "thinking" && e.Role == "writer" {
			order = append(order, e.Type)
		}
	}
	if !slices.Equal(order, []string{"answer", "thinking", "result"}) {
		t.Errorf("the events came as %v", order)
	}
	for text, want := range map[string]int{"buy the Headphones provided it costs under $10": 0, `buy the "Tea kettle" provided it costs under $30`: 1} {
		if result := l.on(nil, apps.Options{}).ends(agent.Done, text); l.effects(apps.Paid) != want || result.SOP == "" {
			t.Errorf("%s: %d payments\n%s", text, l.effects(apps.Paid), l.story())
		}
	}
}

func TestAWriterThatReturnsWrongStepsOrNonsenseGetsNoReadySOP(t *testing.T) {
	with := func(at int, lines ...string) modeltest.Script {
		return modeltest.Writer{Pattern: buyIfCheap, Types: []string{"text", "amount"}, Steps: slices.Replace(slices.Clone(priceChecked), at, at+1, lines...)}.Answer
	}
	for name, c := range map[string]struct {
		writer modeltest.Script
		told   string
	}{
		"prose":            {modeltest.Say("Certainly! Here it is."), "not one whole JSON object"},
		"another pattern":  {modeltest.Writer{Pattern: "order {item} under {limit}", Types: []string{"text", "amount"}, Steps: priceChecked}.Answer, "doesn't give back"},
		"a wrong type":     {modeltest.Writer{Pattern: buyIfCheap, Types: []string{"text", "date"}, Steps: priceChecked}.Answer, "which is no date"},
		"no check":         {modeltest.Writer{Pattern: buyIfCheap, Types: []string{"text", "amount"}, Steps: []string{"open Shop", `tap "{item}"`, `tap "Buy now"`}}.Answer, "No step uses {limit}"},
		"a reversed check": {with(3, "if {price} > {limit}"), `without making the run's step 3 (tap "Buy now")`},
		"a fixed limit":    {with(3, "expect {limit} > 0", "if {price} < 10"), "comes from {limit}"},
		"a fixed item":     {with(1, `tap "Notebook"`, `expect "{item}"`), "comes from {item}"},
		"that day's price": {with(2, `expect "$6.75"`, priceChecked[2]), "a figure of that day"},
		"another button":   {with(4, `tap "Add to cart"`), "isn't what the run did next"},
		"buying twice":     {with(4, `tap "Buy now"`, `tap "Buy now"`), "after the run's last action"},
		"a missing label":  {with(2, `read "Postage" as {price}`), "Step 3"},
		"an open block":    {with(5), "never closed"},
		"an endless loop":  {with(2, priceChecked[2], "while {price} > 0", "end"), "never ends"},
		"a file":           {with(5, "end", `screenshot "x"`), "name a file on the computer"},
		"one answer":       {with(5, "end", `finish "Bought"`), "inside each branch"},
		"one with values":  {with(5, "end", `finish "Bought {item} for {price}"`), "inside each branch"},
		"a point":          {with(4, "tap at 500,900"), "by its label"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLearner(t).on(nil, apps.Options{})
			l.writer = c.writer
			l.ends(agent.Done, buyCheaply, boughtNotebook...)
			if sops := l.sops(); len(l.written) != 2 || !strings.Contains(l.written[1], c.told) || len(sops) != 1 || sops[0].SOP.GuideOnly == "" {
				t.Errorf("it was asked %d times, and should hear %q:\n%s", len(l.written), c.told, l.story())
			}
		})
	}
}

func TestEachBranchGivesItsOwnAnswer(t *testing.T) {
	t.Parallel()
	steps := slices.Concat(priceChecked[:4], []string{`tap "Buy now"`, "else", `finish "Too dear"`, "end", `finish "Bought"`})
	l := newLearner(t).writes(buyIfCheap, "text amount", steps...)
	l.learns(nil, buyCheaply, boughtNotebook...)
	for text, want := range map[string]string{"buy the Headphones provided it costs under $10": "Too dear", buyCheaply: "Bought"} {
		if result := l.on(nil, apps.Options{}).ends(agent.Done, text); result.Answer != want || (l.effects(apps.Paid) == 1) != (want == "Bought") {
			t.Errorf("%s: %d payments, and %+v", text, l.effects(apps.Paid), result)
		}
	}
}

func TestAProcedureThatTheReviewerFindsWantingIsAGuideThatRunsByName(t *testing.T) {
	t.Parallel()
	l := newLearner(t).on(nil, apps.Options{})
	l.reviewer = modeltest.Reviewer{Outcome: "unmet", Reason: "Nothing checks the price."}
	l.ends(agent.Done, buyCheaply, boughtNotebook...)
	guide := l.sops()[0].SOP
	if !strings.Contains(l.written[1], "Nothing checks the price.") || guide.GuideOnly == "" {
		t.Fatal(l.story())
	}
	if l.on(nil, apps.Options{}).run(instruction(buyCheaply)); l.effects(apps.Paid) > 0 || !l.told("tapir sop approve") {
		t.Errorf("it was matched:\n%s", l.story())
	}
	if result := l.on(nil, apps.Options{}).run(agent.Task{SOP: &guide}); result.Outcome != agent.Done || l.effects(apps.Paid) != 1 {
		t.Errorf("by name: %+v", result)
	}
}

func TestABranchThatNoRunHasTakenGoesToThePlannerOnce(t *testing.T) {
	t.Parallel()
	const text = "if the battery is under 80%, turn on battery saver"
	full, low := seed(func(s *apps.State) { s.Settings.Battery = 100 }), seed(func(s *apps.State) { s.Settings.Battery = 30 })
	l := newLearner(t).writes("if the battery is under {limit}, turn on battery saver", "amount",
		"open Settings", `tap "Battery"`, `read "Battery level" as {level}`, "if {level} < {limit}", `turn on "Battery saver"`, "end")
	l.learns(full, text, planAct("open Settings", `tap "Battery"`), planDone("100%", ""))
	if l.on(low, apps.Options{}).ends(agent.Failed, text); l.state().Settings.BatterySaver || l.sops()[0].Failures > 0 {
		t.Fatal(l.story())
	}
	if result := l.on(low, apps.Options{}).ends(agent.Done, text, planAct(`turn on "Battery saver"`), planDone(`"Battery saver" on`, "")); len(result.Repaired) > 0 {
		t.Errorf("%+v", result)
	}
	for _, start := range []*apps.State{low, full} {
		if l.on(start, apps.Options{}).ends(agent.Done, text); l.state().Settings.BatterySaver != (start == low) {
			t.Errorf("at %d%%:\n%s", start.Settings.Battery, l.story())
		}
	}
}

func TestAnAlarmIsNamedByItsOwnTime(t *testing.T) {
	t.Parallel()
	const pattern = "set an alarm for {time} and call it {label}"
	steps := func(row string) []string {
		return []string{"open Clock", `tap "Add alarm"`, `set "Time" to "{time}"`, `tap "OK"`, `tap "` + row + `"`, `tap "Label"`, `type "{label}" into "Label"`, `tap "OK"`}
	}
	run := strings.Split(strings.NewReplacer("{time}", "6:30", "{label}", "Gym").Replace(strings.Join(steps("6:30"), "\n")), "\n")
	l := newLearner(t)
	l.writer = func(r modeltest.Request) modeltest.Reply {
		row := "6:30"
		if strings.Contains(r.Prompt, "comes from {time}") {
			row = "{time}"
		}
		return modeltest.Writer{Pattern: pattern, Types: []string{"time", "title"}, Steps: steps(row)}.Answer(r)
	}
	l.learns(nil, "set an alarm for 6:30 and call it Gym", planAct(run...), planDone("Gym", ""))
	l.ends(agent.Done, "set an alarm for 8:15 and call it Pills")
	for _, want := range []apps.Alarm{{Hour: 6, Minute: 30, Label: "Gym", On: true}, {Hour: 8, Minute: 15, Label: "Pills", On: true}} {
		if !slices.Contains(l.state().Alarms, want) {
			t.Errorf("got %+v\n%s", l.state().Alarms, l.story())
		}
	}
}

func TestAReplayTypesOverNoTextAndAddsToIt(t *testing.T) {
	for line, want := range map[string]string{`type "{item}" into "Note"`: "Eggs, rice, lemons", `append "{item}" to "Note"`: "Tea"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			l := newLearner(t).writes("add {item} to my {note} note", "text title", "open Notes", `tap "{note}"`, line, `tap "Save"`)
			start := seed(func(s *apps.State) { s.Notes[1] = apps.Note{Title: "Shopping", Edited: time.Now()} })
			l.learns(start, "add milk to my Shopping note", planAct("open Notes", `tap "Shopping"`, `type "milk" into "Note"`, `tap "Save"`), planDone("milk", ""))
			result := l.run(instruction("add Tea to my Groceries note"))
			note := l.state().Notes[slices.IndexFunc(l.state().Notes, func(n apps.Note) bool { return n.Title == "Groceries" })]
			if !strings.HasPrefix(note.Body, "Eggs, rice, lemons") || !strings.HasSuffix(note.Body, want) || result.SOP == "" || l.sops()[0].Failures > 0 {
				t.Errorf("the note is %q after %+v\n%s", note.Body, result, l.story())
			}
		})
	}
}

func TestWhatWasLearnedOnTheNewFormIsNotDoneOnAnEditPage(t *testing.T) {
	t.Parallel()
	l := newLearner(t).on(nil, apps.Options{})
	l.run(subgoals("open Contacts", `tap "Create contact"`))
	l.ends(agent.Done, "add Ada with number 123", planAct(`type "Ada" into "Name"`, `type "123" into "Phone"`, `tap "Save"`), planDone("Ada", ""))
	l.on(nil, apps.Options{}).run(subgoals("open Contacts", `tap "Bob Stone"`, `tap "Edit contact"`))
	before := l.state().Contacts
	if result := l.ends(agent.Failed, "add Grace with number 456"); result.SOP == "" || !slices.Equal(l.state().Contacts, before) {
		t.Errorf("%+v\n%s", result, l.story())
	}
}

func TestAReplayLeavesNoUnsavedInput(t *testing.T) {
	t.Parallel()
	l := newLearner(t)
	l.learns(nil, "make a note called Plans", planAct("open Notes", `tap "New note"`, `type "Plans" into "Title"`, `tap "Save"`), planDone("Plans", ""))
	l.run(subgoals(`tap "New note"`, `type "Half a thought" into "Note"`, "press home"))
	result := l.ends(agent.Failed, "make a note called Trips", planAct("press back"))
	if kept := l.run(subgoals(`expect "body" is "Half a thought"`)); kept.Outcome != agent.Done || !strings.Contains(result.Reason, "may not be saved") || l.sops()[0].Failures > 0 {
		t.Errorf("%+v\n%s", result, l.story())
	}
}

func TestTheLatestMessageIsFoundAfresh(t *testing.T) {
	t.Parallel()
	l := newLearner(t).writes("reply {text} to my latest message", "text", "open Messages", `collect "" as {rows}`, "let {row} = line({rows}, 1)",
		`let {who} = find({row}, "^[^,]+")`, `tap "{who}"`, `type "{text}" into "Message"`, `tap "Send SMS"`)
	l.learns(nil, `reply "yes" to my latest message`, planAct("open Messages", `tap "Alice Martin"`, `type "yes" into "Message"`, `tap "Send SMS"`), planDone("yes", ""))
	later := seed(func(s *apps.State) {
		s.Messages = append(s.Messages, apps.Message{With: "Dev Patel", Text: "Tea?", At: time.Now()})
	})
	l.on(later, apps.Options{}).ends(agent.Done, `reply "no" to my latest message`)
	if got := l.state().Messages[len(later.Messages):]; len(got) != 1 || got[0].With != "Dev Patel" || got[0].Text != "no" {
		t.Errorf("it sent %+v\n%s", got, l.story())
	}
}

func TestALoopThatRanOnceRunsForEveryRow(t *testing.T) {
	t.Parallel()
	l := newLearner(t).writes("delete all notes that mention {word}", "text", "open Notes", `collect "{word}" as {rows}`, "for each {row} in {rows}",
		`let {title} = find({row}, "^[^,]+")`, `long-press "{title}"`, `tap "Move to bin"`, "end")
	l.learns(nil, `delete all notes that mention "jam"`, planAct("open Notes", `long-press "Old recipes"`, `tap "Move to bin"`), planDone(`"Old recipes" gone`, ""))
	for word, want := range map[string]int{"Omar": 3, "zebra": 0} {
		start := seed(func(s *apps.State) { s.Notes[0].Body, s.Notes[3].Body = "Ask Omar", "Omar has the map" })
		if l.on(start, apps.Options{}).ends(agent.Done, `delete all notes that mention "`+word+`"`); len(start.Notes)-len(l.state().Notes) != want {
			t.Errorf("%s left %+v\n%s", word, l.state().Notes, l.story())
		}
	}
}

func TestASumIsWorkedOutAfresh(t *testing.T) {
	t.Parallel()
	l := newLearner(t).writes("how much did I spend at {payee}?", "title", "open Bank", `tap "Transactions"`, `collect "{payee}" as {rows}`, `finish "{rows_sum}"`)
	c := demoCase(t, "total-spent", 0)
	l.learns(c.Start, c.Instruction, c.Solution.Replies()...)
	l.must(demoCase(t, "total-spent", 1), apps.Options{}, false)
}

func TestTheNewestCodeIsReadFromARowThatTheWriterStandsBy(t *testing.T) {
	t.Parallel()
	const question = "what is my newest locker code?"
	draft := map[string]any{"pattern": question, "types": []string{}, "reason": "Such codes come from Parcels.", "steps": []string{
		"open Messages", `tap "Parcels"`, `collect "code" as {rows}`, "let {row} = line({rows}, -1)", `let {code} = find({row}, "[0-9]+")`, `finish "{code}"`,
	}}
	l := newLearner(t)
	l.writer = modeltest.Say(asJSON(draft))
	l.learns(nil, question, planAct("open Messages", `tap "Parcels"`), planDone("482913", "It is 482913."))
	later := seed(func(s *apps.State) {
		s.Messages = append(s.Messages, apps.Message{With: "Parcels", Text: "Your locker code is 771204", At: time.Now()})
	})
	if len(l.written) != 2 {
		t.Error("the row wasn't doubted")
	}
	if result := l.on(later, apps.Options{}).ends(agent.Done, question); result.Answer != "771204" {
		t.Errorf("%+v\n%s", result, l.story())
	}
}

func TestARemoteWriterSeesNoPersonalDataAndItsSOPStillWorks(t *testing.T) {
	t.Parallel()
	l := newLearner(t).writes("call {name}", "name", "open Contacts", `tap "{name}"`, `tap "Call"`)
	l.remote = true
	l.learns(nil, "call Bob Stone", planAct("open Contacts", `tap "Bob Stone"`, `tap "Call"`), planDone("End call", ""))
	if prompt := l.written[0]; strings.Contains(prompt, "202-555") || strings.Contains(prompt, "Stone") || strings.Contains(prompt, "bob@") {
		t.Errorf("it was sent:\n%s", prompt)
	}
	if l.on(nil, apps.Options{}).ends(agent.Done, "call Dev Patel"); l.effects(apps.Called) != 1 {
		t.Error(l.story())
	}
}

func TestALinkKeepsItsWholeValueAndLeavesNoDraft(t *testing.T) {
	t.Parallel()
	l := newLearner(t).writes("text {number} {text}", "number text", `open "sms:{number}?body={text}"`, `tap "Send SMS"`)
	l.learns(nil, `text 5550100 "on my way"`, planAct(`open "sms:5550100?body=on%20my%20way"`, `tap "Send SMS"`), planDone("on my way", ""))
	const text = "$20 & 50% + #1?"
	l.on(nil, apps.Options{}).ends(agent.Done, `text 5550199 "`+text+`"`)
	if effects := l.state().Effects; len(effects) != 1 || effects[0].Text != text {
		t.Errorf("it sent %+v", effects)
	}
	l.on(nil, apps.Options{}).run(subgoals("open Messages", `tap "Dentist"`, `type "Could we move it" into "Message"`, "press home"))
	if l.ends(agent.Failed, `text 5550199 "hi"`); !strings.Contains(asJSON(l.state().UI), "Could we move it") || l.effects(apps.Sent) > 0 {
		t.Error(l.story())
	}
}

func TestASearchThatWasLeftInItsBoxHidesNoRow(t *testing.T) {
	t.Parallel()
	const question = "how many notes do I have?"
	l := newLearner(t).writes(question, "", "open Notes", `collect "" as {rows}`, `finish "{rows_count}"`)
	l.learns(nil, question, planAct("open Notes"), planDone("Groceries", "You have 5."))
	l.run(subgoals(`type "Gift" into "Search notes"`, "press home"))
	if result := l.ends(agent.Done, question); result.Answer != "5" {
		t.Errorf("%+v\n%s", result, l.story())
	}
}

func TestAPayeeWithNoQuotesMustBeAContact(t *testing.T) {
	t.Parallel()
	l := learned(t, "bank-transfer")
	for payee, want := range map[string]int{"Her": 0, "Omar Haddad Monthly": 0, "Omar Haddad": 1, `"Roofers Ltd"`: 1} {
		l.on(seed(func(s *apps.State) { s.Bank.SignedIn = true }), apps.Options{}).run(instruction("transfer $15 to " + payee))
		if l.effects(apps.Paid) != want || want == 0 && !l.told("need quotes") {
			t.Errorf("%s got %d payments\n%s", payee, l.effects(apps.Paid), l.story())
		}
	}
}

func TestAQuestionInChineseIsLearnedAndANameInItNeedsNoQuotes(t *testing.T) {
	t.Parallel()
	l := newLearner(t).writes(`集市上的"{item}"卖多少钱？`, "title", "open 集市", `collect "{item}" as {rows}`,
		"expect {rows_count} = 1", "let {row} = line({rows}, 1)", `let {price} = find({row}, "¥[0-9][0-9.,]*")`, `finish "{price}"`)
	l.remote = true
	l.learns(nil, `集市上的"二手自行车"卖多少钱？`, planAct(`open "集市"`, `scroll to "二手自行车"`), planDone("二手自行车", "¥120"))
	if result := l.ends(agent.Done, `集市上的"旧相机"卖多少钱？`); result.Answer != "¥300" {
		t.Errorf("%+v\n%s", result, l.story())
	}
	if _, ok := (sop.SOP{Instruction: "{who}说了什么"}).Match("Carla Diaz说了什么"); !ok {
		t.Error("a name before a script with no capitals doesn't fit")
	}
}

func TestAControlThatWasJustTappedCanBeExpectedGone(t *testing.T) {
	t.Parallel()
	l := newLearner(t).writes("open {link} and reject the cookies", "link", `open "{link}"`, `tap "Reject"`, `expect "Reject" gone`)
	l.learns(nil, "open https://example.com/a and reject the cookies", planAct(`open "https://example.com/a"`, `tap "Reject"`), planDone(`"Reject" gone`, ""))
	l.on(nil, apps.Options{}).ends(agent.Done, "open https://example.org/b and reject the cookies")
}

func TestBuiltinLearnsOnlyItsVeryInstruction(t *testing.T) {
	t.Parallel()
	l := newLearner(t)
	l.learns(nil, "turn on dark theme")
	if result := l.on(nil, apps.Options{}).ends(agent.Done, "turn on dark theme"); !l.told("Replaying") || len(l.sops()[0].SOP.Parameters) > 0 {
		t.Errorf("%+v\n%s", result, l.story())
	}
	if l.on(nil, apps.Options{}).run(instruction("turn on Bluetooth")); l.state().Settings.DarkTheme {
		t.Error(l.story())
	}
}

func TestAWrittenCheckIsNeverRepaired(t *testing.T) {
	t.Parallel()
	l := newLearner(t).on(nil, apps.Options{})
	test := sop.SOP{Name: "price", Instruction: "check the price", Steps: []sop.Step{{Do: "open Shop"}, {Do: `tap "Notebook"`}, {Do: `expect "$7.75"`}}}
	if result := l.run(agent.Task{SOP: &test}, planDone("$6.75", "")); result.Outcome != agent.Failed || len(result.Repaired)+result.ModelCalls > 0 {
		t.Errorf("%+v", result)
	}
}

func TestValuesThatAnAppRefusesRetireNothing(t *testing.T) {
	t.Parallel()
	l := learned(t, "add-contact")
	for _, name := range []string{" ", "张伟", "Олег"} {
		l.on(nil, apps.Options{}).run(instruction(`add "` + name + `" to my contacts with number 123`))
	}
	if s := l.sops()[0]; s.Failures > 0 {
		t.Errorf("%+v", s)
	}
}

func TestAPlannerRunsSOPsForAnyWordingAndChainsThem(t *testing.T) {
	t.Parallel()
	l := learned(t, "add-contact")
	name := l.sops()[0].SOP.Name
	add := func(who, number string) string { return `run "` + name + `" a="` + who + `" b="` + number + `"` }
	plan := planAct(add("ada", "123"), add("grace", "456"))
	result := l.on(nil, apps.Options{}).ends(agent.Done, "guarda a ada (123) y a grace (456)", plan)
	if n := len(l.state().Contacts) - len(apps.Seed(time.Now()).Contacts); n != 2 || result.ModelCalls != 2 || result.SOP != name || len(l.sops()) != 1 {
		t.Errorf("%d contacts were added by %+v\n%s", n, result, l.story())
	}
	if !strings.Contains(l.prompts[0], `run "`+name+`" a="<text>" b="<number>"`) {
		t.Errorf("the planner wasn't offered it:\n%s", l.prompts[0])
	}
	for line, want := range map[string]string{add("Al", "soon"): "can't take", `run "` + name + `"`: "needs a value", `run "nothing"`: "there is no SOP"} {
		if result := l.run(subgoals(line)); result.Outcome != agent.Failed || !strings.Contains(result.Reason, want) || result.Actions > 0 {
			t.Errorf("%s: %+v", line, result)
		}
	}
}

func TestAReviewedRunIsReplayedWithNoQuestionAndAnUnreviewedStepStaysAModels(t *testing.T) {
	for learnedWith, wantAsked := range map[string]bool{"": false, "all": true} { // with all allowed, the reviewer isn't asked
		t.Run(learnedWith, func(t *testing.T) {
			t.Parallel()
			l := newLearner(t)
			l.allow = learnedWith
			l.must(demoCase(t, "add-contact", 0), apps.Options{}, true)
			l.allow = ""
			result := l.on(nil, apps.Options{}).ends(agent.Done, "add Ada to my contacts with number 123", planAct("press home"))
			if (result.ModelCalls > 0) != wantAsked || len(l.prompts) > 0 {
				t.Errorf("%+v\n%s", result, l.story())
			}
			if result := l.on(nil, apps.Options{}).run(instruction("add Al to my contacts with number 9")); (result.Outcome == agent.Declined) != wantAsked {
				t.Errorf("with no reviewer: %+v", result)
			}
		})
	}
}

func TestARunProvesAnSOPThatWasLearnedWithNoProof(t *testing.T) {
	t.Parallel()
	l := learned(t, "add-contact")
	old := l.sops()[0]
	old.Unverified, old.SOP.Steps[1].Screen = true, sop.Screen{}
	if _, err := l.store().SaveSOP(t.Context(), old, memory.SaveOptions{}); err != nil {
		t.Fatal(err)
	}
	l.must(demoCase(t, "add-contact", 1), apps.Options{}, true)
	if now := l.sops(); len(l.prompts) == 0 || len(l.written) > 0 || len(now) != 1 || now[0].Unverified || now[0].SOP.Name != old.SOP.Name {
		t.Error(l.story())
	}
}
