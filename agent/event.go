package agent

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// The types of event, each with the fields that it sets. Readers ignore types that they don't know.
const (
	EventStart    = "start"    // Device, Planner, Actor
	EventNotice   = "notice"   // Message
	EventThinking = "thinking" // Role: a request has gone to a model
	EventModel    = "model"    // Role, Reply, InputTokens, OutputTokens, Seconds
	EventPlan     = "plan"     // Status, Thought, Message
	EventSubgoal  = "subgoal"  // Step, Subgoal, Screen
	EventAction   = "action"   // Step, Action, Input, At, To, ByModel, Screen: it is about to go to the gate
	EventGate     = "gate"     // Step, Gate: a sensitive action is decided, and not yet made
	EventStep     = "step"     // Step, Subgoal, Change, Value, ByModel (a model read it), Failure, Skipped, Made, Seconds, Screen
	EventAnswer   = "answer"   // Message: the run is done and has this answer, but its SOP is still to be written
	EventCrash    = "crash"    // Message: the log of an app that crashed in a test
	EventFailure  = "failure"  // Screen: what a test failed on, with its image and without credentials
	EventResult   = "result"   // Result, whose fields stand in the JSON object itself
)

// Event is something that happened in a run. Type says what, and which fields are set.
type Event struct {
	Type string `json:"event"`
	Run  string `json:"run"`

	Device  string `json:"device,omitempty"`
	Planner string `json:"planner,omitempty"`
	Actor   string `json:"actor,omitempty"`
	Message string `json:"message,omitempty"`

	Role         string           `json:"role,omitempty"`
	Reply        string           `json:"-"`
	InputTokens  int              `json:"input_tokens,omitempty"`
	OutputTokens int              `json:"output_tokens,omitempty"`
	Status       highlevel.Status `json:"status,omitempty"`
	Thought      string           `json:"thought,omitempty"`

	Step    int               `json:"step,omitempty"`
	Subgoal string            `json:"subgoal,omitempty"`
	Action  string            `json:"action,omitempty"`
	At      []int             `json:"at,omitempty"` // x and y
	To      []int             `json:"to,omitempty"`
	ByModel bool              `json:"by_model,omitempty"`
	Gate    *privacy.Decision `json:"gate,omitempty"`
	Change  string            `json:"change,omitempty"`
	Value   string            `json:"value,omitempty"`
	Failure string            `json:"failure,omitempty"`
	Skipped bool              `json:"skipped,omitempty"` // it failed, but was optional
	Seconds float64           `json:"seconds,omitempty"`

	// Made says how a step's actions that went to the phone, or that the user made, were sensitive. A step that failed may have some.
	Made []lowlevel.Kind `json:"made,omitempty"`

	// People are the contacts' names in Subgoal, which a report leaves out. Only
	// the journal has them, and only in a run that asked a model. Nil means unknown.
	People []string `json:"people,omitzero"`

	Input  *lowlevel.Action   `json:"-"` // what Action says in words
	Screen *perception.Screen `json:"-"`
	Result *Result            `json:"-"`

	memo *memo // only on its way to the journal
}

// MarshalJSON writes the event as one line of --json.
func (e Event) MarshalJSON() ([]byte, error) {
	if e.Result != nil {
		result := *e.Result
		if result.Values == nil { // the run never began
			result.Values = map[string]string{}
		}
		return json.Marshal(struct {
			Type string `json:"event"`
			Result
			Memo *memo `json:"memo,omitempty"`
		}{e.Type, result, e.memo})
	}
	type plain Event
	return json.Marshal(struct {
		plain
		Memo *memo `json:"memo,omitempty"`
	}{plain(e), e.memo})
}

// Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	Done        Outcome = "done"
	Failed      Outcome = "failed"     // it gave up, was stuck, or met a limit
	Unverified  Outcome = "unverified" // the planner claimed success without evidence
	Declined    Outcome = "declined"   // the user or the policy said no, or nobody could be asked
	DeviceError Outcome = "device_error"
	ModelError  Outcome = "model_error"
	Cancelled   Outcome = "cancelled"
)

// Result is the end of a run.
type Result struct {
	Run          string   `json:"run"`
	Outcome      Outcome  `json:"outcome"`
	Reason       string   `json:"reason"` // why it isn't done: the cause, and on further lines the remedy
	Answer       string   `json:"answer"`
	Steps        int      `json:"steps"`
	Actions      int      `json:"actions"`
	ModelCalls   int      `json:"model_calls"`
	InputTokens  int      `json:"input_tokens"`
	OutputTokens int      `json:"output_tokens"`
	Cost         float64  `json:"cost,omitempty"`
	SOP          string   `json:"sop"`      // the one replayed or learned
	Repaired     []string `json:"repaired"` // its steps that a planner repaired
	Seconds      float64  `json:"seconds"`

	Values map[string]string `json:"values"` // all that its steps read or worked out, by name

	// Locked says that the run ended only because another process held Tapir's database, so it may be worth trying again.
	Locked bool `json:"-"`
}

// OutcomeOf says how a run ends on an error, such as one from [Open].
func OutcomeOf(err error) Outcome {
	if errors.Is(err, context.Canceled) {
		return Cancelled
	}
	switch problem.ClassOf(err) {
	case problem.Declined:
		return Declined
	case problem.Device:
		return DeviceError
	case problem.Model:
		return ModelError
	}
	if _, ok := errors.AsType[unproven](err); ok {
		return Unverified
	}
	return Failed
}
