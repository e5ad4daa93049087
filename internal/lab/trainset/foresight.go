package trainset

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// executes reports whether a plan, in an actor's hands, does what was done at a
// turn. Its later subgoals must keep to the course too, since the loop would make them.
func (t Trajectory) executes(ctx context.Context, turn int, plan highlevel.Plan, actor lowlevel.Actor, distance float64) (bool, error) {
	want, s := t.Turns[turn], t.state(turn)
	switch {
	case plan.Status != want.Reply.Status:
		return false, nil
	case plan.Status == highlevel.Done:
		answer := evidence.Fill(want.Reply.Message, s.Values)
		answered := answer == "" || fold.Contains(evidence.Fill(plan.Message, s.Values), answer)
		// AitW's marks are too sparse to check evidence on.
		return answered && (t.Source == fromAitW || objection(plan, s) == ""), nil
	case plan.Status != highlevel.Act:
		return true, nil
	}
	c, subgoals := t.course(turn, distance), t.pending(turn, plan.Subgoals)
	var values []string
	for _, subgoal := range subgoals {
		value, reached, err := c.follow(ctx, t.hands(turn, actor), subgoal)
		if !reached {
			return false, err
		}
		values = append(values, value)
	}
	switch {
	case want.Step.Value != "":
		return slices.Contains(values, want.Step.Value), nil
	case c.made > 0 || len(subgoals) == 0:
		return c.made > 0, nil
	}
	// Neither acted: a check, or a switch that stood as it should.
	acted := slices.ContainsFunc(want.Acts, func(a Act) bool { return a.Action.Verb != lowlevel.Wait })
	said, _ := step.Parse(subgoals[0].Text, s.Values)
	did, _ := step.Parse(want.Reply.Subgoal, s.Values)
	return !acted && said.Verb == did.Verb && fold.Text(said.Target) == fold.Text(did.Target), nil
}

// pending gives subgoals their values, and drops a first that opens the app
// which a recording begins in: that is harmless, and no progress.
func (t Trajectory) pending(turn int, planned []lowlevel.Subgoal) (subgoals []lowlevel.Subgoal) {
	s := t.Turns[turn].State
	for i, subgoal := range planned {
		did, _ := step.Parse(subgoal.Text, s.Values)
		if i > 0 || did.Verb != step.Open || len(s.Phone.Apps) != 1 || fold.Text(did.Text) != fold.Text(s.Phone.Apps[0]) {
			subgoals = append(subgoals, lowlevel.Subgoal{Text: subgoal.Text, Values: s.Values})
		}
	}
	return subgoals
}

// feasible reports whether a plan could be carried out from a turn's screen, right
// or wrong. A done can if the loop would accept it; subgoals, if the judge says so
// of the first, or with no judge if the tree grounds it.
func (t Trajectory) feasible(ctx context.Context, turn int, plan highlevel.Plan, judge *Served) (bool, error) {
	s := t.state(turn)
	switch {
	case plan.Status == highlevel.Done:
		return objection(plan, s) == "", nil
	case plan.Status != highlevel.Act:
		return plan.Status == t.Turns[turn].Reply.Status, nil
	}
	first := lowlevel.Subgoal{Text: plan.Subgoals[0].Text, Values: s.Values}
	if judge != nil {
		return askJudge(ctx, *judge, s, first)
	}
	if did, _ := step.Parse(first.Text, s.Values); did.Verb == step.Open && len(s.Phone.Apps) > 0 && !strings.Contains(did.Text, ":") {
		return slices.ContainsFunc(s.Phone.Apps, func(app string) bool { return fold.Text(app) == fold.Text(did.Text) }), nil
	}
	c := t.course(turn, SourceDistance)
	_, reached, err := c.follow(ctx, t.hands(turn, lowlevel.NewActor(lowlevel.ActorOptions{})), first)
	return reached || c.strayed, err
}

//go:embed judge.txt
var judgePrompt string

const (
	judgeSchema    = `{"type":"object","properties":{"feasible":{"type":"boolean"}},"required":["feasible"],"additionalProperties":false}`
	judgeImageSide = 1092
)

// askJudge gives an error for a judge that can't answer: that says nothing about the subgoal.
func askJudge(ctx context.Context, judge Served, s highlevel.State, subgoal lowlevel.Subgoal) (bool, error) {
	request := models.Request{System: judgePrompt, Schema: json.RawMessage(judgeSchema), Prompt: fmt.Sprintf("Instruction: %s\nStep: %s\nScreen:\n%s",
		fold.Quote(s.Instruction, 1000), fold.Quote(subgoal.String(), 500), s.Screen.Render(0))}
	if judge.Traits.Vision && s.Screen.Image != nil {
		request.Image = s.Screen.Picture(perception.PictureOptions{MaxSide: judgeImageSide})
	}
	feasible, err := reply.Ask(ctx, judge.Model, request, func(text string) (bool, error) {
		var verdict struct{ Feasible bool }
		err := reply.Object(text, "feasible", &verdict)
		return verdict.Feasible, err
	})
	if errors.Is(err, models.ErrBlind) && judge.Traits.Vision {
		judge.Traits.Vision = false
		return askJudge(ctx, judge, s, subgoal)
	}
	return feasible, err
}
