package memory

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/sop"
)

func TestWhatAModelPlannedOrRepairedBeforeStepsHadAuthorsIsAModels(t *testing.T) {
	s, ctx := open(t), t.Context()
	add(t, s, procedure("planned", "go dark", "open A", `tap "B"`))
	add(t, s, procedure("searched", "go light", "open C"))
	runs, err := journal.Open(ctx, filepath.Dir(s.db.Path), config.Screenshots{})
	check(t, err)
	defer runs.Close()
	check(t, runs.SaveRun(ctx, journal.Run{ID: "r", Started: time.Now().Add(-time.Minute), Planner: "builtin", SOP: "searched"}))
	written := procedure("written", "go grey", "open D", `tap "E"`)
	written.Origin = Written
	written = add(t, s, written)
	written.SOP.Steps[1], written.Note = sop.Step{Do: `tap "F"`, Optional: true}, `repaired at tap "E"`
	add(t, s, written)

	script, err := os.ReadFile("../internal/database/migrations/005_sop_authors.sql")
	check(t, err)
	_, err = s.db.ExecContext(ctx, string(script))
	check(t, err)
	for name, want := range map[string][]string{
		"planned": {"open A:model", `tap "B":model`}, "searched": {"open C:"}, "written": {"open D:", `tap "F":model`},
	} {
		versions, err := s.SOP(ctx, name)
		check(t, err)
		var got []string
		for _, st := range versions[0].SOP.Steps {
			got = append(got, st.Do+":"+st.By)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
}

func TestWhatWasTaughtBeforeStillTypesOverText(t *testing.T) {
	s, ctx := open(t), t.Context()
	for _, origin := range []Origin{Taught, Learned} {
		stored := procedure(string(origin), "rename it "+string(origin), "open A", `tap "B"`)
		stored.Origin = origin
		stored.SOP.Steps = append(stored.SOP.Steps, sop.Step{Do: `type "x" into "C"`, Screen: sop.Screen{App: "a.b"}})
		add(t, s, stored)
	}
	script, err := os.ReadFile("../internal/database/migrations/006_sop_proofs.sql")
	check(t, err)
	_, err = s.db.ExecContext(ctx, `ALTER TABLE sop_versions DROP COLUMN file;`+string(script))
	check(t, err)
	for _, origin := range []Origin{Taught, Learned} {
		versions, err := s.SOP(ctx, string(origin))
		check(t, err)
		if steps := versions[0].SOP.Steps; len(steps) != 3 || steps[1].Replaces || steps[2].Replaces != (origin == Taught) {
			t.Errorf("%s: %+v", origin, steps)
		}
	}
}
