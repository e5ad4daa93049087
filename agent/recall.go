package agent

import (
	"context"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/memory"
)

// recall is a run's use of SOP memory.
type recall struct{ thinker highlevel.Planner }

// newRecall looks for an SOP that fits the task. The thinker is nil if there is no model.
func newRecall(_ context.Context, _ *memory.Store, _ string, _ Task, thinker highlevel.Planner) (*recall, error) {
	return &recall{thinker}, nil
}

// replays reports whether an SOP leads the run, so that no model may be needed.
func (c *recall) replays() bool { return false }

// planner returns the run's planner, or nil if there is neither an SOP nor a model.
func (c *recall) planner() highlevel.Planner { return c.thinker }

// finish learns from the run, and fills in the result's SOP and Repaired.
func (c *recall) finish(context.Context, highlevel.State, *Result) error { return nil }
