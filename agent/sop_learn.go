package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/review"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

const writerRole = "writer"

// updateSOPs enters a run that has ended in SOP memory. Stopping ctx stops only the writer.
func (r *run) updateSOPs(ctx context.Context) error {
	c := r.recall
	workedAlone := r.result.Outcome == Done && r.questions == 0 && !c.ranSOP
	switch {
	case c.replays():
		return r.countReplay(context.WithoutCancel(ctx))
	case !c.learns || !workedAlone || spelledOut(r.state):
		return nil
	}
	stored, err := r.learn(ctx)
	if err == nil && r.holdsSecret(stored.SOP) {
		r.notice(ctx, "No SOP is kept, since it would hold a secret.")
		return nil
	}
	if err != nil {
		zerolog.Ctx(ctx).Debug().Err(err).Msg("no SOP was learned")
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if stored, err = r.memory.SaveSOP(ctx, stored, memory.SaveOptions{}); err != nil {
		return err
	}
	r.result.SOP = stored.SOP.Name
	if why := stored.SOP.GuideOnly; why != "" && c.planner != nil {
		r.notice(ctx, "Kept as a guide, since %s. To read it: tapir sop show %s", why, stored.SOP.Name)
	}
	return r.memory.CountSOP(ctx, stored.SOP.Name, true)
}

// learn makes the run's SOP: a written one that is proved, or else its own steps.
func (r *run) learn(ctx context.Context) (memory.Stored, error) {
	run := r.asRun(r.state, r.result.Answer)
	learned := memory.Stored{Origin: memory.Learned, Note: "learned"}
	var unproved error
	if r.recall.planner != nil {
		var proved memory.Stored
		if proved, unproved = r.write(ctx, run); unproved == nil {
			return proved, nil
		}
		if len(run.Earlier) > 0 {
			return learned, errors.New("the instruction may lean on the conversation")
		}
	}
	var err error
	switch learned.SOP, err = sop.Learn(run); {
	case errors.Is(unproved, sop.ErrJudgement):
		learned.SOP.GuideOnly = unproved.Error()
	case unproved != nil && learned.SOP.GuideOnly == "":
		learned.SOP.GuideOnly, learned.Unverified = "it is not proved: "+fold.Clip(strings.TrimSuffix(sop.Briefly(unproved), "."), 300), true
	}
	return learned, err
}

func (r *run) holdsSecret(s sop.SOP) bool {
	// These two fields are digests, which would be taken for API keys.
	s.Steps = slices.Clone(s.Steps)
	for i := range s.Steps {
		s.Steps[i].Control, s.Steps[i].Screen.Dialog = "", ""
	}
	text := string(s.YAML())
	return byLine(r.redactor.Clean, text) != text
}

// byLine rewrites steps one at a time. As one text, a dozen plain words would be taken for a recovery phrase.
func byLine(f rewrite.Func, text string) string {
	return strings.Join(rewrite.Each(strings.Split(text, "\n"), f), "\n")
}

func (r *run) asRun(state highlevel.State, answer string) sop.Run {
	return sop.Run{Instruction: state.Instruction, Earlier: state.Earlier, Steps: state.Steps, Answer: answer, Apps: r.facts.Labels}
}

// write has the planner's model write the run's procedure, unless the run proves one that is waiting for that.
func (r *run) write(ctx context.Context, run sop.Run) (stored memory.Stored, err error) {
	switch {
	case r.models.planner == nil:
		return stored, errors.New("there is no model to write it")
	case !r.reviewer.present(ctx):
		return stored, privacy.ErrNoReviewer
	case r.result.Answer != "":
		r.emit(ctx, Event{Type: EventAnswer, Message: r.result.Answer})
	}
	model, err := r.meter(ctx, r.models.planner, writerRole)
	if err != nil {
		return stored, err
	}
	shown, hide := r.stateFor(model.Traits), r.hiding(model.Traits)
	writer := sop.Writer{
		Model: model, Traits: model.Traits, Review: r.reviewSOP,
		Shown: r.asRun(shown, hide(run.Answer)), Hide: hide, Restore: r.redactor.Restore,
	}
	if old := r.recall.near; old != nil && old.Origin == memory.Learned && old.Unverified && old.SOP.GuideOnly == "" {
		if proved, err := writer.Reprove(ctx, run, old.SOP); err == nil {
			stored, proved.Name = old.Stored, old.SOP.Name
			stored.SOP, stored.Unverified, stored.Note = proved, false, "proved by a run"
			return stored, nil
		}
	}
	written, err := writer.Write(ctx, run)
	return memory.Stored{SOP: written, Origin: memory.Learned, Note: "learned"}, err
}

// reviewSOP returns what the reviewer finds missing from a procedure.
func (r *run) reviewSOP(ctx context.Context, system, prompt string) (missing string, err error) {
	outcome, err := r.reviewer.outcome(ctx, func(_ models.Traits, hide rewrite.Func) (models.Request, error) {
		return review.OutcomeRequest(system, byLine(hide, prompt)), nil
	})
	if err != nil || outcome.Verdict == review.Met {
		return "", err
	}
	return cmp.Or(outcome.Reason, "it is "+string(outcome.Verdict)), nil
}

// countReplay keeps what a replay added to its SOP, and enters it in the SOP's record.
func (r *run) countReplay(ctx context.Context) error {
	c, result := r.recall, &r.result
	report, done := c.replay.Report(), result.Outcome == Done
	if result.SOP = c.sop.SOP.Name; done {
		result.Repaired = append(result.Repaired, report.Repaired...)
	}
	if !c.learns || c.sop.Version == 0 {
		return nil
	}
	if done && r.questions == 0 && !c.ranSOP && !c.sop.AwaitsApproval() {
		healed, ok := c.replay.Healed(r.asRun(r.state, result.Answer))
		if ok && !r.holdsSecret(healed) {
			c.sop.SOP, c.sop.Note, report.Faulty = healed, "a run took another branch", false
			if len(report.Repaired) > 0 {
				c.sop.Note = "repaired at " + report.Repaired[0]
			}
			if _, err := r.memory.SaveSOP(ctx, c.sop, memory.SaveOptions{}); errors.Is(err, memory.ErrNotFound) {
				return nil // It was edited, removed or repaired during this run.
			} else if err != nil {
				return err
			}
		}
	}
	// The phone, a limit or the user may have stopped it, which is no fault of the SOP's.
	if !slices.Contains([]Outcome{Done, Failed, Unverified}, result.Outcome) {
		return nil
	}
	return r.count(ctx, c.sop, done, report)
}

// count enters a success, or a failure that is the SOP's own, and tells the user if that retires it.
func (r *run) count(ctx context.Context, stored memory.Stored, done bool, report sop.Report) error {
	name := stored.SOP.Name
	if !report.Faulty && !done {
		return nil
	}
	if err := r.memory.CountSOP(ctx, name, !report.Faulty); err != nil || !report.Faulty || stored.Retired {
		return err
	}
	if versions, err := r.memory.SOP(ctx, name); err == nil && versions[0].Retired {
		r.notice(ctx, "The SOP %s has stopped fitting three times in a row, and is retired. A run with a model learns it afresh; or: tapir sop approve %s", name, name)
	}
	return nil
}

// spelledOut reports whether the instruction was already the list of the run's steps.
func spelledOut(state highlevel.State) bool {
	lines := step.Split(state.Instruction)
	return len(lines) >= len(state.Steps) || slices.Contains(lines, string(step.End))
}
