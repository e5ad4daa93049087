package agent

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

// call carries out a run step: it replays a stored SOP, whose steps join the
// run's before the step itself. Its values stay its own, and its answer is the step's.
func (r *run) call(ctx context.Context, s *highlevel.Step) error {
	did, byModel := s.Subgoal.Step(), s.Subgoal.Origin.Model
	stored, err := r.callable(ctx, did, byModel)
	if err != nil {
		return err
	}
	if byModel && len(did.SecretArgs) > 0 {
		return lowlevel.Failure("a secret can only be entered, with type, set or append")
	}
	procedure := withSecrets(stored.SOP, did)
	values, err := procedure.Take(did.Args)
	if err != nil {
		return lowlevel.Failure(strings.ReplaceAll(err.Error(), "\n  ", ". "))
	}
	c := r.recall
	if c.ranSOP = true; r.result.SOP == "" {
		r.result.SOP = stored.SOP.Name
	}
	mask := r.task.guest.maskFor(stored)
	replay := sop.Replay(procedure, sop.ReplayOptions{Values: values, ModelsValues: byModel, Mask: mask, Judge: privacy.Kinds})
	defer r.enterSOP(stored.SOP.Name, replay, values, mask != nil)()

	replay.CatchUp(r.earlier.skipMade(len(c.calling)), 0)
	end, err := r.play(ctx, replay)
	if err != nil {
		return err
	}
	report, done := replay.Report(), end.Status == highlevel.Done
	if r.options.Memory == "on" && stored.Version > 0 {
		r.stopIfUnrecorded(r.count(ctx, stored, done, report))
	}
	switch {
	case done:
		s.Value = end.Message
		return nil
	case report.Final:
		return errors.New(end.Message) // No planner may work round it.
	}
	return lowlevel.Failure(end.Message)
}

// enterSOP gives a called SOP its own actor and values, until leave restores the caller's.
func (r *run) enterSOP(name string, replay *sop.Replayer, values map[string]string, masked bool) (leave func()) {
	c := r.recall
	actor, author, answer := r.actor, r.author, r.result.Answer
	outerValues, fromPhone, wasMasked := r.state.Values, r.fromPhone, c.masked

	r.actor, r.author.masked = replay.Actor(r.newActor()), false
	r.state.Values, r.fromPhone, c.masked = maps.Clone(values), map[string]bool{}, masked
	c.calling = append(c.calling, name)
	return func() {
		r.actor, r.author, r.result.Answer = actor, author, answer
		r.state.Values, r.fromPhone, c.masked = outerValues, fromPhone, wasMasked
		c.calling = c.calling[:len(c.calling)-1]
	}
}

// withSecrets writes a run step's secrets into the SOP's own steps, since in a value a reference would be only text.
func withSecrets(s sop.SOP, run step.Step) sop.SOP {
	s.Steps, s.Parameters = slices.Clone(s.Steps), maps.Clone(s.Parameters)
	for _, name := range run.SecretArgs {
		delete(s.Parameters, name) // a reference doesn't have its type's form
		for i, st := range s.Steps {
			s.Steps[i].Do = strings.ReplaceAll(st.Do, "{"+name+"}", run.Args[name])
		}
	}
	return s
}

// play follows a replay to its last plan.
func (r *run) play(ctx context.Context, replay *sop.Replayer) (highlevel.Plan, error) {
	for first := len(r.state.Steps); ; {
		plan, err := replay.Next(ctx, highlevel.State{Steps: r.state.Steps[first:], Screen: r.state.Screen})
		if err == nil && plan.Status == highlevel.Act {
			r.journal.checkpoint.SOPStep = replay.Issued() + 1
			plan.Subgoals = parsed(plan.Subgoals)
			plan, err = r.act(ctx, plan)
		}
		if err != nil || plan.Status != highlevel.Act {
			return plan, err
		}
	}
}

// callable finds the SOP that a step names. A model may run only one that is ready.
func (r *run) callable(ctx context.Context, did step.Step, byModel bool) (memory.Stored, error) {
	versions, err := r.versionsOf(ctx, did.Text)
	if errors.Is(err, memory.ErrNotFound) {
		return memory.Stored{}, lowlevel.Failure(firstLine(err))
	} else if err != nil {
		return memory.Stored{}, err
	}
	stored, why := versions[0], ""
	switch {
	case slices.Contains(r.recall.calling, stored.SOP.Name) || r.recall.sop.SOP.Name == stored.SOP.Name:
		why = "is already running"
	case stored.SOP.GuideOnly != "":
		why = "can only guide a planner: " + stored.SOP.GuideOnly
	case stored.AwaitsApproval():
		why = "was saved by an MCP caller, and until the user approves it, it runs only by itself"
	case byModel && (stored.Unverified || stored.Retired):
		why = "is not ready"
	default:
		return stored, nil
	}
	return stored, lowlevel.Failure("the SOP " + stored.SOP.Name + " " + why)
}

// versionsOf looks among the task's own procedures, which have no version, and then in the store.
func (r *run) versionsOf(ctx context.Context, name string) ([]memory.Stored, error) {
	for _, procedure := range r.task.Procedures {
		if strings.EqualFold(procedure.Name, name) {
			return []memory.Stored{{SOP: procedure}}, procedure.Check()
		}
	}
	return r.memory.SOP(ctx, name)
}
