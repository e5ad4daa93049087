package agent

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/sop"
)

// A checkpoint is what the journal needs, besides the events, for a run to be carried on.
// It is stored with the next event, so it is cleaned and erased as that is.
type checkpoint struct {
	Task        *storedTask `json:"task,omitempty"`         // with a run's first event
	CarriedOnBy runRef      `json:"carried_on_by,omitzero"` // with a notice after its last

	Planned bool     `json:"planned,omitempty"`  // a planner has taken over from any written steps
	Notes   string   `json:"notes,omitempty"`    // that planner's
	Said    []string `json:"said,omitempty"`     // the user's answers and corrections
	Secure  []string `json:"secure,omitempty"`   // apps that have shown a secure window
	SOPStep int      `json:"sop_step,omitempty"` // which of its SOP's steps the next subgoal is, from 1
	Unseen  bool     `json:"unseen,omitempty"`   // of a step event, as in [highlevel.Step]
}

// runRef keeps an id under the key "run", which the journal's redaction skips. Under any other key it would be erased as a credential.
type runRef struct {
	ID string `json:"run"`
}

// taskToStore is a task, apart from its instruction and the conversation before it.
type storedTask struct {
	Resumes  runRef            `json:"resumes,omitzero"`
	Subgoals []string          `json:"subgoals,omitempty"`
	Values   map[string]string `json:"values,omitempty"`
	Strict   bool              `json:"strict,omitempty"`
	Guest    bool              `json:"guest,omitempty"`
	Remote   bool              `json:"remote,omitempty"` // so it looked out for secure apps

	// The SOP that leads it is a version in the store, or else is here in full.
	SOPName    string   `json:"sop_name,omitempty"`
	SOPVersion int      `json:"sop_version,omitempty"`
	SOP        *sop.SOP `json:"sop,omitempty"`
}

// takeCheckpoint returns what has been noted since the last event, or nil.
func (r *run) takeCheckpoint() *checkpoint {
	m := r.journal.checkpoint
	if r.journal.checkpoint = (checkpoint{}); reflect.ValueOf(m).IsZero() {
		return nil
	}
	return &m
}

func (r *run) taskToStore() *storedTask {
	t, c := r.task, r.recall
	m := &storedTask{Resumes: runRef{r.earlier.id}, Guest: t.guest != nil, Remote: r.mayGoRemote()}
	if m.Guest || r.earlier.id != "" { // the first run has the task
		return m
	}
	m.Subgoals, m.Values, m.Strict = t.Subgoals, t.Values, t.Strict
	if c.replays() {
		m.Values = c.values
		if m.SOPName, m.SOPVersion = c.sop.SOP.Name, c.sop.Version; m.SOPVersion == 0 {
			m.SOP = &c.sop.SOP
		}
	}
	m.Values = rewrite.Func(r.redactor.Clean).Values(m.Values) // the JSON's redaction would skip a value named "run" or "model"
	return m
}

// markResumed writes in the earlier run's journal that this one carries it on, so that
// nobody can later resume it as it was, without what this run goes on to do.
func (r *run) markResumed(ctx context.Context) error {
	if r.earlier.id == "" {
		return nil
	}
	e := Event{Type: EventNotice, Run: r.earlier.id, Message: "Carried on as the run " + r.result.Run + ".", checkpoint: &checkpoint{CarriedOnBy: runRef{r.result.Run}}}
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return r.runs.Append(ctx, journal.Entry{Run: e.Run, Event: e.Type, Data: data})
}
