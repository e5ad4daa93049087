package temporal

import (
	"context"
	"errors"
	"sync/atomic"

	"go.temporal.io/api/serviceerror"
	"golang.org/x/sync/errgroup"

	"github.com/tapir/tapir/internal/farm"
)

// withdrawGivenUp ends the tasks that a killed coordinator left in flight, if this batch is a
// fresh start of that one. Otherwise a worker would run them too, and nobody would hear of it.
func (s *session) withdrawGivenUp(ctx context.Context) error {
	old, err := s.batch.GivenUp(ctx)
	if old == nil {
		return err
	}
	// Tasks are sent in order, so there is none in flight beyond a page that has none.
	for read := 0; ; {
		page, err := old.Pending(ctx, read, DefaultInFlight)
		if err != nil {
			return err
		}
		if found, err := s.terminate(ctx, old.ID, page); err != nil || !found {
			return err
		}
		read = page[len(page)-1].N
	}
}

// terminate reports whether any of the tasks was in flight. To cancel them would
// not do, since only their own coordinator can act on a cancellation.
func (s *session) terminate(ctx context.Context, batch string, tasks []farm.Entry) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var calls errgroup.Group
	var found atomic.Bool
	for _, task := range tasks {
		calls.Go(func() error {
			err := s.Server.client.TerminateWorkflow(ctx, workflowID(batch, task.N), "", "its batch was started afresh")
			if _, absent := errors.AsType[*serviceerror.NotFound](err); absent {
				return nil
			}
			found.Store(true)
			return err
		})
	}
	if err := calls.Wait(); err != nil {
		return false, s.Server.explain(err)
	}
	return found.Load(), nil
}
