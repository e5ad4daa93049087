package sop

import (
	"context"
	"fmt"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wording"
)

// Guided returns a planner that is shown s, with its steps marked done or still
// to do. Nothing is replayed, and no extra question is put to a model.
func Guided(s SOP, planner highlevel.Planner) highlevel.Planner { return guided{s, planner} }

type guided struct {
	sop     SOP
	planner highlevel.Planner
}

func (g guided) Next(ctx context.Context, state highlevel.State) (highlevel.Plan, error) {
	values, _ := g.sop.Match(state.Instruction)
	state.Guide = guideLines(g.sop, values, g.progress(state.Steps))
	return g.planner.Next(ctx, state)
}

// progress counts the SOP's steps that the run has got past.
func (g guided) progress(steps []highlevel.Step) (done int) {
	for _, s := range steps {
		did := s.Subgoal.Step()
		for i := done; i < len(g.sop.Steps) && s.Failure == ""; i++ {
			st := g.sop.Steps[i]
			if resembles(did, st) || did.OpensApp() && st.parsed(nil).Text == s.After.App || s.Subgoal.Text == st.Do {
				done = i + 1
				break
			}
			onTheWay := st.Optional || navigates(st.parsed(nil), st.Find.Role, st.Kinds)
			if !onTheWay || len(st.uses()) > 0 {
				break
			}
		}
	}
	return done
}

// resembles reports whether a step was st, with any values.
func resembles(did step.Step, st Step) bool {
	want := st.parsed(nil)
	like := func(got, want string) bool { return len(step.Names(want)) > 0 || wording.Equal(got, want) }
	sameForm := did.Verb != "" && did.Verb == want.Verb && did.State == want.State
	return sameForm && like(did.Target, want.Target) && (did.Verb == step.Type || like(did.Text, want.Text))
}

// guideLines is an SOP as a planner reads it.
func guideLines(s SOP, values map[string]string, done int) []string {
	lines := []string{fmt.Sprintf("For %s:", fold.Quote(fill(s.Instruction, values), 0))}
	for i, st := range s.Steps {
		mark := either(s.branches(), "", either(i < done, "[done] ", "[to do] ")) // A branch may be neither.
		lines = append(lines, mark+st.subgoal(values).String()+either(st.Optional, " (if it is there)", ""))
	}
	if s.GuideOnly != "" {
		lines = append(lines, "Those were the choices of another day: make your own from the screen.")
	}
	return lines
}

// Offer is the step that runs the SOP, and what that does, as a planner reads it.
func (s SOP) Offer() string {
	line := "run " + step.Quote(s.Name)
	for _, name := range s.Names() {
		line += fmt.Sprintf(` %s="<%s>"`, name, s.Parameters[name].describe())
	}
	return line + " does: " + s.Instruction
}
