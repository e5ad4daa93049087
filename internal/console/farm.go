package console

import (
	"bytes"
	"net/http"
	"time"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/report"
)

const maxFailures = 200 // listed for a batch

type batch struct {
	*farm.Batch
	Started time.Time `json:"started"`
	Running bool      `json:"running"`
}

func batchOf(b *farm.Batch) batch { return batch{b, b.Started(), b.Running()} }

func (c *Console) listBatches(r *http.Request) (any, error) {
	store, err := farm.OpenStore(r.Context(), c.options.Home)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	found, err := store.Batches(r.Context())
	all := []batch{}
	for _, b := range found {
		all = append(all, batchOf(b))
	}
	return all, err
}

func (c *Console) withBatch(r *http.Request, use func(*farm.Batch) (any, error)) (any, error) {
	store, err := farm.OpenStore(r.Context(), c.options.Home)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	b, err := store.Batch(r.Context(), r.PathValue("id"))
	if problem.ClassOf(err) == problem.Usage {
		return nil, refusal{http.StatusNotFound, err}
	} else if err != nil {
		return nil, err
	}
	return use(b)
}

func (c *Console) getBatch(r *http.Request) (any, error) {
	return c.withBatch(r, func(b *farm.Batch) (any, error) {
		summary, err := b.Summary(r.Context())
		if err != nil {
			return nil, err
		}
		failures := []farm.Result{}
		err = b.Results(r.Context(), func(result farm.Result) error {
			if !result.Success && len(failures) < maxFailures {
				failures = append(failures, result)
			}
			return nil
		})
		return struct {
			batch
			Summary  farm.Summary  `json:"summary"`
			Failures []farm.Result `json:"failures"`
		}{batchOf(b), summary, failures}, err
	})
}

func (c *Console) getBatchReport(r *http.Request) (any, error) {
	return c.withBatch(r, func(b *farm.Batch) (any, error) {
		var page bytes.Buffer
		err := report.Batch(r.Context(), &page, b, c.journal, report.Options{Home: c.options.Home})
		return download(page.Bytes()), err
	})
}
