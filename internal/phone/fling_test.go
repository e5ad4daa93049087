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
	"github.com/tapir/tapir/perception"
)

var flings = flag.Int("flings", 30, "how many coasting lists, and how many leaving pages, to tap on")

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

func TestATapOnAPageThatHasBegunToLeaveIsNotMade(t *testing.T) {
	screen := demoApps(apps.Options{Transition: 300 * time.Millisecond})
	inVirtualTime(t, android.Options{Display: screen}, func(t *testing.T, r *rig) {
		model.Install(r.sim.Phone, model.Options{})
		r.options.Helper = "on"
		random := rand.New(rand.NewPCG(3, 4))
		rows := []string{"Display", "Sound", "Battery"}
		for range *flings {
			screen.Stop(apps.SettingsApp)
			r.goTo("Settings")
			tap, other := r.tapOn(rows[random.IntN(len(rows))]), r.element(rows[random.IntN(len(rows))]).Point
			r.sim.Use(func(d display.Display, now time.Time) { d.Gesture(now, other, other, 0, false) })
			opened := frontPage(screen.State()).Name
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
			if err := r.try(tap); !errors.Is(err, lowlevel.ErrStale) || frontPage(screen.State()).Name != opened {
				t.Fatalf("got %v on the page %+v", err, frontPage(screen.State()))
			}
			if returned := r.screen; !perception.Compare(returned, r.look()).None() {
				t.Fatalf("the tap returned a page that was still moving:\n%s", returned.Render(0))
			}
		}
	})
}
