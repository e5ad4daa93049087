package temporal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oklog/ulid/v2"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
)

const (
	// pulse is the time between heartbeats. A cancellation comes in the reply to one.
	pulse = time.Second
	// maxText is how many characters of an answer or a reason go into a history.
	maxText = 16 << 10
)

var errUnrecorded = errors.New("a sensitive action was not made, since Temporal could not record it first")

// attempt is the activity. An error is the device's or this host's, and ends the device's life.
func (s *station) attempt(ctx, life context.Context, o order) (report, error) {
	s.inUse.Lock()
	defer s.inUse.Unlock()
	r := report{Device: s.name, Fault: "its worker was stopped"}
	if life.Err() != nil {
		return r, nil
	}
	// The ID names a folder of recordings.
	if _, err := ulid.ParseStrict(o.Batch); err != nil {
		return report{Fault: "the task's batch has no valid id", Started: true}, nil
	}
	if o.Task.MaxActions = max(o.Task.MaxActions, 0); !s.post.Device.Address().Disposable {
		o.Task.MaxActions = min(o.Task.MaxActions, s.MaxActions)
	}
	ours, disown := context.WithCancel(ctx)
	defer disown()
	go func() { s.Server.beat(ours); disown() }()
	running, stop := context.WithCancel(ours)
	defer stop()
	defer context.AfterFunc(life, stop)()
	result, err := s.Run(running, o.Batch, farm.Attempt{
		Task: o.Task, Device: s.post.Device, MarkSensitive: func() error { return s.Server.markSensitive(running) },
		OnEvent: func(e agent.Event) { r.Started = r.Started || e.Type == agent.EventStart },
	})
	if err == nil {
		result.Device = s.name
		if err = s.post.Accept(result); err == nil {
			result.Answer, result.Reason, result.Fault = clip(result.Answer), clip(result.Reason), clip(result.Fault)
			result.Values = nil // they have no bound, and stay in the run's journal
			return report{Result: &result}, nil
		}
	}
	switch {
	case life.Err() != nil:
		r.Started = false
	case ours.Err() != nil:
		r.Fault = "it was called off"
	case errors.Is(err, errUnrecorded):
		r.Fault = cause(err)
	default: // only a device that broke under way casts doubt on the task, and not a host without its model
		r.Fault, r.Started = cause(err), r.Started && problem.ClassOf(err) == problem.Device
		return r, err
	}
	return r, nil
}

// markSensitive returns nil only if the activity's workflow will know of the sensitive
// action before it next decides anything, whatever becomes of this process.
func (s *Server) markSensitive(ctx context.Context) error {
	info := activity.GetInfo(ctx)
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := s.client.SignalWorkflow(ctx, info.WorkflowExecution.ID, info.WorkflowExecution.RunID, sensitiveSignal, nil)
	if err == nil {
		// A worker that was only asleep may have been replaced before the signal. If so, this is refused.
		err = s.client.RecordActivityHeartbeat(ctx, info.TaskToken)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errUnrecorded, err)
	}
	return nil
}

// beat sends heartbeats, through a boot or a long model call too, for as long as the activity
// may still be this worker's. The SDK's activity.RecordHeartbeat won't do: it lets a worker
// that is cut off work on, after the server has given the task to another.
func (s *Server) beat(ctx context.Context) {
	info := activity.GetInfo(ctx)
	for deadline := time.Now().Add(info.HeartbeatTimeout); pause.For(ctx, pulse) == nil; {
		call, cancel := context.WithDeadline(ctx, deadline)
		sent, err := time.Now(), s.client.RecordActivityHeartbeat(call, info.TaskToken)
		cancel()
		_, replaced := errors.AsType[*serviceerror.NotFound](err)
		switch {
		case err == nil:
			deadline = sent.Add(info.HeartbeatTimeout)
		case replaced, sdk.IsCanceledError(err), time.Now().After(deadline):
			return
		}
	}
}

func clip(text string) string { return fold.Clip(text, maxText) }

func cause(err error) string { return clip(farm.Cause(err.Error())) }
