package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/review"
)

// reviewer puts the model that would review a run through its trial. The result
// replaces the one that runs remember, since a name can come to mean a better model.
func (report reporter) reviewer(ctx context.Context, choice modelchoice.Choice, open func() (*journal.Store, error)) {
	if choice.Reviewer == config.None {
		report.result("reviewer", "none: only the built-in rules check what a model touches.", 0, nil)
		return
	}
	name := cmp.Or(choice.Reviewer, ownModel(choice))
	if name == "" {
		return // no model takes part, so there is nothing to review
	}
	model, err := choice.Open(ctx, name)
	if err != nil && choice.Reviewer == "" {
		return // the model's own check has said so
	}
	report.try("reviewer", func() (string, error) {
		if model.Model == nil {
			return "", cmp.Or(err, modelchoice.ErrCannotReview)
		}
		trial, err := review.Try(ctx, model)
		if err == nil {
			err = remember(ctx, open, model, trial)
		}
		switch {
		case err != nil || trial.Passed:
			return name + " passed the trial", err
		case choice.Edge && choice.Reviewer == "": // an edge planner is small by design, so there is nothing to mend
			return name + " is too weak to review, so Tapir asks before it touches an app.", nil
		}
		return "", tooWeak(name, trial, choice.Reviewer != "")
	})
}

// ownModel is the model of a run's planner, or else that of its actor.
func ownModel(choice modelchoice.Choice) string {
	for _, name := range []string{choice.Planner, choice.Actor} {
		if !slices.Contains([]string{config.Builtin, config.None}, name) {
			return name
		}
	}
	return ""
}

func remember(ctx context.Context, open func() (*journal.Store, error), model modelchoice.Client, trial review.Trial) error {
	store, err := open()
	if err != nil {
		return err
	}
	return errors.Join(store.SaveTrial(ctx, review.TrialKey(model.Identity()), journal.Trial(trial)), store.Close())
}

func tooWeak(name string, trial review.Trial, named bool) error {
	meanwhile := "Until then there is no reviewer, and Tapir asks before a model touches an app."
	if named {
		meanwhile = "This one is used as long as it is named, and may clear what it shouldn't."
	}
	return problem.New(problem.Model, "%s is too weak to review: %s", name, trial.Detail).
		Try("Name a stronger model with --reviewer, or as reviewer in config.yaml. %s", meanwhile)
}
