package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/database"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sqlite"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/privacy"
)

func open(t testing.TB) *Store { return openIn(t, t.TempDir(), config.Screenshots{}) }

func openIn(t testing.TB, home string, limits config.Screenshots) *Store {
	t.Helper()
	s, err := Open(t.Context(), home, limits)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// onDisk is the bytes of the database and its log.
func onDisk(t *testing.T, s *Store) []byte {
	t.Helper()
	file, err := os.ReadFile(s.db.Path)
	check(t, err)
	log, _ := os.ReadFile(s.db.Path + "-wal")
	return append(file, log...)
}

func TestRunsAndEntriesComeBackAsSaved(t *testing.T) {
	s, ctx := open(t), t.Context()
	now := time.UnixMilli(time.Now().UnixMilli())
	run := Run{ID: "01AB", Instruction: `say "你好"'); DROP TABLE runs; --`, Device: "demo", Started: now}
	check(t, s.SaveRun(ctx, run))
	entries := []Entry{
		{Run: run.ID, Seq: 1, Time: now, Event: "screen", Data: []byte(`{"a":1}`), Image: []byte{0xff, 0xd8, 0}, Tree: []byte("<hierarchy/>")},
		{Run: run.ID, Time: now, Event: "result", Data: []byte(`{}`)},
	}
	for _, e := range entries {
		check(t, s.Append(ctx, e))
	}
	entries[1].Seq = 2
	run.Outcome, run.Steps, run.Cost, run.Repaired = "done", 3, 0.5, []string{`tap "Save"`}
	check(t, s.SaveRun(ctx, run))

	if got, err := s.Run(ctx, "last"); err != nil || !reflect.DeepEqual(got, run) {
		t.Errorf("got %+v, %v; want %+v", got, err, run)
	}
	if got, err := s.Entries(ctx, run.ID); err != nil || !reflect.DeepEqual(got, entries) {
		t.Errorf("got %+v, %v; want %+v", got, err, entries)
	}
}

func TestARunIsFoundByAUniqueStart(t *testing.T) {
	s, ctx := open(t), t.Context()
	for _, id := range []string{"01AB", "01AC", "02"} {
		check(t, s.SaveRun(ctx, Run{ID: id}))
	}
	for ref, want := range map[string]string{"01ab": "01AB", "02": "02", "last": "02", "01A": "", "%": "", "": ""} {
		got, err := s.Run(ctx, ref)
		if got.ID != want || (want == "") != (problem.ClassOf(err) == problem.Usage) {
			t.Errorf("%q gave %q, %v; want %q", ref, got.ID, err, want)
		}
	}
	if _, err := s.Run(ctx, "9"); !errors.Is(err, database.ErrNotFound) {
		t.Errorf("got %v, want ErrNotFound", err)
	}
}

func TestRemovingARunErasesItFromTheFile(t *testing.T) {
	s, ctx := open(t), t.Context()
	for i := range 100 {
		for _, word := range []string{"kept", "planted"} {
			check(t, s.SaveRun(ctx, Run{ID: word[:1], Instruction: word, Steps: i}))
			check(t, s.Append(ctx, Entry{Run: word[:1], Data: fmt.Appendf(nil, "%q", word), Image: bytes.Repeat([]byte(word), 20*i)}))
			check(t, s.Record(ctx, Record{Run: word[:1], Sent: &Sent{Text: word}}))
		}
	}
	if !bytes.Contains(onDisk(t, s), []byte("planted")) {
		t.Fatal("the word was never on disk")
	}
	check(t, s.RemoveRuns(ctx, "p"))
	if bytes.Contains(onDisk(t, s), []byte("planted")) {
		t.Error("the removed run is still on disk")
	}
	if kept, err := s.Entries(ctx, "k"); len(kept) != 100 {
		t.Errorf("the other run has %d entries, %v", len(kept), err)
	}
}

func TestScreenshotsExpireByAgeAndSize(t *testing.T) {
	for _, c := range []struct {
		limits config.Screenshots
		want   string
	}{
		{config.Screenshots{}, "-xx"},
		{config.Screenshots{KeepDays: new(30)}, "xxx"},
		{config.Screenshots{KeepDays: new(199999), MaxMegabytes: math.MaxInt}, "xxx"},
		{config.Screenshots{MaxMegabytes: 1}, "--x"},
		{config.Screenshots{KeepDays: new(0)}, "---"},
	} {
		s, ctx := openIn(t, t.TempDir(), c.limits), t.Context()
		check(t, s.SaveRun(ctx, Run{ID: "r"}))
		for _, days := range []int{20, 2, 1} {
			check(t, s.Append(ctx, Entry{Run: "r", Time: time.Now().AddDate(0, 0, -days), Image: make([]byte, 600<<10)}))
		}
		check(t, s.SaveRun(ctx, Run{ID: "r", Outcome: "done"}))
		entries, err := s.Entries(ctx, "r")
		check(t, err)
		got := ""
		for _, e := range entries {
			got += map[bool]string{true: "x", false: "-"}[e.Image != nil]
		}
		if got != c.want {
			t.Errorf("%+v kept %s, want %s", c.limits, got, c.want)
		}
	}
}

func TestALargeScreenshotIsKept(t *testing.T) {
	s, ctx, large := open(t), t.Context(), make([]byte, 2<<20)
	check(t, s.SaveRun(ctx, Run{ID: "r"}))
	check(t, s.Append(ctx, Entry{Run: "r", Image: large}))
	if entries, err := s.Entries(ctx, "r"); err != nil || len(entries[0].Image) != len(large) {
		t.Errorf("it is lost: %v", err)
	}
}

func TestOnlyADecisionWaitsForTheDisk(t *testing.T) {
	s, ctx := open(t), t.Context()
	_, err := s.db.ExecContext(ctx, `CREATE TABLE levels (level); CREATE TRIGGER note AFTER INSERT ON audit
		BEGIN INSERT INTO levels SELECT synchronous FROM pragma_synchronous; END`)
	check(t, err)
	for _, r := range []Record{{Decision: &privacy.Decision{Allowed: true}}, {Sent: &Sent{}}} {
		check(t, s.Record(ctx, r))
	}
	const fullThenNormal = "2,1"
	var levels string
	if check(t, s.db.QueryRowContext(ctx, `SELECT group_concat(level) FROM levels`).Scan(&levels)); levels != fullThenNormal {
		t.Errorf("they were written at the levels %s", levels)
	}
}

func TestManyProcessesCreateAndWriteOneFile(t *testing.T) {
	const processes, each = 6, 30
	if path := os.Getenv("JOURNAL_TEST_HOME"); path != "" {
		s, id := openIn(t, path, config.Screenshots{}), fmt.Sprint(os.Getpid())
		check(t, s.SaveRun(t.Context(), Run{ID: id}))
		for range each {
			check(t, s.Append(t.Context(), Entry{Run: id}))
		}
		return
	}
	path := t.TempDir()
	done := make(chan error)
	for range processes {
		go func() {
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			cmd.Env = append(os.Environ(), "JOURNAL_TEST_HOME="+path)
			out, err := cmd.CombinedOutput()
			if err != nil {
				err = fmt.Errorf("%w: %s", err, out)
			}
			done <- err
		}()
	}
	for range processes {
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
	var n int
	check(t, openIn(t, path, config.Screenshots{}).db.QueryRowContext(t.Context(), `SELECT count(*) FROM entries`).Scan(&n))
	if n != processes*each {
		t.Errorf("%d entries, want %d", n, processes*each)
	}
}

func TestTheAuditKeepsDecisionsAndRequestsInOrder(t *testing.T) {
	s, ctx := open(t), t.Context()
	now := time.UnixMilli(1e12)
	records := []Record{
		{Run: "a", Time: now, Sent: &Sent{Model: "openai:x", Text: "hello", Image: true}},
		{Run: "b", Time: now, Decision: &privacy.Decision{Question: privacy.Question{Kinds: []lowlevel.Kind{lowlevel.Pay}, Amount: "$5"}, By: "user"}},
		{Run: "a", Time: now, Sent: &Sent{Local: true}},
	}
	for _, r := range records {
		check(t, s.Record(ctx, r))
	}
	if got, err := s.Audit(ctx, "", 2); !reflect.DeepEqual(got, records[1:]) {
		t.Errorf("the last two: %+v, %v", got, err)
	}
	if got, err := s.Audit(ctx, "b", 0); !reflect.DeepEqual(got, records[1:2]) {
		t.Errorf("run b: %+v, %v", got, err)
	}
}

func BenchmarkAppend(b *testing.B) {
	s := open(b)
	check(b, s.SaveRun(b.Context(), Run{ID: "r"}))
	for b.Loop() {
		check(b, s.Append(b.Context(), Entry{Run: "r", Event: "step", Data: []byte(`{"subgoal":"tap \"Display\""}`)}))
	}
}

func TestAWriteWaitsItsTurnInThisProcessForAsLongAsItTakes(t *testing.T) {
	s := open(t)
	done, err := sqlite.Turn(t.Context(), s.db.Path)
	check(t, err)
	impatient, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := s.SaveRun(impatient, Run{ID: "early"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a write out of turn gave %v", err)
	}
	done()
	check(t, s.SaveRun(t.Context(), Run{ID: "in turn"}))
}

func TestRedactReachesEveryTextOfARun(t *testing.T) {
	s, ctx := open(t), t.Context()
	const password = `zanzibar<"&`
	check(t, s.SaveRun(ctx, Run{ID: "r", Instruction: "type " + password, Repaired: []string{password}}))
	check(t, s.Append(ctx, Entry{Run: "r", Data: []byte(`{"a": "zanzibar\u003c\"\u0026","n":1}`), Image: []byte("picture"),
		Tree: []byte(`<node text="zanzibar&lt;&quot;&amp;" hint="x"/>`)}))
	check(t, s.Record(ctx, Record{Run: "r", Sent: &Sent{Text: password}}))
	check(t, s.Redact(ctx, "r", func(text string) string { return strings.ReplaceAll(text, password, "*") }))
	entries, err := s.Entries(ctx, "r")
	check(t, err)
	if e := entries[0]; string(e.Data) != `{"a": "*","n":1}` || string(e.Tree) != `<node text="*" hint="x"/>` || e.Image != nil {
		t.Errorf("got %s %s %s", e.Data, e.Tree, e.Image)
	}
	if bytes.Contains(onDisk(t, s), []byte("zanzibar")) {
		t.Error("it is still on disk")
	}
}
