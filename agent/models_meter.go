package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/models"
)

// metered is a model as one run uses it: within its budget, counted and audited.
type metered struct {
	modelchoice.Client
	run     *run
	role    string
	timeout time.Duration // for one request; 0 leaves that to the provider

	meanwhile func(context.Context) (wait func() error) // work to do during each request, if any
}

// An exchange is a request, and what came of it.
type exchange struct {
	request models.Request
	reply   models.Reply
	err     error
	seconds float64
}

// meter reaches a model for a role in this run.
func (r *run) meter(ctx context.Context, m *modelchoice.Model, role string) (metered, error) {
	client, err := m.Connect(ctx, r.options.Pull)
	if err == nil && r.options.MaxCost > 0 && lacksPrice(client) {
		err = problem.New(problem.Usage, "--max-cost can't be kept, since %s has no price", m.Name()).
			Try("Give it an input_price and an output_price under models in %s, or use --max-tokens.", config.File)
	}
	if wrap := r.options.Own.WrapModel; wrap != nil && err == nil {
		client.Model = wrap(client.Model)
	}
	return metered{Client: client, run: r, role: role}, err
}

// lacksPrice reports whether a model may charge by the token, at a price that Tapir doesn't know.
func lacksPrice(c modelchoice.Client) bool {
	spec := c.Config.Spec
	hosted := !c.Traits.Local && spec.Provider != "" && spec.Provider != models.Ollama
	return hosted && spec.InputPrice == 0 && spec.OutputPrice == 0
}

// meteredClient returns a level's model, metered.
func (r *run) meteredClient(ctx context.Context, m *modelchoice.Model, role string) (modelchoice.Client, error) {
	model, err := r.meter(ctx, m, role)
	client := model.Client
	client.Model = model
	return client, err
}

func (m metered) Generate(ctx context.Context, request models.Request) (models.Reply, error) {
	if err := m.announce(ctx); err != nil {
		return models.Reply{}, err
	}
	wait := func() error { return nil }
	if m.meanwhile != nil {
		wait = m.meanwhile(ctx)
	}
	answer := m.send(ctx, request)
	err := wait()
	m.count(ctx, answer)
	return answer.reply, cmp.Or(answer.err, err)
}

// announce comes before each request.
func (m metered) announce(ctx context.Context) error {
	if err := m.run.withinBudget(); err != nil {
		return err
	}
	if m.run.masks(m.Traits) {
		if err := m.run.admitSecure(ctx); err != nil {
			return err
		}
		m.run.explainRemote(ctx, m.Traits.Name)
	}
	m.run.emit(ctx, Event{Type: EventThinking, Role: m.role})
	return nil
}

// send touches nothing of the run's, so it may be called on any goroutine.
func (m metered) send(ctx context.Context, request models.Request) exchange {
	if m.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, m.timeout, fmt.Errorf("it was silent for %s (reviewer_timeout in config.yaml)", m.timeout))
		defer cancel()
	}
	started := time.Now()
	reply, err := m.Model.Generate(ctx, request)
	if err != nil && m.timeout > 0 && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return exchange{request, reply, err, since(started)}
}

// count comes after each request.
func (m metered) count(ctx context.Context, answer exchange) {
	r, request, reply := m.run, answer.request, answer.reply
	if answer.err == nil || reply.InputTokens > 0 {
		r.result.ModelCalls++
		r.result.InputTokens += reply.InputTokens
		r.result.OutputTokens += reply.OutputTokens
		r.result.Cost += reply.Cost
		r.emit(ctx, Event{Type: EventModel, Role: m.role, Reply: reply.Text, InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens, Seconds: answer.seconds})
	}
	if errors.Is(answer.err, models.ErrBlind) {
		r.plannerSees = r.plannerSees && m.role != "planner"
		r.notice(ctx, "The %s goes without screenshots: %s", m.role, firstLine(answer.err))
	}
	// A request that got no answer may still have left this machine.
	r.stopIfUnrecorded(r.audit(ctx, journal.Record{Sent: &journal.Sent{
		Model: m.Traits.Name, Role: m.role, Local: m.Traits.Local, Text: request.Prompt, Image: request.Image != nil,
		InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens,
	}}))
}

// warm has the server load a model. A failure is left for the first request to report.
func warm(ctx context.Context, m *modelchoice.Model) {
	model, err := m.Connect(ctx, nil)
	if err == nil {
		err = model.Warm(ctx)
	}
	zerolog.Ctx(ctx).Debug().Err(err).Str("model", model.Traits.Name).Msg("warmed")
}
