// Package modelchoice chooses the model of each level, and reaches it. Whatever asks a
// model gets it here, so that the defaults and the ban on remote ones hold everywhere.
package modelchoice

import (
	"cmp"
	"context"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/models/provider"
)

// Flags are what the command line or a program says of the models. What is zero is left to the config.
type Flags struct {
	Model, Planner, Actor, Reviewer string
	Edge, LocalOnly, AlwaysAskActor *bool
}

// Choice is the flags laid over the config.
type Choice struct {
	Planner, Actor                  string // as for --planner and --actor; empty if nobody named one
	Reviewer                        string // as for --reviewer; if nobody named one, the run's own model is tried
	Edge, LocalOnly, AlwaysAskActor bool
	Notice                          string // how the models were picked, if they were

	settings config.Config
}

// Choose settles the models. A level's own name beats that of both, and a level with
// none takes the other's. In edge mode the planner's model is too small to act,
// and nothing leaves the machine.
func Choose(settings config.Config, f Flags) Choice {
	c := Choice{settings: settings, Edge: *cmp.Or(f.Edge, &settings.Edge), AlwaysAskActor: *cmp.Or(f.AlwaysAskActor, &settings.AlwaysAskActor)}
	c.LocalOnly = *cmp.Or(f.LocalOnly, &settings.LocalOnly) || c.Edge
	c.Planner = cmp.Or(f.Planner, f.Model, settings.Planner, settings.Model)
	c.Actor = cmp.Or(f.Actor, f.Model, settings.Actor, settings.Model)
	c.Reviewer = cmp.Or(f.Reviewer, settings.Reviewer)
	switch {
	case c.Edge:
		c.Actor = cmp.Or(f.Actor, settings.Actor, config.Builtin)
	case c.Planner != config.None:
		c.Planner, c.Actor = cmp.Or(c.Planner, c.Actor), cmp.Or(c.Actor, c.Planner)
	}
	return c
}

// Picked gives a level that has no name a model of the local Ollama, or else builtin.
func (c Choice) Picked(ctx context.Context) Choice {
	if c.Planner != "" && c.Actor != "" {
		return c
	}
	picked := config.Builtin
	c.Notice = "No model is named, and no running Ollama has a suitable one: using builtin."
	if spec, ok := provider.Pick(ctx); ok {
		picked = "ollama:" + spec.Name
		c.Notice = "No model is named: using " + picked + "."
	}
	c.Planner, c.Actor = cmp.Or(c.Planner, picked), cmp.Or(c.Actor, picked)
	return c
}
