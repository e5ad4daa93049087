package present

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/journal"
)

// Event reads an entry of the journal back.
func Event(entry journal.Entry) (agent.Event, error) {
	e := agent.Event{Type: entry.Event}
	var into any = &e
	if entry.Event == agent.EventResult {
		e.Result = &agent.Result{}
		into = e.Result
	}
	if err := json.Unmarshal(entry.Data, into); err != nil {
		return e, fmt.Errorf("entry %d of run %s is damaged: %w", entry.Seq, entry.Run, err)
	}
	return e, nil
}

// Unstarted is the result of a run that an error kept from starting.
func Unstarted(err error) agent.Result {
	return agent.Result{Outcome: agent.OutcomeOf(err), Reason: err.Error(), Repaired: []string{}}
}

// Conversation is the results of the last eight turns.
type Conversation []agent.Result

// With returns the conversation once another run has ended.
func (c Conversation) With(r agent.Result) Conversation {
	const turns = 8
	return append(slices.Clone(c[max(0, len(c)+1-turns):]), r)
}

// Next is the task of the next turn. The words "carry on" resume the turn before it, or with none the last run.
func (c Conversation) Next(instruction string) agent.Task {
	if !strings.EqualFold(strings.Trim(instruction, " \n.!"), "carry on") {
		return agent.Task{Instruction: instruction}
	}
	for _, r := range slices.Backward(c) {
		if r.Run != "" {
			return agent.Task{Resume: r.Run}
		}
	}
	return agent.Task{Resume: "last"}
}

// Recap words the turns for [agent.Task.Earlier]. The instructions come from the
// journal, so they have no passwords, and a run that was erased is left out.
func (c Conversation) Recap(ctx context.Context, store *journal.Store) (earlier []string) {
	for _, r := range c {
		run, err := store.Run(ctx, r.Run)
		if err != nil {
			continue
		}
		said := fmt.Sprintf("Earlier instruction: %s (%s)", run.Instruction, r.Outcome)
		if r.Answer != "" {
			said += fmt.Sprintf(", answered with %q", r.Answer)
		}
		earlier = append(earlier, said)
	}
	return earlier
}
