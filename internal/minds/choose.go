// Package minds chooses the model of each level, and reaches it. Whatever asks a
// model gets it here, so that the defaults and the ban on remote ones hold everywhere.
package minds

import (
	"cmp"
	"context"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/models/provider"
)

// Wish is what the command line or a program says of the models.
type Wish struct {
	Model, Planner, Actor string
	Edge                  bool
}

// Names are the models of the two levels, as for --planner and --actor.
type Names struct {
	Planner, Actor string
	Notice         string // how they were chosen, if the user didn't
}

// Named returns what the user has named. The wish beats the config, in either a
// level's own name beats that of both, and a level with none takes the other's.
// In edge mode the planner's model is too small to act, so it is not shared.
func Named(settings config.Config, w Wish) Names {
	planner := cmp.Or(w.Planner, w.Model, settings.Planner, settings.Model)
	if w.Edge || settings.Edge {
		return Names{Planner: planner, Actor: cmp.Or(w.Actor, settings.Actor, config.Builtin)}
	}
	actor := cmp.Or(w.Actor, w.Model, settings.Actor, settings.Model)
	if planner == config.None {
		return Names{Planner: planner, Actor: actor}
	}
	return Names{Planner: cmp.Or(planner, actor), Actor: cmp.Or(actor, planner)}
}

// Choose is [Named], with a model of the local Ollama, or else builtin, where the user named none.
func Choose(ctx context.Context, settings config.Config, w Wish) Names {
	n := Named(settings, w)
	if n.Planner != "" && n.Actor != "" {
		return n
	}
	picked, notice := config.Builtin, "No model is named, and no running Ollama has a suitable one: using builtin."
	if spec, ok := provider.Pick(ctx); ok {
		picked = "ollama:" + spec.Name
		notice = "No model is named: using " + picked + "."
	}
	return Names{Planner: cmp.Or(n.Planner, picked), Actor: cmp.Or(n.Actor, picked), Notice: notice}
}
