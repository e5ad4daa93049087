package memory

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tapir/tapir/sop"
)

func procedure(name, instruction string, steps ...string) Stored {
	s := Stored{SOP: sop.SOP{Name: name, Instruction: instruction}, Origin: Learned}
	for _, text := range steps {
		s.SOP.Steps = append(s.SOP.Steps, sop.Step{Do: text})
	}
	return s
}

func add(t *testing.T, s *Store, stored Stored) Stored {
	t.Helper()
	saved, err := s.SaveSOP(t.Context(), stored, SaveOptions{})
	check(t, err)
	return saved
}

// recalls requires "replay NAME", "guide NAME" or "".
func recalls(t *testing.T, s *Store, instruction, want string) {
	t.Helper()
	found, err := s.Recall(t.Context(), instruction)
	got := ""
	if found != nil {
		got = map[bool]string{true: "replay ", false: "guide "}[found.Replay] + found.SOP.Name
	}
	if got != want || err != nil {
		t.Errorf("%q gave %q, %v; want %q", instruction, got, err, want)
	}
}

func TestRecallReplaysAFitAndGuidesByANearOne(t *testing.T) {
	s := open(t)
	add(t, s, procedure("call", "call {name}", `tap "{name}"`))
	add(t, s, procedure("mum", "call Mum", `tap "Ada"`))
	add(t, s, procedure("dark", "turn on the dark theme", `turn on "Dark theme"`))
	add(t, s, procedure("深色", "打开深色模式", `turn on "深色模式"`))
	add(t, s, procedure("p", "play {song} Loud", `tap "{song}"`, "press enter"))
	add(t, s, procedure("q", "play Very {how}", `tap "{how}"`))
	add(t, s, procedure("timer", "wait {n} minutes", `type "{n}" into "Minutes"`))
	for instruction, want := range map[string]string{
		"wait 1 minute": "replay timer",
		"call Bob":      "replay call", "call Mum": "replay mum", "call Bob on speaker": "guide call",
		"turn off the dark theme": "guide dark", "put the kettle on": "", "": "", `"); --`: "",
		"请打开深色模式": "replay 深色", "关闭深色模式": "guide 深色", "play Very Loud": "guide q",
	} {
		recalls(t, s, instruction, want)
	}
}

func TestALooserSOPDoesNotReplayWhatTookJudgement(t *testing.T) {
	s := open(t)
	composed := procedure("wishes", "text {name} with Wishes", `tap "{name}"`, `type "Many happy returns"`)
	composed.SOP.GuideOnly = "it entered something that is not in the instruction"
	add(t, s, composed)
	add(t, s, procedure("text", "text {name} with {message}", `tap "{name}"`, `type "{message}"`))
	recalls(t, s, `text Bob with "hello"`, "replay text")
	recalls(t, s, "text Bob with Wishes", "guide wishes")
}

func TestAnUnverifiedSOPOnlyGuidesUntilItHasWorked(t *testing.T) {
	s := open(t)
	imported := procedure("dark", "enable dark theme", `turn on "Dark theme"`)
	imported.Origin, imported.Unverified = Imported, true
	add(t, s, imported)
	recalls(t, s, "enable dark theme", "guide dark")
	check(t, s.CountSOP(t.Context(), "dark", true))
	recalls(t, s, "enable dark theme", "replay dark")

	imported.SOP.Instruction = "save your eyes"
	if saved := add(t, s, imported); saved.SOP.Name != "dark-2" {
		t.Errorf("an unproven wording joined %s", saved.SOP.Name)
	}
}

func TestALearnedSOPWithNoProofIsMatchedOnlyOnceItIsApproved(t *testing.T) {
	s, ctx := open(t), t.Context()
	old := procedure("dark", "go dark", "open A")
	old.Unverified = true
	old = add(t, s, old)
	check(t, s.CountSOP(ctx, "dark", true))
	recalls(t, s, "go dark", "guide dark")
	if ready, err := s.Ready(ctx, "go dark", 5); len(ready) > 0 || err != nil {
		t.Errorf("a planner is offered %v, %v", ready, err)
	}
	_, err := s.ApproveSOP(ctx, old)
	check(t, err)
	recalls(t, s, "go dark", "replay dark")
}

func TestAFileKeepsItsCommentsWhenItsStepsChange(t *testing.T) {
	s, ctx := open(t), t.Context()
	const file = "# Mine.\nname: a\ninstruction: go # short\nsteps:\n  - open A # first\n  # Twice.\n  # Really.\n  - 'tap \"#1\"'\n# The end.\n"
	parsed, err := sop.Parse("a.yaml", []byte(file))
	check(t, err)
	add(t, s, Stored{SOP: parsed, File: file, Origin: Written})
	versions, err := s.SOP(ctx, "a")
	if check(t, err); string(versions[0].YAML()) != file {
		t.Errorf("got %s", versions[0].YAML())
	}
	versions[0].SOP.Steps = []sop.Step{{Do: "open B"}, {Do: "press back"}, parsed.Steps[1]}
	const want = `# Mine.
name: a
# short
instruction: go
steps:
  # first
  - open B
  - press back
  # Twice.
  # Really.
  # The end.
  - 'tap "#1"'
`
	if got := string(add(t, s, versions[0]).YAML()); strings.Replace(got, "format: 1\n", "", 1) != want {
		t.Errorf("got %s", got)
	}
}

func TestOnlyFailuresInARowRetireAnSOP(t *testing.T) {
	s := open(t)
	add(t, s, procedure("a", "go dark", "open A"))
	for _, success := range []bool{false, false, true, false, false} {
		check(t, s.CountSOP(t.Context(), "a", success))
	}
	recalls(t, s, "go dark", "replay a")
	check(t, s.CountSOP(t.Context(), "a", false))
	recalls(t, s, "go dark", "")
	mended, err := s.SaveSOP(t.Context(), procedure("A", "go darker", "open B"), SaveOptions{Replace: true})
	if err != nil || mended.Version != 2 || mended.Failures != 5 {
		t.Errorf("got %+v, %v", mended, err)
	}
	recalls(t, s, "go darker", "replay A")
}

func TestLearningNeverOverwritesWhatTheUserWrote(t *testing.T) {
	s := open(t)
	written := procedure("dark", "go dark", "open A")
	written.Origin = Written
	add(t, s, written)
	if saved := add(t, s, procedure("dark", "go dark", "open B")); saved.SOP.Name != "dark-2" {
		t.Errorf("it was saved as %s", saved.SOP.Name)
	}
	recalls(t, s, "go dark", "replay dark")
}

func TestARepairNeitherUndoesAnEditNorBringsBackARemovedSOP(t *testing.T) {
	s, ctx := open(t), t.Context()
	repair := add(t, s, procedure("a", "go dark", "open A"))
	repair.SOP.Steps = []sop.Step{{Do: "open B"}}
	_, err := s.SaveSOP(ctx, procedure("a", "go dark", "open C"), SaveOptions{Replace: true})
	check(t, err)
	if _, err := s.SaveSOP(ctx, repair, SaveOptions{}); !errors.Is(err, ErrNotFound) {
		t.Errorf("after an edit: %v", err)
	}
	check(t, s.RemoveSOPs(ctx, "a"))
	if _, err := s.SaveSOP(ctx, repair, SaveOptions{}); !errors.Is(err, ErrNotFound) {
		t.Errorf("after a removal: %v", err)
	}
	recalls(t, s, "go dark", "")
}

func TestRemovingAnSOPErasesEveryVersion(t *testing.T) {
	s := open(t)
	for _, instruction := range []string{"call zanzibar", "ring twice"} {
		_, err := s.SaveSOP(t.Context(), procedure("a", instruction, "open A"), SaveOptions{Replace: true})
		check(t, err)
	}
	if err := s.RemoveSOPs(t.Context(), "a", "b"); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v", err)
	}
	recalls(t, s, "ring twice", "replay a")
	if check(t, s.RemoveSOPs(t.Context(), "A", "A")); bytes.Contains(onDisk(t, s), []byte("zanzibar")) {
		t.Error("an old version is still on disk")
	}
}

// BenchmarkRecall has 10,000 SOPs made of only 70 words, so that every term is common.
func BenchmarkRecall(b *testing.B) {
	s := open(b)
	verbs := strings.Fields("add delete open send share rename find pin archive export print copy move star mute hide lock sync play save")
	var instructions []string
	check(b, s.db.Write(b.Context(), func(tx *sql.Tx) error {
		for i := range 10000 {
			pattern := fmt.Sprintf("%s the thing%d called {name} in my app%d", verbs[i%20], i/20%20, i/400)
			instructions = append(instructions, strings.Replace(pattern, "{name}", "Ada Lovelace", 1))
			if _, err := saveSOP(b.Context(), tx, procedure(fmt.Sprint("s", i), pattern, "open A", `tap "{name}"`, `tap "Save"`)); err != nil {
				return err
			}
		}
		return nil
	}))
	b.Run("offer", func(b *testing.B) {
		for b.Loop() {
			if ready, err := s.Ready(b.Context(), instructions[1234], 40); err != nil || len(ready) != 40 {
				b.Fatal(len(ready), err)
			}
		}
	})
	for name, suffix := range map[string]string{"fit": "", "near": " and then delete it"} {
		b.Run(name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			for b.Loop() {
				found, err := s.Recall(b.Context(), instructions[random.IntN(len(instructions))]+suffix)
				if err != nil || found == nil || found.Replay != (suffix == "") {
					b.Fatal(found, err)
				}
			}
		})
	}
}
