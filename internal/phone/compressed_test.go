package phone

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/perception"
)

func TestABaselineStaysCompressedAndHasTheSamePixels(t *testing.T) {
	t.Parallel()
	r := rigWith(t, small())
	r.want.Image = true
	r.goTo("Settings")
	decoded := r.screen.Image
	r.want = perception.Want{Image: true, Again: true, Baseline: true}
	if _, kept := r.look().Image.(*compressed); !kept || difference(decoded, r.screen.Image) > 0 {
		t.Errorf("got a %T that differs by %v", r.screen.Image, difference(decoded, r.screen.Image))
	}
	r.sim.Inject(func(f *android.Faults) { f.BlackCapture = true })
	if r.look().Image != nil {
		t.Error("a black capture was kept")
	}
	r.wantNote("secure window")
}

func TestACaptureThatIsDamagedOrLitOnlyInItsBarsIsNotKeptCompressed(t *testing.T) {
	encode := func(lit image.Rectangle) []byte {
		img := image.NewNRGBA(image.Rect(0, 0, 32, 160))
		draw.Draw(img, lit, image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
		var data bytes.Buffer
		if err := png.Encode(&data, img); err != nil {
			t.Fatal(err)
		}
		return data.Bytes()
	}
	sound := encode(image.Rect(4, 70, 20, 80))
	flipped := bytes.Clone(sound)
	flipped[len(flipped)-20]++
	if keepCompressed(sound) == nil {
		t.Error("a sound capture was refused")
	}
	for name, data := range map[string][]byte{"status bar": encode(image.Rect(0, 0, 32, 10)), "cut short": sound[:len(sound)-5], "damaged": flipped} {
		if keepCompressed(data) != nil {
			t.Errorf("%s: it was kept", name)
		}
	}
}

func TestABaselineThatWasForeseenCostsNoTimeAndShowsTheSettledScreen(t *testing.T) {
	o := android.Options{Delays: slowDumps(), Display: demoApps(apps.Options{Size: image.Pt(270, 600), Transition: 300 * time.Millisecond})}
	inVirtualTime(t, o, func(t *testing.T, r *rig) {
		r.want.Baseline = true
		r.goTo("Settings", "Display")
		r.want = perception.Want{Image: true, Again: true, Baseline: true}
		began := time.Now()
		foreseen := r.look().Image
		if took := time.Since(began); took > o.Delays.Capture/2 {
			t.Errorf("it took %v of the phone's time", took)
		}
		if r.want.Baseline = false; difference(foreseen, r.look().Image) > 0 {
			t.Error("it isn't of this screen")
		}
	})
}
