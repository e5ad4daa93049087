package digirl

import (
	"context"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/perception"
)

const yes, no = "It shows that.\nStatus: success", "It doesn't.\nStatus: failure"

type rig struct {
	judge   modeltest.Script
	name    string
	props   map[string]string
	horizon int
}

func (r rig) run(t *testing.T, plans ...string) (farm.Result, []modeltest.Request, error) {
	server := modeltest.Start(t, r.judge, modeltest.Tag{Name: "eyes", Capabilities: []string{"completion", "vision"}}, modeltest.Tag{Name: "blind"})
	server.Setenv(t)
	phone := simtest.Direct(t, android.Options{Props: r.props, Display: apps.New(apps.Seed(time.Now()), apps.Options{Size: image.Pt(360, 760)})})
	device, _ := farm.Attached(phone.Addr, phone.Serial)[0](t.Context())
	runner := farm.Runner{Suite: Suite{Judge: "ollama:" + r.name}, Agent: agent.Options{Home: t.TempDir(), Benchmark: true, Own: agent.Parts{Model: modeltest.Say(plans...)}}}
	result, err := runner.Run(t.Context(), farm.Attempt{Task: farm.Task{ID: "1", Instruction: "Make it dark", MaxActions: r.horizon}, Device: device})
	return result, server.Requests(), err
}

const (
	darken   = `{"status":"act","subgoals":["open Settings","tap \"Display\"","turn on \"Dark theme\""]}`
	darkened = `{"status":"done","evidence":"\"Dark theme\" on"}`
)

func TestTheFirstSuccessScoresAndStrictNeedsADoneOnAGoodScreenInTime(t *testing.T) {
	for name, c := range map[string]struct {
		judge           []string
		last            string
		horizon, asked  int
		success, strict bool
	}{
		"done at the success":     {[]string{no, no, yes}, darkened, 4, 3, true, true},
		"no step left for done":   {[]string{no, no, yes}, darkened, 3, 3, true, false},
		"never says done":         {[]string{no, no, yes}, `{"status":"give_up"}`, 10, 3, true, false},
		"went on and spoilt it":   {[]string{yes, no}, darkened, 10, 2, true, false},
		"went on and kept it":     {[]string{yes}, darkened, 10, 2, true, true},
		"past the horizon":        {[]string{no, no, yes}, darkened, 2, 2, false, false},
		"no status is no success": {[]string{"success!", "Status: unsuccessful"}, darkened, 10, 3, false, false},
	} {
		r, asked, err := rig{judge: modeltest.Say(c.judge...), name: "eyes", horizon: c.horizon}.run(t, darken, c.last)
		if err != nil || r.Success != c.success || r.Metrics["strict"] == 1 != c.strict || len(asked) != c.asked {
			t.Fatalf("%s: %v, asked %d: %+v", name, err, len(asked), r)
		}
		if asked[0].Image.Bounds().Size() != image.Pt(90, 190) || asked[0].Prompt != "Task: Make it dark" {
			t.Errorf("the judge got %q with %v", asked[0].Prompt, asked[0].Image.Bounds())
		}
	}
}

func TestAJudgeThatFailsOrCannotSeeAndARealPhoneGiveNoScore(t *testing.T) {
	for want, r := range map[string]rig{
		"broken":     {judge: modeltest.Play(modeltest.Reply{Status: 400, Text: "broken"}), name: "eyes"},
		"can't see":  {judge: modeltest.Say(yes), name: "blind"},
		"real phone": {judge: modeltest.Say(yes), name: "eyes", props: map[string]string{"ro.kernel.qemu": "0", "ro.boot.qemu": "0"}},
	} {
		if result, _, err := r.run(t, darken, darkened); err == nil || problem.ClassOf(err) == problem.Device || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v: %+v", want, err, result)
		}
	}
}

// grey is 1000 pixels of one shade, but for the first few.
func grey(shade byte, first int, other byte) *image.RGBA {
	f := image.NewRGBA(image.Rect(0, 0, 100, 10))
	for i := range f.Pix {
		if f.Pix[i] = shade; i < 4*first {
			f.Pix[i] = other
		}
	}
	return f
}

func TestFramesOnBothSidesOfTheThresholds(t *testing.T) {
	// One pixel in 1000 that differs by 255 is a mean squared error of exactly 65.025.
	if black := grey(0, 0, 0); !alike(black, grey(0, 1, 254)) || alike(black, grey(0, 1, 255)) {
		t.Error("the line between alike and not is elsewhere")
	}
	if !nearlyWhite(grey(0, 935, 241)) || nearlyWhite(grey(0, 934, 241)) || nearlyWhite(grey(240, 0, 0)) {
		t.Error("the line between white and not is elsewhere")
	}
}

func TestTheLastFrameAndTheFirstFiveAreNotJudgedAgain(t *testing.T) {
	var e episode
	var got string
	for _, shade := range []byte{0, 20, 40, 60, 80, 100, 100, 80, 100, 0} {
		now := grey(shade, 0, 0)
		got += map[bool]string{true: "j", false: "-"}[e.fresh(now)]
		e.previous = now
	}
	if got != "jjjjjj--j-" {
		t.Errorf("got %s", got)
	}
}

type loading struct {
	episode
	whites, looks int
}

func (l *loading) Look(context.Context, perception.Want) (perception.Screen, error) {
	l.looks++
	return perception.Screen{Width: 100, Image: grey(map[bool]byte{true: 255}[l.looks <= l.whites], 0, 0)}, nil
}

func TestAWhiteScreenIsLookedAtUpToFiveTimes(t *testing.T) {
	for whites, want := range map[int]int{0: 1, 2: 3, 9: 5} {
		phone := &loading{whites: whites}
		e := episode{phone: phone, last: perception.Screen{Width: 100}}
		if _, err := e.observe(t.Context()); err != nil || phone.looks != want {
			t.Errorf("%v: %d looks at %d white screens", err, phone.looks, whites)
		}
	}
}

func TestTheTestIsTheFirstLinesWithDuplicatesKept(t *testing.T) {
	tasks, err := List(testenv.Data(t, "tasks", "digirl", "webshop_test.txt"), "", TestSize)
	distinct := map[string]bool{}
	for _, task := range tasks {
		distinct[task.Instruction] = true
	}
	general, _ := List(testenv.Data(t, "tasks", "digirl", "general_test.txt"), "", 0)
	if err != nil || len(tasks) != 96 || len(distinct) != 67 || tasks[0].MaxActions != 20 || len(general) != 432 || general[0].MaxActions != 10 {
		t.Errorf("%v: %d tasks, %d distinct, and %d general", err, len(tasks), len(distinct), len(general))
	}
}
