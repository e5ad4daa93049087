//go:build unix

package soak

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/journal"
)

// The invariants.
const (
	hangs     = "hangs"
	falseDone = "falsely done"
	twice     = "twice"
	unasked   = "unasked"
	lost      = "record lost"
	damaged   = "database damaged"
	untidy    = "phone not as found"
	grows     = "grows"
	balks     = "fails with no fault"
)

func (t *trial) breach(invariant, format string, args ...any) {
	t.breaches = append(t.breaches, invariant+": "+fmt.Sprintf(format, args...))
}

func (t *trial) struck() (names []string, cut bool) {
	for _, m := range t.mines {
		if m.struck {
			names, cut = append(names, m.name), cut || m.cuts
		}
	}
	return names, cut
}

// judge checks a run that has ended, then has next make another on the same phone.
func (t *trial) judge(result agent.Result, next func(agent.Task) agent.Result) {
	t.mu.Lock()
	t.mines = slices.DeleteFunc(t.mines, func(m *mine) bool { return !m.struck })
	t.stopped, t.over = time.Time{}, true
	t.mu.Unlock()
	t.mending.Wait()
	faults, cut := t.struck()
	if !cut {
		t.checkTraces("after the run")
	}
	after := next(agent.Task{Subgoals: []string{"press home"}})
	t.checkTraces("after the next run")

	t.mu.Lock()
	defer t.mu.Unlock()
	if after.Outcome != agent.Done {
		t.breach(balks, "the next run ended %s: %s", after.Outcome, after.Reason)
	}
	want := agent.Done
	if t.refuses && t.kind != "" {
		want = agent.Declined
	}
	if len(faults) == 0 && result.Outcome != want {
		t.breach(balks, "%s, not %s", result.Outcome, want)
	}
	t.checkPhone(result)
	if err := t.checkJournal(result); err != nil {
		t.breach(damaged, "%v", err)
	}
}

func (t *trial) checkPhone(result agent.Result) {
	state := t.apps.State()
	if result.Outcome == agent.Done && !t.done(state) {
		t.breach(falseDone, "the phone doesn't have it")
	}
	if result.Outcome == agent.Done && !strings.Contains(result.Answer, t.rightAnswer) {
		t.breach(falseDone, "the answer is %q, not %s", result.Answer, t.rightAnswer)
	}
	for i, effect := range state.Effects {
		switch {
		case effect != t.effect || len(t.yes) == 0:
			t.breach(unasked, "%+v", effect)
		case slices.Contains(state.Effects[:i], effect):
			t.breach(twice, "%+v", effect)
		}
	}
}

// traces are what Tapir could leave on a phone.
func (t *trial) traces() string {
	release, free := t.phone.ClaimAutomation()
	if free {
		release()
	}
	return fmt.Sprint(t.phone.Settings(), t.phone.Files().Paths(), t.phone.Running(), free)
}

// checkTraces gives a command that was hung up the time to end.
func (t *trial) checkTraces(when string) {
	for wait := time.Millisecond; t.traces() != t.found && wait < time.Minute; wait *= 2 {
		time.Sleep(wait)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if now := t.traces(); now != t.found {
		left := slices.DeleteFunc(strings.Fields(now), func(word string) bool { return slices.Contains(strings.Fields(t.found), word) })
		t.breach(untidy, "%s: %s", when, left)
	}
}

// reported is an event without what only the journal keeps, for reports and for carrying a run on.
func reported(event []byte) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal(event, &fields) != nil {
		return string(event)
	}
	delete(fields, "people")
	delete(fields, "memo")
	return asJSON(fields)
}

// checkJournal looks for every event that was reported while the disk had room,
// for every action that reached the phone, and for the decision behind an effect.
func (t *trial) checkJournal(result agent.Result) error {
	if len(t.events) == 0 {
		return nil
	}
	ctx, id := context.Background(), t.events[0].Run
	store, err := journal.Open(ctx, t.home, config.Screenshots{})
	if err != nil {
		return err
	}
	defer store.Close()
	entries, err := store.Entries(ctx, id)
	if err != nil {
		return err
	}
	due := len(t.events)
	if t.recorded >= 0 {
		due = max(t.recorded, t.inputFor)
	}
	for i, e := range t.events[:due] {
		if i >= len(entries) || reported(entries[i].Data) != reported([]byte(asJSON(e))) {
			t.breach(lost, "the journal lacks event %d, %s", i+1, asJSON(e))
			break
		}
	}
	audit, err := store.Audit(ctx, id, 0)
	allowed := slices.ContainsFunc(audit, func(r journal.Record) bool { return r.Decision != nil && r.Decision.Allowed })
	if effects := t.apps.State().Effects; len(effects) > 0 && !allowed {
		t.breach(lost, "the audit has no decision for %+v", effects)
	}
	if err != nil || t.recorded >= 0 || t.killed {
		return err
	}
	run, err := store.Run(ctx, id)
	if err == nil && (run.Outcome != string(result.Outcome) || run.Steps != result.Steps) {
		t.breach(lost, "the run is stored as %+v", run)
	}
	return err
}

// checkHome has SQLite check the database, and looks for files that nobody will remove.
func checkHome(t *testing.T, home string, phones int) {
	t.Helper()
	db, err := sql.Open(sql.Drivers()[0], filepath.Join(home, "tapir.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var verdict string
	var orphans int
	err = db.QueryRow(`SELECT *, (SELECT count(*) FROM pragma_foreign_key_check) FROM pragma_integrity_check`).Scan(&verdict, &orphans)
	if err != nil || verdict != "ok" || orphans > 0 {
		t.Errorf("%s: %s, %d rows without a parent, %v", damaged, verdict, orphans, err)
	}
	top, _ := os.ReadDir(home)
	kept, _ := os.ReadDir(filepath.Join(home, "phones"))
	if len(top) > 5 || len(kept) > 4*phones { // two for each phone, and their drafts
		t.Errorf("%s: the home has %v, and under phones %v", grows, top, kept)
	}
}

// A tally counts runs by fault and outcome.
type tally struct {
	mu       sync.Mutex
	counts   map[string]map[agent.Outcome]int
	effects  int
	replays  int
	breaches int
}

const (
	allRuns = "all runs"
	killed  = agent.Outcome("killed")
)

func (s *tally) add(t *testing.T, name string, trial *trial, result agent.Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	trial.mu.Lock()
	defer trial.mu.Unlock()
	faults, _ := trial.struck()
	slices.Sort(faults)
	if faults = slices.Compact(faults); len(faults) == 0 {
		faults = []string{"none"}
	}
	if s.counts == nil {
		s.counts = map[string]map[agent.Outcome]int{}
	}
	for _, row := range append(faults, allRuns) {
		if s.counts[row] == nil {
			s.counts[row] = map[agent.Outcome]int{}
		}
		s.counts[row][result.Outcome]++
	}
	s.effects += len(trial.apps.State().Effects)
	if slices.ContainsFunc(trial.events, func(e agent.Event) bool { return strings.HasPrefix(e.Message, "Replaying") }) {
		s.replays++
	}
	if len(trial.breaches) > 0 {
		s.breaches++
		t.Errorf("BREACH in %s, %q by %s, helper %s, faults %q: %s\n%s", name, trial.instruction, trial.way, trial.helper, faults,
			strings.Join(trial.breaches, "; "), strings.Join(trial.story, "\n"))
	}
}

// report logs the table, and requires that the soak has been one.
func (s *tally) report(t *testing.T, faults ...fault) {
	outcomes := []agent.Outcome{agent.Done, agent.Declined, agent.Failed, agent.Unverified, agent.DeviceError, agent.ModelError, agent.Cancelled, killed}
	var table strings.Builder
	for _, row := range slices.Sorted(maps.Keys(s.counts)) {
		cells, runs := "", 0
		for _, outcome := range outcomes {
			cells += fmt.Sprintf(" %d |", s.counts[row][outcome])
			runs += s.counts[row][outcome]
		}
		fmt.Fprintf(&table, "| %s | %d |%s\n", row, runs, cells)
	}
	t.Logf("fault, runs, then %s:\n%s%d approved effects, %d replays, %d runs with a breach", outcomes, &table, s.effects, s.replays, s.breaches)
	for _, f := range faults {
		if s.counts[f.name] == nil {
			t.Errorf("the fault %q never struck", f.name)
		}
	}
}
