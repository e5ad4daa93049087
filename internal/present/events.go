package present

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/memory"
)

// Event reads an entry of the journal back.
func Event(entry memory.Entry) (agent.Event, error) {
	e := agent.Event{Type: entry.Event}
	var into any = &e
	if entry.Event == "result" {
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

// Recap returns a conversation's last eight turns, for [agent.Task.Earlier], once this one has ended.
func Recap(earlier []string, instruction string, r agent.Result) []string {
	const turns = 8
	said := fmt.Sprintf("Earlier instruction: %s (%s)", instruction, r.Outcome)
	if r.Answer != "" {
		said += fmt.Sprintf(", answered with %q", r.Answer)
	}
	return append(slices.Clone(earlier[max(0, len(earlier)+1-turns):]), said)
}
