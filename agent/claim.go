package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/review"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

const maxRefusedClaims = 3 // in a row

// claims is what became of the planner's claims of success since its last step on the phone.
type claims struct {
	refused     int
	unproved    string // why the last was refused, if only for want of proof
	lookedAgain bool   // the planner was given a fresh image to claim on
}

// unproven is the error of a claim of success that wasn't believed.
type unproven string

func (u unproven) Error() string { return "the planner claimed success, but " + string(u) }

// judge checks a claim of success. One that is refused goes back to the planner.
func (r *run) judge(ctx context.Context, plan highlevel.Plan) (believed bool, err error) {
	r.result.Answer = cmp.Or(plan.Message, r.result.Answer)
	if plan.Verified && len(plan.Evidence) == 0 {
		return true, nil
	}
	if r.models.Planner == config.Builtin && !plan.ByModel && len(plan.Evidence) == 0 { // the built-in planner would only claim the same again
		return false, unproven("the screen doesn't show that its last tap worked")
	}
	doubt, mayMisread := evidence.Check(plan, r.state), r.models.Edge || r.smallPlanner
	switch {
	case doubt.Disproved:
	case plan.ByModel && r.reviewer.present(ctx):
		doubt, err = r.reviewClaim(ctx, plan, doubt)
	case plan.ByModel && mayMisread && evidence.Unasked(r.state) != "":
		err = r.unverified(evidence.Unasked(r.state))
	case r.actorAlone():
		err = r.unverified("an action model gives no evidence, and there is no reviewer")
	case !r.state.Screen.Readable():
		doubt.Why, err = r.secondLook(ctx, plan)
	}
	if err != nil || doubt.Why == "" {
		return err == nil, err
	}
	if r.claims.refused++; r.claims.refused == maxRefusedClaims || r.actorAlone() {
		return false, r.unverified(doubt.Why)
	}
	if r.claims.unproved = doubt.Why; doubt.Disproved {
		r.claims.unproved = ""
	}
	r.result.Answer = ""
	r.state.Objection = "Your done was not accepted: " + doubt.Why
	r.emit(ctx, Event{Type: EventNotice, Message: "Not done yet: " + doubt.Why})
	return false, nil
}

// reviewClaim asks the reviewer about a claim that code couldn't disprove.
func (r *run) reviewClaim(ctx context.Context, plan highlevel.Plan, doubt evidence.Doubt) (evidence.Doubt, error) {
	outcome, err := r.reviewer.outcome(ctx, func(model models.Traits, hide rewrite.Func) (models.Request, error) {
		state := r.stateFor(model)
		screen := state.Screen
		if model.Vision && evidence.NeedsImage(plan, r.state) {
			var err error
			if screen, err = r.picture(ctx, model); err != nil {
				return models.Request{}, err
			}
		}
		if shown := model.Vision && screen.Image != nil; doubt.Why != "" && !screen.Readable() && !shown {
			return models.Request{}, r.unverified("this screen has no tree, and the reviewer can't see its image")
		}
		state.Screen = screen
		return review.AskOutcome(state, hide(r.result.Answer), model), nil
	})
	switch {
	case err != nil:
		return doubt, err
	case outcome.Verdict == review.Met:
		return evidence.Doubt{}, nil
	case outcome.Verdict == review.Unmet:
		return evidence.Doubt{Why: "the reviewer finds it unmet: " + reasonOf(outcome), Disproved: true}, nil
	}
	return doubt, r.unverified("the reviewer is unsure: " + reasonOf(outcome))
}

// reasonOf quotes the reviewer, which tells its words from Tapir's own in a report.
func reasonOf(outcome review.Outcome) string {
	if outcome.Reason == "" {
		return "it gave no reason"
	}
	return fold.Quote(outcome.Reason, 0)
}

// picture returns the screen with its image, as a model may see it.
func (r *run) picture(ctx context.Context, model models.Traits) (perception.Screen, error) {
	if r.state.Screen.Image == nil {
		if err := r.look(ctx, perception.Want{Image: true, Again: true}); err != nil {
			return perception.Screen{}, err
		}
	}
	if r.masks(model) {
		return r.gate.Mask().Picture(ctx, r.remote.withoutPrior(r.state.Screen))
	}
	return r.state.Screen, nil
}

// unverified ends a run on a claim, and says what was done, which may well have worked.
func (r *run) unverified(why string) error {
	if done := evidence.Summary(r.state.Steps); done != "" {
		why += "\n  Check on the phone. What was done: " + done
	}
	return unproven(why)
}

// giveUp ends a run. A planner that gives up only because it can't prove its claim may have done the work.
func (r *run) giveUp(message string) error {
	if r.claims.unproved != "" {
		return r.unverified(r.claims.unproved)
	}
	return errors.New(cmp.Or(message, "the planner gave up"))
}

// secondLook is the check of a claim where there is no tree and no reviewer: the
// planner has to make it again on a fresh image.
func (r *run) secondLook(ctx context.Context, plan highlevel.Plan) (why string, err error) {
	steps := r.state.Steps
	switch {
	case evidence.Check(plan, r.state).Why == "" && plan.Message != "":
		return "", nil // an answer from values that were read on earlier screens
	case len(plan.Evidence) == 0:
		return "done came with no evidence", nil
	case len(steps) > 0 && evidence.Futile(steps[len(steps)-1]):
		return "the last step failed or changed nothing", nil
	case !r.plannerSees || r.state.Screen.Image == nil:
		return "this screen has no tree, and the planner can't see its image", nil
	case r.claims.lookedAgain:
		return "", nil
	}
	if err := r.look(ctx, perception.Want{Image: true}); err != nil {
		return "", err
	}
	if r.claims.lookedAgain = true; r.state.Screen.Readable() {
		return evidence.Check(plan, r.state).Why, nil
	}
	return "this screen has no tree to check it on. Here is a fresh image: say done again only if it shows the evidence", nil
}

// claimCarrier lets a plan's last steps carry its claim: a plan that acts and
// has evidence is followed by done, without asking the planner again.
type claimCarrier struct {
	planner  highlevel.Planner
	reviewed func(context.Context) bool // with no reviewer, a planner has to see the end before it claims

	last highlevel.Plan
	from int // how many steps had been taken when it was made
}

func (c *claimCarrier) Next(ctx context.Context, s highlevel.State) (plan highlevel.Plan, err error) {
	if c.wentAsPlanned(s) && c.reviewed(ctx) {
		plan = highlevel.Plan{Status: highlevel.Done, Evidence: c.last.Evidence, Message: c.last.Message}
	} else {
		plan, err = c.planner.Next(ctx, s)
	}
	c.last, c.from = plan, len(s.Steps)
	return plan, err
}

func (c *claimCarrier) wentAsPlanned(s highlevel.State) bool {
	// An SOP checks its own end, so a plan that only runs SOPs needs no evidence.
	onlyRuns := !slices.ContainsFunc(c.last.Subgoals, func(s lowlevel.Subgoal) bool { return s.Step().Verb != step.Run })
	if c.last.Status != highlevel.Act || len(c.last.Evidence) == 0 && !onlyRuns {
		return false
	}
	// A look is for the planner, and an objection is to a finish among the steps.
	needsPlanner := func(s highlevel.Step) bool { return evidence.Futile(s) || s.Subgoal.Step().Verb == step.Look }
	taken := s.Steps[c.from:]
	return len(taken) > 0 && s.Objection == "" && !slices.ContainsFunc(taken, needsPlanner)
}
