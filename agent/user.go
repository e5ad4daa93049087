package agent

import (
	"context"
	"fmt"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

// hearsCorrections reports whether a planner may take the run another way than it was going.
func (r *run) hearsCorrections() bool {
	t := r.task
	return r.recall.planner != nil && len(t.Subgoals) == 0 && !t.Strict && t.guest == nil
}

// correct hands the user's words to the planner. An SOP that was leading only guides from now on.
func (r *run) correct(ctx context.Context, c privacy.Correction) error {
	if recall := r.recall; recall.replays() {
		r.planner, r.actor = sop.Guided(recall.sop.SOP, recall.planner), r.newActor()
		recall.replay = nil
	}
	r.recall.learns, r.journal.checkpoint.Planned = false, true // the steps no longer answer to the instruction alone
	text := r.redactor.ExtractSecrets(c.Text)
	r.addUserWords(text, fmt.Sprintf("The owner declined %s, and corrected the instruction: %s", c.Action, text))
	r.state.Objection = "the owner declined your last step. Do as their correction says; where it differs from the instruction, it holds"
	r.notice(ctx, "Your correction: %q", text)
	return r.look(ctx, r.want()) // the user may have touched the phone meanwhile
}

// addUserWords takes in words of the user's own. The planner and the reviewer get them as told.
func (r *run) addUserWords(words, told string) {
	r.state.Phone.Secrets = r.redactor.SecretNames()
	r.gate.Given(words)
	r.state.Earlier, r.journal.checkpoint.Said = append(r.state.Earlier, told), append(r.journal.checkpoint.Said, told)
}

// ask puts the planner's question to the user, and hands it the answer.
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
	answer = r.redactor.ExtractFromAnswer(question, answer)
	r.addUserWords(answer, fmt.Sprintf("You asked %q. The owner answered: %s", question, answer))
	return r.look(ctx, r.want()) // the user may have touched the phone meanwhile
}
