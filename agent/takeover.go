package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// Takeover is the user operating the phone in person, as by mouse and keyboard.
// Its gate asks nothing, so an action that a model chose must never be given to
// it. Off-limits apps, the policy's denials and secrets hold as in a run.
// It is not safe for concurrent use.
type Takeover struct {
	agent   *Agent
	options privacy.Options
	gate    *privacy.Gate // nil once released
	release func()
	run     journal.Run // under which its sensitive actions are audited
}

// TakeOver gives the user the phone, between runs or while a run waits for an
// answer. No run starts or goes on until [Takeover.Release].
func (a *Agent) TakeOver(ctx context.Context) (*Takeover, error) {
	release, err := a.takePhone(ctx)
	if err != nil {
		return nil, err
	}
	t := &Takeover{agent: a, options: a.gateOptions(), release: sync.OnceFunc(release)}
	t.options.User, t.options.Record = nil, t.audit
	t.options.Allow = policy.AllKinds()
	if t.options.Apps, err = a.device.AppLabels(ctx); err == nil {
		t.gate, err = privacy.NewGate(t.options)
	}
	if err != nil {
		t.Release()
		return nil, err
	}
	return t, nil
}

// Look observes the phone, without secrets and off-limits apps.
func (t *Takeover) Look(ctx context.Context, want perception.Want) (perception.Screen, error) {
	if t.gate == nil {
		return perception.Screen{}, errReleased()
	}
	return t.gate.Look(ctx, want)
}

// Do is [privacy.Gate.Do], except that a refusal is of this action alone.
func (t *Takeover) Do(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (perception.Screen, privacy.Decision, error) {
	if t.gate == nil {
		return perception.Screen{}, privacy.Decision{}, errReleased()
	}
	after, decision, err := t.gate.Do(ctx, a, on, want)
	if problem.ClassOf(err) == problem.Declined {
		if fresh, err := privacy.NewGate(t.options); err == nil {
			t.gate = fresh
		}
	}
	return after, decision, err
}

// Apps returns the labels of the phone's apps, by package.
func (t *Takeover) Apps() map[string]string { return maps.Clone(t.options.Apps) }

// Release gives the phone back.
func (t *Takeover) Release() {
	t.gate = nil
	t.release()
}

func errReleased() error { return problem.New(problem.Usage, "the phone has been given back") }

// audit files a decision under a run of its own, so that it is listed and erased like any other.
func (t *Takeover) audit(ctx context.Context, d privacy.Decision) error {
	ctx = context.WithoutCancel(ctx)
	if t.run.ID == "" {
		t.run = journal.Run{
			ID: ulid.Make().String(), Instruction: "(by hand)", Started: time.Now(),
			Device: t.agent.device.Name, Planner: "user", Actor: "user", Outcome: string(Done),
		}
	}
	if err := t.agent.runs.SaveRun(ctx, t.run); err != nil {
		return err
	}
	if d.Text = ""; d.Allowed { // the text is left out, since it may be a password that nothing marks as one
		d.By, d.Why = "user", "the user did it by hand"
	}
	return t.agent.runs.Record(ctx, journal.Record{Run: t.run.ID, Decision: &d})
}

// allowTakeoverWhileAsking lets the user take over for as long as a run waits on them,
// and calls them to a question that the phone's own screen hides.
func (a *Agent) allowTakeoverWhileAsking() {
	a.offered = make(chan struct{}, 1)
	if user := a.options.User; user != nil {
		a.options.User = waitingUser{a, user}
	}
	if pull := a.options.Pull; pull != nil {
		a.options.Pull = func(ctx context.Context, spec models.Spec) (bool, error) {
			defer a.device.Alert(ctx, "A model is missing.")(true)
			return pull(ctx, spec)
		}
	}
	if ask := a.options.Ask; ask != nil {
		a.options.Ask = func(ctx context.Context, question, app string) (answer string, err error) {
			dismiss := a.device.Alert(ctx, "The planner has a question.")
			defer func() { dismiss(answer != "") }()
			defer a.offerPhone()()
			return ask(ctx, question, app)
		}
	}
}

// offerPhone lets the user take over. takeBack waits until they have given the phone back.
func (a *Agent) offerPhone() (takeBack func()) {
	a.offered <- struct{}{}
	return func() { <-a.offered }
}

// takePhone takes up the offer of a run that is waiting, or else begins as a run would.
func (a *Agent) takePhone(ctx context.Context) (release func(), err error) {
	select {
	case <-a.offered:
		return func() { a.offered <- struct{}{} }, nil
	default:
	}
	if !a.busy.TryLock() {
		return nil, errBusy()
	}
	end, err := a.device.Begin(ctx, "")
	if err != nil {
		a.busy.Unlock()
		return nil, err
	}
	return func() { end(); a.busy.Unlock() }, nil
}

// waitingUser may take over while a question waits for their answer.
type waitingUser struct {
	agent *Agent
	user  privacy.User
}

func (w waitingUser) Ask(ctx context.Context, q privacy.Question) (answer privacy.Answer, err error) {
	// Other apps may read a notification, so it names neither amounts nor people.
	dismiss := w.agent.device.Alert(ctx, fmt.Sprintf("A step in %s needs a yes (%s).", cmp.Or(q.AppLabel, q.App, "an app"), policy.Join(q.Kinds)))
	defer func() { dismiss(answer.Choice != privacy.No) }()
	defer w.agent.offerPhone()()
	return w.user.Ask(ctx, q)
}
