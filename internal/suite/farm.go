package suite

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/problem"
)

var errFinished = errors.New("every test has a verdict")

// shards hands tests to whichever phone is free, and takes back those whose phone broke.
type shards struct {
	Runner
	options agent.Options
	waiting chan *shard // closed when all have ended

	mu   sync.Mutex
	left int
}

type shard struct {
	*Verdict
	brokeOn []*farm.Post
}

// OnFarm spreads the tests over a pool of phones. Rest comes before a sick phone is tried
// again. If it returns an error, some tests were not reached.
func (r Runner) OnFarm(ctx context.Context, pool farm.Pool, options agent.Options, rest time.Duration, verdicts []Verdict) error {
	s := &shards{Runner: r, options: options, waiting: make(chan *shard, len(verdicts)), left: len(verdicts)}
	for i := range verdicts {
		if verdicts[i].Broken != nil {
			s.end(verdicts[i])
		} else {
			s.waiting <- &shard{Verdict: &verdicts[i]}
		}
	}
	err := farm.Crew{Pool: pool, Rest: rest, Serve: s.serve, OnNotice: s.notice}.Work(ctx)
	if s.left == 0 {
		return nil
	}
	if problem.ClassOf(err) == problem.Device { // the farm's remedy is for a batch, which can be taken up again
		return problem.New(problem.Device, "%s", farm.Cause(err.Error())).Try("See which phones work: tapir devices")
	}
	return err
}

func (s *shards) serve(ctx context.Context, p *farm.Post) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case test, ok := <-s.waiting:
			if !ok {
				return errFinished
			}
			if err := s.work(ctx, p, test); err != nil {
				return err
			}
		}
	}
}

// work gives a test one try, and then ends it or sends it back for another.
func (s *shards) work(ctx context.Context, p *farm.Post, test *shard) error {
	a, err := s.open(ctx, p.Device)
	if err != nil {
		s.waiting <- test
		return err
	}
	test.try(ctx, a, nil)
	if err := a.Close(); err != nil {
		p.Notice("did not close: %v", err)
	}
	disposable := p.Device.Address().Disposable
	last, again := test.Last(), s.due(*test.Verdict, disposable)
	if last.Outcome == agent.DeviceError {
		if !slices.Contains(test.brokeOn, p) {
			test.brokeOn = append(test.brokeOn, p)
		}
		mayRepeat := !last.irreversible || disposable
		again, err = mayRepeat && len(test.brokeOn) < farm.MaxAttempts, problem.New(problem.Device, "%s", last.Reason)
	} else {
		err = p.Accept(farm.Result{}) // which clears the phone's record of faults
	}
	if again {
		s.waiting <- test
	} else {
		s.end(*test.Verdict)
	}
	return cmp.Or(ctx.Err(), err)
}

func (s *shards) open(ctx context.Context, device farm.Device) (*agent.Agent, error) {
	if err := device.Ready(ctx); err != nil {
		return nil, problem.New(cmp.Or(problem.ClassOf(err), problem.Device), "%w", err)
	}
	return agent.Open(ctx, device.Address().Aim(s.options))
}

func (s *shards) end(v Verdict) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call(s.OnVerdict, v)
	if s.left--; s.left == 0 {
		close(s.waiting)
	}
}

func (s *shards) notice(message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call(s.OnNotice, message)
}
