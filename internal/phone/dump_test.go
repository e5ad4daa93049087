package phone

import (
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
)

func TestADumpOfAGameLeavesTheUsersRotationAsItWas(t *testing.T) {
	t.Parallel()
	for _, restless := range []bool{false, true} {
		r := rigWith(t, small())
		r.sim.Shell("settings put system accelerometer_rotation 0")
		if r.look(); r.ran("settings put system user_rotation") > 0 {
			t.Error("an upright phone's setting was written")
		}
		r.sim.Inject(func(f *android.Faults) { f.AppTurnsScreen, f.DumpNotIdle = true, restless })
		r.sim.Apps.Rotate(time.Now(), 1)
		if s := r.look(); s.Rotation != 1 || r.sim.Settings()["system/user_rotation"] != "0" {
			t.Errorf("restless %v: rotation %d, settings %v", restless, s.Rotation, r.sim.Settings())
		}
	}
}

func TestAnotherToolsVisitDoesNotSendLaterDumpsThroughAFile(t *testing.T) {
	t.Parallel()
	r := rigWith(t, small())
	r.sim.Inject(func(f *android.Faults) { f.DumpKilled = true })
	r.look()
	r.wantNote("UiAutomation")
	r.sim.Inject(func(f *android.Faults) { f.DumpKilled = false })
	files := r.ran("cat /")
	if !r.look().Readable() || r.ran("cat /") != files {
		t.Errorf("it ran %q", r.sim.Commands())
	}
}
