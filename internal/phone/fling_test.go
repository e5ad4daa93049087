package phone

import (
	"errors"
	"flag"
	"image"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/display"
	model "github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/lowlevel"
)

var flings = flag.Int("flings", 30, "how many coasting lists to tap on")

// coasting is a phone whose list moves on between any two readings, and before a touch lands.
type coasting struct {
	*apps.Phone
	frames, pixels int
}

func (d *coasting) coast(now time.Time) {
	if d.frames > 0 {
		d.frames--
		d.Phone.Gesture(now, image.Pt(500, 1500), image.Pt(500, 1500-d.pixels), time.Minute, false)
	}
}

func (d *coasting) Frame(now time.Time) display.Frame {
	d.coast(now)
	return d.Phone.Frame(now)
}

func (d *coasting) Gesture(now time.Time, from, to image.Point, took time.Duration, hold bool) {
	d.coast(now)
	d.Phone.Gesture(now, from, to, took, hold)
}

func TestATapOnAListThatHasBegunToCoastHitsItsRowOrIsNotMade(t *testing.T) {
	list := &coasting{Phone: demoApps(apps.Options{})}
	inVirtualTime(t, android.Options{Display: list}, func(t *testing.T, r *rig) {
		model.Install(r.sim.Phone, model.Options{})
		r.options.Helper = "on"
		random, made := rand.New(rand.NewPCG(1, 2)), 0
		for range *flings {
			list.Stop(apps.ContactsApp)
			r.goTo("Contacts")
			tap := r.tapOn("Farid Khan")
			r.sim.Use(func(display.Display, time.Time) { list.frames, list.pixels = random.IntN(8), 30+random.IntN(40) })
			err := r.try(tap)
			r.sim.Use(func(display.Display, time.Time) { list.frames = 0 })
			state := list.State()
			opened, notOpened := strconv.Atoi(frontPage(state).Arg)
			switch {
			case errors.Is(err, lowlevel.ErrStale) && notOpened != nil:
			case err != nil || notOpened != nil || !strings.HasPrefix(state.Contacts[opened].Name, "Farid"):
				t.Fatalf("the tap opened %+v: %v", frontPage(state), err)
			default:
				made++
			}
		}
		if made == 0 || made == *flings {
			t.Errorf("%d of %d taps were made, so only one case was tried", made, *flings)
		}
		t.Logf("%d of %d taps were made, and the rest were dropped as stale", made, *flings)
	})
}
