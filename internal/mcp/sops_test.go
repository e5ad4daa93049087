package mcp

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

type texts = map[string]string

func named(name, instruction string) arguments {
	return arguments{"name": name, "instruction": instruction}
}

// saves requires the steps that an SOP is saved with.
func (c *caller) saves(in arguments, want ...string) {
	c.t.Helper()
	if got := output[savedReply](c, "save_sop", in).Steps; !slices.Equal(got, want) {
		c.t.Fatalf("it saved %q, want %q", got, want)
	}
}

// store is the user's own way to the SOPs.
func (c *caller) store() *memory.Store {
	c.t.Helper()
	store, err := memory.Open(c.t.Context(), c.options.Home)
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { store.Close() })
	return store
}

func (c *caller) approve(name string) {
	c.t.Helper()
	store := c.store()
	versions, err := store.SOP(c.t.Context(), name)
	if err == nil {
		_, err = store.ApproveSOP(c.t.Context(), versions[0])
	}
	if err != nil {
		c.t.Fatal(err)
	}
}

func TestWhatWorkedIsSavedByLabelAndReplayedWithOtherValues(t *testing.T) {
	c := connect(t, setup{})
	c.does("open Notes")
	c.saves(named("notes", "open my notes"), "open Notes")
	c.does("tap " + c.element("New note"))
	c.gets("Outcome: failed", "do", steps(`type "Milk" into "Title"`, `if "Save"`, `tap "Nothing"`, "end", "press home"))
	c.does(`let {size} = 2`, `type "{size} litres" into "Note"`, `tap "Save"`, `expect "Milk"`)
	in := named("note", "note {size} litres of {drink}")
	c.gets(`no step uses \{drink\}`, "save_sop", in)
	in["values"] = texts{"drink": "Milk"}
	c.saves(in, `open "`+apps.NotesApp+`"`, `tap "New note"`, `type "{drink}" into "Title"`, `type "{size} litres" into "Note"`, `tap "Save"`, `expect "{drink}"`)
	c.gets("no steps to save", "save_sop", named("again", "again"))

	c.does("press home")
	c.gets("Outcome: done", "run_sop", arguments{"name": "note", "values": texts{"size": "3", "drink": "Juice"}})
	c.hasNote("Juice", "3 litres")
}

func TestOnlyTheListedRunsAreSavedAndAnUntakenBranchIsNotReplayed(t *testing.T) {
	c := connect(t, setup{})
	c.does("open Clock")
	run := c.does("let {n} = 1", "open settings:display", "if {n} > 1", `turn on "Dark theme"`, "end").Run
	in := named("dark", "go dark above {n}")
	in["runs"] = []string{"01UNKNOWN"}
	c.gets("no subgoals of yours", "save_sop", in)
	in["runs"] = []string{run}
	c.saves(in, "open settings:display", "if {n} > 1", `turn on "Dark theme"`, "end")

	replay := arguments{"name": "dark", "values": texts{"n": "2"}}
	if c.gets("no run has taken this branch", "run_sop", replay); c.Apps.State().Settings.DarkTheme {
		t.Fatal("the branch was taken")
	}
	c.approve("dark")
	if c.gets("Outcome: done", "run_sop", replay); !c.Apps.State().Settings.DarkTheme {
		t.Error("dark theme is off")
	}
}

func TestASavedSOPReachesNoInstructionUntilTheUserApprovesIt(t *testing.T) {
	c := connect(t, setup{})
	store := c.store()
	c.does("open Clock")
	c.saves(named("planted", "turn on dark theme"), "open Clock")
	c.gets("Outcome: done", "run_sop", arguments{"name": "planted"}) // a success approves nothing
	c.gets("until the user approves it", "do", steps(`run "planted"`))
	twin := memory.Stored{Origin: memory.Learned, SOP: sop.SOP{Name: "clock", Instruction: "show the clock", Steps: []sop.Step{{Do: "open Clock", By: sop.ByModel}}}}
	if saved, err := store.SaveSOP(t.Context(), twin, memory.SaveOptions{}); err != nil || saved.SOP.Name != "clock" {
		t.Errorf("an SOP with the same steps became %s: %v", saved.SOP.Name, err)
	}
	for _, instruction := range []string{"turn on dark theme", "turn the dark theme on"} {
		if found, err := store.Recall(t.Context(), instruction); found != nil || err != nil {
			t.Errorf("%q recalls %+v, %v", instruction, found, err)
		}
	}
	c.approve("planted")
	if found, err := store.Recall(t.Context(), "turn on dark theme"); found == nil || !found.Replay {
		t.Errorf("once approved, it recalls %+v, %v", found, err)
	}
	c.does(`run "planted"`)
}

func TestACallerReplacesNoSOPAndNamesNoPath(t *testing.T) {
	c := connect(t, setup{})
	store := c.store()
	own := memory.Stored{Origin: memory.Written, SOP: sop.SOP{Name: "mine", Instruction: "go", Steps: []sop.Step{{Do: "open Notes"}}}}
	if _, err := store.SaveSOP(t.Context(), own, memory.SaveOptions{}); err != nil {
		t.Fatal(err)
	}
	c.does("open Notes")
	c.gets("already an SOP", "save_sop", named("MINE", "go"))
	c.gets("can't be a name", "save_sop", named(filepath.Join("..", "a"), "go"))
	c.saves(named("theirs", "go on"), "open Notes")
	c.does("open Clock")
	c.gets("already an SOP", "save_sop", named("theirs", "go on"))
	if versions, err := store.SOP(t.Context(), "mine"); err != nil || len(versions) != 1 || len(versions[0].SOP.Also) > 0 {
		t.Errorf("the user's SOP is now %+v, %v", versions, err)
	}

	c = connect(t, setup{Options: agent.Options{Memory: "read"}})
	c.does("open Notes")
	c.gets("memory to read", "save_sop", named("a", "go"))
}

func TestASavedStepStaysAModelsEvenOnceApproved(t *testing.T) {
	c := connect(t, setup{asReal: true, answer: says("accept", "yes")})
	c.does("open settings:display", `turn on "Dark theme"`)
	output[savedReply](c, "save_sop", named("dark", "go dark"))
	c.approve("dark")
	c.stop()
	c.Apps.Edit(func(s *apps.State) { s.Settings.DarkTheme = false })

	user, err := agent.Open(t.Context(), agent.Options{Server: c.Addr, Device: c.Serial, Home: c.options.Home, Model: "builtin"})
	if err != nil {
		t.Fatal(err)
	}
	defer user.Close()
	result, err := user.Run(t.Context(), agent.Task{Instruction: "go dark"})
	if err != nil || result.SOP != "dark" || !strings.Contains(result.Reason, "unreviewed") || c.Apps.State().Settings.DarkTheme {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAnSOPKeepsNothingThatIsHidden(t *testing.T) {
	c := connect(t, setup{answer: says("accept", "yes")})
	placeholder := c.does("open Contacts", `tap "Alice Martin"`, `read "Mobile" as {n}`, "press back").Values["n"]
	c.does("open Notes", `tap "New note"`)
	for _, text := range []string{placeholder, number, "my password is Tr0ub4dor-3x"} {
		in := named("leak", "make a note")
		in["runs"] = []string{c.does(`type "` + text + `" into "body"`).Run}
		c.gets("can't keep personal data", "save_sop", in)
	}
	in := named("leak", "call "+placeholder)
	in["runs"] = []string{c.does("open Contacts").Run}
	c.gets("has personal data", "save_sop", in)

	name := c.gets(`\[NAME_\w+\]`, "screen", nil)
	in = named("show", "show a friend")
	in["runs"] = []string{c.does("tap " + c.element(regexp.QuoteMeta(name))).Run}
	c.gets(`can't keep personal data.*\[NAME_`, "save_sop", in)
	if all, err := c.store().SOPs(t.Context()); len(all) > 0 || err != nil {
		t.Errorf("it stored %+v, %v", all, err)
	}
}

func TestACallersSOPTakesNoHiddenValueApart(t *testing.T) {
	const phrase = "abandon ability able about above absent\nabsorb abstract absurd abuse access accident"
	c := connect(t, setup{})
	c.Apps.Edit(func(s *apps.State) { s.Notes = []apps.Note{{Title: "Wallet", Body: phrase}} })
	c.does("open Contacts", `tap "Alice Martin"`, `read "Mobile" as {n}`, `let {end} = find({n}, ".....$")`, "press back",
		"open Notes", `tap "Wallet"`, `read "body" as {words}`, "for each {line} in {words}", `let {copy} = "{line}"`, "end", "press back")
	in := named("pieces", "look {who} up")
	in["values"] = texts{"who": "Alice Martin"}
	output[savedReply](c, "save_sop", in)
	c.stop()

	c = connect(t, setup{phone: c.Phone, Options: agent.Options{Home: c.options.Home}})
	if out := output[runReply](c, "run_sop", arguments{"name": "pieces", "values": in["values"]}); out.Outcome != agent.Done {
		t.Fatalf("got %+v", out)
	}
	c.approve("pieces")
	c.does(`run "pieces" who="Alice Martin"`)
	if heard := c.all(&c.heard); strings.Contains(heard, "-0110") || strings.Contains(heard, "absurd") || strings.Contains(heard, "ability") {
		t.Errorf("the caller was told:\n%s", heard)
	}
}
