package phone

import (
	"context"
	"time"
)

// A job is work on another goroutine. It must touch nothing that the phone's turn guards.
type job[T any] struct {
	cancel context.CancelFunc
	done   chan struct{}

	result       T
	err          error
	began, ended time.Time
}

func inBackground[T any](ctx context.Context, work func(context.Context) (T, error)) *job[T] {
	ctx, cancel := context.WithCancel(ctx)
	j := &job[T]{cancel: cancel, done: make(chan struct{}), began: time.Now()}
	go func() {
		defer close(j.done)
		defer cancel()
		j.result, j.err = work(ctx)
		j.ended = time.Now()
	}()
	return j
}

// wait returns the job's result. If ctx ends first, so does the job.
func (j *job[T]) wait(ctx context.Context) (T, error) {
	defer context.AfterFunc(ctx, j.cancel)()
	<-j.done
	return j.result, j.err
}
