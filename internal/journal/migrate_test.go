package journal

import (
	"os"
	"testing"
)

func TestWhatWasStoredAsMadeIsReadAsDoneByHand(t *testing.T) {
	s := open(t)
	if err := s.SaveRun(t.Context(), Run{ID: "r"}); err != nil {
		t.Fatal(err)
	}
	_, err := s.db.ExecContext(t.Context(), `
		INSERT INTO audit (run, time, decision, sent) VALUES
			('r', 1, '{"allowed":false,"made":true}', 'null'), ('r', 2, '{"allowed":true,"made":false}', 'null'), ('r', 3, 'null', '{}');
		INSERT INTO entries (run, seq, time, event, data) VALUES
			('r', 1, 1, 'gate', '{"gate":{"made":true}}'), ('r', 2, 2, 'gate', '{"gate":{"made":false}}'), ('r', 3, 3, 'gate', '{damaged')`)
	if err != nil {
		t.Fatal(err)
	}

	script, err := os.ReadFile("../database/migrations/003_by_hand.sql")
	check(t, err)
	_, err = s.db.ExecContext(t.Context(), string(script))
	check(t, err)
	audit, err := s.Audit(t.Context(), "r", 0)
	if err != nil || !audit[0].Decision.ByHand || audit[1].Decision.ByHand || !audit[1].Decision.Allowed || audit[2].Decision != nil {
		t.Errorf("the audit is %+v, %v", audit, err)
	}
	entries, err := s.Entries(t.Context(), "r")
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{`{"gate":{"by_hand":true}}`, `{"gate":{}}`, `{damaged`} {
		if got := string(entries[i].Data); got != want {
			t.Errorf("entry %d is %s; want %s", i, got, want)
		}
	}
}
