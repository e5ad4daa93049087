package agent

import (
	"encoding/json"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/redact/rewrite"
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

	checkpoint *checkpoint // only on its way to the journal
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
			Checkpoint *checkpoint `json:"memo,omitempty"`
		}{e.Type, result, e.checkpoint})
	}
	type plain Event
	return json.Marshal(struct {
		plain
		Checkpoint *checkpoint `json:"memo,omitempty"`
	}{plain(e), e.checkpoint})
}

// rewriteEvent copies only the fields that are known to be safe, or can be made so.
func rewriteEvent(f rewrite.Func, e Event) Event {
	safe := Event{
		Type: e.Type, Run: e.Run, Planner: e.Planner, Actor: e.Actor, Role: e.Role, Status: e.Status, Step: e.Step,
		At: e.At, To: e.To, ByModel: e.ByModel, Skipped: e.Skipped, Seconds: e.Seconds, InputTokens: e.InputTokens, OutputTokens: e.OutputTokens,
	}
	if e.Screen != nil {
		safe.Screen = new(f.Screen(*e.Screen))
	}
	safe.Message, safe.Thought, safe.Subgoal = f(e.Message), f(e.Thought), f(e.Subgoal)
	safe.Action, safe.Value, safe.Failure = f(e.Action), f(e.Value), f(e.Failure)
	if d := e.Gate; d != nil {
		question := privacy.Question{Kinds: d.Kinds, App: d.App, Action: f(d.Action)}
		safe.Gate = &privacy.Decision{Question: question, Allowed: d.Allowed, ByHand: d.ByHand, By: d.By, Why: f(d.Why)}
	}
	if e.Result != nil {
		safe.Result = new(rewriteResult(f, *e.Result))
	}
	return safe
}
