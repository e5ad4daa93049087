package digirl

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the judge's prompt
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/meter"
	"github.com/tapir/tapir/internal/lab/scoring"
	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

//go:embed judge.txt
var judgePrompt string

const (
	whiteTries = 5 // screenshots of a page that is still loading
	cacheSize  = 5 // judged frames that are not judged again
)

// errNoJudge ends a run as a plain failure, so that the verdict is asked for, and can stop the farm with the cause.
var errNoJudge = errors.New("the judge can't be used")

// episode stands between the agent and its phone, and shows the judge each
// action's outcome. DigiRL stops at the first success. Here the run goes on
// unjudged, which leaves that score as it is and lets the agent say that it is done.
type episode struct {
	phone  privacy.Phone
	task   farm.Task
	settle time.Duration

	open     func(context.Context) (*meter.Model, error) // under the agent's own options, which Start isn't given
	judge    *meter.Model
	unusable error // why there is no judge

	last      perception.Screen
	previous  *image.RGBA
	cache     []*image.RGBA
	asked     *image.RGBA // the latest frame that was judged
	succeeded bool
}

func (e *episode) Look(ctx context.Context, want perception.Want) (screen perception.Screen, err error) {
	first := e.last.Width == 0
	if first {
		if e.judge, e.unusable = e.open(ctx); e.unusable != nil {
			return screen, errNoJudge
		}
	}
	want.Image = true
	if screen, err = e.phone.Look(ctx, want); err == nil {
		if e.last = screen; first {
			e.previous = frame(screen.Image)
		}
	}
	return screen, err
}

func (e *episode) Do(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (perception.Screen, error) {
	screen, outcome := e.phone.Do(ctx, a, on, want)
	if _, failed := errors.AsType[lowlevel.Failure](outcome); outcome != nil && !failed {
		return screen, outcome
	}
	now, err := e.observe(ctx)
	if err == nil && !e.succeeded && e.fresh(now) {
		e.succeeded, err = e.ask(ctx, now)
	}
	if e.previous = now; err != nil {
		return e.last, err
	}
	return e.last, outcome
}

func (e *episode) observe(ctx context.Context) (now *image.RGBA, err error) {
	for try := 0; try == 0 || try < whiteTries && nearlyWhite(now); try++ {
		if err := pause.For(ctx, e.settle); err != nil {
			return nil, err
		}
		screen, err := e.Look(ctx, perception.Want{})
		if err != nil {
			return nil, err
		}
		now = frame(screen.Image)
	}
	return now, nil
}

// fresh reports whether the protocol has a frame judged, and notes it as seen.
func (e *episode) fresh(now *image.RGBA) bool {
	if now == nil || alike(now, e.previous) || slices.ContainsFunc(e.cache, func(seen *image.RGBA) bool { return alike(now, seen) }) {
		return false
	}
	if len(e.cache) < cacheSize {
		e.cache = append(e.cache, now)
	}
	return true
}

// ask judges the latest screen. A reply without a status is a no.
func (e *episode) ask(ctx context.Context, now *image.RGBA) (bool, error) {
	reply, err := e.judge.Generate(ctx, models.Request{
		System: judgePrompt, Prompt: "Task: " + e.task.Instruction,
		Image: e.last.Picture(perception.PictureOptions{Size: image.Pt(e.last.Width/4, e.last.Height/4)}),
	})
	status := regexp.MustCompile(`Status:\s*(\w+)`).FindStringSubmatch(reply.Text)
	e.asked = now
	return status != nil && strings.EqualFold(status[1], "success"), err
}

// verdict is DigiRL's. Its strict metric also needs the agent's done, as a step
// within the horizon, on a screen that the judge accepts.
func (e *episode) verdict(ctx context.Context, end farm.Ending) (v farm.Verdict, err error) {
	if e.judge == nil || e.unusable != nil {
		return v, cmp.Or(e.unusable, error(farm.Crash("the run ended before it saw the screen")))
	}
	if e.judge.Down != nil {
		return v, e.judge.Down
	}
	now := frame(e.last.Image)
	strict := e.succeeded && scoring.Declared(end.Result) && end.Actions < e.task.MaxActions && now != nil
	if strict && !bytes.Equal(now.Pix, e.asked.Pix) {
		if strict, err = e.ask(ctx, now); err != nil {
			return v, err
		}
	}
	v.Metrics = map[string]float64{
		"strict": 0, "judge_calls": float64(e.judge.Calls), "judge_tokens": float64(e.judge.InputTokens + e.judge.OutputTokens), "judge_cost": e.judge.Cost,
	}
	if strict {
		v.Metrics["strict"] = 1
	}
	if !e.succeeded {
		v.Fault = fmt.Sprintf("the judge saw no success after any of %d actions", end.Actions)
	}
	return v, nil
}
