package agent

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// Hand is the user operating the phone in person, as by mouse and keyboard.
// Its gate asks nothing, so an action that a model chose must never be given to
// it. Off-limits apps, the policy's denials and secrets hold as in a run.
// It is not safe for concurrent use.
type Hand struct {
	agent   *Agent
	options privacy.Options
	gate    *privacy.Gate // nil once released
	release func()
	run     memory.Run // under which its sensitive actions are audited
}

// TakeOver gives the user the phone, between runs or while a run waits for an
// answer. No run starts or goes on until [Hand.Release].
func (a *Agent) TakeOver(ctx context.Context) (*Hand, error) {
	release, err := a.borrow(ctx)
	if err != nil {
		return nil, err
	}
	h := &Hand{agent: a, options: a.gateOptions(), release: sync.OnceFunc(release)}
	h.options.User, h.options.Record = nil, h.audit
	h.options.Allow = policy.AllKinds()
	if h.options.Apps, err = a.device.appLabels(ctx); err == nil {
		h.gate, err = privacy.NewGate(h.options)
	}
	if err != nil {
		h.Release()
		return nil, err
	}
	return h, nil
}

// Look observes the phone, without secrets and off-limits apps.
func (h *Hand) Look(ctx context.Context, want perception.Want) (perception.Screen, error) {
	if h.gate == nil {
		return perception.Screen{}, errReleased()
	}
	return h.gate.Look(ctx, want)
}

// Do is [privacy.Gate.Do], except that a refusal is of this action alone.
func (h *Hand) Do(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (perception.Screen, privacy.Decision, error) {
	if h.gate == nil {
		return perception.Screen{}, privacy.Decision{}, errReleased()
	}
	after, decision, err := h.gate.Do(ctx, a, on, want)
	if problem.ClassOf(err) == problem.Declined {
		if fresh, err := privacy.NewGate(h.options); err == nil {
			h.gate = fresh
		}
	}
	return after, decision, err
}

// Apps returns the labels of the phone's apps, by package.
func (h *Hand) Apps() map[string]string { return maps.Clone(h.options.Apps) }

// Release gives the phone back.
func (h *Hand) Release() {
	h.gate = nil
	h.release()
}

func errReleased() error { return problem.New(problem.Usage, "the phone has been given back") }

// audit files a decision under a run of its own, so that it is listed and erased like any other.
func (h *Hand) audit(ctx context.Context, d privacy.Decision) error {
	ctx = context.WithoutCancel(ctx)
	if h.run.ID == "" {
		h.run = memory.Run{
			ID: ulid.Make().String(), Instruction: "(by hand)", Started: time.Now(),
			Device: h.agent.device.name, Planner: "user", Actor: "user", Outcome: string(Done),
		}
	}
	if err := h.agent.store.SaveRun(ctx, h.run); err != nil {
		return err
	}
	if d.Text = ""; d.Allowed { // nothing has told a typed password from other text
		d.By, d.Why = "user", "the user did it by hand"
	}
	return h.agent.store.Record(ctx, memory.Record{Run: h.run.ID, Decision: &d})
}
