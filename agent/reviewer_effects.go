package agent

import (
	"context"
	"maps"

	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/review"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// An effectsRequest is a question about a screen that has gone to the reviewer. Only
// the request itself is made on another goroutine.
type effectsRequest struct {
	question review.EffectsQuestion
	answer   chan exchange
	cancel   context.CancelFunc
}

// effectsOf is what the gate asks: what would the controls of this screen do?
func (v *reviewer) effectsOf(ctx context.Context, screen perception.Screen) (privacy.Effects, error) {
	err := v.ready(ctx)
	var key string
	if err == nil {
		key, err = v.askEffects(ctx, screen)
	}
	if err != nil {
		return privacy.Effects{Failure: firstLine(err)}, fatal(ctx, err)
	}
	if pending := v.inFlight[key]; pending != nil {
		v.receive(ctx, key, <-pending.answer)
	}
	return v.effects[key], ctx.Err()
}

// lookAhead asks about the screen that another model is about to think over, so
// that the answer is there when an action needs it. It never starts a trial, and
// leaves any error for that action to meet.
func (v *reviewer) lookAhead(ctx context.Context, beside modelchoice.Client, screen perception.Screen) {
	r := v.run
	if r.models.reviewer == nil || !screen.Readable() || !r.gate.WantsReview(screen.App) {
		return
	}
	if r.remote.isPrior(screen) {
		return // the run may never use it
	}
	if v.model == nil {
		model, err := r.models.reviewer.Connect(ctx, nil)
		if err != nil {
			return
		}
		_, tried, _ := v.knownTrial(ctx, model)
		if r.models.Reviewer == "" && !tried || v.ready(ctx) != nil {
			return
		}
	}
	if v.model.AnswersBeside(beside) {
		_, _ = v.askEffects(ctx, screen)
	}
}

// askEffects sends the question about a screen, unless its answer is known or on its way.
func (v *reviewer) askEffects(ctx context.Context, screen perception.Screen) (key string, err error) {
	r, identity := v.run, v.model.Identity()
	key = review.EffectsKey(identity, screen)
	if _, known := v.effects[key]; known || v.inFlight[key] != nil {
		return key, nil
	}
	if effects, stored, err := r.runs.Effects(ctx, key); stored && err == nil {
		v.effects[key] = effects
		return key, nil
	}
	if err := v.model.announce(ctx); err != nil {
		return key, err
	}
	hide := v.hide()
	question := review.AskEffects(hide.Screen(screen), hide(r.facts.Labels[screen.App]), v.model.Traits)
	ctx, cancel := context.WithCancel(ctx)
	pending := &effectsRequest{question, make(chan exchange, 1), cancel}
	v.inFlight[key] = pending
	go func(model metered, request models.Request) { pending.answer <- model.send(ctx, request) }(*v.model, question.Request)
	return key, nil
}

// receive counts an answer, and remembers it if it is usable.
func (v *reviewer) receive(ctx context.Context, key string, answer exchange) {
	r, pending := v.run, v.inFlight[key]
	pending.cancel()
	delete(v.inFlight, key)
	v.model.count(ctx, answer)
	effects, err := privacy.Effects{}, answer.err
	if err == nil {
		effects, err = pending.question.Read(answer.reply)
	}
	if err != nil {
		effects.Failure = firstLine(err)
	} else if v.model.Identity() != "" {
		r.stopIfUnrecorded(r.runs.SaveEffects(context.WithoutCancel(ctx), key, r.result.Run, effects))
	}
	v.effects[key] = effects
}

// afterAction takes in the answers that nothing has waited for, so that they count
// against the budget. It forgets failures: each holds for one action alone.
func (v *reviewer) afterAction(ctx context.Context) {
	for key, pending := range v.inFlight {
		select {
		case answer := <-pending.answer:
			v.receive(ctx, key, answer)
		default:
		}
	}
	maps.DeleteFunc(v.effects, func(_ string, e privacy.Effects) bool { return e.Failure != "" })
}

// stop ends the requests that are still under way, and audits them.
func (v *reviewer) stop(ctx context.Context) {
	for key, pending := range v.inFlight {
		pending.cancel()
		v.receive(ctx, key, <-pending.answer)
	}
}
