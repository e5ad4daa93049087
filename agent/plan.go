package agent

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/privacy"
)

// act pursues a plan's subgoals, following their blocks, until the first surprise.
// It returns the plan as it is, or the Done that a finish among them makes of it.
func (r *run) act(ctx context.Context, plan highlevel.Plan) (highlevel.Plan, error) {
	all := plan.Subgoals
	if len(all) == 0 {
		return plan, errors.New("the planner chose to act, but gave no subgoal")
	}
	r.noteAuthor(plan)
	loneCondition := len(all) == 1 && all[0].Step().Steers()
	if loneCondition && !plan.ByModel && !plan.Exact { // a replay follows its own blocks
		_, err := r.take(ctx, highlevel.Step{Subgoal: all[0]})
		return plan, err
	}
	cursor, err := step.NewCursor(texts(all))
	if bad, ok := errors.AsType[*step.LineError](err); ok {
		others := slices.Delete(texts(all), bad.Index, bad.Index+1)
		_, err := r.take(ctx, highlevel.Step{Subgoal: all[bad.Index], Line: bad.Index, Failure: bad.Err.Error(), Dropped: others})
		return plan, err
	}
	return r.follow(ctx, plan, cursor)
}

// follow takes the steps in the cursor's order.
func (r *run) follow(ctx context.Context, plan highlevel.Plan, cursor *step.Cursor) (highlevel.Plan, error) {
	all, first := plan.Subgoals, len(r.state.Steps)
	for i, ok := r.nextLine(cursor, all); ok; i, ok = r.nextLine(cursor, all) {
		done, err := r.takeUnlessMade(ctx, plan, highlevel.Step{Subgoal: all[i], Line: i, Looped: cursor.InLoop()})
		switch failed := done.Failure != ""; {
		case err != nil && !errors.As(err, new(privacy.Correction)):
			return plan, err
		case err != nil, evidence.Futile(done) && (failed || !plan.Exact):
			r.state.Steps[len(r.state.Steps)-1].Dropped = texts(all[i+1:])
			return plan, err
		case failed: // it was optional
			cursor.Skip()
		case done.Subgoal.Step().Verb == step.Finish:
			return r.finishing(plan, r.state.Steps[first:]), nil
		default:
			cursor.Advance(done.Held)
		}
	}
	if len(r.state.Steps) > first {
		return plan, nil
	}
	_, err := r.take(ctx, highlevel.Step{Subgoal: all[0]}) // a loop with no rounds, which the planner has to hear of
	return plan, err
}

// parsed reads subgoals as they enter the loop. From here on each carries its typed step.
func parsed(subgoals []lowlevel.Subgoal) []lowlevel.Subgoal {
	return rewrite.Each(subgoals, func(s lowlevel.Subgoal) lowlevel.Subgoal { return s.Bind(nil) })
}

func texts(subgoals []lowlevel.Subgoal) (all []string) {
	for _, s := range subgoals {
		all = append(all, s.Text)
	}
	return all
}

// nextLine moves the cursor on, and keeps the item of any round that it begins.
func (r *run) nextLine(cursor *step.Cursor, all []lowlevel.Subgoal) (index int, ok bool) {
	loops := slices.DeleteFunc(slices.Clone(all), func(s lowlevel.Subgoal) bool { return s.Step().Verb != step.ForEach })
	if len(loops) == 0 {
		return cursor.Next(nil)
	}
	// The list is split as its author sees it: one line of a hidden text wouldn't be recognised, and so would be shown.
	hide, restore := r.authorsView()
	before := hide.Values(r.state.Values)
	after := maps.Clone(before)
	index, ok = cursor.Next(after)
	for _, loop := range loops {
		if did := loop.Step(); after[did.As] != before[did.As] {
			r.state.Values[did.As], r.fromPhone[did.As] = restore(after[did.As]), r.fromPhone[did.Name]
		}
	}
	return index, ok
}

// finishing turns a plan whose steps ended on a finish into a Done. A model's is only a claim. Its
// evidence is the plan's own if the finish is the plan's last line, or else the check just before the finish.
func (r *run) finishing(plan highlevel.Plan, taken []highlevel.Step) highlevel.Plan {
	finish := taken[len(taken)-1]
	done := highlevel.Plan{Status: highlevel.Done, Message: finish.Subgoal.Step().Text, ByModel: plan.ByModel}
	if claims := plan.ByModel || r.author.byModel && done.Message != ""; !claims {
		done.Verified = true
		return done
	}
	done.ByModel = true
	if finish.Line == len(plan.Subgoals)-1 {
		done.Evidence = plan.Evidence
	}
	if len(done.Evidence) > 0 || len(taken) == 1 {
		return done
	}
	last := taken[len(taken)-2]
	check := last.Subgoal.Step()
	if last.Held {
		check = *check.Condition
	}
	if check.Verb == step.Expect && check.Target != "" {
		done.Evidence = []lowlevel.Subgoal{{Text: check.String()}}
	}
	return done
}
