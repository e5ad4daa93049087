package leaks_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/erase"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

// signedOut is a user's list of tasks, on a phone whose bank wants the password.
type signedOut struct{}

func (signedOut) Start(_ context.Context, _ farm.Task, device farm.Device) (farm.Trial, error) {
	state := apps.Seed(time.Now())
	state.Bank.SignedIn, state.Bank.Password = false, password
	return farm.Trial{}, farm.Show(device, apps.New(state, apps.Options{}))
}

// farmed runs an instruction as the one task of a batch, as tapir farm does.
func farmed(t *testing.T, dir, instruction string, plans ...string) farm.Result {
	ctx := t.Context()
	store, err := farm.OpenStore(ctx, dir)
	check(t, err)
	defer store.Close()
	batch, err := store.Begin(ctx, farm.Setup{"suite": "list"}, slices.Values([]farm.Task{{ID: "1", Instruction: instruction}}), true)
	check(t, err)
	defer batch.Close()
	pending, err := batch.Pending(ctx, 0, 1)
	check(t, err)
	device, err := farm.Virtuals(1)[0](ctx)
	check(t, err)
	defer device.Close()
	runner := farm.Runner{Suite: signedOut{}, Agent: options(dir, "", "", modeltest.Say(plans...)), Record: filepath.Join(dir, "episodes")}
	result, err := runner.Run(ctx, farm.Attempt{Task: pending[0].Task, Device: device})
	check(t, err)
	if _, err = batch.Finish(ctx, result); err != nil || !result.Success {
		t.Fatal(err, result.Reason)
	}
	return result
}

func TestAFarmSignsInAndStoresNoCredential(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	farmed(t, dir, signIn, append([]string{plan("act", "", "open Messages")}, signInPlans()...)...)
	kept := testenv.EveryByte(t, dir)
	if strings.Contains(kept, "otter4") || strings.Contains(kept, "482913") || !strings.Contains(kept, "Your locker code is [CODE_1]") {
		t.Error("the password or the code in a message is stored, or the message isn't")
	}
}

func TestAnErasedRunIsInNoByteOfTheHome(t *testing.T) {
	t.Parallel()
	const private = "biopsy results"
	dir := t.TempDir()
	result := farmed(t, dir, `make a note called "`+private+`"`,
		plan("act", "", "open Notes", `tap "New note"`, `type "`+private+`" into "Title"`, `tap "Save"`), plan("done", private))
	check(t, os.RemoveAll(filepath.Join(dir, "episodes"))) // the user's own copy
	store := openStore(t, dir)
	sops, err := memory.Open(t.Context(), dir)
	check(t, err)
	defer sops.Close()
	run, err := store.Run(t.Context(), result.Run)
	check(t, err)

	// Two versions of an SOP hold the value, as the run could have left them.
	for _, also := range [][]string{nil, {"note down {title}"}} {
		s := sop.SOP{
			Name: "note", Instruction: "jot down {title}", Also: also, Parameters: map[string]sop.Param{"title": {OneOf: []string{private}}},
			Steps: []sop.Step{{Do: "open Notes"}, {Do: `type "{title}" into "Title"`, Screen: sop.Screen{Shows: []string{private, "#title"}}}},
		}
		_, err = sops.SaveSOP(t.Context(), memory.Stored{SOP: s, Origin: memory.Learned}, memory.SaveOptions{Replace: true})
		check(t, err)
	}
	check(t, store.SaveRun(t.Context(), journal.Run{ID: "OTHER", Outcome: "done", Started: time.Now()}))
	check(t, store.SaveRun(t.Context(), journal.Run{ID: "TAUGHT", Outcome: "done", SOP: "note", Started: run.Started, Seconds: 600}))

	check(t, erase.Runs(t.Context(), dir, store, result.Run, "TAUGHT"))
	if strings.Contains(testenv.EveryByte(t, dir), "biopsy") {
		t.Error("it is still in the home")
	}
	if said := (present.Conversation{result.Result}).Recap(t.Context(), store); len(said) > 0 {
		t.Errorf("the conversation still has %q", said)
	}
	if versions, err := sops.SOP(t.Context(), "note"); err != nil || len(versions[0].SOP.Steps) != 2 {
		t.Errorf("the SOP's steps are gone too: %v", err)
	}
}

func TestALiveRunIsNotErased(t *testing.T) {
	t.Parallel()
	dir, p := t.TempDir(), simtest.New(t)
	a, err := agent.Open(t.Context(), options(dir, p.Addr, p.Serial, modeltest.Say("")))
	check(t, err)
	defer a.Close()
	store := openStore(t, dir)
	result, err := a.Run(t.Context(), agent.Task{Subgoals: []string{"open Notes", "press home"}, OnEvent: func(e agent.Event) {
		if e.Type != "step" {
			return
		}
		if err := erase.Runs(t.Context(), dir, store, e.Run); err == nil || !strings.Contains(err.Error(), "still going") {
			t.Errorf("by its id: %v", err)
		}
		if n, live, err := erase.Before(t.Context(), dir, store, time.Now()); n != 0 || len(live) != 1 || err != nil {
			t.Errorf("by its age: erased %d, spared %q, %v", n, live, err)
		}
	}})
	if err != nil || result.Outcome != agent.Done {
		t.Fatal(result.Reason, err)
	}
	check(t, erase.Runs(t.Context(), dir, store, result.Run))
}

func TestRunsAreKeptAsLongAsTheConfigSays(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string]int{"": 2, "runs: {keep_days: 30}": 1, "runs: {keep_days: 999999999999}": 2} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(settings), 0o600))
		store := openStore(t, dir)
		for _, days := range []int{29, 31} {
			check(t, store.SaveRun(t.Context(), journal.Run{ID: fmt.Sprint(days), Started: time.Now().AddDate(0, 0, -days)}))
		}
		check(t, erase.Expired(t.Context(), dir))
		if runs, err := store.Runs(t.Context(), 0); len(runs) != want || runs[0].ID != "29" {
			t.Errorf("with %q: %v, %v", settings, runs, err)
		}
	}
}
