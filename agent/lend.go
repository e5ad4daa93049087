package agent

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/privacy"
)

// lendWhileAsking lets the user take over for as long as a run waits on them,
// and calls them to a question that the phone's own screen hides.
func (a *Agent) lendWhileAsking() {
	a.lent = make(chan struct{}, 1)
	if user := a.options.User; user != nil {
		a.options.User = lender{a, user}
	}
	if pull := a.options.Pull; pull != nil {
		a.options.Pull = func(ctx context.Context, spec models.Spec) (bool, error) {
			defer a.device.summon(ctx, "A model is missing.")(true)
			return pull(ctx, spec)
		}
	}
	if ask := a.options.Ask; ask != nil {
		a.options.Ask = func(ctx context.Context, question, app string) (answer string, err error) {
			dismiss := a.device.summon(ctx, "The planner has a question.")
			defer func() { dismiss(answer != "") }()
			defer a.lend()()
			return ask(ctx, question, app)
		}
	}
}

func (a *Agent) lend() (takeBack func()) {
	a.lent <- struct{}{}
	return func() { <-a.lent }
}

func (a *Agent) borrow(ctx context.Context) (release func(), err error) {
	select {
	case <-a.lent:
		return func() { a.lent <- struct{}{} }, nil
	default:
	}
	if !a.busy.TryLock() {
		return nil, errBusy()
	}
	end, err := a.device.begin(ctx, "")
	if err != nil {
		a.busy.Unlock()
		return nil, err
	}
	return func() { end(); a.busy.Unlock() }, nil
}

type lender struct {
	agent *Agent
	user  privacy.User
}

func (l lender) Ask(ctx context.Context, q privacy.Question) (answer privacy.Answer, err error) {
	// Other apps may read a notification, so it names neither amounts nor people.
	dismiss := l.agent.device.summon(ctx, fmt.Sprintf("A step in %s needs a yes (%s).", cmp.Or(q.AppLabel, q.App, "an app"), policy.Join(q.Kinds)))
	defer func() { dismiss(answer.Choice != privacy.No) }()
	defer l.agent.lend()()
	return l.user.Ask(ctx, q)
}
