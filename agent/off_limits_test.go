package agent

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/perception"
)

func TestThereIsNoImageWhereAnOffLimitsAppMayShowOutsideTheTree(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "policy.yaml"), []byte("off_limits: ["+apps.BankApp+"]"), 0o600); err != nil {
		t.Fatal(err)
	}
	p := simtest.Direct(t, android.Options{API: 29, Display: apps.New(apps.Seed(time.Now()), apps.Options{Size: image.Pt(270, 600)})})
	a, err := Open(t.Context(), Options{Server: p.Addr, Device: p.Serial, Home: home, Model: "builtin", Helper: "off"})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	for _, c := range []struct {
		ui         apps.UI
		key, where string
	}{
		{ui: apps.UI{Front: apps.ClockApp, Beside: apps.NotesApp}},
		{ui: apps.UI{Front: apps.ClockApp, Beside: apps.BankApp}, where: "in another window"},
		{ui: apps.UI{Front: apps.ClockApp, HeadsUp: true}, where: "in a notification"},
		{ui: apps.UI{Front: apps.ClockApp}, key: "KEYCODE_APP_SWITCH", where: "among the recent apps"},
	} {
		p.Apps.Edit(func(s *apps.State) { s.UI, s.Notices = c.ui, []display.Notice{{Title: "Balance", Text: "$12"}} })
		if c.key != "" {
			p.Shell("input keyevent " + c.key)
		}
		seen, err := a.Look(t.Context(), perception.Want{Image: true})
		withheld, notes := seen.Image == nil, strings.Join(seen.Notes, "; ")
		if err != nil || seen.Tree == nil || withheld != (c.where != "") || !strings.Contains(notes, c.where) {
			t.Errorf("%+v: %v; withheld %t, with the notes %q", c, err, withheld, notes)
		}
	}
}
