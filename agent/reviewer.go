package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/review"
	"github.com/tapir/tapir/internal/sqlite"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/privacy"
)

const reviewerRole = "reviewer"

// reviewer is a run's use of the model that reviews it.
type reviewer struct {
	run   *run
	model *metered // nil until it is reached and known to be fit
	unfit bool     // it failed its trial

	effects  map[string]privacy.Effects // by key: what is known in this run
	inFlight map[string]*effectsRequest // by key: what was asked while the planner thought
}

func newReviewer(r *run) *reviewer {
	return &reviewer{run: r, effects: map[string]privacy.Effects{}, inFlight: map[string]*effectsRequest{}}
}

// ready reaches the reviewer, and tries it if nobody named it. The error is
// [privacy.ErrNoReviewer] if the run has none. Any other leaves that open.
func (v *reviewer) ready(ctx context.Context) error {
	r := v.run
	switch {
	case v.model != nil:
		return nil
	case v.unfit || r.models.reviewer == nil:
		return privacy.ErrNoReviewer
	}
	model, err := r.meter(ctx, r.models.reviewer, reviewerRole)
	if err != nil {
		return err
	}
	model.timeout = r.options.ReviewerTimeout
	if r.models.Reviewer == "" {
		trial, err := v.trial(ctx, model)
		if err != nil {
			return err
		}
		if v.unfit = !trial.Passed; v.unfit {
			r.emit(ctx, Event{Type: EventNotice, Message: fmt.Sprintf(
				"There is no reviewer: %s is too weak for that (%s). Name another with --reviewer.", r.models.reviewer.Name(), trial.Detail)})
			return privacy.ErrNoReviewer
		}
	}
	v.model = &model
	return nil
}

// trial is the model's remembered trial, or else a new one.
func (v *reviewer) trial(ctx context.Context, model metered) (review.Trial, error) {
	r := v.run
	trial, known, err := v.knownTrial(ctx, model.Client)
	if known || err != nil {
		return trial, err
	}
	r.emit(ctx, Event{Type: EventNotice, Message: "Trying " + r.models.reviewer.Name() + " as the reviewer. This is done once."})
	if trial, err = review.Try(ctx, model); err != nil {
		return trial, err
	}
	if r.trial = &trial; model.Identity() == "" {
		return trial, nil
	}
	return trial, r.runs.SaveTrial(ctx, review.TrialKey(model.Identity()), journal.Trial(trial))
}

// knownTrial looks in the agent too, since a model of the caller's may have no name to be stored under.
func (v *reviewer) knownTrial(ctx context.Context, model modelchoice.Client) (review.Trial, bool, error) {
	if model.Identity() != "" {
		trial, known, err := v.run.runs.Trial(ctx, review.TrialKey(model.Identity()))
		return review.Trial(trial), known, err
	}
	if trial := v.run.trial; trial != nil {
		return *trial, true, nil
	}
	return review.Trial{}, false, nil
}

// present reports whether the run has a reviewer, though it may be down.
func (v *reviewer) present(ctx context.Context) bool {
	return !errors.Is(v.ready(ctx), privacy.ErrNoReviewer)
}

// hide is the mask of a reviewer that is ready.
func (v *reviewer) hide() rewrite.Func { return v.run.hiding(v.model.Traits) }

// outcome asks a question in the outcome's schema, which word writes once the
// reviewer is ready. No usable answer is unsure. The error is [privacy.ErrNoReviewer],
// or one that ends the run.
func (v *reviewer) outcome(ctx context.Context, word func(models.Traits, rewrite.Func) (models.Request, error)) (review.Outcome, error) {
	unsure := func(cause error) (review.Outcome, error) {
		return review.Outcome{Verdict: review.Unsure, Reason: "it gave no usable answer: " + firstLine(cause)}, fatal(ctx, cause)
	}
	if err := v.ready(ctx); err != nil {
		return unsure(err)
	}
	request, err := word(v.model.Traits, v.hide())
	if err != nil {
		return review.Outcome{}, err
	}
	reply, err := v.model.Generate(ctx, request)
	if errors.Is(err, models.ErrBlind) && v.model.Traits.Vision {
		v.model.Traits.Vision = false
		return v.outcome(ctx, word)
	}
	if err != nil {
		return unsure(err)
	}
	outcome, err := review.ReadOutcome(reply)
	if err != nil {
		return unsure(err)
	}
	outcome.Reason = v.run.gate.Mask().Restore(outcome.Reason)
	return outcome, nil
}

// fatal picks out the errors that are no failure of the reviewer's: there is
// none, the run was stopped, it has met a limit, or the database is locked.
func fatal(ctx context.Context, err error) error {
	if _, overLimit := errors.AsType[limit](err); overLimit || errors.Is(err, privacy.ErrNoReviewer) || sqlite.Locked(err) {
		return err
	}
	if problem.ClassOf(err) == problem.Declined { // it may not be shown a secure app
		return err
	}
	return ctx.Err()
}

// firstLine is an error's cause without its remedy.
func firstLine(err error) string {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return cause
}
