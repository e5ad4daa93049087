// Package androidworld runs AndroidWorld's tasks through its own server, which
// sets each one up and scores it. There is one server for each emulator.
package androidworld

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/scoring"
	"github.com/tapir/tapir/internal/problem"
)

// Suite needs nothing but a task and a device from [Attached] or [Containers].
type Suite struct{}

// Start sets the task up in the official runner's order.
func (Suite) Start(ctx context.Context, task farm.Task, held farm.Device) (farm.Trial, error) {
	d, ok := held.(*device)
	if !ok {
		return farm.Trial{}, problem.New(problem.Usage, "AndroidWorld's tasks need its server, and %s has none", held.Address().Serial).Try("Give --server or --image.")
	}
	// New instances have the task's seed, and are not left initialised or reworded by a run that was killed.
	suite := url.Values{"n_task_combinations": {"1"}, "seed": {strconv.FormatUint(task.Seed, 10)}, "task_family": {familyOf(task.Ref)}}
	if err := d.server.order(ctx, "GET /suite/reinitialize", suite, nil); err != nil {
		return farm.Trial{}, err
	}
	t := trial{d, task}
	goal, err := t.setUp(ctx)
	if err != nil {
		err = t.explain(ctx, "set up", err)
		t.tearDown(ctx)
		return farm.Trial{}, err
	}
	if familyOf(task.Ref) == MiniWoB {
		return farm.Trial{Instruction: goal, Options: t.options, End: t.tearDown, Over: t.episodeEnded, Judge: t.judgePage}, nil
	}
	return farm.Trial{Instruction: goal, Options: t.options, End: t.tearDown, Judge: func(ctx context.Context, e farm.Ending) (farm.Verdict, error) {
		return t.judge(ctx, goal, e)
	}}, nil
}

type trial struct {
	*device
	task farm.Task
}

func (t trial) setUp(ctx context.Context) (goal string, err error) {
	if err := t.server.order(ctx, "POST /task/initialize", instance(t.task.Ref), nil); err != nil {
		return "", err
	}
	// Initialising may reword the goal's dates.
	if err := t.server.call(ctx, "GET /task/goal", instance(t.task.Ref), nil, field("goal", &goal)); err != nil {
		return "", err
	}
	if strings.TrimSpace(goal) == "" {
		return "", farm.Crash("AndroidWorld gave the task no goal")
	}
	// A MiniWoB task begins on its page.
	if err := t.server.reset(ctx, familyOf(t.task.Ref) == Apps); err != nil {
		return "", err
	}
	return goal, t.hidePointer(ctx)
}

// hidePointer turns off the coordinates and trails that AndroidWorld has Android
// draw over the screen. Its own agents do, but its server has no route for that.
func (t trial) hidePointer(ctx context.Context) error {
	if t.serial == "" {
		return nil
	}
	if _, err := (adb.Client{Addr: t.adb}).Device(t.serial).Shell(ctx, "settings put system pointer_location 0"); err != nil {
		return problem.New(problem.Device, "the emulator %s can't be reached: %w", t.serial, err).Try("See whether `adb devices` lists it.")
	}
	return nil
}

// explain tells a task that crashes from an emulator that has died. Both give
// 500 and /health sees neither, but a reset needs the emulator.
func (t trial) explain(ctx context.Context, what string, err error) error {
	if !refused(err, http.StatusInternalServerError) || t.server.reset(ctx, true) != nil {
		return err
	}
	return farm.Crash(fmt.Sprintf("AndroidWorld could not %s this task, though its emulator works; see its log", what))
}

// tearDown never costs a task its score. If it fails, it is tried again before the next task.
func (t trial) tearDown(ctx context.Context) {
	if t.server.order(ctx, "POST /task/tear_down", instance(t.task.Ref), nil) != nil {
		t.littered = t.task.Ref
	}
}

func (t trial) options(o *agent.Options) {
	scoring.AllowFor(o, t.task.MaxActions)
	if t.serial == "" {
		o.Own.Phone, o.Own.Facts, o.Own.Emulator = &httpPhone{server: t.server}, emulatorFacts(), true
	}
}

// judge scores before anything leaves the last screen, which some checkers read.
func (t trial) judge(ctx context.Context, goal string, e farm.Ending) (farm.Verdict, error) {
	if b, listed := budgets()[t.task.Ref]; scoring.Declared(e.Result) && e.Answer != "" && (b.answer || !listed) {
		if err := t.server.execute(ctx, action{Type: "answer", Text: reword(goal, e.Answer)}); err != nil {
			return farm.Verdict{}, err
		}
	}
	score, err := t.score(ctx)
	if err != nil {
		return farm.Verdict{}, err
	}
	v := t.measured(score)
	switch {
	case !scoring.Declared(e.Result):
		v.Fault = fmt.Sprintf("it did not say that it was done (the checker gave %v)", score)
	case score < 1:
		v.Fault, v.Credit = fmt.Sprintf("the checker gave %v", score), score
	}
	return v, nil
}

// mark is a checker's score. Some checkers return a truth value in place of a number.
type mark float64

func (m *mark) UnmarshalJSON(data []byte) error {
	var passed bool
	if json.Unmarshal(data, &passed) != nil {
		return json.Unmarshal(data, (*float64)(m))
	}
	if *m = 0; passed {
		*m = 1
	}
	return nil
}

func (t trial) score(ctx context.Context) (float64, error) {
	var reply json.RawMessage
	read := func(r io.Reader) error { return json.NewDecoder(r).Decode(&reply) }
	if err := t.server.call(ctx, "GET /task/score", instance(t.task.Ref), nil, read); err != nil {
		return 0, t.explain(ctx, "score", err)
	}
	// The server did answer, so a score that makes no sense is the task's fault and not the emulator's.
	var said struct{ Score *mark }
	if json.Unmarshal(reply, &said) != nil || said.Score == nil || *said.Score < 0 || *said.Score > 1 {
		return 0, farm.Crash("AndroidWorld gave no score from 0 to 1: " + brief(string(reply)))
	}
	return float64(*said.Score), nil
}

func (t trial) measured(score float64) farm.Verdict {
	v := farm.Verdict{Metrics: map[string]float64{"checker": score, "over_http": 0}}
	if t.serial == "" {
		v.Metrics["over_http"] = 1
	}
	return v
}
