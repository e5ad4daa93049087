package temporal

import (
	"cmp"
	"time"

	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/tapir/tapir/internal/farm"
)

// The names that coordinators and workers know each other by.
const (
	taskWorkflow    = "tapir.task"
	attemptActivity = "tapir.attempt"
	sensitiveSignal = "tapir.sensitive"
)

const (
	// maxOffers bounds a history, however many workers hand a task back untried.
	maxOffers = 10
	// attemptTimeout is required. It is the worker's own limits and its heartbeats that end an attempt.
	attemptTimeout = 7 * 24 * time.Hour
)

// order is all that a worker is told.
type order struct {
	Batch string    `json:"batch"`
	Task  farm.Task `json:"task"`
}

// report is how an attempt went: a result, or why there is none.
type report struct {
	Result  *farm.Result `json:"result,omitempty"`
	Device  string       `json:"device,omitempty"`
	Fault   string       `json:"fault,omitempty"`
	Started bool         `json:"started,omitempty"` // so the task itself may be to blame
}

// assignment is a workflow's input.
type assignment struct {
	order
	Queue     string        `json:"queue"`
	Silence   time.Duration `json:"silence"`
	Sensitive bool          `json:"tainted,omitempty"`
	Attempts  int           `json:"attempts,omitempty"`
}

// task is the workflow. It runs in the coordinator, and stays open until its
// result is in the batch, so no retention period can lose one. It ends as
// cancelled only if the task may safely be run again.
func (s *session) task(ctx workflow.Context, a assignment) error {
	var last report
	for offers := 0; !a.Sensitive && a.Attempts < farm.MaxAttempts; offers++ {
		if offers == maxOffers {
			return workflow.NewContinueAsNewError(ctx, taskWorkflow, a)
		}
		if last, a.Sensitive = s.attempt(ctx, a); last.Result != nil {
			last.Result.ID = a.Task.ID
			return locally(ctx, s.keep, *last.Result)
		}
		if ctx.Err() != nil && !a.Sensitive {
			return ctx.Err()
		}
		if last.Started {
			a.Attempts++
		}
	}
	why := cmp.Or(last.Fault, "the farm was stopped")
	if a.Sensitive {
		why += farm.AfterSensitive
	}
	return locally(ctx, s.keep, farm.Abandoned(a.Task, last.Device, why))
}

// attempt turns Temporal's own retries off, since they would repeat a sensitive action.
func (s *session) attempt(ctx workflow.Context, a assignment) (r report, sensitive bool) {
	running := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: a.Queue, StartToCloseTimeout: attemptTimeout, HeartbeatTimeout: a.Silence,
		WaitForCancellation: true, RetryPolicy: &sdk.RetryPolicy{MaximumAttempts: 1},
	}), attemptActivity, a.order)
	signals := workflow.GetSignalChannel(ctx, sensitiveSignal)
	workflow.NewSelector(ctx).AddReceive(signals, func(workflow.ReceiveChannel, bool) {}).AddFuture(running, func(workflow.Future) {}).Select(ctx)
	if sensitive = signals.ReceiveAsync(nil); sensitive {
		_ = locally(ctx, s.taint, a.Task) // a second copy, in case the server loses its own
	}
	switch err := running.Get(ctx, &r); {
	case sdk.IsTimeoutError(err):
		r = report{Fault: "its worker fell silent", Started: true}
	case err != nil && !sdk.IsCanceledError(err):
		r = report{Fault: cause(err), Started: true}
	}
	return r, sensitive
}

// locally writes to the batch, even after a cancellation, and tries until it has.
func locally(ctx workflow.Context, write, what any) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: time.Minute, ScheduleToCloseTimeout: 10 * 365 * 24 * time.Hour,
	})
	return workflow.ExecuteLocalActivity(ctx, write, what).Get(ctx, nil)
}
