package farm

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// pageSize is how many waiting tasks are in memory, however long the batch is.
const pageSize = 128

var errFinished = errors.New("every task has a result")

type job struct {
	Entry
	attempts int
	failedOn *Post // the last whose device broke with it
}

// queue hands a batch's tasks to workers, and takes back those whose device broke.
type queue struct {
	batch *Batch

	mu            sync.Mutex
	changed       *sync.Cond
	waiting       []job
	read          int // the last entry that was read from the batch
	busy, workers int
}

func newQueue(batch *Batch, workers int) *queue {
	q := &queue{batch: batch, workers: workers}
	q.changed = sync.NewCond(&q.mu)
	return q
}

// take waits while others are busy, since their tasks may come back.
func (q *queue) take(ctx context.Context, p *Post) (job, error) {
	defer context.AfterFunc(ctx, func() { q.change(func() {}) })()
	q.mu.Lock()
	defer q.mu.Unlock()
	for ctx.Err() == nil {
		if i := slices.IndexFunc(q.waiting, func(j job) bool { return j.failedOn != p || q.workers == 1 }); i >= 0 {
			j := q.waiting[i]
			q.waiting, q.busy = slices.Delete(q.waiting, i, i+1), q.busy+1
			return j, nil
		}
		page, err := q.batch.Pending(ctx, q.read, pageSize)
		for _, entry := range page {
			q.waiting, q.read = append(q.waiting, job{Entry: entry}), entry.N
		}
		switch {
		case err != nil:
			return job{}, err
		case len(page) > 0:
		case q.busy == 0 && len(q.waiting) == 0:
			return job{}, errFinished
		default:
			q.changed.Wait()
		}
	}
	return job{}, ctx.Err()
}

func (q *queue) change(do func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	do()
	q.changed.Broadcast()
}

// settle ends a worker's hold on a job, which goes to the front if it is to be tried again.
func (q *queue) settle(j job, again bool) {
	q.change(func() {
		if q.busy--; again {
			q.waiting = slices.Insert(q.waiting, 0, j)
		}
	})
}

func (q *queue) leave() { q.change(func() { q.workers-- }) }
