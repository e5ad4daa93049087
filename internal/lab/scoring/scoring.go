// Package scoring has the rules that several benchmarks share, for what counts as a finished run.
package scoring

import (
	"cmp"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config"
)

// Declared reports whether the agent claimed success, believed or not. Benchmarks
// that have a judge of their own go by this.
func Declared(r agent.Result) bool { return r.Outcome == agent.Done || r.Outcome == agent.Unverified }

// Finished is Declared, except that a claim without evidence counts only
// with no planner, since a lone action model has no way to give any.
func Finished(r agent.Result, planner string) bool {
	return r.Outcome == agent.Done || r.Outcome == agent.Unverified && planner == config.None
}

// AllowFor keeps the usual limit on steps from ending a run that is within a
// benchmark's budget of actions. Checks and reads are steps without actions.
func AllowFor(o *agent.Options, actions int) {
	o.MaxSteps = cmp.Or(o.MaxSteps, config.DefaultMaxSteps+actions)
}
