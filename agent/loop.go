package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/evidence"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

const (
	maxDoubts    = 3   // refused claims of success in a row
	maxQuestions = 5   // to the user, in a run
	maxStale     = 3   // actions of one subgoal dropped because the screen moved on
	maxMoves     = 200 // actions for one subgoal, should an actor never end it
)

// loop plans and acts until the run is done, which is a nil error.
func (r *run) loop(ctx context.Context) error {
	for {
		plan, err := r.plan(ctx)
		if err != nil {
			return err
		}
		switch plan.Status {
		case highlevel.Act:
			err = r.act(ctx, plan.Subgoals)
		case highlevel.Ask:
			err = r.ask(ctx, plan.Message)
		case highlevel.Done:
			var believed bool
			if believed, err = r.judge(ctx, plan); believed {
				return nil
			}
		case highlevel.GiveUp:
			err = errors.New(cmp.Or(plan.Message, "the planner gave up"))
		default:
			err = fmt.Errorf("the planner gave the unknown status %q", plan.Status)
		}
		if err != nil {
			return err
		}
	}
}

func (r *run) plan(ctx context.Context) (highlevel.Plan, error) {
	if err := cmp.Or(ctx.Err(), r.record.err, r.readTips(ctx)); err != nil {
		return highlevel.Plan{}, err
	}
	plan, err := withImage(ctx, r, func() (highlevel.Plan, error) { return r.planner.Next(ctx, r.state) })
	if err != nil {
		return plan, err
	}
	plan.Message = evidence.Fill(plan.Message, r.state.Values)
	r.state.Notes, r.state.Objection = cmp.Or(plan.Notes, r.state.Notes), ""
	for _, subgoal := range plan.Subgoals {
		r.notePassword(subgoal)
	}
	if plan.Thought != "" || plan.Status != highlevel.Act {
		r.emit(ctx, Event{Type: "plan", Status: plan.Status, Thought: plan.Thought, Message: plan.Message})
	}
	return plan, nil
}

func (r *run) readTips(ctx context.Context) error {
	app := r.state.Screen.App
	tips, err := r.store.Tips(ctx, app, r.facts.labels[app])
	r.state.Tips = nil
	for _, tip := range tips {
		r.state.Tips = append(r.state.Tips, tip.Text)
	}
	return err
}

// act pursues subgoals in turn, until the first surprise.
func (r *run) act(ctx context.Context, subgoals []lowlevel.Subgoal) error {
	if len(subgoals) == 0 {
		return errors.New("the planner chose to act, but gave no subgoal")
	}
	for _, subgoal := range subgoals {
		if most := r.maxSteps(); len(r.state.Steps) >= most {
			return limit(fmt.Sprintf("out of steps after %d; raise --max-steps", most))
		}
		values := maps.Clone(r.state.Values)
		maps.Copy(values, subgoal.Values)
		subgoal.Values = values
		done, err := r.take(ctx, subgoal)
		if err != nil || evidence.Futile(done) {
			return err
		}
	}
	return nil
}

// maxSteps leaves room for the steps that the user has written down.
func (r *run) maxSteps() int {
	written := len(r.task.Subgoals)
	if r.task.SOP != nil {
		written = len(r.task.SOP.Steps)
	}
	return cmp.Or(r.options.MaxSteps, defaultSteps+written)
}

// take makes one step and enters it in the ledger, however it ends.
func (r *run) take(ctx context.Context, subgoal lowlevel.Subgoal) (highlevel.Step, error) {
	started, before := time.Now(), r.state.Screen
	r.result.Steps++
	r.notePassword(subgoal)
	shown := step.Show(subgoal.Text, subgoal.Values)
	r.emit(ctx, Event{Type: "subgoal", Subgoal: shown, Screen: &before})

	s := highlevel.Step{Subgoal: subgoal}
	err := r.pursue(ctx, &s)
	if err != nil {
		s.Failure, _, _ = strings.Cut(r.scrub(err.Error()), "\n  ")
	}
	if _, ok := errors.AsType[lowlevel.Failure](err); ok {
		s.Failure, err = r.scrub(err.Error()), nil
	}
	after := r.state.Screen
	s.Change = perception.Compare(before, after)
	s.Before, s.After = before, after
	s.Before.Image, s.After.Image = nil, nil
	r.state.Steps, r.doubts = append(r.state.Steps, s), 0
	for name, value := range evidence.ValuesOf(s) {
		if name == "" {
			r.result.Answer = value
		} else {
			r.state.Values[name] = value
		}
	}

	event := Event{Type: "step", Subgoal: shown, Value: s.Value, Failure: s.Failure, Seconds: since(started), Screen: &after}
	event.Skipped = err == nil && s.Failure != "" && subgoal.Optional
	if len(s.Actions) > 0 {
		event.Change = s.Change.String()
	}
	r.emit(ctx, event)
	return s, cmp.Or(err, r.record.err)
}

// pursue acts until the subgoal is reached or has failed.
func (r *run) pursue(ctx context.Context, s *highlevel.Step) error {
	var tried []lowlevel.Try
	for stale := 0; ; {
		move, err := withImage(ctx, r, func() (lowlevel.Move, error) {
			return r.actor.Ground(ctx, lowlevel.Attempt{Subgoal: s.Subgoal, Screen: withFieldNamed(s.Subgoal, r.state), Tried: tried})
		})
		if err != nil {
			return err
		}
		on := r.state.Screen
		switch err := r.make(ctx, s, move); {
		case errors.Is(err, lowlevel.ErrStale):
			// In another app the same label would be another thing.
			if stale++; stale == maxStale || r.state.Screen.App != on.App {
				return lowlevel.Failure("the screen changed before the action could be made")
			}
			continue
		case err != nil:
			return err
		case move.Last:
			s.Value = move.Value
			return r.checkGuess(ctx, s.Subgoal, move, on)
		case move.Action == nil:
			return lowlevel.Failure("the actor found nothing to do")
		}
		tried = append(tried, lowlevel.Try{Action: *move.Action, Screen: on})
	}
}

// checkGuess fails a subgoal whose last action changed nothing, if there is only
// a model's word that it was the right one.
func (r *run) checkGuess(ctx context.Context, subgoal lowlevel.Subgoal, move lowlevel.Move, on perception.Screen) error {
	if !move.ByModel || move.Action == nil || move.Action.Verb == lowlevel.Type {
		return nil
	}
	did, err := step.Parse(subgoal.Text, subgoal.Values)
	unchanged := func() bool { return perception.Compare(on, r.state.Screen).None() }
	if err == nil && (evidence.Navigates(did) || !did.Loose && move.Target.Role != "") || !unchanged() {
		return nil
	}
	if on.Image != nil && r.state.Screen.Image == nil { // a drawing or a map changes only in the image
		if err := r.look(ctx, perception.Want{Image: true, Again: true}); err != nil || !unchanged() {
			return err
		}
	}
	return lowlevel.Failure("nothing changed after the action model's " + string(move.Action.Verb))
}

// make passes a move's action, if it has one, through the gate.
func (r *run) make(ctx context.Context, s *highlevel.Step, move lowlevel.Move) error {
	if t := move.Target; t.Label != "" || t.ID != "" || t.Role != "" {
		s.Target = t
	}
	s.ByModel = s.ByModel || move.ByModel
	if move.Action == nil {
		return nil
	}
	if err := cmp.Or(ctx.Err(), r.record.err, r.withinActions(len(s.Actions))); err != nil {
		return err
	}
	action, on := *move.Action, r.state.Screen
	action.Purpose = step.Show(s.Subgoal.Text, s.Subgoal.Values)
	if err := r.repeatsWhatIsInDoubt(action, on); err != nil {
		return err
	}
	if r.emitAction(ctx, action, move, on); r.record.err != nil {
		return r.record.err
	}
	after, decision, err := r.gate.Do(ctx, action, on, r.want())
	if errors.Is(err, phone.ErrInDoubt) {
		r.inDoubt = append(r.inDoubt, decision.Kinds...)
	}
	if decision.Made {
		r.result.Actions++
		s.Actions = append(s.Actions, action)
		s.Kinds = append(s.Kinds, decision.Kinds...)
	}
	if after.Width > 0 {
		r.see(ctx, after)
	}
	return err
}

// repeatsWhatIsInDoubt ends a run that would make another payment, send or
// deletion after one that may have gone through. A planner takes a failed step
// for one to try again, and --allow would let it.
func (r *run) repeatsWhatIsInDoubt(action lowlevel.Action, on perception.Screen) error {
	for _, kind := range []lowlevel.Kind{lowlevel.Pay, lowlevel.Send, lowlevel.Delete} {
		if slices.Contains(r.inDoubt, kind) && slices.Contains(privacy.Kinds(action, on), kind) {
			return problem.New(problem.Device, "the link dropped during an action that would %s, so it was not made a second time", kind).
				Try("Check on the phone whether the first went through.")
		}
	}
	return nil
}

func (r *run) withinActions(inStep int) error {
	switch budget := r.task.MaxActions; {
	case budget > 0 && r.result.Actions >= budget:
		return limit(fmt.Sprintf("out of actions after %d", budget))
	case r.actorAlone() && budget == 0 && inStep >= r.maxSteps():
		return limit(fmt.Sprintf("out of steps after %d; raise --max-steps", inStep))
	case budget == 0 && inStep >= max(maxMoves, r.maxSteps()):
		return lowlevel.Failure(fmt.Sprintf("not reached after %d actions", inStep))
	}
	return nil
}

func (r *run) ask(ctx context.Context, question string) error {
	question = r.scrub(question)
	if r.options.Ask == nil {
		return problem.New(problem.Declined, "the planner has a question, and nobody can be asked: %s", question).
			Try("Put the answer in the instruction, or run this in a terminal.")
	}
	if r.questions++; r.questions > maxQuestions {
		return limit("the planner keeps asking questions")
	}
	answer, err := r.options.Ask(ctx, question, r.state.Screen.App)
	if err != nil {
		return err
	}
	if strings.TrimSpace(answer) == "" {
		return problem.New(problem.Declined, "the planner's question got no answer: %s", question)
	}
	r.gate.Given(answer)
	r.state.Earlier = append(r.state.Earlier, fmt.Sprintf("You asked %q. The owner answered: %s", question, answer))
	return r.look(ctx, r.want()) // the user may have touched the phone meanwhile
}

// judge checks a claim of success. One that fails goes back to the planner.
func (r *run) judge(ctx context.Context, plan highlevel.Plan) (believed bool, err error) {
	r.result.Answer = cmp.Or(plan.Message, r.result.Answer)
	var why string
	switch {
	case plan.Verified && len(plan.Evidence) == 0:
	case r.actorAlone():
		return false, unproven("nothing changed on the screen")
	case r.levels.Planner == config.Builtin && len(plan.Evidence) == 0: // it has no other claim to make
		return false, unproven("the screen doesn't show that its last tap worked")
	case r.state.Screen.Readable():
		why = evidence.Objection(plan, r.state)
	default:
		if why, err = r.secondLook(ctx, plan); err != nil {
			return false, err
		}
	}
	if why == "" {
		return true, nil
	}
	if r.doubts++; r.doubts == maxDoubts {
		return false, unproven(why)
	}
	r.result.Answer = ""
	r.state.Objection = "Your done was not accepted: " + why
	r.emit(ctx, Event{Type: "notice", Message: "Not done yet: " + why})
	return false, nil
}

// secondLook is the check of a claim where there is no tree to check it on: the
// planner has to make it again on a fresh image.
func (r *run) secondLook(ctx context.Context, plan highlevel.Plan) (why string, err error) {
	steps := r.state.Steps
	switch {
	case evidence.Objection(plan, r.state) == "" && plan.Message != "":
		return "", nil // an answer from values that were read on earlier screens
	case len(plan.Evidence) == 0:
		return "done came with no evidence", nil
	case len(steps) > 0 && evidence.Futile(steps[len(steps)-1]):
		return "the last step failed or changed nothing", nil
	case !r.plannerSees || r.state.Screen.Image == nil:
		return "this screen has no tree, and the planner can't see its image", nil
	case r.doubts > 0:
		return "", nil
	}
	if err := r.look(ctx, perception.Want{Image: true}); err != nil {
		return "", err
	}
	if r.state.Screen.Readable() {
		return evidence.Objection(plan, r.state), nil
	}
	return "this screen has no tree to check it on. Here is a fresh image: say done again only if it shows the evidence", nil
}

// withImage calls decide, and once more with the screen's image if it asks for that.
func withImage[T any](ctx context.Context, r *run, decide func() (T, error)) (T, error) {
	result, err := decide()
	if !errors.Is(err, lowlevel.ErrNeedsImage) {
		return result, err
	}
	if err := r.look(ctx, perception.Want{Image: true, Again: true}); err != nil {
		return result, err
	}
	if screen := &r.state.Screen; screen.Image == nil && len(screen.Notes) == 0 {
		screen.Notes = []string{"the phone gave no image"}
	}
	return decide()
}

func (r *run) look(ctx context.Context, want perception.Want) error {
	screen, err := r.gate.Look(ctx, want)
	if err == nil {
		r.see(ctx, screen)
	}
	return err
}
