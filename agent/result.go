package agent

import (
	"context"
	"errors"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact/rewrite"
)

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

func rewriteResult(f rewrite.Func, r Result) Result {
	r.Reason, r.Answer, r.SOP, r.Repaired = f(r.Reason), f(r.Answer), f(r.SOP), rewrite.Each(r.Repaired, f)
	r.Values = f.Values(r.Values)
	return r
}
