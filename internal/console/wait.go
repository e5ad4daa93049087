package console

import (
	"context"
	"net/http"

	"github.com/tapir/tapir/agent"
)

// begunRun is a run in the background, as the request that ordered it knows it.
type begunRun struct {
	seq   int // of its task event
	stop  context.CancelFunc
	ended chan agent.Result // gets it once another run can start
}

// runAndWait answers with the run's result event. A client that leaves stops
// the run, since it would never learn what was done on the phone.
func (c *Console) runAndWait(r *http.Request) (any, error) {
	begun, err := c.begin(r)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(r.Context(), begun.stop)()
	return agent.Event{Type: agent.EventResult, Result: new(<-begun.ended)}, nil
}
