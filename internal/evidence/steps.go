package evidence

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
)

// Futile reports whether a step failed, or acted to no effect.
func Futile(s highlevel.Step) bool {
	if s.Failure != "" {
		return !s.Subgoal.Optional
	}
	return len(s.Actions) > 0 && s.Change.None() && !s.Subgoal.Step().Silent()
}

// read is a step's value, if it can be evidence. Only where there is no tree is a model's reading the best to be had.
func read(s highlevel.Step) string {
	if s.Unseen && (!s.ByModel || s.Before.Readable()) {
		return ""
	}
	return s.Value
}

// touched reports whether a step pressed or typed, and didn't only look or move about.
func touched(s highlevel.Step) bool {
	return len(s.Actions) > 0 && !s.Subgoal.Step().Navigates()
}

// changesData reports whether a step surely changed something, where a tap may only have opened a page.
func changesData(s highlevel.Step) bool {
	typed := slices.ContainsFunc(s.Actions, func(a lowlevel.Action) bool { return a.Verb == lowlevel.Type })
	adjusts := slices.Contains([]step.Verb{step.Turn, step.Set, step.Drag}, s.Subgoal.Step().Verb)
	return typed || len(s.Kinds) > 0 || len(s.Actions) > 0 && adjusts
}

// Summary tells a person the last things that a run did to the phone.
func Summary(steps []highlevel.Step) string {
	const most = 8
	var done []string
	for _, s := range steps {
		if touched(s) || len(s.Kinds) > 0 {
			done = append(done, s.Subgoal.String())
		}
	}
	if len(done) > most {
		done = append([]string{"…"}, done[len(done)-most:]...)
	}
	return strings.Join(done, "; ")
}
