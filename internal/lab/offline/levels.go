// Package offline has the suites of fixed screens, where nothing is done to a
// phone: each screen gets one prediction, which is compared with the recorded one.
package offline

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/lab/meter"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
)

// levels are the models of one task, and its result so far. Either model may be nil.
type levels struct {
	planner, actor *meter.Model
	alwaysAsk      bool
	result         farm.Result
	started        time.Time
}

func openLevels(ctx context.Context, task farm.Task, o agent.Options) (l *levels, err error) {
	names, err := meter.Choose(o)
	if err != nil {
		return nil, err
	}
	planner, actor := names.Planner, names.Actor
	l = &levels{alwaysAsk: names.AlwaysAskActor, result: farm.Result{Task: task, Planner: planner, Actor: actor}, started: time.Now()}
	needsActorModel := planner == config.None || l.alwaysAsk
	lacksActor := actor == "" || actor == config.None || actor == config.Builtin && needsActorModel
	if planner == "" || lacksActor {
		return nil, problem.New(problem.Usage, "this suite needs a model to be named").Try("Give --model, or --planner and --actor.")
	}
	if l.planner, err = meter.Open(ctx, names, planner, o.Own); err != nil {
		return nil, err
	}
	l.actor, err = meter.Open(ctx, names, actor, o.Own)
	return l, err
}

func (l *levels) modelActor(whole bool) (lowlevel.Actor, error) {
	options, err := l.actor.Actor()
	if err != nil {
		return nil, err
	}
	options.Whole = whole
	return lowlevel.NewModelActor(options)
}

func (l *levels) metered() (models []*meter.Model) {
	for _, m := range []*meter.Model{l.planner, l.actor} {
		if m != nil {
			models = append(models, m)
		}
	}
	return models
}

// outage is the error of a model's server. A reply that is unusable is none: it is a wrong answer.
func (l *levels) outage() (err error) {
	for _, m := range l.metered() {
		if !errors.Is(m.Down, models.ErrBlind) { // it was asked again without the image
			err = errors.Join(err, m.Down)
		}
	}
	return err
}

// finish completes the result. No run ended, so it has no outcome, and is never a false done.
func (l *levels) finish(ctx context.Context) (farm.Result, error) {
	r := l.result
	r.Success, r.Repaired, r.Seconds = r.Fault == "", []string{}, time.Since(l.started).Round(time.Millisecond).Seconds()
	for _, m := range l.metered() {
		r.ModelCalls += m.Calls
		r.InputTokens += m.InputTokens
		r.OutputTokens += m.OutputTokens
		r.Cost += m.Cost
	}
	if err := l.outage(); err != nil {
		r.Outcome, r.Reason, r.Fault, r.Blame = agent.ModelError, err.Error(), "the model's server did not answer", farm.ModelServer
		r.Success, r.Credit, r.BadStep, r.Metrics = false, 0, 0, nil
	}
	return r, ctx.Err()
}

// confine keeps a task from another host from having any other file shown to a model.
func confine(path string, roots []string) error {
	for _, root := range roots {
		root, _ = filepath.Abs(root)
		if below, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(below) {
			return nil
		}
	}
	return problem.New(problem.Usage, "a task names %s, which is not among this command's files", path).Try("Keep the data at the same path on every host.")
}
