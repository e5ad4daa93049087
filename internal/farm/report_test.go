package farm

import (
	"encoding/csv"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
)

// ended is a batch whose tasks passed (p), failed (f), falsely ended done (d) or met a broken device (e).
func ended(t *testing.T, marks string) *Batch {
	batch := begin(t, t.TempDir(), numbered(len(marks), "x"))
	for i, mark := range marks {
		r := Result{Task: Task{ID: strconv.Itoa(i + 1), Category: string(mark)}, Success: mark == 'p'}
		r.InputTokens, r.Cost, r.Seconds = len(marks), 0.5, 2
		switch mark {
		case 'd':
			r.Outcome, r.Answer = agent.Done, " =HYPERLINK(1); @A1\x1b[2J"
		case 'e':
			r.Blame = Broken
		}
		if _, err := batch.Finish(t.Context(), r); err != nil {
			t.Fatal(err)
		}
	}
	return batch
}

func TestTheScoreLeavesOutErrorsAndHasWilsonsInterval(t *testing.T) {
	summary, err := ended(t, "ppppppppfdee").Summary(t.Context())
	want := Score{Tasks: 12, Succeeded: 8, Score: 0.8, FalseDone: 1, Errors: 2, Interval: [2]float64{0.49, 0.943}}
	if err != nil || encode(summary.Score) != encode(want) || summary.Categories["p"].Succeeded != 8 {
		t.Errorf("%v: %+v", err, summary.Score)
	}
}

// inRounds is a batch that was run with --repeat.
func inRounds(t *testing.T, rounds ...string) *Batch {
	batch := ended(t, strings.Join(rounds, ""))
	batch.Setup = Setup{"repeat": strconv.Itoa(len(rounds))}
	return batch
}

func TestRepeatingNarrowsTheIntervalOnlyWhereRoundsDiffer(t *testing.T) {
	for like, rounds := range map[string][]string{
		"ppff": {"ppff", "ppff", "ppff"}, "pp": {"pp", "pp"}, "ppppffff": {"ppff", "ffpp"},
	} {
		got, err := inRounds(t, rounds...).Summary(t.Context())
		if want, _ := ended(t, like).Summary(t.Context()); err != nil || got.Interval != want.Interval {
			t.Errorf("%v: %v: got %v, want %v", rounds, err, got.Interval, want.Interval)
		}
	}
}

func TestOneTaskGainedInEveryRoundMayStillBeChance(t *testing.T) {
	c, err := Compare(t.Context(), inRounds(t, "fp", "fp", "fp", "fp"), inRounds(t, "pp", "pp", "pp", "pp"))
	if err != nil || len(c.Gained) != 4 || c.P < 0.99 {
		t.Errorf("%v: %d gained, p %v", err, len(c.Gained), c.P)
	}
}

func TestBatchesAreComparedTaskByTask(t *testing.T) {
	c, err := Compare(t.Context(), ended(t, "pfffffffffppfe"), ended(t, "fppppppppppefpp"))
	if got := []int{len(c.Gained), len(c.Lost), c.Both, c.Neither, c.Unmatched}; err != nil || !reflect.DeepEqual(got, []int{9, 1, 1, 1, 3}) || math.Abs(c.P-22.0/1024) > 1e-9 {
		t.Errorf("%v: %v, p %v", err, got, c.P)
	}
}

func TestAComparisonAddsUpOnlyThePairedTasksAndNamesWhatDiffers(t *testing.T) {
	first, second := ended(t, "pfe"), ended(t, "pppp")
	second.Setup = Setup{"suite": "test", "seed": "7"}
	c, err := Compare(t.Context(), first, second)
	if want := [2]Used{{InputTokens: 6, Cost: 1, Seconds: 4}, {InputTokens: 8, Cost: 1, Seconds: 4}}; err != nil || c.Used != want {
		t.Errorf("%v: %+v", err, c.Used)
	}
	if !reflect.DeepEqual(c.Differences, []Difference{{"seed", "", "7"}}) {
		t.Errorf("got %+v", c.Differences)
	}
}

func TestCSVHoldsNoFormulaOrEscape(t *testing.T) {
	var out strings.Builder
	if err := ended(t, "d").WriteCSV(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil || rows[0][8] != "answer" || !strings.HasPrefix(rows[1][8], "'=HYPERLINK(1);' @A1") || strings.Contains(out.String(), "\x1b") {
		t.Errorf("%v: %q", err, rows)
	}
}

func TestListsAreReadInEveryFormat(t *testing.T) {
	plain := []Task{{ID: "1", Instruction: "#general, say hi"}, {ID: "2", Instruction: "b"}}
	for _, c := range []struct {
		extension, text string
		want            []Task
	}{
		{".txt", "# a comment\n#general, say hi\n\n b \n", plain},
		{".csv", "Instruction\n\"#general, say hi\"\nb\n", plain},
		{".csv", "id;goal;category;max_actions\n007;a, b;c;5\n;;;\n", []Task{{ID: "007", Instruction: "a, b", Category: "c", MaxActions: 5}}},
		{".csv", "Task,Max Actions\na,5.0\n  \n", []Task{{ID: "1", Instruction: "a", MaxActions: 5}}},
		{".jsonl", `{"Instruction":"a","maxActions":5.0}`, []Task{{ID: "1", Instruction: "a", MaxActions: 5}}},
		{".csv", "task,Expected\na, 6:45\nb,\n", []Task{{ID: "1", Instruction: "a", Expected: "6:45"}, {ID: "2", Instruction: "b"}}},
		{".jsonl", `{"goal":"a","expected":3}`, []Task{{ID: "1", Instruction: "a", Expected: "3"}}},
		{"", `{"id":7,"instruction":"a","other":[1]}`, []Task{{ID: "7", Instruction: "a"}}},
	} {
		if got, err := parseList(c.text, c.extension); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: %v: %+v", c.text, err, got)
		}
	}
}

func TestABadListNamesItsLine(t *testing.T) {
	for want, c := range map[string][2]string{
		"no tasks":                  {".txt", "\n# only this\n"},
		"no \"instruction\" column": {".csv", "open Clock\nopen Notes\n"},
		"line 3":                    {".csv", "id,instruction\n1,a\n2,b,c\n"},
		"line 2: it is not":         {".jsonl", "{\"instruction\":\"a\"}\n{\"instr"},
		"line 1 has no instruction": {".jsonl", `{"instruction":{"a":1}}`},
		"JSON array":                {".json", `[{"goal":"a"}]`},
		"as line 2 does":            {".tsv", "id\ttask\nx\ta\nx\tb\n"},
		"not a count":               {".jsonl", `{"goal":"a","max_actions":-1}`},
	} {
		if _, err := parseList(c[1], c[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", c[1], err, want)
		}
	}
}

func FuzzListsGiveWholeTasksOrAnError(f *testing.F) {
	f.Add("id,instruction\n1,\"a\nb\"\n", ".csv")
	f.Add("sep=;\nTitle\ngoal;max actions\ntap \"a\";1e1\n", ".csv")
	f.Add(`{"id":null,"task":"a"}`, ".jsonl")
	f.Add("a\n\n# b", "")
	f.Fuzz(func(t *testing.T, text, extension string) {
		tasks, err := parseList(text, extension)
		seen := map[string]bool{}
		for _, task := range tasks {
			if err == nil && (task.Instruction == "" || seen[task.ID]) {
				t.Errorf("got %+v", tasks)
			}
			seen[task.ID] = true
		}
	})
}
