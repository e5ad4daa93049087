package console

import (
	"net/http"
	"time"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
)

const maxFailures = 200 // listed for a batch

type batch struct {
	*farm.Batch
	Started time.Time `json:"started"`
}

func (c *Console) listBatches(r *http.Request) (any, error) {
	store, err := farm.OpenStore(r.Context(), c.options.Home)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	found, err := store.Batches(r.Context())
	all := []batch{}
	for _, b := range found {
		all = append(all, batch{b, b.Started()})
	}
	return all, err
}

func (c *Console) getBatch(r *http.Request) (any, error) {
	ctx := r.Context()
	store, err := farm.OpenStore(ctx, c.options.Home)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	b, err := store.Batch(ctx, r.PathValue("id"))
	if problem.ClassOf(err) == problem.Usage {
		return nil, refusal{http.StatusNotFound, err}
	} else if err != nil {
		return nil, err
	}
	summary, err := b.Summary(ctx)
	if err != nil {
		return nil, err
	}
	failures := []farm.Result{}
	err = b.Results(ctx, func(result farm.Result) error {
		if !result.Success && len(failures) < maxFailures {
			failures = append(failures, result)
		}
		return nil
	})
	return struct {
		batch
		Summary  farm.Summary  `json:"summary"`
		Failures []farm.Result `json:"failures"`
	}{batch{b, b.Started()}, summary, failures}, err
}
