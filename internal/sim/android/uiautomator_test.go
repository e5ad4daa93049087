package android

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapir/tapir/internal/sim/apps"
)

func TestADumpsQuietSecondFollowsItsStartAndTheTransition(t *testing.T) {
	const ms = time.Millisecond
	for transition, want := range map[time.Duration]time.Duration{0: 1900 * ms, 300 * ms: 1900 * ms, 1500 * ms: 2500 * ms} {
		synctest.Test(t, func(t *testing.T) {
			screen := apps.New(apps.Seed(time.Now()), apps.Options{Transition: transition})
			p := New(Options{Display: screen, Delays: Delays{Dump: 1900 * ms}})
			began := time.Now()
			screen.Rotate(began, 1)
			p.Shell("uiautomator dump")
			if took := time.Since(began); took != want {
				t.Errorf("after a transition of %v it took %v, want %v", transition, took, want)
			}
		})
	}
}
