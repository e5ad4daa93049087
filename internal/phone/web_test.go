package phone

import (
	"image"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	model "github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func TestAWebPageIsNeverReadEmptyOrAsItWasBeforeAScroll(t *testing.T) {
	for _, helper := range []string{"off", "on"} {
		t.Run("helper "+helper, func(t *testing.T) {
			o := android.Options{Display: demoApps(apps.Options{Web: apps.ContactsApp}), Delays: android.Delays{Dump: android.Typical().Dump}}
			inVirtualTime(t, o, func(t *testing.T, r *rig) {
				model.Install(r.sim.Phone, model.Options{Delays: model.Assumed(1)})
				r.options.Helper = helper
				if r.goTo("Contacts"); r.screen.EmptyWebPage() {
					t.Fatal("the page is empty")
				}
				top := r.screen
				r.do(lowlevel.Action{Verb: lowlevel.Swipe, At: image.Pt(500, 1600), To: image.Pt(500, 900)})
				settled := r.screen
				time.Sleep(time.Minute)
				if perception.Compare(top, settled).None() || !perception.Compare(settled, r.look()).None() {
					t.Errorf("after the scroll it read:\n%s\nand later:\n%s", settled.Render(0), r.screen.Render(0))
				}
			})
		})
	}
}
