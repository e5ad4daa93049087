package temporal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oklog/ulid/v2"
	"go.temporal.io/sdk/activity"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/fold"
)

const (
	// pulse is the time between heartbeats. A cancellation comes in the reply to one.
	pulse = time.Second
	// maxText is how many characters of an answer or a reason go into a history.
	maxText = 16 << 10
)

var errUnrecorded = errors.New("a sensitive action was not made, since Temporal could not record it first")

// attempt is the activity. An error is the device's or this host's, and ends the device's life.
func (p *post) attempt(ctx, life context.Context, device farm.Device, o order) (report, error) {
	p.inUse.Lock()
	defer p.inUse.Unlock()
	r := report{Device: p.Host + "/" + p.name, Fault: "its worker was stopped"}
	if life.Err() != nil {
		return r, nil
	}
	// The ID names a folder of recordings.
	if _, err := ulid.ParseStrict(o.Batch); err != nil {
		return report{Fault: "the task's batch has no valid id", Started: true}, nil
	}
	if o.Task.MaxActions = max(o.Task.MaxActions, 0); !device.Address().Disposable {
		o.Task.MaxActions = min(o.Task.MaxActions, p.MaxActions)
	}
	defer beat(ctx)()
	running, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(life, stop)()
	result, err := p.Run(running, o.Batch, farm.Attempt{
		Task: o.Task, Device: device, Taint: func() error { return p.taint(running) },
		OnEvent: func(e agent.Event) { r.Started = r.Started || e.Type == "start" },
	})
	if err == nil {
		result.Device = p.Host + "/" + result.Device
		if err = p.accept(result); err == nil {
			p.faults = 0
			result.Answer, result.Reason, result.Fault = clip(result.Answer), clip(result.Reason), clip(result.Fault)
			return report{Result: &result}, nil
		}
	}
	switch {
	case life.Err() != nil:
		r.Started = false
	case ctx.Err() != nil:
		r.Fault = "it was called off"
	case errors.Is(err, errUnrecorded):
		r.Fault = firstLine(err.Error())
	default:
		r.Fault = firstLine(err.Error())
		return r, err
	}
	return r, nil
}

// taint returns nil only if the workflow will know of the sensitive action
// before it next decides anything, whatever becomes of this process.
func (p *post) taint(ctx context.Context) error {
	info := activity.GetInfo(ctx)
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := p.Server.client.SignalWorkflow(ctx, info.WorkflowExecution.ID, info.WorkflowExecution.RunID, taintSignal, nil)
	if err == nil {
		// A worker that was only asleep may have been replaced before the signal. If so, this is refused.
		err = p.Server.client.RecordActivityHeartbeat(ctx, info.TaskToken)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errUnrecorded, err)
	}
	return nil
}

// beat sends heartbeats until it is stopped, through a boot or a long model call too.
func beat(ctx context.Context) (stop func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-time.After(pulse):
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

func clip(text string) string { return fold.Clip(text, maxText) }
