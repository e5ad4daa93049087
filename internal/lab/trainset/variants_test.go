package trainset

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/lab/demo"
)

func TestVariantsAreRightAnswersOfTheTrainingAppsOnly(t *testing.T) {
	dir := t.TempDir()
	record(t, dir, "lock", "diary", "turn on Lock", tap(0, "off:Lock", "off:Sounds", "Help"), end("on:Lock", "off:Sounds", "Help"))
	record(t, dir, "help", "diary", "open Help", tap(2, "off:Lock", "off:Sounds", "Help"), end("text:Questions"))
	record(t, dir, "mute", "radio", "turn on Mute", tap(0, "off:Mute"), end("on:Mute"))
	out, report := export(t, Options{Recordings: []string{dir}, TestApps: []string{"radio"}, Variants: 12, Constrain: true, Unredacted: true})
	if report.Variants != 24 || len(report.Skipped) > 0 || report.Examples[Planner][TestApp] != 2 {
		t.Fatalf("got %+v", report)
	}
	folder, err := Open(out)
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	scorer := Scorer{Folder: folder, Weights: DefaultWeights(), Distance: SourceDistance}
	var taught strings.Builder
	for _, e := range examples(t, out, Planner) {
		prompt, answer := e.Prompt[1].Content, e.Completion[0].Content
		if score, err := scorer.Score(t.Context(), e.ID, answer); err != nil || score.Execution != 1 || !slices.Contains(e.Choices, answer) {
			t.Errorf("%s earns %+v, %v", e.ID, score, err)
		}
		if strings.Contains(answer, `turn on \"Sounds\"`) && !strings.Contains(prompt, `Matches: "Sounds" off`) {
			t.Errorf("the task doesn't ask for %s:\n%s", answer, prompt)
		}
		if e.Split == Train {
			taught.WriteString(prompt + answer)
		}
	}
	for want, is := range map[string]bool{`turn on \"Sounds\"`: true, "press back": true, "No use here": true, `turn on "Lock"; tap "Help"`: true, "Mute": false} {
		if strings.Contains(taught.String(), want) != is {
			t.Errorf("training has %s: %t", want, !is)
		}
	}
}

func TestADemoTaskHasVariantsToo(t *testing.T) {
	x, err := newExporter(Options{Out: t.TempDir(), Variants: 4, Constrain: true})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(x.demos(t.Context(), demo.Tasks()[:1], 1), x.variants(t.Context())); err != nil {
		t.Fatal(err)
	}
	if report, err := x.finish(); err != nil || report.Variants != 4 {
		t.Fatalf("got %+v, %v", report, err)
	}
	asked := map[string]bool{}
	for _, e := range examples(t, x.Out, Planner) {
		_, rest, _ := strings.Cut(e.Prompt[1].Content, "Task: ")
		instruction, _, _ := strings.Cut(rest, "\n")
		asked[instruction] = true
	}
	if len(asked) < 2 {
		t.Errorf("the only task is %v", asked)
	}
}
