package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

// A run is carried on in one of two ways. A planner is handed the earlier steps, values and
// notes, and plans on. Written steps, an SOP's too, are followed from their first line with the
// journal standing in for the phone, which brings blocks and loops to where they were.

// resume reads the runs that the task carries on, and makes their task this one's.
// Until release, nobody else can carry them on.
func (r *run) resume(ctx context.Context) (release func(), err error) {
	if r.task.Resume == "" {
		return func() {}, nil
	}
	chain, err := readChain(ctx, r.runs, r.task.Resume)
	if err != nil {
		return nil, err
	}
	id := chain[len(chain)-1].ID
	if r.runs.Live(id) {
		return nil, cannotResume(id, "it is still going").Try("Wait for it, or stop it.")
	}
	if release, err = r.runs.Hold(id); err != nil {
		return nil, err
	}
	if chain, err = readChain(ctx, r.runs, id); err == nil { // it may have gone on before it was held
		err = r.takeTaskFrom(ctx, chain)
	}
	if err != nil {
		release()
	}
	return release, err
}

func (r *run) takeTaskFrom(ctx context.Context, chain []storedRun) (err error) {
	p, first, last := &r.earlier, chain[0], chain[len(chain)-1]
	for _, j := range chain {
		p.add(j, r.models.Planner)
	}
	p.instruction, p.task, p.toSkip = forgetCredentials(first.Instruction), *cmp.Or(first.task, &storedTask{}), p.steps
	leftByAnSOP := first.task == nil && first.SOP != "" // stored without checkpoints, so its place in the SOP is unknown
	isInstruction := len(p.task.Subgoals) == 0 && p.task.SOPName == ""
	byActorAlone := isInstruction && first.Planner == config.None
	p.planned = p.planned || leftByAnSOP || byActorAlone
	hasPlanner := r.options.Own.Planner != nil || r.models.planner != nil
	switch {
	case last.Outcome == string(Done):
		return problem.New(problem.Usage, "the run %s is done, so there is nothing to carry on", last.ID).Try("See the others with: tapir runs list")
	case p.task.Guest || r.task.guest != nil:
		return cannotResume(last.ID, "it is an MCP caller's")
	case !hasPlanner && (p.planned || isInstruction && r.models.Planner == config.None):
		return cannotResume(last.ID, "only a planner can tell where it was, and there is no model").Try("Name one with -m.")
	}
	t := &r.task
	t.Instruction, t.Subgoals, t.Strict = p.instruction, p.task.Subgoals, p.task.Strict
	t.Values = map[string]string{}
	for name, value := range p.task.Values {
		if t.Values[name] = value; len(secret.References(value)) > 0 { // in a value, a reference is only text
			t.Values[name] = notKept
		}
	}
	// Where an SOP's step is in doubt, a planner can look.
	takesOver := hasPlanner && !t.Strict && len(t.Subgoals) == 0 && slices.ContainsFunc(p.steps, earlierStep.inDoubt)
	p.planned = p.planned || takesOver || hasPlanner && isInstruction
	if t.SOP, err = r.earlierSOP(ctx); !p.planned {
		return err
	}
	if t.SOP != nil { // a planner can also do without it
		t.SOP.GuideOnly = "a planner has taken over"
	}
	return nil
}

// earlierSOP returns the SOP that led the earlier run, as it was then, or nil.
func (r *run) earlierSOP(ctx context.Context) (*sop.SOP, error) {
	m := r.earlier.task
	if m.SOPVersion == 0 {
		return m.SOP, nil
	}
	versions, err := r.memory.SOP(ctx, m.SOPName)
	if err != nil && !errors.Is(err, memory.ErrNotFound) {
		return nil, err
	}
	if i := slices.IndexFunc(versions, func(v memory.Stored) bool { return v.Version == m.SOPVersion }); i >= 0 {
		return &versions[i].SOP, nil
	}
	return nil, cannotResume(r.earlier.id, "its SOP "+m.SOPName+" has been erased")
}

// catchUp brings a run that has had its first look to where the earlier one stopped.
func (r *run) catchUp(ctx context.Context) error {
	p := &r.earlier
	if p.id == "" {
		return nil
	}
	r.notice(ctx, "Carrying on: %s", fold.Clip(r.state.Instruction, 200))
	if p.device != "" && p.device != r.device.Name {
		r.notice(ctx, "It stopped on a phone of another name. If this is not that phone, its steps were not made here.")
	}
	for _, name := range r.missingSecrets(p.instruction + strings.Join(p.said, "\n")) {
		r.notice(ctx, "The %s that came with the task was not stored. If a step needs it, the run will stop there. %s", name, howToSupply(name))
	}
	if slices.Contains(p.apps(), r.state.Screen.App) {
		r.usePrior()
	}
	for _, said := range p.said {
		r.state.Earlier = append(r.state.Earlier, said)
		r.gate.Given(said)
	}
	if p.planned {
		r.handToPlanner()
		return nil
	}
	if err := r.settleDoubt(ctx); err != nil {
		return err
	}
	if r.recall.replays() {
		taken := p.skipMade(0)
		for _, s := range taken {
			r.addEarlierStep(s)
		}
		r.recall.replay.CatchUp(taken, len(taken))
	}
	return nil
}

func (r *run) handToPlanner() {
	p := &r.earlier
	for _, s := range p.steps {
		// A step in doubt whose page has since gone may well have worked, so its failure mustn't speak against a claim.
		if s.inDoubt() && s.Before.App == r.state.Screen.App && !stillShows(r.state.Screen, s.Before) {
			s.Subgoal.Optional = true
		}
		if s.depth == 0 {
			r.addEarlierStep(s.Step)
		} else { // an SOP's values stay its own
			r.state.Steps, p.added = append(r.state.Steps, s.Step), p.added+1
		}
	}
	p.toSkip, r.state.Notes = nil, p.notes
	r.state.Objection = "the run was stopped after the steps so far, and the owner has now told you to carry on. The phone may have been used since, " +
		"so go by the screen. Repeat nothing that paid, sent or deleted. What is marked " + notKept + " has to be read again, or asked for"
}

// addEarlierStep adds an earlier run's step to this run's. It counts towards none of this run's limits.
func (r *run) addEarlierStep(s highlevel.Step) {
	r.state.Steps = append(r.state.Steps, s)
	r.earlier.added++
	r.keepValues(s)
}

// settleDoubt has the user say whether a written step went through. Neither
// making it again nor going on without it would be safe.
func (r *run) settleDoubt(ctx context.Context) error {
	for i, s := range r.earlier.steps {
		wentOn := slices.ContainsFunc(r.earlier.steps[i+1:], func(later earlierStep) bool { return later.depth <= s.depth && later.Failure == "" })
		if !s.inDoubt() {
			continue
		}
		if !wentOn { // or else an earlier run has asked
			if err := r.askIfDone(ctx, s); err != nil {
				return err
			}
		}
		r.earlier.steps[i].Failure, r.earlier.steps[i].Kinds = "", nil
	}
	return nil
}

func (r *run) askIfDone(ctx context.Context, s earlierStep) (err error) {
	d := privacy.Decision{Question: s.acts[len(s.acts)-1].Question, By: "user", ByHand: true, Why: "the user has seen that it is done"}
	d.Warning = "The run was stopped during this, so it may have gone through, and Tapir won't do it again. Check on the phone, and do it yourself if it hasn't."
	var answer privacy.Answer
	if user := r.options.User; user != nil {
		q := d.Question
		q.Choices, q.Screen = []privacy.Choice{privacy.No, privacy.Myself}, r.state.Screen
		if answer, err = user.Ask(ctx, q); err != nil {
			return err
		}
	}
	if answer.Choice != privacy.Myself {
		return problem.New(problem.Declined, "%s may or may not have gone through, so it was not made again, nor was any step after it", s.Subgoal.Text).
			Try("Check on the phone. To say that it is done, carry the run on in a terminal or the console.")
	}
	return cmp.Or(r.audit(ctx, journal.Record{Decision: &d}), r.look(ctx, r.want()))
}

// skipMade takes off toSkip the steps at a depth, up to the last that succeeded.
// What stays there is the inside of a run step that was cut off.
func (p *history) skipMade(depth int) (steps []highlevel.Step) {
	for {
		s, ok := p.skipNext(depth)
		if !ok {
			return steps
		}
		steps = append(steps, s)
	}
}

// skipNext takes off toSkip the next step at a depth that needn't be made again.
func (p *history) skipNext(depth int) (highlevel.Step, bool) {
	i := slices.IndexFunc(p.toSkip, func(s earlierStep) bool { return s.depth == depth && (s.Failure == "" || s.Subgoal.Optional) })
	if i < 0 {
		return highlevel.Step{}, false
	}
	s := p.toSkip[i].Step
	p.toSkip = p.toSkip[i+1:]
	return s, true
}

// takeUnlessMade is take, unless the plan is written steps and the earlier run has made this one.
func (r *run) takeUnlessMade(ctx context.Context, plan highlevel.Plan, s highlevel.Step) (highlevel.Step, error) {
	if !plan.Exact {
		return r.take(ctx, s)
	}
	made, ok := r.earlier.skipNext(0)
	if !ok {
		return r.take(ctx, s)
	}
	line := s.Subgoal.Bind(r.state.Values)
	if text := made.Subgoal.Text; text != line.String() && !lacksCredential(text+line.String()) {
		if len(plan.Subgoals) == 1 { // the built-in planner searched for a page of that name, so the journal has other steps
			return r.take(ctx, s)
		}
		return s, fmt.Errorf("the journal has the step %s where %s should be, so where the run stopped is not known", text, line)
	}
	made.Subgoal, made.Line, made.Looped = line, s.Line, s.Looped
	r.addEarlierStep(made)
	return made, nil
}

// checkPlace stops written steps from going on in another app than they were left in.
// If it only shows something else, the next action that can't be taken back is asked about.
func (r *run) checkPlace(did step.Step) error {
	p := &r.earlier
	resumesWrittenSteps := p.id != "" && !r.planned && len(p.screens) > 0
	usesScreen := !did.Computes() && !did.Screenless()
	if !resumesWrittenSteps || !usesScreen || p.appChecked {
		return nil
	}
	p.appChecked = true
	left, now := p.screens[len(p.screens)-1], r.state.Screen
	for _, s := range p.steps {
		if s.Failure == "" || len(s.Actions) > 0 {
			left = s.After
		}
	}
	switch leaves := did.Verb == step.Open || did.GoesHome(); {
	case leaves || !slices.ContainsFunc(p.steps, func(s earlierStep) bool { return s.Failure == "" }):
	case now.App != left.App:
		app := cmp.Or(r.facts.Labels[left.App], left.App)
		return fmt.Errorf("the run stopped in %s, which is no longer in front\n  Bring it back to the page where it was, and carry the run on again", app)
	default:
		p.screenChanged = !stillShows(now, left)
	}
	return nil
}

// stillShows reports whether a screen has every text of a stored one, which has no keyboard and no credentials.
func stillShows(now, stored perception.Screen) bool {
	return !slices.ContainsFunc(stored.Elements, func(then perception.Element) bool {
		same := func(e perception.Element) bool { return e.Label == then.Label && e.Value == then.Value }
		return !lacksCredential(then.Label+then.Value) && !slices.ContainsFunc(now.Elements, same)
	})
}

func lacksCredential(text string) bool {
	return strings.Contains(text, notKept) || strings.Contains(text, "••••") || len(secret.References(text)) > 0
}

// checkCredentials refuses a step that needs what the journal didn't keep. A stand-in would be typed as it is.
func (r *run) checkCredentials(subgoal lowlevel.Subgoal) error {
	if r.earlier.id == "" {
		return nil
	}
	for _, name := range r.missingSecrets(subgoal.Text) {
		return problem.New(problem.Usage, "the next step needs the %s that came with the task, and that is never stored", name).Try("%s", howToSupply(name))
	}
	lost := func(name string) bool { return strings.Contains(subgoal.Values[name], notKept) }
	did := subgoal.Step()
	typesBullets := !did.Observes() && strings.Contains(did.Text, "••••")
	if strings.Contains(subgoal.Text, notKept) || typesBullets || slices.ContainsFunc(step.Uses(subgoal.Text), lost) {
		return lowlevel.Failure("this needs a password, code or key from before the run was stopped, and those are never stored; it has to be read or given again")
	}
	return nil
}

func (r *run) missingSecrets(text string) (names []string) {
	for _, at := range secret.References(text) {
		name := secret.Name(text[at[0]:at[1]])
		if _, has := r.redactor.Secret(name); !has && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func howToSupply(name string) string {
	return fmt.Sprintf("Set %s, or run tapir secret set %s, and carry the run on again.", secret.Variable(name), name)
}
