package highlevel

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
)

//go:embed edge.txt
var edgePrompt string

const (
	edgeRepairs = 2    // plans after the first
	edgeTokens  = 512  // kept free for the reply
	edgeScreen  = 2500 // bytes; a phone is slow to read them
)

// edge asks for a whole plan before it sees a screen, and follows it until a step fails.
type edge struct {
	ReasonerOptions

	plan   Plan // the latest that the model wrote
	issued int  // how many of its subgoals
	steps  int  // the length of the ledger when the latest one was issued
	ended  bool // its claim has been made, so that being asked again is a refusal
	failed []string
	plans  int

	from     int  // the first of the subgoals that were issued last
	inBlocks bool // those began with a block

	blind bool    // the plan was written before any screen was seen
	entry arrival // the way to the first page of the app that it opened last
}

func (e *edge) Next(ctx context.Context, s State) (Plan, error) {
	// Another planner, such as an SOP that was being repaired, may have taken steps since.
	last := len(s.Steps) - 1
	following := e.issued > 0 && (last == e.steps || e.inBlocks && last > e.steps)
	if following && !e.ended && !surprised(s.Steps[last]) && !cutShort(s.Steps[last]) {
		e.arrive(s)
		return e.follow(s), nil
	}
	why := trouble(s)
	var owed []lowlevel.Subgoal
	if following {
		at := e.from + s.Steps[last].Line
		e.failed, owed = append(e.failed, e.plan.Subgoals[at].Text), e.plan.Subgoals[at+1:]
		if len(s.Steps[last].Kinds) == 0 {
			owed = e.plan.Subgoals[at:]
		}
	}
	if e.plans++; e.plans > 1+edgeRepairs && why != "" {
		return Plan{Status: GiveUp, Message: why}, nil
	}
	request := models.Request{System: edgePrompt, Prompt: brief(s, e.room()), Schema: json.RawMessage(schema)}
	plan, err := reply.Ask(ctx, e.Model, request, func(text string) (Plan, error) { return readWholePlan(text, s) })
	if e.issued = 0; err != nil || plan.Status != Act {
		return plan, err
	}
	plan.Subgoals = remaining(verbatim(plan.Subgoals, s.Instruction), s.Steps)
	switch again := risky(plan.Subgoals, owed, s.Steps); {
	case slices.Contains(e.failed, plan.Subgoals[0].Text):
		return Plan{Status: GiveUp, Message: why}, nil
	case again != "":
		return Plan{Status: GiveUp, Message: fmt.Sprintf("%s; a new plan might repeat %s, so check on the phone whether that worked", why, again)}, nil
	}
	e.plan, e.ended, e.blind = plan, false, blind(s)
	next := e.follow(s)
	next.Thought, next.Notes = plan.Thought, plan.Notes
	return next, nil
}

// arrive puts a step in, if the app that a blind plan has opened was left on an inner page.
func (e *edge) arrive(s State) {
	all := e.plan.Subgoals
	if !e.blind || e.issued == len(all) {
		return
	}
	if detour, ok := e.entry.next(s); ok {
		e.plan.Subgoals = slices.Insert(slices.Clone(all), e.issued, detour)
	}
}

// follow gives the plan's next step, and after the last, the claim that rests on it.
func (e *edge) follow(s State) Plan {
	all := e.plan.Subgoals
	if e.issued < len(all) {
		e.from, e.issued, e.steps = e.issued, e.issued+1, len(s.Steps)
		if e.inBlocks = all[e.from].Step().Steers(); e.inBlocks { // the loop follows blocks, so it gets all the rest
			e.issued = len(all)
		}
		return Plan{Status: Act, Subgoals: all[e.from:e.issued]}
	}
	e.ended = true
	done := Plan{Status: Done, Message: e.plan.Message}
	if last := all[len(all)-1]; last.Step().Verb == step.Expect {
		done.Evidence = []lowlevel.Subgoal{last}
	}
	return done
}

func (e *edge) room() int {
	if e.Traits.Context == 0 {
		return 1 << 20
	}
	return int(float64(e.Traits.Context-edgeTokens)*bytesPerToken) - len(edgePrompt)
}

// surprised reports whether the rest of a plan would be made on a screen that
// its author didn't expect. An app that was already open is no surprise.
func surprised(s Step) bool {
	touched := slices.Contains([]step.Verb{step.Tap, step.DoubleTap, step.LongPress, step.Drag}, s.Subgoal.Step().Verb)
	return s.Failure != "" || touched && s.Change.None()
}

// cutShort reports whether the loop left a plan at this step. After a finish, a planner is asked again only if it was refused.
func cutShort(s Step) bool { return len(s.Dropped) > 0 || s.Subgoal.Step().Verb == step.Finish }

// trouble says what went wrong last, or "" if nothing did.
func trouble(s State) string {
	n := len(s.Steps)
	switch {
	case n > 0 && s.Steps[n-1].Failure != "":
		return s.Steps[n-1].Subgoal.Text + " failed: " + s.Steps[n-1].Failure
	case n > 0 && surprised(s.Steps[n-1]):
		return s.Steps[n-1].Subgoal.Text + " changed nothing"
	}
	return s.Objection
}

// remaining drops the opening of a plan if it restates the run so far, as small
// models do however they are asked.
func remaining(plan []lowlevel.Subgoal, steps []Step) []lowlevel.Subgoal {
	done := slices.DeleteFunc(slices.Clone(steps), surprised)
	same := func(a lowlevel.Subgoal, b Step) bool { return a.Text == b.Subgoal.Text }
	if len(plan) > len(done) && slices.EqualFunc(plan[:len(done)], done, same) {
		return plan[len(done):]
	}
	if n := len(plan); n <= len(done) && slices.EqualFunc(plan, done[:n], same) {
		return plan[n-1:]
	}
	return plan
}

// risky returns a step that can't be taken back, if a new plan might make it
// again. After one, a plan may only move about, and do what is still owed.
func risky(plan, owed []lowlevel.Subgoal, steps []Step) string {
	isNew := func(subgoal lowlevel.Subgoal) bool {
		s := subgoal.Step()
		moves := s.Navigates() && (s.Verb != step.Open || s.OpensApp()) // a link may act by itself
		i := slices.IndexFunc(owed, func(o lowlevel.Subgoal) bool { return o.Text == subgoal.Text })
		if i >= 0 {
			owed = owed[i+1:]
		}
		return !moves && i < 0
	}
	i := slices.IndexFunc(steps, func(s Step) bool { return slices.ContainsFunc(s.Kinds, lowlevel.Kind.Irreversible) })
	if i < 0 || !slices.ContainsFunc(plan, isNew) {
		return ""
	}
	return steps[i].Subgoal.Text
}
